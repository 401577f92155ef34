// The key to the timeline, with each entry's figure at one moment.

/** @import {State} from './state.js' */
import { element, swatch } from './dom.js';
import { hasOverhead, usedAt } from './moments.js';
import { sizeText } from './words.js';

/** @param {HTMLElement} symbol @param {string} name @param {string} place @param {number} bytes */
function legendEntry(symbol, name, place, bytes) {
    const label = element('span', 'name', element('span', 'cut', name), ' ', element('span', 'place', place));
    label.title = `${name} ${place}`;
    return element('li', bytes ? '' : 'muted', symbol, label, element('span', 'figure', sizeText(bytes)));
}

/** @param {State} state @param {number} place Of the moment. @param {boolean} brief Leave out what holds nothing. */
export function legendEntries({ data, track, bands, device }, place, brief) {
    const moment = track.moments[place];
    const shown = bands.list.filter((band) => !brief || band.bytes[place]).reverse();
    const entries = shown.map((band) => legendEntry(swatch(band.colour), band.name, band.place, band.bytes[place]));

    const other = data.view === 'allocated' ? 'reserved' : 'allocated';
    const pooled = track.moments.some(({ allocated, reserved }) => allocated !== reserved);
    if (brief) entries.unshift(legendEntry(element('span', 'swatch'), data.view, '', moment[data.view]));
    if (pooled) entries.push(legendEntry(element('span', 'stroke'), other, '', moment[other]));

    const used = (moment.step === track.reportStep && device.at.used) || usedAt(track, place, 'step', moment.step);
    if (used && hasOverhead(track)) {
        entries.push(legendEntry(element('span', 'stroke dotted'), 'used', 'estimated between readings', used));
    }
    return entries;
}
