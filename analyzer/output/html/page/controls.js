// The buttons and captions around the charts.

/** @import {Point, Track} from './types.js' */
/** @import {State} from './state.js' */
import { pointText, zoom } from './chart.js';
import { bar, byId, element, fill, inputById, offer } from './dom.js';
import { NESTING_KEYS } from './flame.js';
import { keysOf, keyTitle } from './groups.js';
import { legendEntries } from './legend.js';
import { deviceOf } from './state.js';
import { counted, deviceName, peakText, sizeText } from './words.js';

/** @param {State} state */
function offerDevices(state) {
    const { data, report } = state;
    const peakOf = (/** @type {Track} */ track) => deviceOf(report, track)[`peak_${data.view}`];
    const highest = Math.max(...data.tracks.map(peakOf));
    /** @type {[Track, Node][]} */
    const options = data.tracks.map((track) => {
        const ranOut = report.failures.some((failure) => failure.oom && failure.device === track.device);
        const { capacity, host, name, peak_resident: resident } = deviceOf(report, track);
        const meter = element(
            'span',
            'meter',
            bar(capacity ? resident / capacity : peakOf(track) / highest, ranOut ? 'danger' : 'accent'),
        );
        const title = element('strong', '', deviceName(track.device), ranOut && element('span', 'danger', ' OOM'));
        const peak = element('span', 'muted', `peak ${peakText(report, peakOf(track))}`);
        const card = element('span', '', title, peak, meter);
        card.title = [name, host].filter(Boolean).join(' on ');
        return [track, card];
    });
    offer('devices', options, state.track, (track) => state.set({ track }));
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
        offer(id, keys, state.grouping, (grouping) => state.set({ grouping }));
    /** @type {[keyof Point, string][]} */
    const axes = [
        ['time', 'Time'],
        ['step', 'Events'],
    ];
    offer('axis', data.timed ? axes : [], state.axis, (axis) => state.set({ axis }));
    /** @type {[string, string][]} */
    const nestings = [['own', 'Your frames'], ['all', 'All'], ...keys.filter(([key]) => NESTING_KEYS.includes(key))];
    offer('frames', nestings, state.nesting, (nesting) => state.set({ nesting }));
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
    /** @type {[number, string, string][]} */
    const landmarks = [
        [track.peakStep, 'Peak', 'the peak'],
        [track.finalStep, 'Last change', 'the last change'],
    ];
    if (state.device.at.kind === 'oom') landmarks.unshift([track.reportStep, 'OOM', 'the OOM']);
    const here = landmarks.find(([step]) => step === moment.step);
    offer(
        'landmarks',
        landmarks.map((landmark) => [landmark, landmark[1]]),
        here,
        (landmark) => {
            state.goTo(state.momentOfStep(landmark?.[0] ?? 0));
        },
    );

    const blocks = state.holdings.reduce((sum, { count }) => sum + count, 0);
    const when = here ? `${here[2]} (${pointText(state, moment)})` : pointText(state, moment);
    const figures = element('span', 'muted', ` ${sizeText(moment[data.view])} in ${counted(blocks, 'block')}`);
    fill(byId('moment-title'), `Live at ${when}`, figures);
    fill(byId('legend'), ...legendEntries(state, state.moment, false));
}

/** @param {State} state */
function connectZoom(state) {
    const slider = inputById('pan');
    const visible = () => state.range[1] - state.range[0];
    const slack = () => state.wholeRange()[1] - visible();
    byId('zoom-in').addEventListener('click', () => zoom(state, 2));
    byId('zoom-out').addEventListener('click', () => zoom(state, 0.5));
    byId('zoom-reset').addEventListener('click', () => state.set({ range: state.wholeRange() }));
    slider.addEventListener('input', () => state.showRange(slider.valueAsNumber * slack(), visible()));
    state.watch(['range'], () => {
        const factor = state.wholeRange()[1] / visible();
        slider.hidden = factor < 1.001;
        slider.valueAsNumber = slider.hidden ? 0 : state.range[0] / slack();
        byId('zoom-reset').textContent = `${factor < 10 ? Number(factor.toFixed(1)) : Math.round(factor)}×`;
    });
}

/** @param {State} state */
export function connectControls(state) {
    state.watch(['track', 'axis'], () => offerDevices(state));
    state.watch(['grouping', 'axis', 'nesting', 'equalBlocks'], () => offerViews(state));
    state.watch(['moment', 'bands'], () => describeMoment(state));
    connectZoom(state);

    const search = inputById('search');
    search.addEventListener('input', () => state.set({ search: search.value.trim().toLowerCase() }));
    addEventListener('keydown', (event) => {
        if (event.key !== '/' || event.target === search) return;
        event.preventDefault();
        search.focus();
    });
}
