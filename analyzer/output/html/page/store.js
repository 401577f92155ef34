// Something that the reader can change. Views watch the parts that they draw, and are redrawn once a frame.

export class Store {
    constructor() {
        /** @type {{keys: PropertyKey[], draw: () => void, stale: boolean}[]} */
        this.watchers = [];
        /** Called after each frame in which something changed. */
        this.changed = () => {};
    }

    /**
     * Call `draw` now, and whenever one of `keys` has changed.
     * @param {(keyof this)[]} keys
     * @param {() => void} draw
     */
    watch(keys, draw) {
        this.watchers.push({ keys, draw, stale: false });
        draw();
    }

    /** Each kind of store wraps this in a set() that knows its parts. @protected @param {object} changes */
    update(changes) {
        const keys = Object.keys(changes).filter((key) => Reflect.get(this, key) !== Reflect.get(changes, key));
        Object.assign(this, changes);
        for (const watcher of this.watchers) watcher.stale ||= keys.some((key) => watcher.keys.includes(key));
        requestAnimationFrame(() => this.redraw());
    }

    /** In the order in which they began to watch, since one may prepare what the next one draws. */
    redraw() {
        for (const watcher of this.watchers.filter(({ stale }) => stale)) {
            watcher.stale = false;
            watcher.draw();
        }
        this.changed();
    }
}
