// Looking things up among a track's moments.

/** @import {Moment, Point, Track} from './types.js' */

/**
 * The place of the last of the sorted `items` whose key is at most `value`, or 0.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} key
 * @param {number} value
 */
export function lastAtOrBefore(items, key, value) {
    let [low, high] = [0, items.length - 1];
    while (low < high) {
        const middle = (low + high + 1) >> 1;
        if (key(items[middle]) <= value) low = middle;
        else high = middle - 1;
    }
    return low;
}

/**
 * The parts of a track are its holders, or under the key `step` its groups of steps.
 * @param {Moment} moment
 * @param {string} key
 * @param {(part: number, bytes: number, count: number) => void} visit
 */
export function forEachChange(moment, key, visit) {
    const changes = (key === 'step' ? moment.stepChanges : moment.changes) ?? [];
    for (let place = 0; place < changes.length; place += 3)
        visit(changes[place], changes[place + 1], changes[place + 2]);
}

/**
 * The bytes and blocks of each part.
 * @param {Track} track
 * @param {number} moment
 */
export function holdingsAt(track, moment, key = 'site') {
    const holdings = (key === 'step' ? track.stepGroups : track.holders).map(() => ({ bytes: 0, count: 0 }));
    for (let place = 0; place <= moment; place++) {
        forEachChange(track.moments[place], key, (part, bytes, count) => {
            holdings[part].bytes = bytes;
            holdings[part].count = count;
        });
    }
    return holdings;
}

/** The changes of steps are stored as differences. Make them totals, as those of holders are. @param {Track} track */
export function sumStepChanges({ moments, stepGroups }) {
    const held = stepGroups.map(() => [0, 0]);
    for (const { stepChanges: changes = [] } of moments)
        for (let place = 0; place < changes.length; place += 3)
            for (const field of [0, 1])
                changes[place + 1 + field] = held[changes[place]][field] += changes[place + 1 + field];
}

/**
 * What is older than the history or the window arrives block by block, but was all there at once. Make it one moment.
 * @param {Track} track
 */
export function joinArrivals({ moments, firstStep }) {
    const last = lastAtOrBefore(moments, ({ step }) => step, firstStep);
    const arrivals = moments.slice(0, last + 1);
    moments.splice(0, last + 1, {
        ...moments[last],
        changes: arrivals.flatMap(({ changes }) => changes),
        stepChanges: arrivals.flatMap(({ stepChanges }) => stepChanges ?? []),
    });
}

/**
 * The place of the highest `value` from `first` to `last`.
 * @param {number} first
 * @param {number} last
 * @param {(place: number) => number} value
 */
export function highestBetween(first, last, value) {
    let highest = first;
    for (let place = first + 1; place <= last; place++) if (value(place) > value(highest)) highest = place;
    return highest;
}

/**
 * The device's own figure: its latest reading, carried along by what was reserved since. NaN before the first.
 * @param {Track} track
 * @param {number} moment
 * @param {keyof Point} axis
 * @param {number} place On that axis, while `moment` is in force.
 */
export function usedAt({ moments, readings }, moment, axis, place) {
    const reading = readings[lastAtOrBefore(readings, ({ at }) => at[axis], place)];
    return reading?.at[axis] <= place ? reading.used - reading.reserved + moments[moment].reserved : NaN;
}

/**
 * Whether the device ever used anything but what was reserved.
 * @param {Track} track
 */
export function hasOverhead({ readings }) {
    return readings.some(({ used, reserved }) => used !== reserved);
}
