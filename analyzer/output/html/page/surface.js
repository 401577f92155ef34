// A canvas that is drawn in CSS pixels, with the stylesheet's colours and font.

import { byId } from './dom.js';

const WIDTH_MIN = 100;

/**
 * Call `redraw` when the window changes, or a canvas gets another width or comes into sight.
 * @param {() => void} redraw
 */
export function followWidths(redraw) {
    addEventListener('resize', redraw);
    for (const canvas of document.querySelectorAll('canvas')) {
        let width = canvas.clientWidth;
        new ResizeObserver(() => width !== (width = canvas.clientWidth) && redraw()).observe(canvas);
    }
}

export class Surface {
    /** @param {string} id */
    constructor(id) {
        this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
        this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
        this.width = 0;
        this.height = 0;
        /** @type {Record<string, string>} */
        this.colours = {};
    }

    /**
     * Begin a drawing, unless there is no room for one: in a hidden frame or tab, or during a full-page screenshot.
     * @param {number} height
     */
    clear(height) {
        this.canvas.style.height = `${height}px`;
        if (this.canvas.clientWidth < WIDTH_MIN) return false;
        [this.width, this.height, this.colours] = [this.canvas.clientWidth, height, {}];
        this.canvas.width = Math.round(this.width * devicePixelRatio);
        this.canvas.height = Math.round(height * devicePixelRatio);
        this.pen.scale(devicePixelRatio, devicePixelRatio);
        this.pen.font = `12px ${getComputedStyle(this.canvas).fontFamily}`;
        this.pen.textBaseline = 'middle';
        return true;
    }

    /** @param {string} name */
    colour(name) {
        return (this.colours[name] ??= getComputedStyle(this.canvas).getPropertyValue(`--${name}`));
    }

    /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
    box(colour, x, y, width, height, opacity = 1) {
        this.pen.globalAlpha = opacity;
        this.pen.fillStyle = this.colour(colour);
        this.pen.fillRect(x, y, width, height);
        this.pen.globalAlpha = 1;
    }

    /** @param {string} colour @param {number[][]} points @param {number[]} [dashes] */
    line(colour, points, width = 1, dashes = []) {
        const { pen } = this;
        pen.beginPath();
        for (const [x, y] of points) pen.lineTo(x, y);
        pen.strokeStyle = this.colour(colour);
        pen.lineWidth = width;
        pen.setLineDash(dashes);
        pen.stroke();
    }

    /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
    outline(colour, x, y, width, height, dashes = [0]) {
        const corners = [
            [x, y],
            [x + width, y],
            [x + width, y + height],
            [x, y + height],
            [x, y],
        ];
        this.line(colour, corners, 1.5, dashes);
    }

    /** @param {string} colour @param {number} x @param {number} y @param {number} radius */
    dot(colour, x, y, radius) {
        this.pen.beginPath();
        this.pen.arc(x, y, radius, 0, 2 * Math.PI);
        this.pen.fillStyle = this.colour(colour);
        this.pen.fill();
    }

    /**
     * Write `words`, cut to `room`, and return the width taken.
     * @param {string} colour
     * @param {string} words
     * @param {number} x
     * @param {number} y
     * @param {CanvasTextAlign} [align]
     */
    text(colour, words, x, y, align = 'left', room = Infinity) {
        const { pen } = this;
        let shown = words;
        for (let length = words.length, width; (width = pen.measureText(shown).width) > room; ) {
            length = Math.min(length - 1, Math.floor((length * room) / width));
            if (length < 2) return 0;
            shown = `${words.slice(0, length)}…`;
        }
        pen.textAlign = align;
        pen.fillStyle = this.colour(colour);
        pen.fillText(shown, x, y);
        return pen.measureText(shown).width;
    }

    /**
     * A label on a rounded ground, as near to `x` as fits.
     * @param {string} colour
     * @param {string} words
     * @param {number} x
     * @param {number} y
     */
    flag(colour, words, x, y) {
        const width = this.pen.measureText(words).width + 16;
        const left = Math.max(Math.min(x - width / 2, this.width - width), 0);
        this.pen.beginPath();
        this.pen.roundRect(left, y - 10, width, 20, 5);
        this.pen.fillStyle = this.colour(colour);
        this.pen.fill();
        this.text('card', words, left + 8, y + 0.5);
    }
}
