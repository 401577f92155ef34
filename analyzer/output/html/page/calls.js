// The tree that a flame graph draws. It knows nothing of where its samples come from.

/**
 * @typedef {'top-down' | 'bottom-up'} Direction Whether the outermost frame or the innermost comes first.
 * @typedef {{name: string, place: string, matches: boolean}} Rung One row of a path, and whether the search hits it.
 * @typedef {{path: Rung[], bytes: number, count: number, colour: string}} Sample
 * @typedef {object} Call
 * @property {string} id It depends only on the names down to here, so it holds at any moment and in any address.
 * @property {string} name
 * @property {string} place
 * @property {?Call} parent
 * @property {Call[]} children Largest first.
 * @property {number} depth
 * @property {number} start The bytes to its left.
 * @property {number} bytes
 * @property {number} matched Those for which the search hits this very row.
 * @property {number} count
 * @property {string} colour That of its samples, if they have only one.
 */

/** FNV-1a. @param {string} text */
function shortHash(text) {
    let hash = 0x811c9dc5;
    for (let place = 0; place < text.length; place++) hash = Math.imul(hash ^ text.charCodeAt(place), 0x01000193);
    return (hash >>> 0).toString(36);
}

/** @param {?Call} parent @param {string} name @param {string} place @param {string} colour @returns {Call} */
function createCall(parent, name, place, colour) {
    const [id, depth] = parent ? [shortHash(`${parent.id} ${name} ${place}`), parent.depth + 1] : ['', 0];
    const call = { id, name, place, parent, children: [], depth, start: 0, bytes: 0, matched: 0, count: 0, colour };
    parent?.children.push(call);
    return call;
}

/**
 * Every call, row by row from the root. Rungs that read alike are one call.
 * @param {Sample[]} samples
 */
export function buildCalls(samples) {
    const root = createCall(null, 'all', '', 'other');
    for (const { path, bytes, count, colour } of samples) {
        let call = root;
        root.bytes += bytes;
        root.count += count;
        for (const { name, place, matches } of path) {
            const known = call.children.find((child) => child.name === name && child.place === place);
            call = known ?? createCall(call, name, place, colour);
            call.bytes += bytes;
            call.count += count;
            if (matches) call.matched += bytes;
            if (call.colour !== colour) call.colour = 'other';
        }
    }

    const calls = [root];
    for (const call of calls) {
        call.children.sort((left, right) => right.bytes - left.bytes);
        call.children.reduce((start, child) => (child.start = start) + child.bytes, call.start);
        calls.push(...call.children);
    }
    return calls;
}
