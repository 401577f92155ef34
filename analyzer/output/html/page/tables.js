// The tables of groups, growth, copies, ranks and failures. All but the first are the report's own figures.

/** @import {CopySite, Failure, Group, Growth, PageData, Process, Report, Stack} from './types.js' */
/** @import {Column} from './table.js' */
/** @import {State} from './state.js' */
/** @import {Tabs} from './tabs.js' */
import { bar, byId, element } from './dom.js';
import { groupName, groupsOfParts, keyTitle } from './groups.js';
import { holdingsAtOom } from './job.js';
import { holdingsAt } from './moments.js';
import { Search } from './search.js';
import { findStack, framesOf, stackView } from './stacks.js';
import { figureColumn, Table } from './table.js';
import { counted, countText, deviceName, durationText, fateText, peakText, processName, sizeText } from './words.js';

/** @type {Record<string, string>} */
const ADVICE = {
    pageable: 'Pinned host memory is usually faster.',
    pageable_async: 'Asynchronous in name only: pin the host memory.',
    tiny: 'Many tiny copies: batch them, or keep the values on the GPU.',
};

/** @param {number} rate */
function rateText(rate) {
    return `${sizeText(rate)}/s`;
}

/** @param {CopySite} site */
function adviceText(site) {
    return site.advice.map((name) => ADVICE[name] ?? name).join(' ');
}

/** @param {PageData} data @returns {Column<{stack: Stack}>} */
function reportSiteColumn(data) {
    return {
        title: 'Site',
        value: (row) =>
            framesOf(data, findStack(data, row.stack).site)
                .map((frame) => frame.name)
                .join(' '),
        show: (row) => stackView(data, findStack(data, row.stack)),
    };
}

/** @template Row @param {Tabs} tabs @param {string} id @param {Row[]} rows @param {Column<Row>[]} columns */
function showTable(tabs, id, rows, columns) {
    if (!rows.length) return;
    tabs.add(id, keyTitle(id));
    new Table(tabs, id, columns).show(rows);
}

/** @typedef {{group: Group, live: number, count: number, colour: string, matches: boolean}} GroupRow */

/**
 * A search keeps the rows that it names, or else those that have a frame which it names. Their figures stay whole.
 * @param {State} state
 */
function groupRows({ data, track, moment, holdings, bands, grouping, search: typed }) {
    const search = new Search(typed);
    const isByStep = grouping === 'step';
    const held = isByStep ? holdingsAt(track, moment, grouping) : holdings;
    /** @type {Map<Group, GroupRow>} */
    const rows = new Map();
    groupsOfParts(track, grouping).forEach((group, part) => {
        if (!group) return;
        const row = rows.get(group) ?? { group, live: 0, count: 0, colour: '', matches: !search.words || isByStep };
        rows.set(group, row);
        row.live += held[part].bytes;
        row.count += held[part].count;
        row.colour = bands.ofPart[part].colour;
        row.matches ||= search.findsHolder(data, track, track.holders[part]);
    });
    const all = [...rows.values()].sort((left, right) => right.live - left.live || right.group.peak - left.group.peak);
    const named = all.filter(({ group }) => grouping !== 'site' && search.findsText(groupName(group)));
    return named.length ? named : all.filter((row) => row.matches);
}

/** @param {State} state @param {Tabs} tabs */
export function showGroups(state, tabs) {
    const { data } = state;
    const total = () => state.track.moments[state.moment][data.view];
    /** @type {Column<GroupRow>[]} */
    const columns = [
        {
            get title() {
                return keyTitle(state.grouping);
            },
            name: 'name',
            value: (row) => groupName(row.group),
            show: ({ group }) =>
                group.key === 'site'
                    ? stackView(data, data.stacks[group.stack])
                    : element('div', 'stack', groupName(group)),
        },
        {
            title: 'Live then',
            value: (row) => row.live,
            show: (row) =>
                element(
                    'span',
                    'share',
                    element('span', 'meter', bar(row.live / total(), row.colour)),
                    sizeText(row.live),
                ),
        },
        figureColumn('Blocks', (row) => row.count, countText),
        figureColumn('Own peak', (row) => row.group.peak, sizeText),
        figureColumn('Allocations', (row) => row.group.allocations, countText),
        figureColumn('In all', (row) => row.group.bytes, sizeText),
    ];
    const table = new Table(tabs, 'groups', columns);
    state.watch(['holdings', 'bands', 'search'], () => table.show(groupRows(state)));
}

/** @param {Tabs} tabs @param {PageData} data @param {Report} report */
function showGrowth(tabs, data, report) {
    /** @type {Column<Growth>[]} */
    const columns = [
        reportSiteColumn(data),
        { title: 'Trend', value: (row) => (row.trend === 'levelled' ? 'levelled off' : row.trend) },
        { title: 'On', value: (row) => deviceName(row.device) + (row.summed ? ', summed over processes' : '') },
        figureColumn('Gained', (row) => row.bytes || null, sizeText),
        figureColumn('Rate', (row) => row.bytes_per_second, rateText),
        figureColumn('Reached', (row) => row.held, sizeText),
        figureColumn(`Live at ${data.endName}`, (row) => row.live_at_exit || null, sizeText),
    ];
    showTable(tabs, 'growth', report.growth, columns);
}

/** @param {Tabs} tabs @param {PageData} data @param {Report} report */
function showCopies(tabs, data, { copies }) {
    const route = (/** @type {CopySite} */ row) =>
        row.source_device === null
            ? `${row.source_type} → ${row.destination_type}`
            : `GPU ${row.source_device} → GPU ${row.destination_device}`;
    /** @type {Column<CopySite>[]} */
    const columns = [
        reportSiteColumn(data),
        {
            title: 'Route',
            value: route,
            show: (row) => element('div', '', route(row), element('div', 'advice', adviceText(row))),
        },
        // Some formats time a copy only on the device.
        figureColumn('Host blocked', (row) => (copies.blocked ? row.blocked : null), durationText),
        figureColumn('Rate on the device', (row) => row.bytes_per_second, rateText),
        figureColumn('Bytes', (row) => row.bytes, sizeText),
        figureColumn('Copies', (row) => row.count, countText),
    ];
    showTable(tabs, 'copies', copies.sites, columns);
    byId('copies-total').textContent = `${counted(copies.count, 'copy', 'copies')} moved ${sizeText(copies.bytes)}`;
}

/** @param {Tabs} tabs @param {PageData} data @param {Report} report */
function showRanks(tabs, data, report) {
    const identity = (/** @type {Process} */ process) => `${process.rank ?? `${process.host} ${process.pid}`}`;
    const ranOut = new Set(report.failures.filter((failure) => failure.oom).map(identity));
    const unfinished = report.processes.filter((process) => !process.finished);
    const rows = data.ranks.map(({ process, peak }) => ({ ...data.processes[process], peak })).reverse();
    const outcome = (/** @type {Process} */ row) => {
        const own = unfinished.filter((process) => identity(process) === identity(row));
        return ranOut.has(identity(row)) ? 'out of memory' : own.length ? fateText(own) : 'finished';
    };
    /** @type {Map<string, number>} */
    const atOom = new Map();
    for (const { holding, bytes } of holdingsAtOom(data, report))
        atOom.set(identity(holding), (atOom.get(identity(holding)) ?? 0) + bytes);
    const colour = (/** @type {Process} */ row) => (ranOut.has(identity(row)) ? 'danger' : 'accent');
    showTable(tabs, 'ranks', rows.length > 1 ? rows : [], [
        figureColumn('Rank', (row) => row.rank, String),
        figureColumn('Pid', (row) => row.pid, String),
        { title: 'Host', value: (row) => row.host },
        { title: 'Outcome', value: outcome },
        figureColumn('Held at the OOM', (row) => atOom.get(identity(row)) ?? null, sizeText),
        {
            title: 'Peak',
            value: (row) => row.peak,
            show: (row) =>
                element(
                    'span',
                    'share',
                    element('span', 'meter', bar(row.peak / rows[0].peak, colour(row))),
                    peakText(report, row.peak),
                ),
        },
    ]);
}

/** @param {Tabs} tabs @param {PageData} data @param {Report} report */
function showFailures(tabs, data, report) {
    /** @type {Column<Failure>[]} */
    const columns = [
        reportSiteColumn(data),
        {
            title: 'Outcome',
            value: (row) => (row.oom ? 'out of memory' : row.recovered ? 'recovered' : `status ${row.status}`),
        },
        { title: 'Process', value: (row) => processName(data, row) },
        { title: 'On', value: (row) => deviceName(row.device) },
        figureColumn('Time', (row) => row.time, durationText),
        figureColumn('Wanted', (row) => row.size, sizeText),
        figureColumn('Free', (row) => row.free, sizeText),
    ];
    showTable(
        tabs,
        'failures',
        [...report.failures].sort((left, right) => Number(right.oom) - Number(left.oom)),
        columns,
    );
}

/** @param {Tabs} tabs @param {PageData} data @param {Report} report */
export function showReportTables(tabs, data, report) {
    for (const show of [showGrowth, showCopies, showRanks, showFailures]) show(tabs, data, report);
}
