// What each rank of a job held on each GPU when the job ran out of memory, drawn against the GPU's capacity.

/** @import {Failure, Holding, PageData, Process, Report, Track} from './types.js' */
import { bar, byId, element, fill, swatch } from './dom.js';
import { groupOf } from './groups.js';
import { holdingsAt } from './moments.js';
import { ROLE_COLOURS } from './roles.js';
import { deviceOf, momentOfStep } from './state.js';
import { counted, deviceName, processName, sizeText } from './words.js';

const JOB_ROWS_MAX = 8;

/** @typedef {{name: string, colour: string, bytes: number}} Slice */

/** As the report's "By process" counts it. @param {Holding} holding */
function heldBytes({ reserved, contexts, driver }) {
    return reserved + contexts + driver;
}

/** @param {Process} left @param {Process} right */
function isSameProcess(left, right) {
    return left.pid === right.pid && left.host === right.host;
}

/**
 * Every process on a GPU that the report shows at an OOM, from the fullest.
 * @param {PageData} data
 * @param {Report} report
 */
export function holdingsAtOom(data, report) {
    const rows = data.tracks.flatMap((track) => {
        const { at, balance, capacity } = deviceOf(report, track);
        const holdings = at.kind === 'oom' ? (balance?.holders ?? []) : [];
        const isOwn = (/** @type {Failure} */ failure) => failure.oom && failure.device === track.device;
        return holdings.map((holding) => {
            const oom = report.failures.find((failure) => isOwn(failure) && isSameProcess(failure, holding));
            return { track, capacity, holding, oom, bytes: heldBytes(holding) };
        });
    });
    return rows.sort((left, right) => Number(!left.oom) - Number(!right.oom) || right.bytes - left.bytes);
}

/**
 * What the process had allocated, by role. Null if the track does not tell that from the other processes' memory.
 * @param {PageData} data @param {Track} track @param {Process} process
 */
function allocatedSlices(data, track, { host, pid }) {
    const held = holdingsAt(track, momentOfStep(track, track.reportStep));
    /** @type {Map<string, Slice>} */
    const slices = new Map();
    for (const [place, holder] of track.holders.entries()) {
        if (!held[place].bytes) continue;
        const owner = groupOf(track, holder, 'process');
        if (!owner || data.view !== 'allocated') return null;
        if (owner.value !== `${pid}` && owner.value !== `${host}:${pid}`) continue;
        const role = groupOf(track, holder, 'role')?.value;
        const name = role ?? 'allocated, with no role';
        const bytes = (slices.get(name)?.bytes ?? 0) + held[place].bytes;
        slices.set(name, { name, colour: role ? ROLE_COLOURS[role] : 'owner-1', bytes });
    }
    const list = [...slices.values()].sort((left, right) => left.colour.localeCompare(right.colour));
    return list.length === 1 && list[0].colour === 'owner-1' ? [{ ...list[0], name: 'allocated' }] : list;
}

/** @param {PageData} data @param {Track} track @param {Holding} holding @returns {Slice[]} */
function slicesOf(data, track, holding) {
    const allocated = allocatedSlices(data, track, holding);
    const rest = holding.reserved - (allocated ?? []).reduce((sum, { bytes }) => sum + bytes, 0);
    return [
        ...(allocated ?? []),
        { name: allocated ? 'cached' : 'reserved', colour: allocated ? 'cached' : 'owner-0', bytes: rest },
        { name: 'context and driver', colour: 'other', bytes: holding.contexts + holding.driver },
    ].filter(({ bytes }) => bytes > 0);
}

/** @param {PageData} data @param {Report} report */
export function showJob(data, report) {
    const all = holdingsAtOom(data, report);
    byId('job').hidden = all.every(({ holding }) => isSameProcess(holding, all[0].holding));
    if (byId('job').hidden) return;
    const rows = all.slice(0, JOB_ROWS_MAX);
    const scale = Math.max(
        ...rows.map(({ capacity, bytes, oom }) => Math.max(capacity ?? 0, bytes + (oom?.size ?? 0))),
    );
    /** @type {Map<string, string>} */
    const colours = new Map();
    const lines = rows.map(({ track, capacity, holding, oom, bytes }) => {
        const slices = slicesOf(data, track, holding);
        if (oom?.size) slices.push({ name: 'wanted', colour: 'danger', bytes: oom.size });
        const bars = slices.map(({ name, colour, bytes: size }) => {
            colours.set(name, colour);
            return Object.assign(bar(size / scale, colour), { title: `${name} ${sizeText(size)}` });
        });
        const meter = element('span', 'meter', ...bars);
        meter.role = 'img';
        meter.ariaLabel = bars.map(({ title }) => title).join(', ');
        if (capacity) meter.style.setProperty('--capacity', `${(100 * capacity) / scale}%`);
        const who = element('strong', oom ? 'danger' : '', processName(data, holding));
        const wanted = oom && element('span', 'danger', oom.size ? ` + ${sizeText(oom.size)} wanted` : ', ran out');
        return element(
            'li',
            '',
            element('span', '', who, element('span', 'muted', ` on ${deviceName(track.device)}`)),
            meter,
            element('span', 'figure', sizeText(bytes), wanted),
        );
    });
    const keys = [...colours].map(([name, colour]) => element('li', '', swatch(colour), name));
    if (rows.some(({ capacity }) => capacity)) keys.push(element('li', '', element('span', 'tick'), 'capacity'));
    const rest = all.slice(JOB_ROWS_MAX);
    const whose = all.every(({ holding }) => holding.rank === null) ? 'process' : 'rank';
    fill(
        byId('job'),
        element('h2', '', `What each ${whose} held at the OOM`),
        element('ul', 'held', ...lines),
        element('ul', 'keys', ...keys),
        rest.length &&
            element('p', 'hint', `${counted(rest.length, 'other')} held at most ${sizeText(rest[0].bytes)} each.`),
    );
}
