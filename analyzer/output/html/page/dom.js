// Building the page. Names from a trace only ever become text nodes.

/** @typedef {Node | string | null | false | undefined | 0} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
    const result = document.createElement(tag);
    if (className) result.className = className;
    return fill(result, ...children);
}

/**
 * Replace the children of `parent`, leaving out those that are absent.
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
    return parent;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
export function button(className, action, ...children) {
    const result = element('button', className, ...children);
    result.addEventListener('click', action);
    return result;
}

/**
 * Fill the element `id` with a button for each of `options`. It is hidden if there is nothing to choose.
 * @template Value
 * @param {string} id
 * @param {[Value, Child][]} options
 * @param {Value} chosen
 * @param {(value: Value) => void} choose
 */
export function offer(id, options, chosen, choose) {
    const group = byId(id);
    const focused = [...group.children].indexOf(/** @type {Element} */ (document.activeElement));
    const buttons = options.map(([value, label]) => {
        const choice = button('', () => choose(value), label);
        choice.setAttribute('aria-pressed', String(value === chosen));
        return choice;
    });
    fill(group, ...buttons).hidden = options.length < 2;
    buttons[focused]?.focus();
}

/**
 * The same as a <select>, for more options than buttons have room for.
 * @param {string} id
 * @param {[string, string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function offerMenu(id, options, chosen, choose) {
    const menu = /** @type {HTMLSelectElement} */ (byId(id));
    if (String([...menu.options].map(({ value }) => value)) !== String(options.map(([value]) => value)))
        fill(menu, ...options.map(([value, label]) => new Option(label, value)));
    menu.value = chosen;
    menu.onchange = () => choose(menu.value);
}

/** @param {string} colour The name of a colour of the stylesheet. */
export function swatch(colour) {
    const result = element('span', 'swatch');
    result.style.background = `var(--${colour})`;
    return result;
}

/** @param {number} fraction @param {string} colour */
export function bar(fraction, colour) {
    const result = swatch(colour);
    result.className = 'bar';
    result.style.width = `${100 * Math.min(Math.max(fraction || 0, 0), 1)}%`;
    return result;
}

/**
 * Show `content` beside the pointer. With none, hide it.
 * @param {MouseEvent} event
 * @param {Child[]} content
 */
export function showTip(event, ...content) {
    const tip = fill(byId('tip'), ...content);
    tip.hidden = !tip.firstChild;
    const { width, height } = tip.getBoundingClientRect();
    const left = event.clientX + width + 24 < innerWidth ? event.clientX + 16 : event.clientX - width - 16;
    tip.style.left = `${Math.max(left, 4)}px`;
    tip.style.top = `${Math.max(Math.min(event.clientY + 16, innerHeight - height - 8), 4)}px`;
}

/** @param {HTMLElement} target @param {Record<string, (event: KeyboardEvent) => void>} actions By key. */
export function onKeys(target, actions) {
    target.addEventListener('keydown', (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
        event.preventDefault();
        actions[event.key](event);
    });
}
