// Unpack the page's two documents, and start each view.

/** @import {PageData, Report, Track} from './types.js' */
import { Address } from './address.js';
import { showAnswer, showHealth } from './answer.js';
import { showBalance } from './balance.js';
import { Blocks } from './blocks.js';
import { connectControls } from './controls.js';
import { byId } from './dom.js';
import { showLive } from './live.js';
import { joinArrivals, sumStepChanges } from './moments.js';
import { showNotes } from './notes.js';
import { showRoles } from './roles.js';
import { connectLooks, startPage, unpack } from './shell.js';
import { deviceOf, State } from './state.js';
import { showReportTables, showGroups } from './tables.js';
import { Tabs } from './tabs.js';
import { Timeline } from './timeline.js';

/**
 * The one that ran out first, or else the fullest.
 * @param {PageData} data
 * @param {Report} report
 */
function mainTrack({ tracks, view }, report) {
    const oom = report.failures.find((failure) => failure.oom);
    const peakOf = (/** @type {Track} */ track) => deviceOf(report, track)[`peak_${view}`];
    const [fullest] = tracks.filter(peakOf).sort((left, right) => peakOf(right) - peakOf(left));
    return tracks.find((track) => track.device === oom?.device) ?? fullest ?? null;
}

/** @param {State} state @param {Tabs} tabs */
function explore(state, tabs) {
    state.watch(['track'], () => {
        showBalance(state);
        showRoles(state);
        showNotes(state);
    });
    connectControls(state);
    showGroups(state, tabs);
    showLive(state);
    for (const View of [Timeline, Blocks]) new View(state);
}

async function start() {
    const [dataText, reportText] = await Promise.all([unpack('page-data'), unpack('report-data')]);
    /** @type {[PageData, Report]} */
    const [data, report] = [JSON.parse(dataText), JSON.parse(reportText)];
    data.tracks.forEach(sumStepChanges);
    data.tracks.forEach(joinArrivals);
    const track = mainTrack(data, report);
    const state = track && new State(data, report, track);
    byId('page').hidden = false;
    byId('explorer').hidden = byId('balance').hidden = !state;
    connectLooks(() => state?.set({ looks: state.looks + 1 }));

    showHealth(data, report);
    showAnswer(data, report, state?.device ?? null);
    const tabs = new Tabs();
    if (state) tabs.add('groups', 'Who holds it');
    if (state) tabs.add('lifetimes', 'Blocks');
    showReportTables(tabs, data, report);
    new Address(state ? [state, tabs] : [tabs]);
    tabs.connect('tabs');
    byId('details').hidden = !tabs.titles.size;
    if (state) explore(state, tabs);
    byId('about').textContent = [`gpumemtrace ${data.version}`, ...data.notes].join(' · ');
    byId('download').setAttribute('href', URL.createObjectURL(new Blob([reportText], { type: 'application/json' })));
}

startPage(start);
