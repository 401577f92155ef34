// What the memory was for: a row for each role, with its largest components. All of it is the report's.

/** @import {State} from './state.js' */
/** @import {Place} from './types.js' */
import { byId, element, fill, swatch } from './dom.js';
import { deviceName, percentText, sizeText } from './words.js';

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

/** @param {State} state */
export function showRoles({ data: { view }, device: { roles, at }, track }) {
    const total = roles.reduce((sum, { bytes }) => sum + bytes, 0);
    const rows = roles.map(({ role, bytes }, place) => {
        const parts = bytes < total * NOTABLE_SHARE ? [] : track.roleParts[place];
        const notable = parts.filter((part) => part.bytes >= bytes * NOTABLE_SHARE);
        const names = notable.map((part) => `${part.name} ${sizeText(part.bytes)}`).join(', ');
        const where = element('span', 'name place', names);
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
    const title = element(
        'h2',
        '',
        `${deviceName(track.device)} by role, at ${at.kind === 'oom' ? 'the OOM' : 'its peak'}`,
    );
    const heading = element('header', '', title, element('span', 'figure', `${sizeText(total)} ${view}`));
    fill(byId('roles'), heading, element('ul', 'legend', ...rows)).hidden = !roles.length;
}
