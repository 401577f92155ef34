// The report's findings, in its order and its words: why memory ran out, what else is wrong, and what would help.

/** @import {Child} from './dom.js' */
/** @import {Device, Finding, PageData, Report, Stack} from './types.js' */
import { element } from './dom.js';
import { findStack, placeName, whereText } from './stacks.js';
import { counted, deviceName, sizeText } from './words.js';

const FINDINGS_OPEN = 3; // The others are a click away.

/** The kinds that the headline and the warnings do not tell. @type {Record<string, string>} */
const FINDING_TITLES = {
    invalid_free: 'Invalid free',
    invalid_copy: 'Invalid copy',
    leak: 'Leak',
    idle_cache: 'Idle cache',
    churn: 'Churn',
    stray_context: 'Stray contexts',
    slow_copy: 'Slow copies',
};

/**
 * A sentence, and the line that it is about unless it names that itself.
 * @param {PageData} data @param {string} text @param {Stack} stack
 */
function withLine(data, text, stack) {
    const { lead } = findStack(data, stack);
    const isNamed = lead !== null && text.includes(placeName(data.frames[lead]) || data.frames[lead].name);
    const where = !isNamed && whereText(data, stack);
    return [text, where && ' ', where && element('span', 'function where', where)];
}

/** @param {PageData} data @param {Finding} finding */
function evidenceViews(data, { evidence }) {
    return evidence.map(({ summary, stack }) => element('p', 'muted', ...withLine(data, summary, stack)));
}

/** @param {PageData} data @param {Finding} oom */
export function causeView(data, oom) {
    const why = element('p', '', element('strong', '', 'Why: '), oom.summary);
    return element('div', 'cause', why, ...evidenceViews(data, oom));
}

/** @param {PageData} data @param {Report} report @param {Finding} finding */
export function remediesView(data, report, finding) {
    const wordings = data.findings[report.findings.indexOf(finding)].remedies;
    const predicts = finding.remedies.some(({ predicted_peak: peak }) => peak !== null);
    const rows = finding.remedies.map(({ predicted_peak: peak, summary, stack }, place) => {
        const { action, bound } = wordings[place];
        const figure = peak === null ? [] : [bound && `${bound} `, element('strong', '', sizeText(peak))];
        const text = element('span', '', ...withLine(data, action ?? summary, stack));
        return element('li', '', predicts && element('span', 'figure', ...figure), text);
    });
    const title = finding.kind === 'peak' ? 'What would lower it' : 'What would help';
    const why = wordings.find(({ whyBound }) => whyBound)?.whyBound;
    const more = `, and the allocated peak then${why ? ` (a bound, since ${why})` : ''}`;
    const heading = element('p', 'eyebrow', title, predicts && element('span', 'when', more));
    return rows.length && element('div', 'remedies', heading, element('ul', predicts ? 'predicted' : '', ...rows));
}

/** @param {PageData} data @param {Report} report @param {Finding} finding */
function findingView(data, report, finding) {
    const [first] = report.findings;
    // An OOM that a leak caused has taken over that leak's remedy.
    const isSaid = first.kind === 'oom' && first.remedies[0]?.summary === finding.remedies[0]?.summary;
    return element(
        'li',
        '',
        element('p', 'eyebrow', FINDING_TITLES[finding.kind]),
        element('p', '', ...withLine(data, finding.summary, finding.stack)),
        ...evidenceViews(data, finding),
        !isSaid && remediesView(data, report, finding),
    );
}

/**
 * The major findings, or the minor ones.
 * @param {PageData} data
 * @param {Report} report
 * @param {boolean} minor
 * @returns {Child[]}
 */
export function findingViews(data, report, minor) {
    const views = report.findings.flatMap((finding, place) => {
        const { isMinor, isRepeat } = data.findings[place];
        const isShown = finding.kind in FINDING_TITLES && isMinor === minor && !isRepeat;
        return isShown ? [findingView(data, report, finding)] : [];
    });
    const rest = views.splice(FINDINGS_OPEN);
    const summary = element('summary', 'link', counted(rest.length, 'more finding'));
    return [
        ...views,
        rest.length && element('li', 'rest', element('details', '', summary, element('ul', '', ...rest))),
    ];
}

/** What the pools held that no block did. @param {PageData} data @param {Device} device @returns {Child[]} */
export function poolViews(data, { index, arena, cache }) {
    const where = data.tracks.length > 1 ? ` on ${deviceName(index ?? null)}` : '';
    /** @type {(title: string, bytes: number, stack: Stack, detail: string) => HTMLElement} */
    const card = (title, bytes, stack, detail) =>
        element(
            'li',
            '',
            element('p', 'eyebrow', title + where),
            element('p', '', element('strong', '', sizeText(bytes)), ...withLine(data, detail && `. ${detail}`, stack)),
        );
    const [hold, ...others] = cache?.held ?? [];
    const othersBytes = others.reduce((sum, { bytes }) => sum + bytes, 0);
    const elsewhere = others.length ? ` Other streams and pools held ${sizeText(othersBytes)}.` : '';
    const gap = cache?.largest_gap == null ? '' : `The largest free gap was ${sizeText(cache.largest_gap)}.`;
    const ahead = (cache?.pools ?? [])
        .filter(({ preallocated }) => preallocated)
        .map(({ framework, bytes }) => ` ${framework} took ${sizeText(bytes)} in advance, whatever it needs.`);
    return [
        cache?.unused ? card('Cached but unused', cache.unused, [], gap + ahead.join('')) : null,
        hold && card('Held, and no free gap', hold.bytes, hold.stack, `It was ${hold.summary}.${elsewhere}`),
        arena &&
            card(
                'Opaque arena',
                arena.bytes,
                arena.stack,
                arena.remedy ? `To see inside: ${arena.remedy}` : 'Nothing is reported of what lies inside it.',
            ),
    ];
}
