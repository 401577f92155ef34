// The report's findings: why memory ran out, what would help, and a card for each of the others.

/** @import {Child} from './dom.js' */
/** @import {Device, Finding, PageData, Report, Stack} from './types.js' */
import { element } from './dom.js';
import { whereText } from './stacks.js';
import { sizeText } from './words.js';

const FINDING_CARDS_MAX = 6;

/** The kinds that get a card. @type {Record<string, string>} */
const FINDING_TITLES = {
    invalid_free: 'Invalid free',
    invalid_copy: 'Invalid copy',
    leak: 'Leak',
    idle_cache: 'Idle cache',
    churn: 'Churn',
    stray_context: 'Stray contexts',
    slow_copy: 'Slow copies',
};

/** @param {Finding} oom */
export function causeView(oom) {
    const evidence = oom.evidence.map(({ summary }) => element('p', 'muted', summary));
    return element('div', 'cause', element('p', '', element('strong', '', 'Why: '), oom.summary), ...evidence);
}

/** @param {PageData} data @param {Finding} finding */
export function remediesView(data, { kind, remedies }) {
    const rows = remedies.map(({ predicted_peak: peak, summary, stack }) =>
        element(
            'li',
            '',
            element('strong', '', peak === null ? '' : sizeText(peak)),
            element('span', '', `${summary} `, element('span', 'function', whereText(data, stack))),
        ),
    );
    const title = kind === 'oom' ? 'What would help' : 'What would lower it';
    const predicts = remedies.some(({ predicted_peak: peak }) => peak !== null);
    const heading = element('p', 'eyebrow', predicts ? `${title}, and the peak then` : title);
    return element('div', 'remedies', heading, element('ul', '', ...rows));
}

/** @param {PageData} data @param {Report} report @param {?Device} device @returns {Child[]} */
export function findingCards(data, report, device) {
    /** @type {(title: string, bytes: ?number, stack: Stack, detail: string) => HTMLElement} */
    const card = (title, bytes, stack, detail) =>
        element(
            'li',
            '',
            element('span', 'eyebrow', title),
            bytes !== null && element('strong', '', sizeText(bytes)),
            element('span', 'function', whereText(data, stack)),
            element('span', 'muted', detail),
        );
    const found = report.findings
        .filter(({ kind }) => kind in FINDING_TITLES)
        .slice(0, FINDING_CARDS_MAX)
        .map(({ kind, bytes, stack, summary, remedies }) =>
            card(FINDING_TITLES[kind], bytes, stack, remedies.length ? `${summary}: ${remedies[0].summary}` : summary),
        );

    const { arena, cache } = device ?? {};
    const [hold, ...others] = cache?.held ?? [];
    const othersBytes = others.reduce((sum, { bytes }) => sum + bytes, 0);
    const gap = cache?.largest_gap == null ? '' : `The largest free gap was ${sizeText(cache.largest_gap)}.`;
    const ahead = (cache?.pools ?? [])
        .filter(({ preallocated }) => preallocated)
        .map(({ framework, bytes }) => ` ${framework} took ${sizeText(bytes)} in advance, whatever it needs.`);
    return [
        ...found,
        cache?.unused ? card('Cached but unused', cache.unused, [], gap + ahead.join('')) : null,
        hold &&
            card(
                'Held, and no free gap',
                hold.bytes,
                hold.stack,
                `It was ${hold.summary}.${others.length ? ` Other streams and pools held ${sizeText(othersBytes)}.` : ''}`,
            ),
        arena &&
            card(
                'Opaque arena',
                arena.bytes,
                arena.stack,
                arena.remedy ? `To see inside: ${arena.remedy}` : 'Nothing is reported of what lies inside it.',
            ),
    ];
}
