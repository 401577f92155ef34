// Each allocation as a rectangle, from when it was made until it was freed.

/** @import {Block} from './types.js' */
/** @import {State} from './state.js' */
import { pointText } from './captions.js';
import { AXIS_HEIGHT, Chart } from './chart.js';
import { byId, element, fill, onKeys, showTip } from './dom.js';
import { layOut } from './layout.js';
import { Search } from './search.js';
import { stackView } from './stacks.js';
import { countText, durationText, processName, regionName, sizeText } from './words.js';

const BLOCKS_HEIGHT = 280;
const EQUAL_HEIGHT_MAX = 24;
const REACH = 3;

export class Blocks {
    /** @param {State} state */
    constructor(state) {
        this.state = state;
        const draw = () => this.draw();
        this.chart = new Chart('blocks', state, draw, (event) => state.set({ block: this.blockAt(event) }));
        /** @type {{item: Block, bottom: number, top: number}[]} */
        this.placed = [];
        /** @type {{block: Block, x: number, y: number, width: number, height: number}[]} */
        this.shapes = [];
        state.watch(['track', 'equalBlocks'], () => {
            this.placed = layOut(state.track.blocks, (block) => (state.equalBlocks ? 1 : block.size));
        });
        state.watch(['bands', 'axis', 'zoom', 'moment', 'pointer', 'block', 'equalBlocks', 'search', 'looks'], draw);
        state.watch(['block'], () => fill(byId('block-detail'), ...this.describe(state.block)));

        const { canvas } = this.chart;
        canvas.addEventListener('pointermove', (event) => {
            const block = this.chart.drag ? null : this.blockAt(event);
            showTip(event, block && element('strong', '', sizeText(block.size)), block && ` ${this.nameOf(block)}`);
        });
        const inOrder = () => this.placed.map(({ item }) => item);
        const bySize = () => inOrder().sort((left, right) => right.size - left.size);
        onKeys(canvas, {
            ArrowLeft: () => this.advance(inOrder(), -1),
            ArrowRight: () => this.advance(inOrder(), 1),
            ArrowUp: () => this.advance(bySize(), -1),
            ArrowDown: () => this.advance(bySize(), 1),
            Escape: () => state.set({ block: null }),
        });
    }

    /** @param {Block[]} blocks @param {number} direction */
    advance(blocks, direction) {
        const { state } = this;
        const block = blocks[state.block ? blocks.indexOf(state.block) + direction : 0];
        if (!block) return;
        state.set({ block });
        if (!this.extentOf(block)) state.reveal(block.begin);
    }

    /**
     * One that is older than the history comes in from the edge, wherever it was first told of.
     * @param {Block} block
     */
    extentOf({ begin, end, isOlder }) {
        return this.chart.extentOf({ begin: isOlder ? this.state.track.moments[0] : begin, end });
    }

    /**
     * The nearest block within reach.
     * @param {MouseEvent} event
     */
    blockAt({ offsetX, offsetY }) {
        let [nearest, least] = [/** @type {?Block} */ (null), REACH];
        for (const { block, x, y, width, height } of this.shapes) {
            const distance = Math.max(x - offsetX, offsetX - x - width, y - offsetY, offsetY - y - height, 0);
            if (distance < least) [nearest, least] = [block, distance];
        }
        return nearest;
    }

    /** @param {Block} block */
    nameOf(block) {
        const { stacks, frames } = this.state.data;
        const { lead } = stacks[block.stack];
        if (!block.label && block.role && block.module) return `${block.role} in module ${block.module}`;
        return block.label ?? (lead === null ? block.address : frames[lead].name);
    }

    /** @param {?Block} block */
    describe(block) {
        if (!block) return [];
        const { state } = this;
        const { data } = state;
        const lived = data.timed && !block.isOlder ? `, after ${durationText(block.end.time - block.begin.time)}` : '';
        const kept = data.endName === 'exit' ? 'never: live at exit' : `not yet: live at ${data.endName}`;
        const allocated = pointText(state, block.begin) + (block.inStep ? `, in step ${block.inStep}` : '');
        const facts = [
            ['Size', `${sizeText(block.size)} (${countText(block.size)} bytes)`],
            ['Label', block.label],
            ['Role', block.role],
            ['Module', block.module],
            ['Operator', block.operator],
            ['Region', regionName(data, block.region)],
            ['Allocated', block.isOlder ? `before ${data.startName}` : allocated],
            ['Freed', block.liveAtExit ? kept : pointText(state, block.end) + lived],
            ['Address', block.address],
            ['Process', data.processes.length > 1 ? processName(data, data.processes[block.process]) : null],
        ];
        const rows = facts.flatMap(([term, value]) =>
            value ? [element('dt', '', term), element('dd', '', value)] : [],
        );
        return [element('dl', '', ...rows), stackView(data, data.stacks[block.stack])];
    }

    /** Whether each block is one that the search asks for. */
    matcher() {
        const { data, track } = this.state;
        const search = new Search(this.state.search);
        if (!search.words) return () => true;
        const holders = track.holders.map((holder) => search.findsHolder(data, track, holder));
        return (/** @type {Block} */ block) =>
            holders[block.holder] ||
            [block.label, block.role, block.module, block.operator].some((name) => search.findsText(name)) ||
            data.stacks[block.stack].frames.some((frame) => search.findsFrame(data.frames[frame]));
    }

    /** Edges fall on whole pixels, or thin neighbours would blend into a colour that no band has. */
    drawShapes() {
        const { chart, state } = this;
        const matches = this.matcher();
        const rowsOf = (/** @type {Blocks['shapes'][number]} */ { y, height }) =>
            Math.round(y + height) - Math.round(y);
        // Those too thin for a pixel go first, and faintly.
        const ordered = [...this.shapes].sort((left, right) => Math.sign(rowsOf(left)) - Math.sign(rowsOf(right)));
        for (const shape of ordered) {
            const { block, x, y, width } = shape;
            const rows = rowsOf(shape);
            const opacity = !matches(block) ? 0.12 : !rows ? 0.2 : rows < 14 ? 1 : 0.75;
            const [inner, tall] = [width > 3 ? width - 1 : width, rows > 3 ? rows - 1 : rows || 1];
            chart.box(state.bands.colourOf(block.holder, block), x, Math.round(y), inner, tall, opacity);
            if (rows < 14 || width < 60) continue;
            chart.text(
                'ink',
                `${this.nameOf(block)}  ${sizeText(block.size)}`,
                x + 6,
                y + rows / 2,
                'left',
                width - 12,
            );
        }
    }

    draw() {
        const { chart, state } = this;
        if (!chart.clear(BLOCKS_HEIGHT + AXIS_HEIGHT)) return;
        const visible = this.placed.filter(({ item }) => this.extentOf(item));
        const ceiling = visible.reduce((most, { top }) => Math.max(most, top), 1);
        const scale = Math.min((BLOCKS_HEIGHT - 2) / ceiling, state.equalBlocks ? EQUAL_HEIGHT_MAX : Infinity);
        this.shapes = visible.map(({ item, bottom, top }) => {
            const extent = this.extentOf(item) ?? { x: 0, width: 0 };
            return { block: item, ...extent, y: BLOCKS_HEIGHT - top * scale, height: (top - bottom) * scale };
        });

        this.drawShapes();
        chart.drawFolded(0, BLOCKS_HEIGHT);
        const chosen = this.shapes.find(({ block }) => block === state.block);
        if (chosen) chart.outline('ink', chosen.x, chosen.y, chosen.width, chosen.height);
        chart.drawAxis(BLOCKS_HEIGHT);
        chart.drawCursor(0, BLOCKS_HEIGHT);
    }
}
