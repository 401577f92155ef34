// What the reader has chosen to look at, and how the address spells it.

/** @import {Fields} from './address.js' */
/** @import {Direction} from './calls.js' */
/** @import {Block, Device, PageData, Point, Report, Track} from './types.js' */
import { choiceIn, numberIn, unlessUsual } from './address.js';
import { groupBands } from './bands.js';
import { keysOf, usualKey } from './groups.js';
import { holdingsAt, lastAtOrBefore } from './moments.js';
import { Store } from './store.js';

// Time is a poor axis if nearly everything happens in a small part of it.
const AXIS_PARTS = 100;
const BUSY_PARTS_MIN = 25;
const FOLDED_SHARE_MAX = 0.5;

const MARGIN = 0.02;
const AXIS_WORDS = { time: 'time', step: 'events' };

export class State extends Store {
    /** @param {PageData} data @param {Report} report @param {Track} track The one that matters most. */
    constructor(data, report, track) {
        super();
        this.data = data;
        this.report = report;
        this.usualTrack = this.track = track;
        this.usualAxis = this.axis = preferredAxis(data, track);
        /** The part of the axis that is shown, or null for all. @type {?[number, number]} */
        this.zoom = null;
        this.moment = this.usualMoment;
        /** The place on the axis that was picked, if it is later than the moment in force there. @type {?number} */
        this.pointer = null;
        this.holdings = holdingsAt(track, this.moment);
        /** The key of --by that the bands and the table of groups go by. */
        this.grouping = usualKey(track);
        this.bands = groupBands(data, track, this.grouping);
        /** @type {?Block} */
        this.usualBlock = largestBlock(track);
        this.block = this.usualBlock;
        this.search = '';
        /** What the flame graph nests: 'own' or 'all' frames, or own frames beneath the values of a key. */
        this.nesting = usualNesting(track);
        /** @type {Direction} */
        this.direction = 'top-down';
        /** The id of the call that fills the flame graph whenever it is live. @type {?string} */
        this.focus = null;
        this.equalBlocks = false;
        /** Counts the changes of theme and width. */
        this.looks = 0;
    }

    /** Make `changes`, and work out again what follows from them. @param {Partial<State>} changes */
    set(changes) {
        const { track, moment, grouping } = this;
        this.update({ ...('moment' in changes || 'axis' in changes ? { pointer: null } : {}), ...changes });
        const isOther = this.track !== track;
        if (isOther) this.usualBlock = largestBlock(this.track);
        if (isOther || this.grouping !== grouping)
            this.update({ bands: groupBands(this.data, this.track, this.grouping) });
        if (isOther || this.moment !== moment) this.update({ holdings: holdingsAt(this.track, this.moment) });
    }

    /** Go to another GPU, and keep what still makes sense there. @param {Track} track */
    chooseTrack(track) {
        const fields = new URLSearchParams({ gpu: trackName(track) });
        for (const [name, value] of Object.entries(this.describe()))
            if (value !== null && !['gpu', 'at', 'pointer', 'block'].includes(name)) fields.set(name, String(value));
        this.restore(fields);
    }

    /** @returns {Fields} */
    describe() {
        const { track, block } = this;
        return {
            gpu: track === this.usualTrack ? null : trackName(track),
            axis: this.axis === this.usualAxis ? null : AXIS_WORDS[this.axis],
            at: this.moment === this.usualMoment ? null : track.moments[this.moment].step,
            pointer: this.pointer,
            zoom: this.zoom && this.zoom.map((place) => Number(place.toPrecision(14))).join('_'),
            by: unlessUsual(this.grouping, usualKey(track)),
            search: this.search || null,
            nest: unlessUsual(this.nesting, usualNesting(track)),
            direction: unlessUsual(this.direction, 'top-down'),
            focus: this.focus,
            block: block === this.usualBlock ? null : (block?.begin.step ?? 'none'),
            heights: this.equalBlocks ? 'equal' : null,
        };
    }

    /** @param {URLSearchParams} fields */
    restore(fields) {
        const { data } = this;
        const track = data.tracks.find((each) => trackName(each) === fields.get('gpu')) ?? this.usualTrack;
        /** @type {(keyof Point)[]} */
        const axes = data.timed ? ['time', 'step'] : [];
        const axis = axes.find((each) => AXIS_WORDS[each] === fields.get('axis')) ?? this.usualAxis;
        const [at, pointer, begin] = ['at', 'pointer', 'block'].map((name) => numberIn(fields.get(name)));
        const isStep = at >= 0 && at <= (track.moments.at(-1)?.step ?? 0);
        const moment = momentOfStep(track, isStep ? at : track.reportStep);
        const until = (track.moments[moment + 1] ?? data.end)[axis];
        this.set({
            track,
            axis,
            moment,
            pointer: track.moments[moment][axis] < pointer && pointer <= until ? pointer : null,
            zoom: null,
            grouping: choiceIn(fields, 'by', keysOf(track)) ?? usualKey(track),
            search: fields.get('search') ?? '',
            nesting: choiceIn(fields, 'nest', nestingsOf(track)) ?? usualNesting(track),
            direction: choiceIn(fields, 'direction', ['bottom-up']) ?? 'top-down',
            focus: fields.get('focus') || null,
            equalBlocks: fields.get('heights') === 'equal',
        });
        const block = track.blocks.find((each) => each.begin.step === begin) ?? this.usualBlock;
        this.update({ block: fields.get('block') === 'none' ? null : block });
        const [from, to] = (fields.get('zoom') ?? '').split('_').map(numberIn);
        if (from < to && from < this.wholeRange[1] && to > this.wholeRange[0]) this.showRange(from, to - from);
    }

    get usualMoment() {
        return momentOfStep(this.track, this.track.reportStep);
    }

    /** @returns {[number, number]} */
    get wholeRange() {
        const start = this.track.moments[0][this.axis];
        return [start, start + (Math.max(this.data.end[this.axis] - start, 0) || 1) * (1 + MARGIN)];
    }

    get range() {
        return this.zoom ?? this.wholeRange;
    }

    /** Where on the axis the chosen moment is marked. */
    get cursor() {
        return this.pointer ?? this.track.moments[this.moment][this.axis];
    }

    /**
     * Show `width` of the axis from `start`, as nearly as the trace allows.
     * @param {number} start
     * @param {number} width
     */
    showRange(start, width) {
        const [first, last] = this.wholeRange;
        const allowed = Math.max(width, this.axis === 'time' ? 1e-7 : 4);
        const from = Math.min(Math.max(start + (width - allowed) / 2, first), last - allowed);
        this.set({ zoom: allowed < (last - first) * (1 - 1e-9) ? [from, from + allowed] : null });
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

/** @param {Track} track @param {number} step */
export function momentOfStep(track, step) {
    return lastAtOrBefore(track.moments, (moment) => moment.step, step);
}

/** @param {Report} report @param {Track} track */
export function deviceOf(report, track) {
    return /** @type {Device} */ (report.devices.find(({ index }) => index === track.device) ?? report.no_device);
}

/** Frames already tell sites apart, and steps have no holders. @param {Track} track */
export function nestingsOf(track) {
    return ['own', 'all', ...keysOf(track).filter((key) => key !== 'site' && key !== 'step')];
}

/** @param {Track} track @returns {string} */
function usualNesting(track) {
    return usualKey(track) === 'role' ? 'role' : 'own';
}

/** @param {Track} track */
function trackName({ device }) {
    return String(device ?? 'host');
}

/** @param {PageData} data @param {Track} track @returns {keyof Point} */
function preferredAxis(data, { moments }) {
    const [start, length] = [moments[0].time, data.end.time - moments[0].time];
    if (!data.timed || length <= 0 || data.foldedUntil - start > length * FOLDED_SHARE_MAX) return 'step';
    const busy = new Set(moments.map(({ time }) => Math.floor((AXIS_PARTS * (time - start)) / length)));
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
