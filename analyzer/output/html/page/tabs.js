// Which of the lower sections is open, and how each table is sorted.

/** @import {Fields} from './address.js' */
import { choiceIn, unlessUsual } from './address.js';
import { byId, offer } from './dom.js';
import { Store } from './store.js';

export class Tabs extends Store {
    constructor() {
        super();
        /** The title of each section, by its id. The first is open at the start. @type {Map<string, string>} */
        this.titles = new Map();
        this.tab = '';
        /** By the id of a table: the name of a column, after "-" if it descends. @type {Map<string, string>} */
        this.sorts = new Map();
    }

    /** @param {string} id @param {string} title */
    add(id, title) {
        this.titles.set(id, title);
    }

    get usualTab() {
        return [...this.titles.keys()][0] ?? '';
    }

    /** @returns {Fields} */
    describe() {
        const sorts = [...this.sorts].map(([id, column]) => [`sort.${id}`, column]);
        return { tab: unlessUsual(this.tab, this.usualTab), ...Object.fromEntries(sorts) };
    }

    /** @param {URLSearchParams} fields */
    restore(fields) {
        const ids = [...this.titles.keys()];
        const sorted = ids.filter((id) => fields.get(`sort.${id}`));
        this.set({
            tab: choiceIn(fields, 'tab', ids) ?? this.usualTab,
            sorts: new Map(sorted.map((id) => [id, String(fields.get(`sort.${id}`))])),
        });
    }

    /** @param {Partial<Tabs>} changes */
    set(changes) {
        this.update(changes);
    }

    /** Call it once all have been added. @param {string} id Of the element that gets their buttons. */
    connect(id) {
        this.watch(['tab'], () => {
            offer(id, [...this.titles], this.tab, (tab) => this.set({ tab }));
            byId(id).hidden = false;
            for (const section of this.titles.keys()) byId(section).hidden = section !== this.tab;
        });
    }
}
