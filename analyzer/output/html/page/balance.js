// The balance of the chosen device: rows that add up to what it used, and a bar of them against its capacity.

/** @import {Device, DriverItem, PageData} from './types.js' */
/** @import {State} from './state.js' */
import { whereText } from './stacks.js';
import { bar, byId, element, fill, swatch } from './dom.js';
import { deviceName, durationText, processesName, processName, sizeText } from './words.js';

/** @typedef {{name: string, note: string, bytes: number, colour: string}} Entry */

const ENTRIES_MAX = 5; // Of each kind.

/** @param {Entry[]} entries @param {string} name Of the rest together. */
function abridge(entries, name) {
    const bytes = entries.slice(ENTRIES_MAX).reduce((sum, entry) => sum + entry.bytes, 0);
    return [...entries.slice(0, ENTRIES_MAX), { name, note: '', bytes, colour: 'other' }];
}

/** @type {Record<string, string>} */
const DRIVER_KINDS = {
    code: 'loaded code',
    local_memory: "kernels' local memory",
    heap: 'device heap',
    buffers: "the runtime's buffers",
    cache: 'freed memory that the runtime keeps',
    rounding: 'rounding to pages',
    other: 'page tables and the like',
};

/**
 * One for each kind, which names its largest item.
 * @param {PageData} data @param {DriverItem[]} items @returns {Entry[]}
 */
function driverEntries(data, items) {
    const entries = [...new Set(items.map(({ kind }) => kind))].map((kind) => {
        const ofKind = items.filter((item) => item.kind === kind);
        const { kernel, stack } = ofKind[0];
        const origin = [kernel, stack.length && whereText(data, stack)].filter(Boolean).join(', ');
        const notes = [
            ofKind.some(({ estimated }) => estimated) && 'estimated',
            origin && `${ofKind.length > 1 ? 'most ' : ''}for ${origin}`,
        ];
        const bytes = ofKind.reduce((sum, item) => sum + item.bytes, 0);
        return { name: DRIVER_KINDS[kind] ?? kind, note: notes.filter(Boolean).join(', '), bytes, colour: 'other' };
    });
    return entries.sort((left, right) => right.bytes - left.bytes);
}

/** @param {PageData} data @param {Device} device @returns {Entry[]} */
function balanceEntries(data, device) {
    const { balance } = device.fullest ?? device;
    const at = device.fullest ?? device.at;
    const owners = balance?.owners ?? [
        { name: 'allocated', bytes: at.reserved, cached: Math.max(at.reserved - at.allocated, 0) },
    ];
    const libraries = owners.flatMap(({ name, bytes, cached }, rank) => [
        { name, note: cached ? 'in use' : '', bytes: bytes - cached, colour: `owner-${Math.min(rank, 2)}` },
        { name, note: 'cached', bytes: cached, colour: 'cached' },
    ]);
    const contexts = (balance?.contexts ?? []).map(({ stray, count, processes, bytes, stack }) => {
        const whose = data.processes.length > 1 ? ` of ${processesName(data, processes)}` : '';
        const name = `${stray ? 'stray ' : ''}${count === 1 ? 'context' : 'contexts'}${whose}`;
        const note = stray && stack.length ? `estimated, ${whereText(data, stack)}` : 'estimated';
        return { name, note, bytes: bytes ?? 0, colour: stray ? 'stray' : 'other' };
    });
    const mapped = (balance?.still_mapped ?? []).map((group) => {
        return {
            name: `freed by ${processName(data, group)}`,
            note: 'still mapped by peers',
            bytes: group.bytes,
            colour: 'stray',
        };
    });
    const entries = [
        ...abridge(
            libraries.filter(({ bytes }) => bytes),
            'other libraries',
        ),
        ...abridge(contexts, 'other contexts'),
        ...driverEntries(data, balance?.driver ?? []),
        ...abridge(mapped, 'other memory that peers map'),
    ].filter(({ bytes }) => bytes);
    if (balance?.other_processes) {
        const { bytes, pid } = balance.other_processes;
        entries.push({ name: 'other processes', note: pid ? `chiefly pid ${pid}` : '', bytes, colour: 'stray' });
    }
    if (at.unexplained !== null)
        entries.push({ name: 'unexplained', note: '', bytes: at.unexplained, colour: 'muted' });
    return entries;
}

/** @param {State} state */
export function showBalance({ data, device, track }) {
    const { capacity, fullest } = device;
    const { balance } = fullest ?? device;
    const at = fullest ?? device.at;
    const entries = balanceEntries(data, device);
    const total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
    const meter = element(
        'div',
        'meter',
        ...entries.map(({ bytes, colour }) => bar(bytes / Math.max(capacity ?? 0, total), colour)),
    );
    if (capacity && capacity > total) {
        const name = at.used === null ? 'free, or not seen' : 'free';
        entries.push({ name, note: '', bytes: capacity - total, colour: 'grid' });
    }
    const lines = entries.map(({ name, note, bytes, colour }) => {
        const label = element('span', 'name', name, ' ', element('span', 'muted', note));
        return element('li', '', swatch(colour), label, element('span', 'figure', sizeText(bytes)));
    });

    const figure = element('span', 'figure', `${sizeText(total)} ${at.used === null ? 'accounted for' : 'used'}`);
    const moment = fullest ? 'its fullest' : device.at.kind === 'oom' ? 'the OOM' : 'its peak';
    const title = element('h2', '', `${deviceName(track.device)} at ${moment}`);
    const read = balance?.reading_time == null ? null : `read at ${durationText(balance.reading_time)}`;
    const about = [device.name, capacity && `capacity ${sizeText(capacity)}`, read].filter(Boolean).join(' · ');
    fill(
        byId('balance'),
        element('header', '', title, figure),
        meter,
        element('ul', 'legend', ...lines),
        element('p', 'hint', about),
    );
}
