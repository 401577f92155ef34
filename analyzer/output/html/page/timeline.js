// Memory over time: the stacked bands, with the other totals and the failures drawn over them.

/** @import {State} from './state.js' */
import { cursorText, landmarkHere } from './captions.js';
import { AXIS_HEIGHT, Chart, pan } from './chart.js';
import { element, onKeys, showTip } from './dom.js';
import { legendEntries } from './legend.js';
import { hasOverhead, highestBetween, lastAtOrBefore, usedAt } from './moments.js';
import { PhaseStrip } from './phases.js';
import { momentOfStep } from './state.js';
import { sizeText } from './words.js';

const PLOT_TOP = 28;
const PLOT_BOTTOM = 280;
const HEADROOM = 1.06;
const CAPACITY_IN_SIGHT = 1.5; // Times the highest figure. Any more would flatten the bands.
const SNAP = 3;

export class Timeline {
    /** @param {State} state */
    constructor(state) {
        this.state = state;
        const draw = () => this.draw();
        this.chart = new Chart('timeline', state, draw, (event) => state.set(this.pick(event.offsetX)));
        this.strip = new PhaseStrip(state);
        this.ceiling = 1;
        state.watch(['track'], () => (this.strip = new PhaseStrip(state)));
        state.watch(['bands', 'axis', 'zoom', 'moment', 'pointer', 'looks'], draw);

        this.chart.canvas.addEventListener('pointermove', (event) => this.hover(event));
        const sideways = (/** @type {number} */ direction) => (/** @type {KeyboardEvent} */ event) => {
            if (event.shiftKey) pan(state, direction / 4);
            else state.goTo(state.moment + direction);
        };
        const leap = (/** @type {number} */ direction) => () => {
            state.goTo(state.moment + direction * Math.ceil(state.track.moments.length / 20));
        };
        onKeys(this.chart.canvas, {
            ArrowLeft: sideways(-1),
            ArrowRight: sideways(1),
            PageUp: leap(-1),
            PageDown: leap(1),
            Home: () => state.goTo(0),
            End: () => state.goTo(momentOfStep(state.track, state.track.finalStep)),
        });
    }

    /**
     * The moment that is in force at `x`.
     * @param {number} x
     */
    momentAt(x) {
        const { track, axis } = this.state;
        return lastAtOrBefore(track.moments, (moment) => moment[axis], this.chart.placeAt(x));
    }

    /**
     * The fullest one nearby, so that a thin spike can be hit.
     * @param {number} x
     */
    momentNear(x) {
        const { track, data } = this.state;
        return highestBetween(this.momentAt(x - SNAP), this.momentAt(x + SNAP), (at) => track.moments[at][data.view]);
    }

    /**
     * The moment for a click at `x`, and that place itself if the moment began well before it.
     * @param {number} x
     */
    pick(x) {
        const { chart, state } = this;
        const moment = this.momentNear(x);
        const place = Math.min(chart.placeAt(x), state.data.end[state.axis]);
        const pointer = state.axis === 'step' ? Math.floor(place) : Number(place.toPrecision(12));
        const isLater =
            moment === this.momentAt(x) && chart.xAt(pointer) - chart.xOf(state.track.moments[moment]) > 2 * SNAP;
        return { moment, pointer: isLater ? pointer : null };
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const { state, chart } = this;
        const below = event.offsetY - PLOT_BOTTOM - AXIS_HEIGHT;
        if (chart.drag || event.offsetX < chart.left) return showTip(event);
        if (below >= 0) return showTip(event, this.strip.describe(chart, event.offsetX, below));
        const { moment, pointer } = this.pick(event.offsetX);
        const heading = element('strong', '', cursorText(state, moment, pointer));
        showTip(event, heading, element('ul', 'legend', ...legendEntries(state, moment, true)));
    }

    /** @param {number} bytes */
    yOf(bytes) {
        return PLOT_BOTTOM - (Math.min(bytes, this.ceiling) / this.ceiling) * (PLOT_BOTTOM - PLOT_TOP);
    }

    /**
     * For each column of pixels, the place of its highest `value`.
     * @param {(moment: number) => number} value
     */
    columns(value) {
        const { chart, state } = this;
        const last = Math.min(chart.width, chart.xOf(state.data.end) + 1);
        return Array.from({ length: Math.max(Math.floor(last - chart.left), 0) }, (_, column) => {
            // Nothing is in force before the left edge, and yet some moments may lie right on it.
            const first = column || state.range[0] > state.wholeRange[0] ? this.momentAt(chart.left + column) : 0;
            return highestBetween(first, this.momentAt(chart.left + column + 1), value);
        });
    }

    /** The failures on this device, each with the level that its request would have gone on top of. */
    failures() {
        const { report, data, track } = this.state;
        return report.failures.flatMap((failure, place) => {
            const point = data.failurePoints[place];
            const x = this.chart.visibleX(point);
            if (failure.device !== track.device || x === null) return [];
            const { capacity } = this.state.device;
            const known = capacity && failure.free !== null;
            const level = known
                ? capacity - Number(failure.free)
                : track.moments[momentOfStep(track, point.step)].reserved;
            return [{ failure, x, level }];
        });
    }

    draw() {
        const { chart, state } = this;
        const { moments } = state.track;
        const { view } = state.data;
        if (!chart.clear(PLOT_BOTTOM + AXIS_HEIGHT + this.strip.height)) return;
        const other = view === 'allocated' ? 'reserved' : 'allocated';
        const stacked = this.columns((moment) => moments[moment][view]);
        const others = this.columns((moment) => moments[moment][other]).map((moment) => moments[moment][other]);
        const used = this.columns((moment) => moments[moment].reserved).map((moment, column) => {
            return usedAt(state.track, moment, state.axis, chart.placeAt(chart.left + column + 1));
        });
        const failures = this.failures();

        const own = stacked.map((moment) => moments[moment][view]);
        const highest = Math.max(1, ...own, ...others, ...used.filter(Number.isFinite));
        const capacity = state.device.capacity ?? 0;
        const wanted = failures.filter(({ failure }) => failure.oom).map(({ failure, level }) => level + failure.size);
        const base = wanted.length || capacity < highest * CAPACITY_IN_SIGHT ? Math.max(highest, capacity) : highest;
        this.ceiling = HEADROOM * Math.min(Math.max(base, ...wanted), base * CAPACITY_IN_SIGHT);

        this.drawGrid();
        this.drawBands(stacked);
        chart.drawFolded(PLOT_TOP, PLOT_BOTTOM);
        if (others.some((bytes, column) => bytes !== own[column])) this.drawLevels('ink', others, []);
        if (hasOverhead(state.track)) this.drawUsed(used);
        if (capacity && capacity < this.ceiling) this.drawCapacity(capacity);
        chart.drawAxis(PLOT_BOTTOM);
        this.strip.draw(chart, PLOT_TOP, PLOT_BOTTOM + AXIS_HEIGHT);
        chart.drawCursor(PLOT_TOP - 8, PLOT_BOTTOM);
        this.drawFailures(failures);
        this.drawFlag();
    }

    drawGrid() {
        const { chart } = this;
        const spacing = Math.max(2 ** Math.ceil(Math.log2(this.ceiling / 6)), 1);
        for (let bytes = 0; bytes < this.ceiling; bytes += spacing) {
            const y = Math.round(this.yOf(bytes));
            chart.box('grid', chart.left, y, chart.width, 1);
            chart.text('muted', sizeText(bytes).replace(/\.0+ |(\.\d)0 /, '$1 '), chart.left - 8, y, 'right');
        }
    }

    /**
     * The corners of a line that steps from each column's level to the next.
     * @param {number[]} levels
     */
    staircase(levels) {
        return levels.flatMap((bytes, column) => {
            const [x, y] = [this.chart.left + column, this.yOf(bytes)];
            return Number.isNaN(bytes)
                ? []
                : [
                      [x, y],
                      [x + 1, y],
                  ];
        });
    }

    /**
     * The highest band is painted first and right down to the axis, so no seams show.
     * @param {number[]} columns
     */
    drawBands(columns) {
        const { pen, left } = this.chart;
        const { list } = this.state.bands;
        const levels = columns.map((moment) => list.reduce((sum, band) => sum + band.bytes[moment], 0));
        for (const band of [...list].reverse()) {
            pen.beginPath();
            pen.moveTo(left, PLOT_BOTTOM);
            for (const [x, y] of this.staircase(levels)) pen.lineTo(x, y);
            pen.lineTo(left + columns.length, PLOT_BOTTOM);
            pen.fillStyle = this.chart.colour(band.colour);
            pen.fill();
            columns.forEach((moment, column) => (levels[column] -= band.bytes[moment]));
        }
    }

    /** @param {string} colour @param {number[]} levels @param {number[]} dashes */
    drawLevels(colour, levels, dashes) {
        this.chart.line(colour, this.staircase(levels), 1.25, dashes);
    }

    /** @param {number[]} levels */
    drawUsed(levels) {
        this.drawLevels('muted', levels, [2, 3]);
        for (const { at, used } of this.state.track.readings) {
            const x = this.chart.visibleX(at);
            if (x !== null) this.chart.dot('muted', x, this.yOf(used), 2);
        }
    }

    /** @param {number} capacity */
    drawCapacity(capacity) {
        const { chart } = this;
        const y = this.yOf(capacity);
        chart.line(
            'danger',
            [
                [chart.left, y],
                [chart.width, y],
            ],
            1,
            [6, 4],
        );
        chart.text('danger', `capacity ${sizeText(capacity)}`, chart.left + 6, y - 9);
    }

    /**
     * An OOM is drawn as the block that did not fit.
     * @param {ReturnType<Timeline['failures']>} failures
     */
    drawFailures(failures) {
        const { chart } = this;
        for (const { failure, x, level } of failures) {
            const [top, bottom] = [this.yOf(level + failure.size), this.yOf(level)];
            const colour = failure.recovered ? 'warning' : 'danger';
            chart.line(
                colour,
                [
                    [x - 4, bottom - 4],
                    [x + 4, bottom + 4],
                ],
                2,
            );
            chart.line(
                colour,
                [
                    [x - 4, bottom + 4],
                    [x + 4, bottom - 4],
                ],
                2,
            );
            if (!failure.oom) continue;
            chart.box('danger', x - 7, top, 14, bottom - top, 0.25);
            chart.outline('danger', x - 7, top, 14, bottom - top);
            if (failure !== failures.find((entry) => entry.failure.oom)?.failure) continue;
            const label = failure.size ? `wanted ${sizeText(failure.size)}` : 'ran out';
            const width = chart.pen.measureText(label).width;
            const [left, middle] = [x > chart.width / 2 ? x - 14 - width : x + 14, (top + bottom) / 2];
            chart.box('card', left - 3, middle - 8, width + 6, 16, 0.9);
            chart.text('danger', label, left, middle);
        }
    }

    drawFlag() {
        const { state, chart } = this;
        const moment = state.track.moments[state.moment];
        const x = chart.xAt(state.cursor);
        if (x < chart.left || x > chart.width) return;
        const here = landmarkHere(state);
        const isOom = here?.title === 'OOM' && state.track.ranOut;
        const name = here?.flag || cursorText(state);
        chart.flag(isOom ? 'danger' : 'ink', `${name} · ${sizeText(moment[state.data.view])}`, x, 10);
    }
}
