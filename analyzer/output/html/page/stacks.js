// Stacks as people read them: the user's own frames first, and the rest on request.

/** @import {CallStack, Frame, PageData, ReportFrame, Stack} from './types.js' */
import { button, element, fill } from './dom.js';
import { baseName, counted } from './words.js';

/**
 * Whether it names an operator of the backward pass, or a compiled function.
 * @param {Frame} frame
 */
export function isOperator(frame) {
    return frame.file === '<backward>' || frame.file === '<compiled>';
}

/**
 * "train.c:93", or the module. An operator is followed by the call that it is for.
 * @param {Frame} frame
 */
export function placeName(frame) {
    if (isOperator(frame)) return 'from';
    return baseName(frame.file || frame.module || '') + (frame.line ? `:${frame.line}` : '');
}

/** @param {{frames: Frame[]}} data @param {number[]} frames */
export function framesOf(data, frames) {
    return frames.map((frame) => data.frames[frame]);
}

/**
 * The frames that are nearest to being the user's.
 * @param {Frame[]} frames
 */
export function ownFrames(frames) {
    const nearest = frames.reduce((least, frame) => Math.min(least, frame.distance), Infinity);
    return frames.filter((frame) => frame.distance === nearest);
}

/** @param {Frame} frame @param {string} className */
function frameLine(frame, className) {
    const line = element('li', className, element('span', 'function', frame.name));
    line.append(' ', element('span', 'place', placeName(frame)));
    line.title = [frame.function, frame.file, frame.module].filter(Boolean).join('\n');
    return line;
}

/**
 * The frames of its site, and a button for the whole.
 * @param {{frames: Frame[]}} data
 * @param {CallStack} stack
 */
export function stackView(data, stack) {
    if (!stack.frames.length) return element('div', 'stack muted', 'no stack');
    const [frames, site] = [framesOf(data, stack.frames), framesOf(data, stack.site)];
    const own = new Set([...site, ...ownFrames(frames)]);
    const hidden = frames.length - site.length;
    const list = element('ol');
    const toggle = button('link', () => show(toggle.ariaExpanded !== 'true'));
    const view = element('div', 'stack', list, hidden > 0 && toggle);
    const show = (/** @type {boolean} */ whole) => {
        fill(list, ...(whole ? frames : site).map((frame) => frameLine(frame, own.has(frame) ? '' : 'muted')));
        view.classList.toggle('whole', whole);
        toggle.setAttribute('aria-expanded', String(whole));
        toggle.textContent = whole ? 'fewer' : `+${counted(hidden, 'frame')}`;
    };
    show(false);
    return view;
}

/** @param {ReportFrame} frame @param {ReportFrame} other */
function isSameFrame(frame, other) {
    const { line, file, module } = frame;
    return line === other.line && frame.function === other.function && file === other.file && module === other.module;
}

/**
 * A stack of the report, as the page's data has it.
 * @param {PageData} data
 * @param {Stack} stack
 * @returns {CallStack}
 */
export function findStack(data, stack) {
    const isSame = (/** @type {CallStack} */ { frames }) =>
        frames.length === stack.length && frames.every((frame, depth) => isSameFrame(data.frames[frame], stack[depth]));
    return data.stacks.find(isSame) ?? { frames: [], site: [], lead: null };
}

/**
 * "step train.py:88", or nothing.
 * @param {PageData} data
 * @param {Stack} stack
 */
export function whereText(data, stack) {
    const { lead } = findStack(data, stack);
    return lead === null ? '' : `${data.frames[lead].name} ${placeName(data.frames[lead])}`.trim();
}
