// The flame graph of what is live at the chosen moment. Callers are on top.

/** @import {Frame, Holder, Track} from './types.js' */
/** @import {State} from './state.js' */
import { byId, element, fill, onKeys, showTip } from './dom.js';
import { groupName, groupOf, stackOfHolder } from './groups.js';
import { frameMatches, framesOf, ownFrames, placeName } from './stacks.js';
import { Surface } from './surface.js';
import { counted, percentText, sizeText } from './words.js';

/**
 * @typedef {object} Call
 * @property {string} name
 * @property {?Frame} frame
 * @property {?Call} parent
 * @property {Call[]} children Largest first.
 * @property {number} depth
 * @property {number} start The bytes to its left.
 * @property {number} bytes
 * @property {number} count
 * @property {string} colour That of its band, if it has only one.
 */

export const NESTING_KEYS = ['role', 'module', 'operator'];

const ROW_HEIGHT = 22;
const ROWS_MAX = 400; // A taller canvas is more than browsers allow.

/** @param {?Call} parent @param {?Frame} frame @param {string} name @param {string} colour @returns {Call} */
function createCall(parent, frame, name, colour) {
    const call = {
        name,
        frame,
        parent,
        children: [],
        depth: parent ? parent.depth + 1 : 0,
        start: 0,
        bytes: 0,
        count: 0,
        colour,
    };
    parent?.children.push(call);
    return call;
}

/**
 * The rows above a holder's frames, outermost first.
 * @param {Track} track
 * @param {Holder} holder
 * @param {string} nesting
 */
function headings(track, holder, nesting) {
    const nameOf = (/** @type {string} */ key) => {
        const group = groupOf(track, holder, key);
        return group ? groupName(group) : 'smaller sites, merged';
    };
    const component = groupOf(track, holder, 'component')?.value;
    if (nesting === 'role') return [nameOf('role'), ...(component ? [component] : [])];
    if (nesting === 'operator') return [nameOf('operator')];
    return nesting === 'module' ? [nameOf('component'), nameOf('role')] : [];
}

/**
 * Every call, each after its caller, and the bytes whose stacks match the search.
 * @param {State} state
 */
function buildCalls({ data, track, holdings, bands, nesting, search }) {
    const root = createCall(null, null, 'all', 'other');
    let matched = 0;
    holdings.forEach(({ bytes, count }, holder) => {
        if (!count) return;
        const stack = stackOfHolder(data, track, track.holders[holder]);
        const { colour } = bands.ofHolder[holder];
        const whole = framesOf(data, stack ?? []);
        if (search && whole.some((frame) => frameMatches(frame, search))) matched += bytes;
        const path = [root];
        const descend = (/** @type {?Frame} */ frame, /** @type {string} */ name) => {
            const parent = path[path.length - 1];
            const known = parent.children.find((child) => child.frame === frame && child.name === name);
            path.push(known ?? createCall(parent, frame, name, colour));
        };
        for (const name of headings(track, track.holders[holder], nesting)) descend(null, name);
        const frames = nesting === 'all' ? whole : ownFrames(whole);
        for (const frame of frames.reverse().slice(0, ROWS_MAX)) descend(frame, frame.name);
        if (!frames.length) descend(null, stack === null ? 'smaller sites, merged' : 'no stack');
        // Each layer's own share comes last, where it splits no other row.
        const module = nesting === 'module' && groupOf(track, track.holders[holder], 'module')?.value;
        if (module) descend(null, module);
        for (const call of path) {
            call.bytes += bytes;
            call.count += count;
            if (call.colour !== colour) call.colour = 'other';
        }
    });

    const calls = [root];
    for (const call of calls) {
        call.children.sort((left, right) => right.bytes - left.bytes);
        call.children.reduce((start, child) => (child.start = start) + child.bytes, call.start);
        calls.push(...call.children);
    }
    return { calls, matched };
}

export class Flame {
    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.surface = new Surface('flame');
        /** @type {Call[]} */
        this.calls = buildCalls(state).calls;
        /** The call that fills the width, and the one that the keys have reached. */
        this.focus = this.cursor = this.calls[0];
        state.watch(['moment', 'bands', 'nesting', 'search'], () => this.rebuild());
        state.watch(['looks'], () => this.draw());

        const { canvas } = this.surface;
        canvas.addEventListener('pointermove', (event) => showTip(event, ...this.describe(this.callAt(event))));
        canvas.addEventListener('pointerleave', (event) => showTip(event));
        canvas.addEventListener('click', (event) => this.widen(this.callAt(event)));
        const beside = (/** @type {number} */ direction) => () => {
            const row = this.calls.filter(({ depth }) => depth === this.cursor.depth);
            this.move(row[row.indexOf(this.cursor) + direction]);
        };
        onKeys(canvas, {
            ArrowUp: () => this.move(this.cursor.parent),
            ArrowDown: () => this.move(this.cursor.children[0]),
            ArrowLeft: beside(-1),
            ArrowRight: beside(1),
            Enter: () => this.widen(this.cursor),
            Escape: () => this.widen(this.calls[0]),
        });
    }

    rebuild() {
        const { calls, matched } = buildCalls(this.state);
        this.calls = calls;
        const share = `${sizeText(matched)} (${percentText(matched, calls[0].bytes)}) matches`;
        byId('matches').textContent = this.state.search && (matched ? share : 'nothing live matches');
        this.widen(calls[0]);
    }

    /** @param {Call | undefined} call */
    widen(call) {
        this.focus = call ?? this.focus;
        this.move(call);
    }

    /** @param {?Call | undefined} call */
    move(call) {
        if (!call) return;
        this.cursor = call;
        if (!this.extentOf(call)) this.focus = this.calls[0];
        fill(byId('flame-detail'), ...(call.parent ? this.describe(call) : []));
        this.draw();
    }

    /** @param {Call} call */
    extentOf(call) {
        const scale = this.surface.width / (this.focus.bytes || 1);
        const from = Math.max((call.start - this.focus.start) * scale, 0);
        const to = Math.min((call.start + call.bytes - this.focus.start) * scale, this.surface.width);
        return to > from ? { x: from, width: to - from } : null;
    }

    /** @param {MouseEvent} event */
    callAt({ offsetX, offsetY }) {
        return this.calls.find((call) => {
            const extent = call.depth === Math.floor(offsetY / ROW_HEIGHT) && this.extentOf(call);
            return extent && offsetX >= extent.x && offsetX < extent.x + extent.width;
        });
    }

    /** @param {Call | undefined} call */
    describe(call) {
        if (!call) return [];
        const share = `${sizeText(call.bytes)} (${percentText(call.bytes, this.calls[0].bytes)})`;
        const place = element('span', 'place', call.frame && ` ${placeName(call.frame)} `);
        return [
            element('strong', 'function', call.name),
            place,
            element('div', '', `${share} in ${counted(call.count, 'block')}`),
        ];
    }

    draw() {
        const { surface, calls } = this;
        const { search } = this.state;
        surface.clear(ROW_HEIGHT * (calls[calls.length - 1].depth + 1));
        if (!calls[0].bytes) surface.text('muted', 'Nothing is live at this moment.', 0, ROW_HEIGHT / 2);
        for (const call of calls) {
            const extent = this.extentOf(call);
            if (!extent) continue;
            const [y, width] = [call.depth * ROW_HEIGHT, Math.max(extent.width - 1, 0.5)];
            const matches = search && call.frame && frameMatches(call.frame, search);
            const faded = search || call.depth < this.focus.depth;
            surface.box(
                matches ? 'match' : call.colour,
                extent.x,
                y,
                width,
                ROW_HEIGHT - 1,
                matches ? 1 : faded ? 0.2 : 0.55,
            );
            if (call === this.cursor && call.parent)
                surface.outline('ink', extent.x + 1, y + 1, width - 2, ROW_HEIGHT - 3);
            if (width > 24)
                this.label(call, matches ? 'on-match' : 'ink', extent.x + 6, y + ROW_HEIGHT / 2, width - 10);
        }
    }

    /** @param {Call} call @param {string} colour @param {number} x @param {number} y @param {number} room */
    label(call, colour, x, y, room) {
        const { surface } = this;
        let taken = surface.text(colour, call.name, x, y, 'left', room) + 8;
        surface.pen.globalAlpha = 0.72;
        for (const extra of [sizeText(call.bytes), call.frame ? placeName(call.frame) : '']) {
            if (taken + surface.pen.measureText(extra).width > room) break;
            taken += surface.text(colour, extra, x + taken, y) + 8;
        }
        surface.pen.globalAlpha = 1;
    }
}
