// Bands: the groups of a track, cut down to the few coloured layers that the charts stack.

/** @import {Block, Frame, Group, PageData, Track} from './types.js' */
import { groupName, groupsOfParts } from './groups.js';
import { forEachChange } from './moments.js';
import { ROLE_COLOURS } from './roles.js';
import { framesOf, isOperator, placeName } from './stacks.js';

/**
 * @typedef {{name: string, place: string, colour: string, bytes: Float64Array}} Band Its bytes are by moment.
 * @typedef {{list: Band[], ofPart: Band[], colourOf: (holder: number, block?: Block) => string}} Bands
 *     The list starts at the bottom.
 * @typedef {{name: string, place: string, frames: Frame[], lead: number}} Title
 */

const BAND_COLOURS = 11;

/**
 * A site is called after the user's line, or the operator that ran for it.
 * @param {PageData} data
 * @param {Group} group
 * @returns {Title}
 */
function titleOf(data, group) {
    const stack = group.key === 'site' ? data.stacks[group.stack] : null;
    if (!stack || stack.lead === null) return { name: groupName(group), place: '', frames: [], lead: 0 };
    const [frames, lead] = [framesOf(data, stack.site), data.frames[stack.lead]];
    const isForOperator = frames[0] !== lead && isOperator(frames[0]);
    const [name, place] = isForOperator ? [frames[0].name, `from ${placeName(lead)}`] : [lead.name, placeName(lead)];
    return { name, place, frames, lead: frames.indexOf(lead) };
}

/**
 * A site's title, with as few of its other frames as tell it from the rest of that title.
 * @param {Title} title
 * @param {Title[]} all
 */
function distinguish(title, all) {
    const { name, place, frames, lead } = title;
    let twins = all.filter((other) => other !== title && other.name === name && other.place === place);
    const telling = frames.flatMap((frame, depth) => {
        const counterpart = (/** @type {Title} */ twin) => twin.frames[depth - lead + twin.lead];
        const namesakes = twins.filter((twin) => counterpart(twin)?.name === frame.name);
        const alike = namesakes.filter((twin) => placeName(counterpart(twin)) === placeName(frame));
        const text = alike.length < namesakes.length ? placeName(frame) : frame.name;
        const tells = alike.length < twins.length;
        twins = alike;
        return tells ? [{ text, isInner: depth < lead }] : [];
    });
    if (telling.length && !place) return { name: telling.map(({ text }) => text).join(' ← '), place: name };
    const others = telling.map(({ text, isInner }) => `${isInner ? '→' : '←'} ${text}`);
    return { name, place: [place, ...others].join(' ') };
}

/** @param {PageData} data @param {Track} track @param {string} key @param {Band[]} ofPart @param {Band} other */
function fillBands(data, track, key, ofPart, other) {
    const list = [...new Set(ofPart)].filter((band) => band !== other);
    const held = new Float64Array(ofPart.length);
    track.moments.forEach((moment, place) => {
        for (const band of list) band.bytes[place] = band.bytes[place - 1] ?? 0;
        forEachChange(moment, key, (part, bytes) => {
            ofPart[part].bytes[place] += bytes - held[part];
            held[part] = bytes;
        });
        other.bytes[place] = list.reduce((rest, band) => rest - band.bytes[place], moment[data.view]);
    });
}

/** @param {PageData} data @param {Track} track @param {string} key @returns {Bands} */
export function groupBands(data, track, key) {
    // A model has more modules than there are colours, so its repeated layers share theirs.
    const isCrowded = key === 'module' && track.groups.filter((group) => group.key === key).length > BAND_COLOURS;
    const groups = groupsOfParts(track, isCrowded ? 'component' : key);
    const shown = [...new Set(groups.filter((group) => group !== null))]
        .sort((left, right) => right.peak - left.peak)
        .slice(0, BAND_COLOURS);
    const titles = shown.map((group) => titleOf(data, group));
    /** @type {(title: {name: string, place: string}, colour: string) => Band} */
    const create = ({ name, place }, colour) => ({
        name,
        place,
        colour,
        bytes: new Float64Array(track.moments.length),
    });
    const other = create({ name: 'everything else', place: '' }, 'other');
    const bands = new Map(
        shown.map((group, rank) => {
            const colour = key !== 'role' ? `band-${rank}` : group.value ? ROLE_COLOURS[group.value] : 'other';
            return [group, create(distinguish(titles[rank], titles), colour)];
        }),
    );
    const ofPart = groups.map((group) => (group && bands.get(group)) ?? other);
    fillBands(data, track, key, ofPart, other);

    // The steadiest go at the bottom, where they do not shake those above. Steps keep their order.
    const steadiness = (/** @type {[Group, Band]} */ [group, band]) =>
        key === 'step' ? -groups.indexOf(group) : band.bytes.reduce((sum, bytes) => sum + bytes, 0) / (group.peak || 1);
    const ranked = [...bands].map((pair) => ({ band: pair[1], score: steadiness(pair) }));
    const list = ranked.sort((left, right) => right.score - left.score).map(({ band }) => band);
    /** @type {Bands['colourOf']} */
    const colourOf = (holder, block) => {
        const part = key !== 'step' ? holder : block ? Math.ceil(block.inStep / track.stepsPerGroup) : -1;
        return (ofPart[part] ?? other).colour;
    };
    return { list: other.bytes.some(Boolean) ? [...list, other] : list, ofPart, colourOf };
}
