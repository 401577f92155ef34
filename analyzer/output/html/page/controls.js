// The buttons and captions around the charts.

/** @import {Direction} from './calls.js' */
/** @import {Point, Track} from './types.js' */
/** @import {State} from './state.js' */
import { cursorText, landmarkHere, landmarksOf, pointText, stepText } from './captions.js';
import { zoom } from './chart.js';
import { bar, byId, element, fill, inputById, offer, offerMenu } from './dom.js';
import { keysOf, keyTitle } from './groups.js';
import { legendEntries } from './legend.js';
import { connectSearch } from './shell.js';
import { deviceOf, nestingsOf } from './state.js';
import { counted, deviceName, peakText, processesName, sizeText } from './words.js';

/** @type {Record<string, string>} */
const NESTING_TITLES = { own: 'Your frames', all: 'All frames' };

/** @param {State} state */
function offerDevices(state) {
    const { data, report } = state;
    const peakOf = (/** @type {Track} */ track) => deviceOf(report, track)[`peak_${data.view}`];
    const highest = Math.max(...data.tracks.map(peakOf));
    /** @type {[Track, Node][]} */
    const options = data.tracks.map((track) => {
        const { ranOut } = track;
        const ranks = track.processes.map((process) => data.processes[process]).filter(({ rank }) => rank !== null);
        const { capacity, host, name, peak_resident: resident } = deviceOf(report, track);
        const meter = element(
            'span',
            'meter',
            bar(capacity ? resident / capacity : peakOf(track) / highest, ranOut ? 'danger' : 'accent'),
        );
        const title = element('strong', '', deviceName(track.device), ranOut && element('span', 'danger', ' OOM'));
        const peak = element('span', 'muted', `peak ${peakText(report, peakOf(track))}`);
        const card = element(
            'span',
            '',
            title,
            ranks.length && element('span', 'muted', processesName(data, ranks)),
            peak,
            meter,
        );
        card.title = [name, host].filter(Boolean).join(' on ');
        return [track, card];
    });
    offer('devices', options, state.track, (track) => state.chooseTrack(track));
    const note = element(
        'span',
        'muted',
        ` ${data.view} over ${state.axis === 'time' ? 'time' : 'the run, event by event'}`,
    );
    fill(byId('timeline-title'), deviceName(state.track.device), note);
}

/** @param {State} state */
function offerViews(state) {
    const { track, data } = state;
    /** @type {[string, string][]} */
    const keys = keysOf(track).map((key) => [key, keyTitle(key)]);
    for (const id of ['grouping', 'table-grouping'])
        offerMenu(id, keys, state.grouping, (grouping) => state.set({ grouping }));
    /** @type {[keyof Point, string][]} */
    const axes = [
        ['time', 'Time'],
        ['step', 'Events'],
    ];
    offer('axis', data.timed ? axes : [], state.axis, (axis) => axis !== state.axis && state.set({ axis, zoom: null }));
    /** @type {[string, string][]} */
    const nestings = nestingsOf(track).map((nesting) => [nesting, NESTING_TITLES[nesting] ?? keyTitle(nesting)]);
    offerMenu('frames', nestings, state.nesting, (nesting) => state.set({ nesting, focus: null }));
    /** @type {[Direction, string][]} */
    const directions = [
        ['top-down', 'Top-down'],
        ['bottom-up', 'Bottom-up'],
    ];
    offer('direction', directions, state.direction, (direction) => state.set({ direction, focus: null }));
    offer(
        'heights',
        [
            [false, 'By size'],
            [true, 'Equal'],
        ],
        state.equalBlocks,
        (equalBlocks) => state.set({ equalBlocks }),
    );
}

/** @param {State} state */
function describeMoment(state) {
    const { track, data } = state;
    const moment = track.moments[state.moment];
    const landmarks = landmarksOf(state);
    const here = landmarkHere(state, landmarks);
    offer(
        'landmarks',
        landmarks.map((landmark) => [landmark, landmark.title]),
        here,
        (landmark) => state.goTo(landmark?.moment ?? 0),
    );

    const blocks = state.holdings.reduce((sum, { count }) => sum + count, 0);
    const when = cursorText(state) + stepText(state);
    const since =
        state.pointer === null
            ? ''
            : `, ${track.momentsMerged ? 'as of' : 'unchanged since'} ${pointText(state, moment)}`;
    const figures = element('span', 'muted', ` ${sizeText(moment[data.view])} in ${counted(blocks, 'block')}${since}`);
    fill(byId('moment-title'), `Live at ${here ? `${here.words} (${when})` : when}`, figures);
    fill(byId('legend'), ...legendEntries(state, state.moment, false));
}

/** @param {State} state */
function connectZoom(state) {
    const slider = inputById('pan');
    const visible = () => state.range[1] - state.range[0];
    const whole = () => state.wholeRange[1] - state.wholeRange[0];
    const slack = () => whole() - visible();
    byId('zoom-in').addEventListener('click', () => zoom(state, 2));
    byId('zoom-out').addEventListener('click', () => zoom(state, 0.5));
    byId('zoom-reset').addEventListener('click', () => state.set({ zoom: null }));
    slider.addEventListener('input', () =>
        state.showRange(state.wholeRange[0] + slider.valueAsNumber * slack(), visible()),
    );
    state.watch(['zoom'], () => {
        const factor = whole() / visible();
        slider.hidden = factor < 1.001;
        slider.valueAsNumber = slider.hidden ? 0 : (state.range[0] - state.wholeRange[0]) / slack();
        byId('zoom-reset').textContent = `${factor < 10 ? Number(factor.toFixed(1)) : Math.round(factor)}×`;
    });
}

/** @param {State} state */
export function connectControls(state) {
    state.watch(['track', 'axis'], () => offerDevices(state));
    state.watch(['track', 'grouping', 'axis', 'nesting', 'direction', 'equalBlocks'], () => offerViews(state));
    state.watch(['holdings', 'pointer', 'bands'], () => describeMoment(state));
    connectZoom(state);
    connectSearch(state);
}
