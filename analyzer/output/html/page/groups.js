// The groups of a track's holders, under the keys of --by.

/** @import {Group, Holder, PageData, Track} from './types.js' */

/**
 * The keys for which something in the track has a value, and in any case the site.
 * @param {Track} track
 */
export function keysOf({ keys, groups, stepGroups }) {
    const named = keys.filter(
        (key) => key === 'site' || groups.some((group) => group.key === key && group.value !== null),
    );
    return stepGroups.length > 1 ? [...named, 'step'] : named;
}

/**
 * What the bands go by until the reader chooses.
 * @param {Track} track
 */
export function usualKey(track) {
    return keysOf(track).includes('role') ? 'role' : 'site';
}

/**
 * Null if the holder's origins were merged across groups.
 * @param {Track} track
 * @param {Holder} holder
 * @param {string} key
 */
export function groupOf(track, holder, key) {
    const place = holder.groups[track.keys.indexOf(key)];
    return place === null ? null : track.groups[place];
}

/**
 * The group of each part: see forEachChange(). Null if it was merged, or never had a block.
 * @param {Track} track
 * @param {string} key
 * @returns {(?Group)[]}
 */
export function groupsOfParts(track, key) {
    const width = track.stepsPerGroup;
    const steps = (/** @type {number} */ place) =>
        width > 1 ? `steps ${(place - 1) * width + 1}–${place * width}` : `${place}`;
    const groups =
        key === 'step'
            ? track.stepGroups.map((usage, place) => ({ key, value: place ? steps(place) : null, stack: 0, ...usage }))
            : track.holders.map((holder) => groupOf(track, holder, key));
    return groups.map((group) => (group?.allocations ? group : null));
}

/** @param {Group} group */
export function groupName({ key, value }) {
    if (value === null) return `no ${{ site: 'stack', component: 'module' }[key] ?? key}`;
    return /^\d+$/.test(value) ? `${key} ${value}` : value;
}

/** @param {string} key */
export function keyTitle(key) {
    return key === 'api' ? 'API' : key[0].toUpperCase() + key.slice(1);
}

/**
 * The frames that all the holder's origins share, or null if they are of several sites.
 * @param {PageData} data
 * @param {Track} track
 * @param {Holder} holder
 */
export function stackOfHolder(data, track, holder) {
    if (holder.stack !== null) return data.stacks[holder.stack].frames;
    const site = groupOf(track, holder, 'site');
    return site && data.stacks[site.stack].site;
}
