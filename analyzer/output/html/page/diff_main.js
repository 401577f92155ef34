// The page of a comparison: what the reader has chosen, and the views that follow it.

/** @import {Fields} from './address.js' */
/** @import {Direction} from './calls.js' */
/** @import {Change, DeviceChange, DiffData, Gauge} from './diff_types.js' */
/** @import {Column} from './table.js' */
import { Address, choiceIn, unlessUsual } from './address.js';
import { deviceSummary, leadingMeasure, showOutcome, showQuestion } from './diff_answer.js';
import {
    changesOf,
    fateOf,
    gainOf,
    gainText,
    gainView,
    gaugesOf,
    gaugeTitle,
    unitOf,
    valuesOf,
} from './diff_changes.js';
import { changeCalls, ChangeFlame, isFound } from './diff_flame.js';
import { byId, element, offer } from './dom.js';
import { keyTitle } from './groups.js';
import { Search } from './search.js';
import { connectLooks, connectSearch, startPage, unpack } from './shell.js';
import { stackView } from './stacks.js';
import { Store } from './store.js';
import { Table } from './table.js';
import { Tabs } from './tabs.js';
import { counted, countText, sizeText } from './words.js';

class DiffState extends Store {
    /** @param {DiffData} data */
    constructor(data) {
        super();
        this.data = data;
        this.usualDevice = this.device = mainDevice(data);
        this.search = '';
        /** @type {Direction} */
        this.direction = 'top-down';
        /** The id of the call that fills the flame graph. @type {?string} */
        this.focus = null;
        /** Counts the changes of theme and width. */
        this.looks = 0;
    }

    /** @param {Partial<DiffState>} changes */
    set(changes) {
        this.update(changes);
    }

    /** @returns {Fields} */
    describe() {
        return {
            gpu: this.device === this.usualDevice ? null : addressOf(this.device),
            search: this.search || null,
            direction: unlessUsual(this.direction, 'top-down'),
            focus: this.focus,
        };
    }

    /** @param {URLSearchParams} fields */
    restore(fields) {
        this.set({
            device: this.data.devices.find((each) => addressOf(each) === fields.get('gpu')) ?? this.usualDevice,
            search: fields.get('search') ?? '',
            direction: choiceIn(fields, 'direction', ['bottom-up']) ?? 'top-down',
            focus: fields.get('focus') || null,
        });
    }
}

/** A GPU that only the old run used may have the number of another in the new. @param {DeviceChange} device */
function addressOf({ device, only_in }) {
    return `${only_in === 'old' ? 'old-' : ''}${device ?? 'host'}`;
}

/** The one that changed most. @param {DiffData} data */
function mainDevice(data) {
    const ranked = data.devices.flatMap((device) => {
        const measure = leadingMeasure(data, device);
        return measure ? [{ device, gain: gainOf(measure) }] : [];
    });
    ranked.sort((left, right) => Math.abs(right.gain) - Math.abs(left.gain));
    return ranked.at(0)?.device ?? data.devices[0];
}

/** @param {DiffData} data @returns {Column<Change>[]} */
function changeColumns(data) {
    /** @type {Column<Change>} */
    const site = {
        title: 'Site',
        value: ({ side, stack }) => {
            const { frames, stacks } = data.sides[side];
            return stacks[stack].site.map((frame) => `${frames[frame].name} ${frames[frame].line}`).join(' ');
        },
        show: ({ side, stack }) => stackView(data.sides[side], data.sides[side].stacks[stack]),
    };
    /** @type {Column<Change>[]} */
    const keys = data.by.map((key, place) => ({
        title: keyTitle(key),
        value: (change) => valuesOf(data, change)[place],
        show: (change) => element('div', 'stack', valuesOf(data, change)[place]),
    }));
    const size = (/** @type {Change} */ change, /** @type {string} */ fate, /** @type {number} */ bytes) =>
        fateOf(change) === fate ? element('span', 'muted', fate) : sizeText(bytes);
    return [
        ...(keys.length ? keys : [site]),
        { title: 'Change', value: gainOf, show: (change) => gainView('strong', gainOf(change)) },
        {
            title: 'Before',
            value: (change) => change.old_bytes,
            show: (change) => size(change, 'new', change.old_bytes),
        },
        { title: 'After', value: (change) => change.bytes, show: (change) => size(change, 'gone', change.bytes) },
        {
            title: 'Blocks',
            value: ({ count, old_count }) => count - old_count,
            show: ({ count, old_count }) => `${countText(old_count)} → ${countText(count)}`,
        },
    ];
}

/** @param {DiffState} state @param {Tabs} tabs @param {Gauge[]} gauges */
function exploreChanges(state, tabs, gauges) {
    const { data } = state;
    const flame = new ChangeFlame(data, (focus) => state.set({ focus }));
    const tables = new Map(gauges.map((gauge) => [gauge, new Table(tabs, gauge, changeColumns(data))]));
    const load = () => {
        const gauge = /** @type {Gauge} */ (tabs.tab);
        const [changes, search] = [changesOf(state.device[gauge]), new Search(state.search)];
        const found = changes.filter((change) => isFound(data, change, search));
        const gain = found.reduce((sum, change) => sum + gainOf(change), 0);
        const matches = found.length
            ? `${gainText(gain)} in ${counted(found.length, unitOf(data))}`
            : 'nothing matches';
        byId('matches').textContent = search.words && matches;
        byId('unchanged').textContent = changes.length ? '' : `No ${unitOf(data)} differs here.`;
        byId('flame').hidden = byId(gauge).hidden = !changes.length;
        tables.get(gauge)?.show(found);
        flame.load(changeCalls(data, changes, state.direction, search));
    };
    const show = () => flame.show(state.focus, state.search.trim() !== '');
    state.watch(['device', 'search', 'direction'], load);
    state.watch(['device', 'search', 'direction', 'focus', 'looks'], show);
    tabs.watch(['tab'], load);
    tabs.watch(['tab'], show);

    /** @type {[Direction, string][]} */
    const directions = [
        ['top-down', 'Top-down'],
        ['bottom-up', 'Bottom-up'],
    ];
    state.watch(['direction'], () => {
        offer('direction', directions, state.direction, (direction) => state.set({ direction, focus: null }));
        byId('direction').hidden = data.by.length === 1;
    });
    connectSearch(state);
}

startPage(async () => {
    /** @type {DiffData} */
    const data = JSON.parse(await unpack('diff-data'));
    const state = new DiffState(data);
    const tabs = new Tabs();
    const gauges = gaugesOf(data).filter((gauge) => data.devices.some((device) => changesOf(device[gauge]).length));
    if (gauges.length && leadingMeasure(data, state.device)?.name === 'live_at_exit') gauges.reverse();
    for (const gauge of gauges) tabs.add(gauge, gaugeTitle(data, gauge));
    byId('page').hidden = false;
    byId('explorer').hidden = !gauges.length;
    connectLooks(() => state.set({ looks: state.looks + 1 }));
    new Address([state, tabs]);

    showQuestion(data);
    state.watch(['device'], () => {
        showOutcome(data, state.device);
        /** @type {[DeviceChange, HTMLElement][]} */
        const devices = data.devices.map((device) => [device, deviceSummary(data, device)]);
        offer('devices', devices, state.device, (device) => state.set({ device }));
    });
    tabs.connect('tabs');
    if (gauges.length) exploreChanges(state, tabs, gauges);
});
