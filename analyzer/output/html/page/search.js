// What a search finds: frames by their function, file and line, and memory by the names that it was given.

/** @import {Frame, Holder, PageData, Track} from './types.js' */
import { groupOf, stackOfHolder } from './groups.js';
import { placeName } from './stacks.js';

const NAMING_KEYS = ['label', 'region', 'role', 'module', 'component', 'operator', 'library'];

export class Search {
    /** @param {string} typed */
    constructor(typed) {
        this.words = typed.trim().toLowerCase();
        /** @type {Map<Frame, boolean>} */
        this.known = new Map();
    }

    /**
     * Whether `text` has the words in it. Words that end in a line number ask for that line and no other.
     * @param {?string | undefined} text
     */
    findsText(text) {
        const afterMatches = this.words && text ? text.toLowerCase().split(this.words).slice(1) : [];
        return afterMatches.some((rest) => !/:\d+$/.test(this.words) || !/^\d/.test(rest));
    }

    /** @param {Frame} frame */
    findsFrame(frame) {
        if (!this.words) return false;
        const finds = (/** @type {?string} */ name) => this.findsText(`${name ?? ''} ${placeName(frame)}`);
        const found = this.known.get(frame) ?? (finds(frame.name) || finds(frame.function));
        this.known.set(frame, found);
        return found;
    }

    /** @param {PageData} data @param {Track} track @param {Holder} holder */
    findsHolder(data, track, holder) {
        return (
            NAMING_KEYS.some((key) => this.findsText(groupOf(track, holder, key)?.value)) ||
            (stackOfHolder(data, track, holder) ?? []).some((frame) => this.findsFrame(data.frames[frame]))
        );
    }
}
