// What the memory was for: a row for each role, with its largest components. All of it is the report's.

/** @import {Device, Place} from './types.js' */
import { byId, element, fill, swatch } from './dom.js';
import { percentText, sizeText } from './words.js';

const COMPONENTS_SHOWN = 3;
const NOTABLE_SHARE = 0.01; // A lesser role is not taken apart.

/** Each role has one colour, on every page. @type {Record<string, string>} */
export const ROLE_COLOURS = {
    parameter: 'band-0',
    activation: 'band-1',
    optimizer: 'band-2',
    gradient: 'band-3',
    temporary: 'band-4',
    input: 'band-5',
    workspace: 'band-7',
    other: 'band-8',
};

/** @type {Record<string, string>} */
const PHASE_NAMES = { forward: 'the forward pass', backward: 'the backward pass', optimizer: "the optimizer's update" };

/**
 * ", in the backward pass of step 3", or nothing.
 * @param {Place} place
 */
export function placeInRunText({ phase, step }) {
    const parts = [phase && PHASE_NAMES[phase], step && `step ${step}`].filter(Boolean);
    return parts.length ? `, in ${parts.join(' of ')}` : '';
}

/** @param {Device} device @param {string} view */
export function showRoles({ roles, at }, view) {
    const total = roles.reduce((sum, { bytes }) => sum + bytes, 0);
    const rows = roles.map(({ role, bytes, components }) => {
        const named = bytes < total * NOTABLE_SHARE ? [] : components.filter(({ component }) => component);
        const largest = named.slice(0, COMPONENTS_SHOWN);
        const names = largest.map((entry) => `${entry.component} ${sizeText(entry.bytes)}`).join(', ');
        const where = element('span', 'name place', names);
        where.title = names;
        return element(
            'li',
            '',
            swatch(role ? ROLE_COLOURS[role] : 'other'),
            element('strong', '', role ?? 'no role'),
            element('span', 'figure', sizeText(bytes)),
            element('span', 'figure muted', percentText(bytes, total)),
            where,
        );
    });
    const title = element('h2', '', `By role, at ${at.kind === 'oom' ? 'the OOM' : 'the peak'}`);
    const heading = element('header', '', title, element('span', 'figure', `${sizeText(total)} ${view}`));
    fill(byId('roles'), heading, element('ul', 'legend', ...rows)).hidden = !roles.length;
}
