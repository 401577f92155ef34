// What was merged or left out to keep the page small, said beside the view that it affects.

/** @import {State} from './state.js' */
import { byId } from './dom.js';
import { LANES_MAX, PhaseStrip } from './phases.js';
import { countText, durationText } from './words.js';

/** @param {string} id @param {(string | false)[]} sentences */
function say(id, sentences) {
    byId(id).textContent = sentences.filter(Boolean).join(' ');
}

/** @param {string} which @param {unknown[]} shown @param {number} count @param {string} things */
function someOf(which, shown, count, things) {
    if (count && !shown.length) return `The ${things} are not drawn.`;
    return shown.length < count && `Showing ${which} ${countText(shown.length)} of ${countText(count)} ${things}.`;
}

/** @param {State} state */
export function showNotes(state) {
    const { track, data, report } = state;
    const folded = data.foldedUntil ? track.allocations - track.blockCount : 0;
    const foldedText = `--max-size compacted away ${countText(folded)} of ${countText(track.allocations)} allocations`;
    say('timeline-note', [
        data.foldedUntil > 0 &&
            `--max-size compacted the first ${durationText(data.foldedUntil)}. ` +
                'That part has its peak, any OOM and the blocks that outlived it, and nothing else.',
        track.momentsMerged &&
            `${countText(track.changeCount)} changes were merged into ${countText(track.moments.length)} moments. ` +
                'Each is a real instant, and the peak and any OOM are among them.',
        track.originsMerged && 'Small shares of a site are not told apart any further.',
        someOf('the longest', data.spans, data.spanCount, 'region spans'),
        new PhaseStrip(state).hiddenSpans > 0 && `Regions have ${LANES_MAX} rows, and those beyond are left out.`,
        someOf('a sample of', data.steps, data.stepCount, 'steps'),
        someOf('a sample of', data.marks, data.markCount, 'marks'),
        someOf('the highest', track.readings, track.readingCount, 'readings of the device'),
        report.failures_omitted > 0 && `${countText(report.failures_omitted)} earlier failures are left out.`,
    ]);
    const isCut = track.sitesKept < track.siteCount;
    say('groups-note', [
        folded > 0 && `${foldedText}. The last three columns have only the other ${countText(track.blockCount)}.`,
        isCut &&
            `Only the largest ${countText(track.sitesKept)} of ${countText(track.siteCount)} sites are told apart.`,
        (isCut || track.originsMerged) && 'A row leaves out what was merged with memory of another row.',
    ]);
    say('blocks-note', [
        folded > 0 && `${foldedText}.`,
        someOf('the largest and longest-lived', track.blocks, track.blockCount, 'blocks'),
    ]);
}
