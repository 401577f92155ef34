// Reading the changes of a comparison, and wording them.

/** @import {Change, DeviceChange, DiffData, Gauge, Holding, Sizes} from './diff_types.js' */
import { element } from './dom.js';
import { framesOf } from './stacks.js';
import { deviceName, sizeText } from './words.js';

/** @param {Sizes} sizes */
export function gainOf({ bytes, old_bytes }) {
    return bytes - old_bytes;
}

/** @template {Sizes} Item @param {Item[]} items */
export function largestFirst(items) {
    return items.toSorted((left, right) => Math.abs(gainOf(right)) - Math.abs(gainOf(left)));
}

/** Its sites or groups that differ. @param {Holding | undefined} holding */
export function changesOf(holding) {
    return largestFirst(holding?.sites ?? holding?.groups ?? []);
}

/** @param {DiffData} data @returns {Gauge[]} */
export function gaugesOf({ sides }) {
    return sides[0].moment === null ? ['peak', 'live_at_exit'] : ['held'];
}

/** @param {DiffData} data @param {Gauge} gauge */
export function gaugeTitle({ endName }, gauge) {
    return { peak: 'Peak', live_at_exit: `Live at ${endName}`, held: 'Held' }[gauge];
}

/** "site", or "group" under --by. @param {DiffData} data */
export function unitOf({ by }) {
    return by.length ? 'group' : 'site';
}

/** @param {DeviceChange} change */
export function deviceLabel({ device, rank }) {
    return deviceName(device) + (rank === null ? '' : ` (rank ${rank})`);
}

/** @param {number} gain */
export function gainText(gain) {
    return (gain > 0 ? '+' : '') + sizeText(gain);
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {number} gain */
export function gainView(tag, gain) {
    return element(tag, `figure ${gain > 0 ? 'gain' : gain < 0 ? 'loss' : 'muted'}`, gainText(gain));
}

/** "new", "gone" or nothing. @param {Change} change */
export function fateOf({ count, old_count }) {
    return !old_count ? 'new' : !count ? 'gone' : '';
}

/** @param {Change} change */
export function fateView(change) {
    return fateOf(change) && element('span', `fate ${change.count ? 'gain' : 'loss'}`, fateOf(change));
}

/** One for each key of --by. @param {DiffData} data @param {Change} change */
export function valuesOf({ by }, { key }) {
    return by.map((name) => {
        const value = key?.[name] ?? null;
        if (value === null) return `no ${name === 'site' ? 'stack' : name}`;
        return /^\d+$/.test(value) ? `${name} ${value}` : value || 'unnamed';
    });
}

/**
 * A site's frames, innermost first: all of its stack, those that are shown, and the callers that those omit.
 * @param {DiffData} data
 * @param {Change} change
 */
export function siteFrames({ sides }, { side, stack, callers }) {
    const run = sides[side];
    const { frames, site, lead } = run.stacks[stack];
    const whole = framesOf(run, frames);
    const leading = lead === null ? null : run.frames[lead];
    const omitted = callers ? whole.filter(({ distance }) => distance === leading?.distance).slice(-callers) : [];
    return { whole, shown: framesOf(run, site), omitted, leading };
}
