// What the page calls the chosen moment.

/** @import {State} from './state.js' */
/** @import {Point} from './types.js' */
import { momentOfStep } from './state.js';
import { countText, deviceName, durationText } from './words.js';

/** @param {State} state @param {Point} point */
export function pointText({ data }, point) {
    return data.timed ? durationText(point.time, data.end.time / 1e4) : `event ${countText(point.step)}`;
}

/** Where the cursor is, which may be well after the moment that is in force there. @param {State} state */
export function cursorText(state, moment = state.moment, pointer = state.pointer) {
    if (pointer === null) return pointText(state, state.track.moments[moment]);
    return state.axis === 'time' ? pointText(state, { time: pointer, step: 0 }) : `event ${countText(pointer)}`;
}

/**
 * ", in step 3", or nothing. The first process on the GPU that has steps stands for the others.
 * @param {State} state
 */
export function stepText({ data, track, axis, moment, pointer }) {
    const { step: event } = track.moments[moment];
    const stepping = data.steps.find(({ process }) => track.processes.includes(process))?.process;
    const step = data.steps.find(({ process, begin, end }) => {
        const [along, place] = pointer === null ? [/** @type {const} */ ('step'), event] : [axis, pointer];
        return process === stepping && begin[along] < place && place <= end[along];
    });
    return step ? `, in step ${countText(step.number)}` : '';
}

/**
 * The moments that have names: on a button, in a sentence, and on the chart.
 * @param {State} state
 */
export function landmarksOf({ data, track, device }) {
    const landmarks = [
        { step: track.peakStep, title: 'Peak', words: 'the peak', flag: 'peak' },
        { step: track.finalStep, title: 'Last change', words: 'the last change', flag: '' },
    ];
    if (device.at.kind === 'oom') {
        const culprit = data.tracks.find((other) => other.ranOut && other.reportStep === track.reportStep);
        const words = track.ranOut || !culprit ? 'the OOM' : `the OOM of ${deviceName(culprit.device)}`;
        const flag = track.ranOut ? 'out of memory' : `at ${words}`;
        landmarks.unshift({ step: track.reportStep, title: 'OOM', words, flag });
    }
    if (track.firstStep)
        landmarks.push({ step: track.firstStep, title: 'Start', words: `the start of ${data.startName}`, flag: '' });
    return landmarks.map((landmark) => ({ ...landmark, moment: momentOfStep(track, landmark.step) }));
}

/** @param {State} state @param {ReturnType<typeof landmarksOf>} landmarks */
export function landmarkHere(state, landmarks = landmarksOf(state)) {
    return landmarks.find(({ moment }) => moment === state.moment && state.pointer === null);
}
