// What frames look like, and the legend that says so.  Every colour is light
// and opaque, so that the same dark ink can be read on it in both themes.
// SPDX-License-Identifier: GPL-3.0-or-later

import { blankCanvas, element, fill } from "./dom.js";

/** @import { Func, Kind, Profile } from "./profile.js" */

/**
 * Hue, saturation and lightness, and how far the hue varies.
 * @type {Record<Kind, { label: string, color: number[], spread: number }>}
 */
export const KINDS = {
  user: { label: "user code", color: [33, 92, 70], spread: 30 },
  inlined: { label: "inlined", color: [178, 48, 68], spread: 16 },
  generated: { label: "generated code", color: [100, 50, 66], spread: 30 },
  kernel: { label: "kernel", color: [338, 72, 80], spread: 12 },
  waiting: { label: "waiting", color: [212, 75, 80], spread: 0 },
  preempted: { label: "preempted", color: [245, 55, 82], spread: 0 },
  stop: { label: "incomplete stack", color: [0, 0, 70], spread: 0 },
  command: { label: "thread name", color: [36, 24, 82], spread: 0 },
};
export const MATCH_COLOR = "hsl(292 90% 74%)";

/**
 * A number from -0.5 to 0.5 that depends only on TEXT.
 * @param {string} text
 */
function scatter(text) {
  let hash = 1;
  for (let i = 0; i < text.length; i++)
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1) ^ hash >>> 15;
  return hash / 2 ** 32;
}

/** @param {Kind} kind */
export function kindColor(kind, shift = 0, paleness = 0) {
  const [hue, saturation, lightness] = KINDS[kind].color;
  return `hsl(${hue + shift} ${saturation * (1 - paleness / 2)}% ${
    lightness + (90 - lightness) * paleness / 2}%)`;
}

/**
 * The functions of one file get similar hues.
 * @param {Func} f
 * @param {boolean} pale
 */
export function functionColor({ name, file, kind, unnamed }, pale = unnamed) {
  const shift = KINDS[kind].spread * (0.5 * scatter(file) + 0.7 * scatter(name));
  return kindColor(kind, shift, Number(pale));
}

/**
 * Orange and blue differ for every common kind of colour blindness.
 * @param {number} weight
 * @param {number} base
 */
export function changeColor(weight, base) {
  const change = Math.abs(weight - base) / (Math.max(weight, base) || 1);
  const [hue, saturation, lightness] = weight > base ? [28, 100, 58] : [208, 90, 64];
  return `hsl(${hue} ${saturation * Math.sqrt(change)}% ${
    88 - (88 - lightness) * change}%)`;
}

/**
 * The stripes of inferred frames.  They are light, so they cost no contrast.
 * @param {CanvasRenderingContext2D} context
 */
export function stripes(context) {
  const tile = element("canvas", { width: "6", height: "6" });
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.fillStyle = "#fffc";
  for (let y = 0; y < 6; y++)
    for (const x of [5 - y, (6 - y) % 6])
      pen.fillRect(x, y, 1, 1);
  return context.createPattern(tile, "repeat") ?? "";
}

/**
 * @param {string} label
 * @param {string} color
 * @param {"striped" | "underlined"} [marking]
 */
function legendEntry(label, color, marking) {
  const swatch = element("canvas", {});
  const context = blankCanvas(swatch, 14, 12);
  context.fillStyle = marking === "underlined" ? changeColor(1, 1) : color;
  context.fillRect(0, 0, 14, 12);
  context.fillStyle = marking === "striped" ? stripes(context) : color;
  context.fillRect(0, marking === "underlined" ? 8 : 0, 14, 12);
  return element("span", {}, swatch, label);
}

/**
 * @param {HTMLElement} legend
 * @param {Profile} profile
 */
export function fillLegend(legend, { functions, anyInferred, facts }) {
  const differs = facts.base !== undefined;
  const kinds = /** @type {Kind[]} */ (Object.keys(KINDS)).filter(kind =>
    kind !== "command" && !(differs && kind === "user")
    && functions.some(f => f.kind === kind));
  fill(legend,
    differs && legendEntry("grew", changeColor(1, 0.2)),
    differs && legendEntry("unchanged", changeColor(1, 1)),
    differs && legendEntry("shrank", changeColor(0.2, 1)),
    ...kinds.map(kind => legendEntry(KINDS[kind].label, kindColor(kind),
      differs ? "underlined" : undefined)),
    !differs && functions.some(f => f.unnamed)
      && legendEntry("no name", kindColor("user", 0, 1)),
    anyInferred && legendEntry("inferred", kindColor("user"), "striped"),
    differs && element("span", {}, "A frame's width is its weight in both "
      + "profiles, and its change is a share of its weight in the base."));
}
