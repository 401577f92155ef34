// The top of the page: the trace's health, the OOM or the peak, and what else stands out. All of it is the report's.

/** @import {Child} from './dom.js' */
/** @import {Device, Failure, PageData, Report} from './types.js' */
import { byId, element, fill } from './dom.js';
import { causeView, findingViews, poolViews, remediesView } from './findings.js';
import { showJob } from './job.js';
import { placeInRunText } from './roles.js';
import { findStack, stackView, whereText } from './stacks.js';
import {
    baseName,
    counted,
    countText,
    deviceName,
    durationText,
    fateText,
    peakText,
    percentText,
    processName,
    sizeText,
} from './words.js';

const READ_BACKS_SHOWN = 3;

/** @param {PageData} data @param {Report} report */
export function showHealth(data, { health, incomplete, processes }) {
    const chip = (/** @type {string} */ text, className = '') => element('li', className, text);
    const unfinished = processes.filter((process) => !process.finished);
    const steps = processes.reduce((most, process) => Math.max(most, process.steps ?? 0), 0);
    const lost = health.dropped ? `${countText(health.dropped)} dropped` : data.lossy ? 'some lost' : '';
    fill(
        byId('health'),
        chip(counted(processes.length, 'process', 'processes')),
        unfinished.length > 0 && chip(`${countText(unfinished.length)} ${fateText(unfinished)}`, 'warning'),
        steps > 0 && chip(counted(steps, 'step')),
        chip(counted(health.events, 'event')),
        lost ? chip(lost, 'danger') : chip('none dropped', 'good'),
        health.mock && chip('mock GPU', 'warning'),
        data.format !== 'gpumemtrace' && chip(data.format),
        data.part !== null && chip(`only ${data.part}`, 'warning'),
    );
    // The page says the other kinds in its own words.
    const gaps = incomplete.filter(({ kind }) => ['failed', 'unrecorded', 'graph'].includes(kind));
    const texts = [...gaps.map(({ summary }) => `Incomplete: ${summary}`), ...health.warnings];
    const warnings = texts.map((text) => element('li', '', text));
    fill(byId('warnings'), ...warnings).hidden = !warnings.length;
    byId('trace').textContent = baseName(data.path);
    byId('trace').title = processes[0]?.command ?? '';
    document.title = `${baseName(data.path)} · gpumemtrace`;
}

/** @param {PageData} data @param {Report} report */
function showDryRun(data, { dry_run: run }) {
    byId('dry-run').hidden = !run;
    if (!run) return;
    const lines = [...new Set(run.read_backs.map(({ stack }) => whereText(data, stack)))].filter(Boolean);
    const more = lines.length > READ_BACKS_SHOWN ? ' and more' : '';
    fill(
        byId('dry-run'),
        element('strong', '', `Dry run on a mock ${run.card ?? 'GPU'}: no kernel ran.`),
        ` A real GPU would also hold ${run.left_out}.`,
        run.reason && element('strong', '', ` The peak is a lower bound: ${run.reason}.`),
        lines.length && ` Results were read back by ${lines.slice(0, READ_BACKS_SHOWN).join(', ')}${more}.`,
    );
}

/** @param {PageData} data @param {Failure} oom @param {number} others */
function oomAnswer(data, oom, others) {
    const onGpu = oom.device !== null && oom.memory !== 'pinned' && oom.memory !== 'host';
    const where = onGpu ? `on ${deviceName(oom.device)}` : `in ${oom.memory} memory`;
    const free = oom.free === null ? '' : `, with ${sizeText(oom.free)} free`;
    const when = oom.time === null ? '' : ` at ${durationText(oom.time)}`;
    const inside = oom.module ? `, in module ${oom.module}` : '';
    const call = oom.api ?? 'The allocation';
    const more = others ? ` ${counted(others, 'other process', 'other processes')} ran out later.` : '';
    return [
        element('p', 'eyebrow danger', 'Out of memory'),
        element('h1', '', `${oom.size ? sizeText(oom.size) : (oom.api ?? 'A call')} did not fit ${where}${free}`),
        element(
            'p',
            'muted',
            `${call} failed in ${processName(data, oom)}${when}${placeInRunText(oom)}${inside}.${more}`,
        ),
        stackView(data, findStack(data, oom.stack)),
    ];
}

/** @param {PageData} data @param {Report} report @param {Device} device */
function peakAnswer(data, report, device) {
    const peak = device[`peak_${data.view}`];
    const ofCapacity = device.capacity ? ` of ${sizeText(device.capacity)}` : '';
    // Managed memory may lie on the host, and so does not stand against the capacity.
    const capacity = device.at.managed ? `, of which ${sizeText(device.at.managed)} is managed` : ofCapacity;
    const when = device.at.time === null ? '' : ` at ${durationText(device.at.time)}`;
    const verb = report.dry_run?.is_lower_bound ? 'needed' : 'peaked at';
    const headline = element(
        'h1',
        '',
        `${deviceName(device.index ?? null)} ${verb} ${peakText(report, peak)}`,
        element('span', 'muted', capacity),
    );
    headline.title = `${countText(peak)} bytes`;
    return [element('p', 'eyebrow', 'Peak', element('span', 'when', when + placeInRunText(device.at))), headline];
}

/** @param {PageData} data @param {Device} device @returns {Child[]} */
function largestSite(data, device) {
    const site = device.sites.find(({ stack }) => stack.length);
    if (!site) return [];
    const percent = percentText(site.bytes, device[`peak_${data.view}`]);
    const share = `${sizeText(site.bytes)} (${percent}) in ${counted(site.count, 'block')}`;
    return [
        element('p', 'muted', `The largest ${site === device.sites[0] ? '' : 'known '}site held ${share}:`),
        stackView(data, findStack(data, site.stack)),
    ];
}

/** @param {PageData} data */
function emptyAnswer({ idle }) {
    const why = idle
        ? 'A GPU library was loaded, but no event arrived.'
        : 'Only GPU memory is shown, unless --memory all asks for host memory too.';
    return [element('h1', '', 'No allocation to show'), element('p', 'muted', why)];
}

/** @param {PageData} data @param {Report} report @param {?Device} device The one that matters most. */
export function showAnswer(data, report, device) {
    const ooms = report.failures.filter((failure) => failure.oom);
    if (ooms.length) fill(byId('verdict'), ...oomAnswer(data, ooms[0], ooms.length - 1));
    else fill(byId('verdict'), ...(device?.allocations ? peakAnswer(data, report, device) : emptyAnswer(data)));
    const answer = report.findings.find(({ kind }) => kind === (ooms.length ? 'oom' : 'peak'));
    const remedies = answer && remediesView(data, report, answer);
    if (answer?.cause) byId('verdict').append(causeView(data, answer));
    if (ooms.length && remedies) byId('verdict').append(remedies);
    const show = (/** @type {string} */ id, /** @type {Child[]} */ ...children) =>
        (fill(byId(id), ...children).hidden = !children.some(Boolean));
    show('findings', ...findingViews(data, report, false));
    show('lower', !ooms.length && remedies);
    show('largest', ...(device && !ooms.length ? largestSite(data, device) : []));
    show('asides', ...findingViews(data, report, true), ...(device ? poolViews(data, device) : []));
    byId('answer').classList.toggle('failed', ooms.length > 0);
    showJob(data, report);
    showDryRun(data, report);
}
