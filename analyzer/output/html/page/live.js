// The flame graph of what is live at the chosen moment.

/** @import {Rung, Sample} from './calls.js' */
/** @import {State} from './state.js' */
/** @import {Holder} from './types.js' */
import { buildCalls } from './calls.js';
import { byId } from './dom.js';
import { Flame } from './flame.js';
import { groupName, groupOf, stackOfHolder } from './groups.js';
import { Search } from './search.js';
import { framesOf, isOperator, ownFrames, placeName } from './stacks.js';
import { percentText, sizeText } from './words.js';

const FRAMES_MAX = 400; // A taller canvas is more than browsers allow.
const OLDER_NAME = 'Allocated before the history';
const MERGED_NAME = 'smaller sites, merged';

/**
 * The rows above a holder's frames, and those beneath them, where they split no other row.
 * @param {State} state
 * @param {Holder} holder
 */
function headings({ track, nesting }, holder) {
    const valueOf = (/** @type {string} */ key) => groupOf(track, holder, key)?.value;
    const nameOf = (/** @type {string} */ key) => {
        const group = groupOf(track, holder, key);
        return group ? groupName(group) : MERGED_NAME;
    };
    const label = nesting !== 'label' && valueOf('label');
    if (nesting === 'role') return { above: [nameOf('role'), valueOf('component')], beneath: [label] };
    if (nesting === 'module')
        return { above: [nameOf('component'), nameOf('role')], beneath: [valueOf('module'), label] };
    return { above: [track.keys.includes(nesting) && nameOf(nesting)], beneath: [label] };
}

/** @param {State} state @param {Holder} holder @param {Search} search @returns {Rung[]} */
function pathOf(state, holder, search) {
    const { data, track, nesting, direction } = state;
    const stack = stackOfHolder(data, track, holder);
    const whole = framesOf(data, stack ?? []);
    const site = groupOf(track, holder, 'site');
    const shown = new Set([...ownFrames(whole), ...framesOf(data, site ? data.stacks[site.stack].site : [])]);
    const frames = whole.filter((frame) => nesting === 'all' || shown.has(frame));
    // The frames after this one are those of the free, so it stays ahead of them.
    const older = frames[0]?.name.startsWith(OLDER_NAME) ? frames.splice(0, 1) : [];
    if (direction === 'top-down') frames.reverse();
    frames.unshift(...older);
    const rungs = (/** @type {(?string | false | undefined)[]} */ names) =>
        names.flatMap((name) => (name ? [{ name, place: '', matches: search.findsText(name) }] : []));
    const { above, beneath } = headings(state, holder);
    return [
        ...rungs(above),
        ...frames.slice(0, FRAMES_MAX).map((frame) => ({
            name: frame.name,
            place: isOperator(frame) ? '' : placeName(frame),
            matches: search.findsFrame(frame),
        })),
        ...rungs([!frames.length && (stack ? 'no stack' : MERGED_NAME)]),
        // Some formats have a block's label as its innermost frame.
        ...rungs(beneath.filter((name) => name !== whole[0]?.name)),
    ];
}

/** @param {State} state */
function liveCalls(state) {
    const { data, track, holdings, bands } = state;
    const search = new Search(state.search);
    let matched = 0;
    /** @type {Sample[]} */
    const samples = holdings.flatMap(({ bytes, count }, place) => {
        if (!count) return [];
        const path = pathOf(state, track.holders[place], search);
        const isShown = path.some(({ matches }) => matches);
        if (search.words && (isShown || search.findsHolder(data, track, track.holders[place]))) {
            matched += bytes;
            // What matches has no row of its own, so the last one stands for it.
            if (!isShown) path[path.length - 1].matches = true;
        }
        return [{ path, bytes, count, colour: bands.colourOf(place) }];
    });
    const calls = buildCalls(samples);
    const share = `${sizeText(matched)} (${percentText(matched, calls[0].bytes)}) matches`;
    byId('matches').textContent = search.words && (matched ? share : 'nothing live matches');
    return calls;
}

/** @param {State} state */
export function showLive(state) {
    const flame = new Flame('flame', 'flame-detail', (focus) => state.set({ focus }));
    state.watch(['holdings', 'bands', 'nesting', 'direction', 'search'], () => flame.load(liveCalls(state)));
    state.watch(['holdings', 'bands', 'nesting', 'direction', 'search', 'focus', 'looks'], () =>
        flame.show(state.focus, state.search.trim() !== ''),
    );
}
