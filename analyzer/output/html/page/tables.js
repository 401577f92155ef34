// The tables of groups, growth, copies, ranks and failures. All but the first are the report's own figures.

/** @import {CopySite, Failure, Group, Growth, PageData, Process, Report, Stack} from './types.js' */
/** @import {Column} from './table.js' */
/** @import {State} from './state.js' */
import { bar, byId, element } from './dom.js';
import { groupName, groupOf, keyTitle, stackOfHolder } from './groups.js';
import { findStack, frameMatches, framesOf, stackView, textMatches } from './stacks.js';
import { figureColumn, Table } from './table.js';
import { counted, countText, deviceName, durationText, fateText, peakText, processName, sizeText } from './words.js';

/** @type {Record<string, string>} */
const ADVICE = {
    pageable: 'Pinned host memory is usually faster.',
    pageable_async: 'Asynchronous in name only: pin the host memory.',
    tiny: 'Many tiny copies: batch them, or keep the values on the GPU.',
};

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

/** @template Row @param {string} id @param {Row[]} rows @param {Column<Row>[]} columns */
function showTable(id, rows, columns) {
    byId(id).hidden = !rows.length;
    new Table(id, columns).show(rows);
}

/** @typedef {{group: Group, live: number, count: number, colour: string, matches: boolean}} GroupRow */

/**
 * A search keeps the rows that it names, or else those that have a frame which it names. Their figures stay whole.
 * @param {State} state
 */
function groupRows({ data, track, holdings, bands, grouping, search }) {
    const matching = data.frames.map((frame) => search && frameMatches(frame, search));
    /** @type {Map<Group, GroupRow>} */
    const rows = new Map();
    track.holders.forEach((holder, place) => {
        const group = groupOf(track, holder, grouping);
        if (!group) return;
        const row = rows.get(group) ?? { group, live: 0, count: 0, colour: '', matches: !search };
        rows.set(group, row);
        row.live += holdings[place].bytes;
        row.count += holdings[place].count;
        row.colour = bands.ofHolder[place].colour;
        row.matches ||= stackOfHolder(data, track, holder)?.some((frame) => matching[frame]) ?? false;
    });
    const all = [...rows.values()];
    const named = all.filter(({ group }) => search && grouping !== 'site' && textMatches(groupName(group), search));
    return named.length ? named : all.filter((row) => row.matches);
}

/** @param {State} state */
export function showGroups(state) {
    const { data } = state;
    const total = () => state.track.moments[state.moment][data.view];
    /** @type {Column<GroupRow>[]} */
    const columns = [
        {
            get title() {
                return keyTitle(state.grouping);
            },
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
    const table = new Table('groups', columns);
    state.watch(['moment', 'bands', 'search'], () => {
        table.show(
            groupRows(state).sort((left, right) => right.live - left.live || right.group.peak - left.group.peak),
        );
    });
}

/** @param {PageData} data @param {Report} report */
function showGrowth(data, report) {
    /** @type {Column<Growth>[]} */
    const columns = [
        reportSiteColumn(data),
        { title: 'Trend', value: (row) => row.trend },
        { title: 'On', value: (row) => deviceName(row.device) + (row.summed ? ', summed over processes' : '') },
        figureColumn('Gained', (row) => row.bytes, sizeText),
        figureColumn(
            'Rate',
            (row) => row.bytes_per_second,
            (rate) => `${sizeText(rate)}/s`,
        ),
        figureColumn('Reached', (row) => row.held, sizeText),
        figureColumn(`Live at ${data.endName}`, (row) => row.live_at_exit, sizeText),
    ];
    showTable('growth', report.growth, columns);
}

/** @param {PageData} data @param {Report} report */
function showCopies(data, { copies }) {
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
        figureColumn('Host blocked', (row) => row.blocked, durationText),
        figureColumn('Bytes', (row) => row.bytes, sizeText),
        figureColumn('Copies', (row) => row.count, countText),
    ];
    showTable('copies', copies.sites, columns);
    byId('copies-total').textContent = `${counted(copies.count, 'copy', 'copies')} moved ${sizeText(copies.bytes)}`;
}

/** @param {PageData} data @param {Report} report */
function showRanks(data, report) {
    const identity = (/** @type {Process} */ process) => `${process.rank ?? `${process.host} ${process.pid}`}`;
    const ranOut = new Set(report.failures.filter((failure) => failure.oom).map(identity));
    const unfinished = report.processes.filter((process) => !process.finished);
    const rows = data.ranks.map(({ process, peak }) => ({ ...data.processes[process], peak })).reverse();
    const outcome = (/** @type {Process} */ row) => {
        const own = unfinished.filter((process) => identity(process) === identity(row));
        return ranOut.has(identity(row)) ? 'out of memory' : own.length ? fateText(own) : 'finished';
    };
    const colour = (/** @type {Process} */ row) => (ranOut.has(identity(row)) ? 'danger' : 'accent');
    showTable('ranks', rows.length > 1 ? rows : [], [
        figureColumn('Rank', (row) => row.rank, String),
        figureColumn('Pid', (row) => row.pid, String),
        { title: 'Host', value: (row) => row.host ?? '' },
        { title: 'Outcome', value: outcome },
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

/** @param {PageData} data @param {Report} report */
function showFailures(data, report) {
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
        'failures',
        [...report.failures].sort((left, right) => Number(right.oom) - Number(left.oom)),
        columns,
    );
}

/** @param {PageData} data @param {Report} report */
export function showReportTables(data, report) {
    for (const show of [showGrowth, showCopies, showRanks, showFailures]) show(data, report);
}
