// What the timeline and the blocks share: the horizontal axis, and zooming and panning along it.

/** @import {Point} from './types.js' */
/** @import {State} from './state.js' */
import { onKeys, showTip } from './dom.js';
import { Surface } from './surface.js';
import { countText, durationText } from './words.js';

const GUTTER = 58;
const TICK_SPACING = 95;
const DRAG_MIN = 4;
export const AXIS_HEIGHT = 24;

/**
 * Zoom in by `factor`, about a place on the axis or else the chosen moment.
 * @param {State} state
 * @param {number} factor
 * @param {number} [centre]
 */
export function zoom(state, factor, centre = state.cursor) {
    const [from, to] = state.range;
    const fixed = centre >= from && centre <= to ? centre : (from + to) / 2;
    state.showRange(fixed - (fixed - from) / factor, (to - from) / factor);
}

/** @param {State} state @param {number} fraction Of what is visible. */
export function pan(state, fraction) {
    const [from, to] = state.range;
    state.showRange(from + fraction * (to - from), to - from);
}

export class Chart extends Surface {
    /** @param {string} id @param {State} state @param {() => void} draw @param {(event: MouseEvent) => void} click */
    constructor(id, state, draw, click) {
        super(id);
        this.state = state;
        this.left = GUTTER;
        /** @type {?{start: number, now: number, pans: boolean}} */
        this.drag = null;
        this.followDrags(draw, click);
        this.canvas.addEventListener('wheel', (event) => this.followWheel(event), { passive: false });
        this.canvas.addEventListener('pointerleave', (event) => showTip(event));
        const reset = () => state.set({ zoom: null });
        const closer = () => zoom(state, 2);
        // The two clicks of a double click have picked something by now, which is put back.
        let picked = {};
        this.canvas.addEventListener('mousedown', ({ detail }) => {
            if (detail === 1) picked = { moment: state.moment, pointer: state.pointer, block: state.block };
        });
        this.canvas.addEventListener('dblclick', () => state.set({ ...picked, zoom: null }));
        onKeys(this.canvas, { '+': closer, '=': closer, '-': () => zoom(state, 0.5), 0: reset });
    }

    /** @param {() => void} draw @param {(event: MouseEvent) => void} click */
    followDrags(draw, click) {
        const { canvas, state } = this;
        canvas.addEventListener('pointerdown', (event) => {
            if (event.button) return;
            canvas.setPointerCapture(event.pointerId);
            this.drag = { start: event.offsetX, now: event.offsetX, pans: event.shiftKey };
        });
        canvas.addEventListener('pointermove', (event) => {
            if (!this.drag) return;
            if (this.drag.pans) pan(state, (this.drag.now - event.offsetX) / (this.width - this.left));
            this.drag.now = event.offsetX;
            draw();
        });
        canvas.addEventListener('pointerup', (event) => {
            const { drag } = this;
            this.drag = null;
            if (!drag || drag.pans) return;
            const [from, to] = [this.placeAt(drag.start), this.placeAt(event.offsetX)];
            if (Math.abs(event.offsetX - drag.start) < DRAG_MIN) click(event);
            else state.showRange(Math.min(from, to), Math.abs(to - from));
        });
        canvas.addEventListener('pointercancel', () => {
            this.drag = null;
            draw();
        });
    }

    /**
     * A plain wheel is left to scroll the page. A pinch arrives with Ctrl.
     * @param {WheelEvent} event
     */
    followWheel(event) {
        const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
        if (event.ctrlKey || event.metaKey) {
            zoom(this.state, Math.exp((-event.deltaY * pixels) / 200), this.placeAt(event.offsetX));
        } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            pan(this.state, (event.deltaX * pixels) / this.width);
        } else {
            return;
        }
        event.preventDefault();
    }

    /** @param {number} x */
    placeAt(x) {
        const [from, to] = this.state.range;
        return from + ((x - this.left) / (this.width - this.left)) * (to - from);
    }

    /** @param {number} place */
    xAt(place) {
        const [from, to] = this.state.range;
        return this.left + ((place - from) / (to - from)) * (this.width - this.left);
    }

    /** @param {Point} point */
    xOf(point) {
        return this.xAt(point[this.state.axis]);
    }

    /**
     * The x of `point`, or null if it is out of sight.
     * @param {Point} point
     */
    visibleX(point) {
        const x = this.xOf(point);
        return x >= this.left && x <= this.width ? x : null;
    }

    /**
     * The visible part of an interval, at least a pixel wide, or null.
     * @param {{begin: Point, end: Point}} interval
     */
    extentOf({ begin, end }) {
        const [from, to] = [Math.max(this.xOf(begin), this.left), Math.min(this.xOf(end), this.width)];
        return to < from ? null : { x: from, width: Math.max(to - from, 1) };
    }

    /** @param {number} y */
    drawAxis(y) {
        const { axis, range } = this.state;
        const least = Math.max(this.placeAt(this.left + TICK_SPACING) - range[0], axis === 'step' ? 1 : 1e-9);
        const decade = 10 ** Math.floor(Math.log10(least));
        const spacing = decade * ([1, 2, 5].find((factor) => decade * factor >= least * 0.8) ?? 10);
        this.box('rule', this.left, y, this.width, 1);
        for (let tick = Math.ceil(range[0] / spacing); tick * spacing <= range[1]; tick++) {
            const x = this.xAt(tick * spacing);
            const label = axis === 'time' ? durationText(tick * spacing, spacing) : countText(tick * spacing);
            this.box('rule', Math.round(x), y, 1, 5);
            if (x + this.pen.measureText(label).width / 2 < this.width) this.text('muted', label, x, y + 15, 'center');
        }
        if (axis === 'step') this.text('muted', 'event', 0, y + 15);
    }

    /**
     * Veil the part of the run that a size limit has compacted.
     * @param {number} top
     * @param {number} bottom
     */
    drawFolded(top, bottom) {
        const { data, track } = this.state;
        const last = track.moments.findLast(({ time }) => time <= data.foldedUntil);
        const extent =
            data.foldedUntil &&
            last &&
            this.extentOf({ begin: track.moments[0], end: { ...last, time: data.foldedUntil } });
        if (!extent) return;
        this.box('rule', extent.x, top, extent.width, bottom - top, 0.45);
        this.text('muted', 'compacted', extent.x + 4, bottom - 10, 'left', extent.width - 6);
    }

    /**
     * The chosen moment, and the range that is being dragged out.
     * @param {number} top
     * @param {number} bottom
     */
    drawCursor(top, bottom) {
        const { drag, state } = this;
        const x = this.xAt(state.cursor);
        if (x >= this.left && x <= this.width)
            this.line(
                'ink',
                [
                    [x, top],
                    [x, bottom],
                ],
                1,
                [3, 3],
            );
        if (drag && !drag.pans) this.box('accent', drag.start, top, drag.now - drag.start, bottom - top, 0.2);
    }
}
