// What every page has: its packed data, the theme, the search box, and a word on why it could not be drawn.

import { byId, inputById } from './dom.js';
import { followWidths } from './surface.js';

/** @param {string} id */
export function unpack(id) {
    const text = atob(byId(id).textContent ?? '');
    const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
}

/** @param {() => void} redraw */
export function connectLooks(redraw) {
    const dark = matchMedia('(prefers-color-scheme: dark)');
    const choose = (/** @type {boolean} */ isDark) => {
        document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
        redraw();
    };
    byId('theme').addEventListener('click', () => choose(document.documentElement.dataset.theme !== 'dark'));
    dark.addEventListener('change', () => choose(dark.matches));
    followWidths(redraw);
    choose(dark.matches);
}

/**
 * @param {{search: string, set: (changes: {search: string}) => void,
 *     watch: (keys: 'search'[], draw: () => void) => void}} state
 */
export function connectSearch(state) {
    const search = inputById('search');
    search.addEventListener('input', () => state.set({ search: search.value }));
    state.watch(['search'], () => search.value !== state.search && (search.value = state.search));
    addEventListener('keydown', (event) => {
        if (event.key !== '/' || event.target === search) return;
        event.preventDefault();
        search.focus();
    });
}

/** @param {() => Promise<void>} draw */
export async function startPage(draw) {
    try {
        await draw();
        byId('status').remove();
    } catch (error) {
        byId('status').textContent = `The page could not be drawn: ${error}`;
        throw error;
    }
}
