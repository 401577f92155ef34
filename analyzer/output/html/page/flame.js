// A flame graph of any tree of calls, with the root on top.

/** @import {Call} from './calls.js' */
import { buildCalls } from './calls.js';
import { byId, element, fill, onKeys, showTip } from './dom.js';
import { Surface } from './surface.js';
import { counted, percentText, sizeText } from './words.js';

export const ROW_HEIGHT = 22;
const NAME_WIDTH_MIN = 45; // A name is cut down to this to leave room for its line and size.

export class Flame {
    /**
     * @param {string} id Of the canvas.
     * @param {string} detailId Of the element that describes the call under the cursor.
     * @param {(focus: ?string) => void} widen Gets the id of the call that the reader wants to fill the width.
     */
    constructor(id, detailId, widen) {
        this.surface = new Surface(id);
        this.detail = byId(detailId);
        this.calls = buildCalls([]);
        /** The call that fills the width, and the one that the keys have reached. */
        this.focus = this.cursor = this.calls[0];
        this.isSearching = false;

        const { canvas } = this.surface;
        const choose = (/** @type {Call | undefined} */ call) => {
            this.move(call);
            if (call) widen(call.id || null);
        };
        canvas.addEventListener('pointermove', (event) => showTip(event, ...this.describe(this.callAt(event))));
        canvas.addEventListener('pointerleave', (event) => showTip(event));
        canvas.addEventListener('click', (event) => choose(this.callAt(event)));
        const reach = (/** @type {?Call | undefined} */ call) => {
            if (call && !this.extentOf(call)) widen(null);
            this.move(call);
        };
        const beside = (/** @type {number} */ direction) => () => {
            const row = this.calls.filter(({ depth }) => depth === this.cursor.depth);
            reach(row[row.indexOf(this.cursor) + direction]);
        };
        onKeys(canvas, {
            ArrowUp: () => reach(this.cursor.parent),
            ArrowDown: () => reach(this.cursor.children[0]),
            ArrowLeft: beside(-1),
            ArrowRight: beside(1),
            Enter: () => choose(this.cursor),
            Escape: () => choose(this.calls[0]),
        });
    }

    /** Take another tree, for the next show(). @param {Call[]} calls */
    load(calls) {
        this.calls = calls;
    }

    /** @param {?string} focus An id, which need not be in the tree. @param {boolean} isSearching */
    show(focus, isSearching) {
        const find = (/** @type {?string} */ id) => this.calls.find((call) => call.id === id);
        const before = this.focus.id;
        this.focus = find(focus) ?? this.calls[0];
        this.isSearching = isSearching;
        // The cursor follows the focus, unless it has just left it.
        const stays = this.focus.id === before || (!this.focus.parent && this.cursor.id !== before);
        this.move((stays ? find(this.cursor.id) : null) ?? this.focus);
    }

    /** @param {?Call | undefined} call */
    move(call) {
        if (!call) return;
        this.cursor = call;
        fill(this.detail, ...(call.parent ? this.describe(call) : []));
        this.draw();
    }

    /** @param {Call} call */
    extentOf(call) {
        const { focus, surface } = this;
        const from = Math.max(call.start - focus.start, 0);
        const to = Math.min(call.start + call.bytes - focus.start, focus.bytes);
        const scale = surface.width / focus.bytes;
        return to > from ? { x: from * scale, width: (to - from) * scale } : null;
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
        return [
            element('strong', 'function', call.name),
            element('span', 'place', call.place && ` ${call.place} `),
            element('div', '', `${share} in ${counted(call.count, 'block')}`),
        ];
    }

    draw() {
        const { surface, calls } = this;
        if (!surface.clear(ROW_HEIGHT * (calls[calls.length - 1].depth + 1))) return;
        if (!calls[0].bytes) surface.text('muted', 'Nothing is live at this moment.', 0, ROW_HEIGHT / 2);
        for (const call of calls) {
            const extent = this.extentOf(call);
            if (!extent) continue;
            const [y, width] = [call.depth * ROW_HEIGHT, Math.max(extent.width - 1, 0.5)];
            const isFaded = this.isSearching || call.depth < this.focus.depth;
            this.paint(call, extent.x, y, width, isFaded ? 0.2 : 0.55);
            const share = call.matched / call.bytes;
            if (share) surface.box('match', extent.x, y, width * share, ROW_HEIGHT - 1, share < 1 ? 0.55 : 1);
            if (call === this.cursor && call.parent)
                surface.outline('ink', extent.x + 1, y + 1, width - 2, ROW_HEIGHT - 3);
            if (width > 24)
                this.label(call, share === 1 ? 'on-match' : 'ink', extent.x + 6, y + ROW_HEIGHT / 2, width - 10);
        }
    }

    /** @param {Call} call @param {number} x @param {number} y @param {number} width @param {number} opacity */
    paint(call, x, y, width, opacity) {
        this.surface.box(call.colour, x, y, width, ROW_HEIGHT - 1, opacity);
    }

    /** @param {Call} call */
    figureOf(call) {
        return sizeText(call.bytes);
    }

    /** @param {Call} call @param {string} colour @param {number} x @param {number} y @param {number} room */
    label(call, colour, x, y, room) {
        const { surface } = this;
        const widthOf = (/** @type {string} */ text) => surface.pen.measureText(text).width;
        // A frame is told by its line as well, and a heading by its name alone.
        const least = call.place ? Math.min(widthOf(call.name), NAME_WIDTH_MIN) : widthOf(call.name);
        let left = room;
        const extras = [[call.place, /:\d+$/.exec(call.place)?.[0]], [this.figureOf(call)]].flatMap((spellings) => {
            const extra = spellings.find((text) => text && left - widthOf(text) - 8 >= least);
            if (extra) left -= widthOf(extra) + 8;
            return extra ?? [];
        });
        let taken = surface.text(colour, call.name, x, y, 'left', left) + 8;
        surface.pen.globalAlpha = 0.72;
        for (const extra of extras) taken += surface.text(colour, extra, x + taken, y) + 8;
        surface.pen.globalAlpha = 1;
    }
}
