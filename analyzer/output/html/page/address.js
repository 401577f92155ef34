// The view is kept after the # of the page's address, so that reload, Back and a pasted link bring it back.
// One gesture makes one entry of the history: a click, a drag, a turn of the wheel, or a run of keys in one place.

/** @import {Store} from './store.js' */

/**
 * @typedef {Record<string, string | number | null>} Fields Null is for what is as usual, and so left out.
 * @typedef {Store & {describe: () => Fields, restore: (fields: URLSearchParams) => void}} Addressed
 *     It takes the usual value for any field that is missing or makes no sense.
 */

// Browsers refuse a page that changes its address a hundred times in ten seconds, so a long gesture is slowed.
const QUICK_WRITES = 50;
const QUICK_PERIOD_MS = 10000;
const SLOW_WRITE_MS = 300;

/**
 * The field `name` if it is one of `choices`.
 * @template {string} Choice
 * @param {URLSearchParams} fields
 * @param {string} name
 * @param {readonly Choice[]} choices
 */
export function choiceIn(fields, name, choices) {
    return choices.find((choice) => choice === fields.get(name));
}

/** NaN if it is missing or no number, which fails every comparison. @param {?string | undefined} text */
export function numberIn(text) {
    return text?.trim() && Number.isFinite(Number(text)) ? Number(text) : NaN;
}

/** @template Value @param {Value} value @param {Value} usual */
export function unlessUsual(value, usual) {
    return value === usual ? null : value;
}

/** @param {(gesture: unknown) => void} begin Gets the same value for as long as a gesture goes on. */
function followGestures(begin) {
    /** @type {unknown[]} */
    let presses = [];
    const options = { capture: true, passive: true };
    addEventListener('pointerdown', (event) => begin((presses = [event, presses[0]])[0]), options);
    addEventListener('mousedown', ({ detail }) => detail > 1 && begin((presses[0] = presses[1])), options);
    addEventListener('wheel', () => begin('wheel'), options);
    addEventListener('input', ({ target }) => target instanceof HTMLInputElement && begin(target), options);
    const isCommand = (/** @type {KeyboardEvent} */ { key, target }) =>
        ['Enter', 'Escape', 'Tab'].includes(key) || target instanceof HTMLButtonElement;
    addEventListener('keydown', (event) => begin(isCommand(event) ? event : event.target), options);
}

export class Address {
    /** Restore `parts` from the address, and keep them in it from then on. @param {Addressed[]} parts */
    constructor(parts) {
        this.parts = parts;
        /** The view that the current entry stands for, however its address spells it. */
        this.written = '';
        /** The gesture that is going on, and the one that made the current entry. @type {unknown} */
        this.gesture = null;
        /** @type {unknown} */
        this.author = undefined;
        /** When the latest writes were. @type {number[]} */
        this.times = [];
        this.timer = 0;
        this.read();
        addEventListener('popstate', () => this.read());
        followGestures((gesture) => {
            if (gesture !== this.gesture) this.write();
            this.gesture = gesture;
        });
        for (const part of parts) part.changed = () => this.writeSoon();
    }

    describe() {
        const fields = this.parts.flatMap((part) => Object.entries(part.describe()));
        const given = fields.flatMap(([name, value]) => (value === null ? [] : [[name, String(value)]]));
        return new URLSearchParams(given).toString();
    }

    read() {
        const fields = new URLSearchParams(location.hash.slice(1));
        for (const part of this.parts) part.restore(fields);
        this.written = this.describe();
        this.author = undefined;
    }

    writeSoon() {
        const isHurried = this.times.length === QUICK_WRITES && performance.now() - this.times[0] < QUICK_PERIOD_MS;
        if (isHurried) this.timer ||= setTimeout(() => this.write(), SLOW_WRITE_MS);
        else this.write();
    }

    write() {
        clearTimeout(this.timer);
        this.timer = 0;
        const view = this.describe();
        if (view === this.written) return;
        const url = location.href.split('#')[0] + (view && `#${view}`);
        try {
            if (this.author === this.gesture) history.replaceState(null, '', url);
            else history.pushState(null, '', url);
        } catch {
            return; // A sandboxed frame has no address to change.
        }
        [this.written, this.author] = [view, this.gesture];
        this.times = [...this.times, performance.now()].slice(-QUICK_WRITES);
    }
}
