// The top of the page of a comparison: how each total changed, and what did it.

/** @import {Child} from './dom.js' */
/** @import {Change, DeviceChange, DiffData, DriverChange, Gauge, Holding, Sizes} from './diff_types.js' */
import {
    changesOf,
    deviceLabel,
    fateView,
    gainOf,
    gainText,
    gainView,
    gaugesOf,
    gaugeTitle,
    largestFirst,
    siteFrames,
    unitOf,
    valuesOf,
} from './diff_changes.js';
import { byId, element, fill } from './dom.js';
import { isOperator, placeName } from './stacks.js';
import { counted, sizeText } from './words.js';

/** @typedef {Sizes & {name: Gauge | 'driver', differs: boolean}} Measure */

// The peak is what must fit, so a change at exit counts for less in the choice of the headline.
const EXIT_WEIGHT = 0.5;

/** @param {DiffData} data @param {DeviceChange} device @returns {Measure[]} */
function measuresOf(data, device) {
    const held = gaugesOf(data).map((name) => {
        const holding = /** @type {Holding} */ (device[name]);
        return { ...holding, name, differs: (holding.sites ?? holding.groups ?? []).length > 0 };
    });
    return device.driver
        ? [...held, { ...device.driver, name: 'driver', differs: device.driver.kinds.length > 0 }]
        : held;
}

/** The one that says most, or undefined if nothing differs. @param {DiffData} data @param {DeviceChange} device */
export function leadingMeasure(data, device) {
    const weight = (/** @type {Measure} */ measure) =>
        Math.abs(gainOf(measure)) * (measure.name === 'live_at_exit' ? EXIT_WEIGHT : 1);
    const differing = measuresOf(data, device).filter(({ differs }) => differs);
    return differing.sort((left, right) => weight(right) - weight(left)).at(0);
}

/** "5.00 GiB → 5.25 GiB, +5.0%" @param {Sizes} sizes */
function courseText({ bytes, old_bytes }) {
    if (bytes === old_bytes) return `${sizeText(bytes)} in both`;
    const percent = `${bytes > old_bytes ? '+' : '−'}${Math.abs(100 * (bytes / old_bytes - 1)).toFixed(1)}%`;
    return `${sizeText(old_bytes)} → ${sizeText(bytes)}${old_bytes ? `, ${percent}` : ''}`;
}

/** @param {DiffData} data @param {DeviceChange | undefined} device @returns {Child[]} */
function headline(data, device) {
    if (!device) return ['There is no allocation to compare'];
    const measure = leadingMeasure(data, device);
    const label = deviceLabel(device).replace('Host memory', 'the host').replace('GPU ', 'GPU\u00a0');
    if (!measure)
        return [data.devices.length > 1 ? `No ${unitOf(data)} differs on ${label}` : `No ${unitOf(data)} differs`];
    if (device.only_in) return [`Only the ${device.only_in} run used ${label}`];
    const subject = {
        peak: 'The peak',
        live_at_exit: `What is live at ${data.endName}`,
        held: 'What is held',
        driver: "The driver's own memory",
    }[measure.name];
    const gain = gainOf(measure);
    if (!gain) return [`${subject} on ${label} is as large, and made up differently`];
    const verb = `${gain > 0 ? 'grew' : 'shrank'} by ${sizeText(Math.abs(gain)).replace(' ', '\u00a0')}`;
    return [`${subject} on ${label} `, element('span', gain > 0 ? 'gain' : 'loss', verb)];
}

/** What both have, and then what only one has. @param {Sizes} sizes @param {number} scale */
function changeMeter(sizes, scale) {
    const part = (/** @type {string} */ className, /** @type {number} */ bytes) => {
        const view = element('span', className);
        view.style.width = `${(100 * bytes) / (scale || 1)}%`;
        return view;
    };
    const gain = gainOf(sizes);
    const kept = part('kept', Math.min(sizes.bytes, sizes.old_bytes));
    return element('div', 'meter', kept, part(gain > 0 ? 'grown' : 'shrunk', Math.abs(gain)));
}

/** The call that allocated, and the user's line that led to it. @param {DiffData} data @param {Change} change */
function causeName(data, change) {
    if (data.by.length) return [valuesOf(data, change).join(' · ')];
    const { shown, leading } = siteFrames(data, change);
    if (!leading) return ['no stack'];
    const [first] = shown;
    const inner = isOperator(first) ? `${first.name}, from ` : `${first.name} ${placeName(first)} ← `;
    const lead = isOperator(leading) ? (shown[1] ?? leading) : leading;
    return [
        first !== lead && element('span', 'muted', inner),
        element('span', 'function', lead.name),
        ' ',
        element('span', 'place', isOperator(lead) ? '' : placeName(lead)),
    ];
}

/** @param {number} gain @param {Child[]} name */
function causeRow(gain, ...name) {
    return element('li', '', gainView('span', gain), element('span', '', ...name));
}

/** @param {DiffData} data @param {Holding} holding */
function holdingCauses(data, holding) {
    const changes = changesOf(holding);
    // Of the largest, those that went the way of the total come first.
    const isAgainst = (/** @type {Change} */ change) => Number(gainOf(change) * gainOf(holding) < 0);
    const named = changes.slice(0, data.top).sort((left, right) => isAgainst(left) - isAgainst(right));
    const rows = named.map((each) => causeRow(gainOf(each), ...causeName(data, each), fateView(each)));
    const rest = changes.slice(data.top);
    const gain = rest.reduce((sum, each) => sum + gainOf(each), 0);
    const others = element('span', 'muted', counted(rest.length, `${rows.length ? 'other ' : ''}${unitOf(data)}`));
    return rest.length ? [...rows, causeRow(gain, others)] : rows;
}

/** @param {DiffData} data @param {DriverChange} driver */
function driverCauses({ driverPhrases }, { kinds }) {
    return kinds.map((part) =>
        causeRow(
            gainOf(part),
            driverPhrases[part.kind],
            part.estimated && element('span', 'muted', ' (estimated)'),
            part.kernel && ', for ',
            part.kernel && element('span', 'function cut', part.kernel),
        ),
    );
}

/** @param {DiffData} data @param {Holding} holding */
function rolesLine({ by }, { roles }) {
    const changed = by.length ? [] : largestFirst(roles ?? []).filter(gainOf);
    const parts = changed.flatMap((each) => [', ', element('span', '', `${each.role} ${gainText(gainOf(each))}`)]);
    return parts.length > 0 && element('p', 'roles', 'By role: ', ...parts.slice(1));
}

/** @param {DeviceChange} device */
function summedText({ processesAtExit: [before, after] }) {
    if (Math.max(before, after) < 2) return '';
    return `Summed over ${before === after || !before || !after ? '' : `${before} and then `}${after || before} processes`;
}

/** @param {DiffData} data @param {DeviceChange} device @param {Measure} measure @param {number} scale */
function measureView(data, device, measure, scale) {
    const { name } = measure;
    const holding = name === 'driver' ? undefined : device[name];
    const causes = holding ? holdingCauses(data, holding) : device.driver ? driverCauses(data, device.driver) : [];
    const note = name === 'live_at_exit' && summedText(device);
    const view = element(
        'div',
        'measure',
        element('h2', 'eyebrow', name === 'driver' ? "The driver's own memory" : gaugeTitle(data, name)),
        element(
            'p',
            'total',
            measure.differs ? gainView('strong', gainOf(measure)) : element('strong', 'muted', 'No change'),
            ' ',
            element('span', 'muted', courseText(measure)),
        ),
        changeMeter(measure, scale),
        note && element('p', 'muted', note),
        holding && rolesLine(data, holding),
        element('ul', 'causes', ...causes),
    );
    view.id = `measure-${name}`;
    return view;
}

/** @param {DiffData} data @param {DeviceChange | undefined} device */
export function showOutcome(data, device) {
    fill(byId('headline'), ...headline(data, device));
    if (!device) return;
    const measures = measuresOf(data, device);
    const scale = Math.max(...measures.flatMap(({ bytes, old_bytes }) => [bytes, old_bytes]));
    const told = measures.filter(({ name, differs }) => differs || name !== 'driver');
    fill(byId('measures'), ...told.map((measure) => measureView(data, device, measure, scale)));
}

/** What a GPU's button says. @param {DiffData} data @param {DeviceChange} device */
export function deviceSummary(data, device) {
    const measure = leadingMeasure(data, device);
    const title = measure && (measure.name === 'driver' ? 'Driver' : gaugeTitle(data, measure.name));
    const change = measure && element('span', '', `${title} `, gainView('span', gainOf(measure)));
    return element(
        'span',
        '',
        element('strong', '', deviceLabel(device)),
        change ?? element('span', 'muted', 'No change'),
        device.only_in && element('span', 'muted', `Only in the ${device.only_in} run`),
    );
}

/** What is compared, and why its figures may mislead. @param {DiffData} data */
export function showQuestion(data) {
    const [old, current] = data.sides;
    const names = data.sides.map(({ path, moment }) => moment ?? path).join(' → ');
    const title = old.moment === null ? names : `${old.path}: ${names}`;
    byId('trace').textContent = title;
    document.title = `${title} · gpumemtrace`;
    const chip = (/** @type {string} */ text, className = '') => element('li', className, text);
    fill(
        byId('health'),
        chip(data.view),
        data.by.length > 0 && chip(`by ${data.by.join(', ')}`),
        (old.mock || current.mock) && chip('mock GPU', 'warning'),
        data.part !== null && chip(`only ${data.part}`, 'warning'),
    );
    const warnings = [...new Set([...old.warnings, ...current.warnings])].map((text) => element('li', '', text));
    fill(byId('warnings'), ...warnings).hidden = !warnings.length;
    const hidden = data.suppressions.map(({ pattern, bytes }) => `${pattern}: ${bytes ? sizeText(bytes) : 'nothing'}`);
    if (hidden.length)
        byId('suppressed').textContent = `Suppressed at ${data.endName} in the new run. ${hidden.join('; ')}`;
    byId('about').textContent = [`gpumemtrace ${data.version}`, ...new Set([...old.notes, ...current.notes])].join(
        ' · ',
    );
}
