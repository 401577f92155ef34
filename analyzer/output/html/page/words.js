// Figures and names, worded as the text report words them.

/** @import {PageData, Process, Report} from './types.js' */

const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

/** @param {number} value */
function threeDigits(value) {
    return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/** @param {number} bytes @returns {string} */
export function sizeText(bytes) {
    if (bytes < 0) return `−${sizeText(-bytes)}`;
    let unit = 0;
    for (; bytes >= 1023.5 && unit + 1 < SIZE_UNITS.length; unit++) bytes /= 1024;
    return `${unit ? threeDigits(bytes) : Math.round(bytes)} ${SIZE_UNITS[unit]}`;
}

/** @param {number} count */
export function countText(count) {
    return count.toLocaleString('en-US');
}

/** @param {number} count @param {string} singular @param {string} [plural] */
export function counted(count, singular, plural = `${singular}s`) {
    return `${countText(count)} ${count === 1 ? singular : plural}`;
}

/** @param {number} part @param {number} whole */
export function percentText(part, whole) {
    const percent = whole ? (100 * part) / whole : 0;
    return percent && percent < 1 ? '<1%' : `${Math.round(percent)}%`;
}

/** @param {number} seconds @param {number} [precision] The seconds that the last digit should stand for. */
export function durationText(seconds, precision) {
    const power = seconds ? Math.min(Math.max(Math.floor(Math.log10(seconds) / 3), -3), 0) : 0;
    const scale = 1000 ** -power;
    const value = seconds * scale;
    const unit = ['s', 'ms', 'µs', 'ns'][-power];
    if (!seconds || !precision) return `${seconds ? threeDigits(value) : 0} ${unit}`;
    const decimals = Math.min(Math.max(Math.ceil(-Math.log10(precision * scale) - 1e-6), 0), 9);
    return `${Number(value.toFixed(decimals))} ${unit}`;
}

/** @param {?number} index */
export function deviceName(index) {
    return index === null ? 'Host memory' : `GPU ${index}`;
}

/** @param {PageData} data @param {Process} process */
export function processName({ processes }, process) {
    const name = process.rank !== null ? `rank ${process.rank}` : process.pid !== null ? `pid ${process.pid}` : '';
    const severalHosts = processes[0].host !== processes[processes.length - 1].host;
    return (name || 'the process') + (severalHosts ? ` on ${process.host}` : '');
}

/**
 * "ranks 1–7", or the first few names.
 * @param {PageData} data
 * @param {Process[]} processes
 */
export function processesName(data, processes) {
    const first = processes[0]?.rank ?? NaN;
    if (processes.length > 1 && processes.every((process, place) => process.rank === first + place)) {
        return `ranks ${first}–${first + processes.length - 1}`;
    }
    const names = processes.slice(0, 3).map((process) => processName(data, process));
    return names.join(', ') + (processes.length > names.length ? ' and others' : '');
}

/**
 * The whole path of a region.
 * @param {PageData} data
 * @param {?number} region
 */
export function regionName(data, region) {
    const names = [];
    for (; region !== null; region = data.regions[region].parent) names.unshift(data.regions[region].name);
    return names.join(' › ');
}

/** @param {string} path */
export function baseName(path) {
    return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** A peak, of which a dry run may know only a lower bound. @param {Report} report @param {number} bytes */
export function peakText(report, bytes) {
    return `${report.dry_run?.is_lower_bound ? 'at least ' : ''}${sizeText(bytes)}`;
}

/** What became of processes that did not finish. @param {{ending: ?string}[]} processes */
export function fateText(processes) {
    return processes.every((process) => process.ending === 'killed') ? 'killed' : 'killed or still running';
}
