// The flame graph of a comparison. Width is the size of a change, so what is gone shows as well as what is new, and
// gains and losses have a branch each, so that they never cancel.

/** @import {Call, Direction, Rung} from './calls.js' */
/** @import {Change, DiffData} from './diff_types.js' */
/** @import {Search} from './search.js' */
import { buildCalls } from './calls.js';
import { fateOf, gainOf, gainText, siteFrames, unitOf, valuesOf } from './diff_changes.js';
import { element } from './dom.js';
import { Flame, ROW_HEIGHT } from './flame.js';
import { isOperator, placeName } from './stacks.js';
import { counted, percentText } from './words.js';

const RUNGS_MAX = 400; // A taller canvas is more than browsers allow.
const CHANGES_MAX = 2000; // Further ones are each under a pixel wide. The table has them all.
const HATCH_STEP = 7;

/** @param {DiffData} data @param {Change} change @param {Search} search */
export function isFound(data, change, search) {
    if (!search.words || search.words === fateOf(change)) return true;
    if (data.by.length) return valuesOf(data, change).some((value) => search.findsText(value));
    return siteFrames(data, change).whole.some((frame) => search.findsFrame(frame));
}

/** @param {string} name @returns {Rung} */
function plainRung(name, matches = false) {
    return { name, place: '', matches };
}

/** Outermost first. @param {DiffData} data @param {Change} change @param {Search} search */
function rungsOf(data, change, search) {
    if (data.by.length) return valuesOf(data, change).map((value) => plainRung(value, search.findsText(value)));
    const { shown, omitted } = siteFrames(data, change);
    const rungs = [...shown, ...omitted].slice(0, RUNGS_MAX).map((frame) => ({
        name: frame.name,
        place: isOperator(frame) ? '' : placeName(frame),
        matches: search.findsFrame(frame),
    }));
    if (change.callers === null) rungs.push(plainRung('several callers'));
    return rungs.length ? rungs.reverse() : [plainRung('no stack')];
}

/**
 * @param {DiffData} data
 * @param {Change[]} changes Largest first.
 * @param {Direction} direction
 * @param {Search} search
 */
export function changeCalls(data, changes, direction, search) {
    const samples = changes.map((change, place) => {
        const [gain, fate] = [gainOf(change), fateOf(change)];
        const rungs = place < CHANGES_MAX ? rungsOf(data, change, search) : [plainRung('smaller changes, merged')];
        if (direction === 'bottom-up') rungs.reverse();
        const path = [plainRung(gain > 0 ? 'grew' : 'shrank'), ...rungs, ...(fate ? [plainRung(fate)] : [])];
        // What matches may have no row of its own, and then the last one stands for it.
        if (search.words && !rungs.some(({ matches }) => matches))
            path[path.length - 1].matches = isFound(data, change, search);
        return { path, bytes: Math.abs(gain), count: 1, colour: gain > 0 ? 'grown' : 'shrunk' };
    });
    const calls = buildCalls(samples);
    calls[0].name = 'net change';
    return calls;
}

/** @param {Call} call @returns {number} */
function gainOfCall({ parent, children, colour, bytes }) {
    if (!parent) return children.reduce((sum, branch) => sum + gainOfCall(branch), 0);
    return colour === 'grown' ? bytes : -bytes;
}

export class ChangeFlame extends Flame {
    /** @param {DiffData} data @param {(focus: ?string) => void} widen */
    constructor(data, widen) {
        super('flame', 'flame-detail', widen);
        this.unit = unitOf(data);
    }

    /** @param {Call} call */
    figureOf(call) {
        return gainText(gainOfCall(call));
    }

    /** @param {Call | undefined} call */
    describe(call) {
        if (!call) return [];
        const branch = this.calls[0].children.find(({ colour }) => colour === call.colour);
        const share =
            branch && branch !== call ? `, ${percentText(call.bytes, branch.bytes)} of what ${branch.name}` : '';
        const figures = element('div', '', `${this.figureOf(call)} in ${counted(call.count, this.unit)}${share}`);
        return [...super.describe(call).slice(0, -1), figures];
    }

    /** @param {Call} call @param {number} x @param {number} y @param {number} width @param {number} opacity */
    paint(call, x, y, width, opacity) {
        super.paint(call, x, y, width, opacity);
        if (call.colour !== 'shrunk') return;
        const { pen } = this.surface;
        pen.save();
        pen.beginPath();
        pen.rect(x, y, width, ROW_HEIGHT - 1);
        pen.clip();
        pen.globalAlpha = 0.5;
        for (let top = x - (x % HATCH_STEP); top < x + width + ROW_HEIGHT; top += HATCH_STEP) {
            const stroke = [
                [top, y],
                [top - ROW_HEIGHT, y + ROW_HEIGHT],
            ];
            this.surface.line('card', stroke, 1.5);
        }
        pen.restore();
    }
}
