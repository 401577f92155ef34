// The strip beneath the timeline: the steps, regions and marks of the processes that use the chosen device.

/** @import {Chart} from './chart.js' */
/** @import {State} from './state.js' */
import { AXIS_HEIGHT } from './chart.js';
import { layOut } from './layout.js';
import { durationText, regionName } from './words.js';

const LANE_HEIGHT = 19;
const STEP_LINE_SPACING = 12;
const STEP_WORD_WIDTH = 70;
const STEP_NUMBER_GAP = 24;
export const LANES_MAX = 6;

export class PhaseStrip {
    /** @param {State} state */
    constructor({ data, track }) {
        const users = new Set(track.processes);
        const spans = layOut(
            data.spans.filter((span) => users.has(span.process)),
            () => 1,
        );
        this.data = data;
        this.spans = spans.filter(({ bottom }) => bottom < LANES_MAX);
        this.hiddenSpans = spans.length - this.spans.length;
        this.marks = data.marks.filter((mark) => users.has(mark.process));
        this.marks.sort((left, right) => left.at.step - right.at.step);
        // The ranks of a job keep pace, so the first that has steps stands for those on its device.
        const stepping = data.steps.find((step) => users.has(step.process))?.process;
        this.steps = data.steps.filter((step) => step.process === stepping);
        this.stepsHeight = this.steps.length ? LANE_HEIGHT : 0;
        this.regionsHeight = LANE_HEIGHT * this.spans.reduce((most, { top }) => Math.max(most, top), 0);
        this.height = this.stepsHeight + this.regionsHeight + (this.marks.length ? LANE_HEIGHT : 0);
    }

    /**
     * A lane of steps at `y`, and where there is room a line at the start of each, up to `top`.
     * @param {Chart} chart
     * @param {number} top
     * @param {number} y
     */
    drawSteps(chart, top, y) {
        if (this.steps.length) chart.text('muted', 'steps', 0, y + LANE_HEIGHT / 2);
        const visible = this.steps.flatMap((step) => {
            const extent = chart.extentOf(step);
            return extent ? [{ step, ...extent }] : [];
        });
        for (const { step, x, width } of visible) {
            chart.box('accent', x, y, Math.max(width - 1, 0.5), LANE_HEIGHT - 2, step.number % 2 ? 0.3 : 0.16);
            if (width >= STEP_LINE_SPACING && chart.visibleX(step.begin) !== null)
                chart.box('ink', Math.round(x), top, 1, y - AXIS_HEIGHT - top, 0.13);
        }
        // Steps that are narrower than their numbers get one now and then, where it covers no wider step.
        const labelled = visible.map(({ step, x, width }) => {
            const label = width < STEP_WORD_WIDTH ? `${step.number}` : `step ${step.number}`;
            const needs = chart.pen.measureText(label).width + 6;
            return { label, x, end: x + needs, fits: needs <= width };
        });
        const fitting = labelled.filter(({ fits }) => fits);
        let taken = 0;
        for (const { label, x, end, fits } of labelled) {
            const limit = fitting.find((other) => other.x >= x)?.x ?? chart.width;
            if (!fits && (x < taken || end > limit)) continue;
            chart.text('ink', label, x + 3, y + 9);
            taken = end + STEP_NUMBER_GAP;
        }
    }

    /** @param {Chart} chart @param {number} plotTop @param {number} stripTop */
    draw(chart, plotTop, stripTop) {
        this.drawSteps(chart, plotTop, stripTop);
        const y = stripTop + this.stepsHeight;
        if (this.spans.length) chart.text('muted', 'regions', 0, y + LANE_HEIGHT / 2);
        for (const { item, bottom } of this.spans) {
            const extent = chart.extentOf(item);
            if (!extent) continue;
            const top = y + bottom * LANE_HEIGHT;
            chart.box('region', extent.x, top, Math.max(extent.width - 1, 0.5), LANE_HEIGHT - 2);
            if (extent.width < 24) continue;
            chart.text('ink', this.data.regions[item.region].name, extent.x + 4, top + 9, 'left', extent.width - 8);
        }

        const middle = y + this.regionsHeight + LANE_HEIGHT / 2;
        if (this.marks.length) chart.text('muted', 'marks', 0, middle);
        this.marks.forEach((mark, place) => {
            const x = chart.visibleX(mark.at);
            if (x === null) return;
            const next = this.marks[place + 1];
            chart.dot('accent', x, middle, 3.5);
            const room = Math.min(next ? chart.xOf(next.at) : Infinity, chart.width) - x - 14;
            chart.text('ink', mark.label ?? '', x + 7, middle, 'left', Math.max(room, 0));
        });
    }

    /**
     * What is at `x`, and `y` below the strip's top.
     * @param {Chart} chart
     * @param {number} x
     * @param {number} y
     */
    describe(chart, x, y) {
        if (y < this.stepsHeight) {
            const step = this.steps.find(({ begin, end }) => chart.xOf(begin) <= x && x <= chart.xOf(end));
            const took = step && this.data.timed ? `, ${durationText(step.end.time - step.begin.time)}` : '';
            return step && `step ${step.number}${took}`;
        }
        y -= this.stepsHeight;
        if (y >= this.regionsHeight) return this.marks.find((mark) => Math.abs(chart.xOf(mark.at) - x) < 5)?.label;
        const span = this.spans.find(({ item, bottom }) => {
            return (
                bottom === Math.floor(y / LANE_HEIGHT) && chart.xOf(item.begin) <= x + 1 && chart.xOf(item.end) >= x - 1
            );
        })?.item;
        const duration = span && this.data.timed ? `, ${durationText(span.end.time - span.begin.time)}` : '';
        return span && regionName(this.data, span.region) + duration;
    }
}
