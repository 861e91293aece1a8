// Making elements.  Names and source text only ever go in as text nodes.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @typedef {Node | string | false | undefined} Content */

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = id => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {HTMLElement} parent
 * @param {Content[]} contents
 */
export function fill(parent, ...contents) {
  parent.replaceChildren(...contents.flatMap(content => content || []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean>} attributes
 * @param {Content[]} contents
 */
export function element(tag, attributes, ...contents) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== false)
      made.setAttribute(name, String(value));
  fill(made, ...contents);
  return made;
}

/**
 * @param {Record<string, string | boolean>} attributes
 * @param {(event: MouseEvent) => void} action
 * @param {Content[]} contents
 */
export function button(attributes, action, ...contents) {
  const made = element("button", { type: "button", ...attributes }, ...contents);
  made.addEventListener("click", action);
  return made;
}

/**
 * Call REFILL.  If that replaces the element that has the keyboard, give it to
 * the one in PARENT with the same data-key.
 * @param {HTMLElement} parent
 * @param {() => void} refill
 */
export function keepingFocus(parent, refill) {
  const key = document.activeElement?.getAttribute("data-key");
  const inside = parent.contains(document.activeElement);
  refill();
  const heir = key && inside && parent.querySelector(`[data-key="${key}"]`);
  if (heir instanceof HTMLElement)
    heir.focus({ preventScroll: true });
}

/**
 * Clear CANVAS, and give it this size in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function blankCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
