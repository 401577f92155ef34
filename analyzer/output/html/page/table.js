// A sortable table that shows its first rows, and more on request.

/** @import {Child} from './dom.js' */
/** @import {Tabs} from './tabs.js' */
import { button, byId, element, fill } from './dom.js';
import { countText } from './words.js';

/**
 * A column of which no row has a value is left out. The address knows it by its name, or else by its title.
 * @template Row
 * @typedef {{title: string, name?: string, value: (row: Row) => number | string | null,
 *     show?: (row: Row) => Child}} Column
 */

const FIRST_ROWS = 10;
const MORE_ROWS = 100;

/**
 * A column of numbers, in which null is unknown.
 * @template Row
 * @param {string} title
 * @param {(row: Row) => ?number} value
 * @param {(value: number) => string} word
 * @returns {Column<Row>}
 */
export function figureColumn(title, value, word) {
    return { title, value, show: (row) => word(Number(value(row))) };
}

/** @template Row @param {Column<Row>} column */
function columnName({ name, title }) {
    return name ?? title.toLowerCase().replace(/\W+/g, '_');
}

const collator = new Intl.Collator('en', { numeric: true });

/** @param {number | string | null} left @param {number | string | null} right */
function compareValues(left, right) {
    if (left === null || right === null) return Number(right === null) - Number(left === null);
    return typeof left === 'number' ? left - Number(right) : collator.compare(left, String(right));
}

/** @template Row */
export class Table {
    /**
     * @param {Tabs} tabs Keeps its order.
     * @param {string} id Of the section to put it in.
     * @param {Column<Row>[]} columns
     */
    constructor(tabs, id, columns) {
        this.tabs = tabs;
        this.id = id;
        this.columns = columns;
        /** @type {Row[]} */
        this.rows = [];
        this.limit = FIRST_ROWS;

        const heading = (/** @type {Column<Row>} */ column) => button('', () => this.sortBy(column));
        this.headings = columns.map((column) => element('th', '', heading(column)));
        this.body = element('tbody');
        this.more = button('link more', () => {
            this.limit += MORE_ROWS;
            this.show(this.rows);
        });
        const table = element('table', '', element('thead', '', element('tr', '', ...this.headings)), this.body);
        byId(id).append(element('div', 'scroll', table), this.more);
        tabs.watch(['sorts'], () => this.show(this.rows));
    }

    /** 1 if the rows ascend by it, -1 if they descend, and otherwise 0. @param {Column<Row>} column */
    orderOf(column) {
        const sort = this.tabs.sorts.get(this.id);
        return sort === columnName(column) ? 1 : sort === `-${columnName(column)}` ? -1 : 0;
    }

    /** @param {Column<Row>} column */
    isNumeric(column) {
        return this.rows.some((row) => typeof column.value(row) === 'number');
    }

    /**
     * Numbers start from the largest, and words from A.
     * @param {Column<Row>} column
     */
    sortBy(column) {
        const descends = this.orderOf(column) ? this.orderOf(column) > 0 : this.isNumeric(column);
        const sort = (descends ? '-' : '') + columnName(column);
        this.tabs.set({ sorts: new Map([...this.tabs.sorts, [this.id, sort]]) });
    }

    /** @param {Row[]} rows In the order to keep until a heading is clicked. */
    show(rows) {
        this.rows = rows;
        const shown = this.columns.flatMap((column, place) => {
            const heading = this.headings[place];
            heading.children[0].textContent = column.title;
            heading.className = this.isNumeric(column) ? 'figure' : '';
            heading.hidden = rows.length > 0 && rows.every((row) => column.value(row) === null);
            heading.ariaSort = ['descending', 'none', 'ascending'][this.orderOf(column) + 1];
            return heading.hidden ? [] : [{ ...column, className: heading.className }];
        });
        const sorted = this.columns.find((column) => this.orderOf(column));
        const order = sorted ? this.orderOf(sorted) : 0;
        const keyed = rows.map((row) => ({ row, key: sorted?.value(row) ?? null }));
        keyed.sort((left, right) => order * compareValues(left.key, right.key));
        const lines = keyed.slice(0, this.limit).map(({ row }) => {
            const cells = shown.map(({ title, value, show, className }) => {
                const content = value(row) === null ? '–' : (show?.(row) ?? String(value(row)));
                const cell = element('td', className, content);
                cell.dataset.title = title; // A narrow window has no columns.
                return cell;
            });
            return element('tr', '', ...cells);
        });
        fill(this.body, ...lines);
        this.more.hidden = rows.length <= this.limit;
        this.more.textContent = `Show more (${countText(rows.length)} in all)`;
    }
}
