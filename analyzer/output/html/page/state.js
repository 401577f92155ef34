// What the reader has chosen to look at. Views watch the parts that they draw, and are redrawn once a frame.

/** @import {Block, Device, PageData, Point, Report, Track} from './types.js' */
import { groupBands } from './bands.js';
import { keysOf, usualKey } from './groups.js';
import { holdingsAt, lastAtOrBefore } from './moments.js';

// Time is a poor axis if nearly everything happens in a small part of it.
const AXIS_PARTS = 100;
const BUSY_PARTS_MIN = 25;

const MARGIN = 0.02;

export class State {
    /** @param {PageData} data @param {Report} report @param {Track} track */
    constructor(data, report, track) {
        this.data = data;
        this.report = report;
        this.track = track;
        this.axis = preferredAxis(data, track);
        this.range = this.wholeRange();
        this.moment = this.momentOfStep(track.reportStep);
        this.holdings = holdingsAt(track, this.moment);
        /** The key of --by that the bands and the table of groups go by. */
        this.grouping = usualKey(track);
        this.bands = groupBands(data, track, this.grouping);
        /** @type {?Block} */
        this.block = largestBlock(track);
        this.search = '';
        /** What the flame graph nests: 'own' or 'all' frames, or own frames beneath the values of a key. */
        this.nesting = this.grouping === 'role' ? 'role' : 'own';
        this.equalBlocks = false;
        /** Counts the changes of theme and window size. */
        this.looks = 0;
        /** @type {{keys: (keyof State)[], draw: () => void, stale: boolean}[]} */
        this.watchers = [];
    }

    /**
     * Call `draw` now, and whenever one of `keys` has changed.
     * @param {(keyof State)[]} keys
     * @param {() => void} draw
     */
    watch(keys, draw) {
        this.watchers.push({ keys, draw, stale: false });
        draw();
    }

    /** @param {Partial<State>} changes */
    set(changes) {
        Object.assign(this, changes);
        if (changes.track) {
            this.set({
                moment: this.momentOfStep(this.track.reportStep),
                grouping: keysOf(this.track).includes(this.grouping) ? this.grouping : usualKey(this.track),
                nesting: ['all', ...keysOf(this.track)].includes(this.nesting) ? this.nesting : 'own',
                block: largestBlock(this.track),
            });
        }
        if (changes.axis) this.set({ range: this.wholeRange() });
        if (changes.grouping) this.set({ bands: groupBands(this.data, this.track, this.grouping) });
        if ('moment' in changes) this.holdings = holdingsAt(this.track, this.moment);

        for (const watcher of this.watchers) watcher.stale ||= watcher.keys.some((key) => key in changes);
        requestAnimationFrame(() => this.redraw());
    }

    /** In the order in which they began to watch, since one may prepare what the next one draws. */
    redraw() {
        for (const watcher of this.watchers.filter(({ stale }) => stale)) {
            watcher.stale = false;
            watcher.draw();
        }
    }

    /** @param {number} step */
    momentOfStep(step) {
        return lastAtOrBefore(this.track.moments, (moment) => moment.step, step);
    }

    /** @returns {[number, number]} */
    wholeRange() {
        return [0, (this.data.end[this.axis] || 1) * (1 + MARGIN)];
    }

    /**
     * Show `width` of the axis from `start`, as nearly as the trace allows.
     * @param {number} start
     * @param {number} width
     */
    showRange(start, width) {
        const whole = this.wholeRange()[1];
        const allowed = Math.min(Math.max(width, this.axis === 'time' ? 1e-7 : 4), whole);
        const from = Math.min(Math.max(start + (width - allowed) / 2, 0), whole - allowed);
        this.set({ range: [from, from + allowed] });
    }

    /**
     * Pan, if need be, until `point` can be seen.
     * @param {Point} point
     */
    reveal(point) {
        const [from, to] = this.range;
        const place = point[this.axis];
        if (place < from || place > to) this.showRange(place - (to - from) / 2, to - from);
    }

    /** @param {number} moment */
    goTo(moment) {
        this.set({ moment: Math.min(Math.max(moment, 0), this.track.moments.length - 1) });
        this.reveal(this.track.moments[this.moment]);
    }

    /** The report's entry for the chosen track. */
    get device() {
        return deviceOf(this.report, this.track);
    }
}

/** @param {Report} report @param {Track} track */
export function deviceOf(report, track) {
    return /** @type {Device} */ (report.devices.find(({ index }) => index === track.device) ?? report.no_device);
}

/** @param {PageData} data @param {Track} track @returns {keyof Point} */
function preferredAxis(data, { moments }) {
    if (!data.timed || !data.end.time) return 'step';
    const busy = new Set(moments.map(({ time }) => Math.floor((AXIS_PARTS * time) / data.end.time)));
    return busy.size < Math.min(BUSY_PARTS_MIN, moments.length / 2) ? 'step' : 'time';
}

/**
 * The largest that is live at the report's instant.
 * @param {Track} track
 */
function largestBlock({ blocks, reportStep }) {
    const live = blocks.filter(({ begin, end }) => begin.step <= reportStep && reportStep < end.step);
    return live.sort((left, right) => right.size - left.size).at(0) ?? null;
}
