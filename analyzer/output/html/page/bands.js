// Bands: the holders of a track, grouped into the few coloured layers that the charts stack.

/** @import {Frame, Group, PageData, Track} from './types.js' */
import { groupName, groupOf } from './groups.js';
import { forEachChange } from './moments.js';
import { ROLE_COLOURS } from './roles.js';
import { framesOf, isOperator, placeName } from './stacks.js';

/**
 * @typedef {{name: string, place: string, colour: string, bytes: Float64Array}} Band Its bytes are by moment.
 * @typedef {{list: Band[], ofHolder: Band[]}} Bands The list starts at the bottom.
 */

const BAND_COLOURS = 11;

/**
 * Where a site is, and the nearest caller that tells it from the others there.
 * @param {Frame[]} frames
 * @param {Frame[][]} shown
 * @returns {string}
 */
function distinguish(frames, shown) {
    if (isOperator(frames[0]) && frames[1]) return `from ${distinguish(frames.slice(1), [])}`;
    const twins = shown.filter((other) => other !== frames && other[0] === frames[0]);
    const depth = Math.max(...twins.map((twin) => frames.findIndex((frame, place) => frame !== twin[place])));
    const caller = frames[depth];
    if (!caller) return placeName(frames[0]);
    const sameName = twins.some((twin) => twin[depth]?.name === caller.name);
    return `${placeName(frames[0])} ← ${(sameName && placeName(caller)) || caller.name}`;
}

/** @param {Track} track @param {Bands} bands */
function fillBands(track, { list, ofHolder }) {
    const held = new Float64Array(ofHolder.length);
    track.moments.forEach((moment, place) => {
        for (const band of list) band.bytes[place] = band.bytes[place - 1] ?? 0;
        forEachChange(moment, (holder, bytes) => {
            ofHolder[holder].bytes[place] += bytes - held[holder];
            held[holder] = bytes;
        });
    });
}

/** @param {PageData} data @param {Track} track @param {string} key @returns {Bands} */
export function groupBands(data, track, key) {
    // A model has more modules than there are colours, so its repeated layers share theirs.
    const isCrowded = key === 'module' && track.groups.filter((group) => group.key === key).length > BAND_COLOURS;
    const groups = track.holders.map((holder) => groupOf(track, holder, isCrowded ? 'component' : key));
    const shown = [...new Set(groups.filter((group) => group !== null))]
        .sort((left, right) => right.peak - left.peak)
        .slice(0, BAND_COLOURS);
    const sites = shown.map((group) => framesOf(data, key === 'site' ? data.stacks[group.stack].site : []));
    /** @type {(name: string, place: string, colour: string) => Band} */
    const create = (name, place, colour) => ({ name, place, colour, bytes: new Float64Array(track.moments.length) });
    const other = create('everything else', '', 'other');
    const bands = new Map(
        shown.map((group, rank) => {
            const [frame] = sites[rank];
            const place = frame ? distinguish(sites[rank], sites) : '';
            const colour = key !== 'role' ? `band-${rank}` : group.value ? ROLE_COLOURS[group.value] : 'other';
            return [group, create(frame?.name ?? groupName(group), place, colour)];
        }),
    );
    const ofHolder = groups.map((group) => (group && bands.get(group)) ?? other);
    const others = ofHolder.includes(other) ? [other] : [];
    fillBands(track, { list: [...bands.values(), ...others], ofHolder });

    // The steadiest go at the bottom, where they do not shake those above.
    const steadiness = (/** @type {[Group, Band]} */ [group, band]) =>
        band.bytes.reduce((sum, bytes) => sum + bytes, 0) / (group.peak || 1);
    const ranked = [...bands].map((pair) => ({ band: pair[1], score: steadiness(pair) }));
    const list = ranked.sort((left, right) => right.score - left.score).map(({ band }) => band);
    return { list: [...list, ...others], ofHolder };
}
