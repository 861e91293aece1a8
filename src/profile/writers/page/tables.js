// What the tables of functions and of lines share.
// SPDX-License-Identifier: GPL-3.0-or-later

import { tallyFunction } from "./calls.js";
import { button, element } from "./dom.js";
import { figure, growth, percent, quantity, signed } from "./figures.js";
import { KINDS, changeColor, functionColor } from "./looks.js";
import { explain } from "./trust.js";

/** @import { Tally } from "./calls.js" */
/** @import { Scene } from "./main.js" */
/** @import { Func } from "./profile.js" */
/** @import { Go } from "./state.js" */

/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(tally: Tally) => number} rank
 * @property {(tally: Tally) => HTMLElement} cell
 */

/**
 * Return the columns for PARTS, with shares of WHOLE.
 * @param {Scene} scene
 * @param {("self" | "total")[]} parts
 * @param {number} whole
 * @returns {Column[]}
 */
export function figureColumns({ profile: { facts } }, parts, whole,
  compared = Boolean(facts.base)) {
  return parts.flatMap(part => {
    const [title, base] = part === "self" ? /** @type {const} */ (["Self", "baseSelf"])
      : /** @type {const} */ (["Total", "baseTotal"]);
    /** @type {Column} */
    const plain = { key: part, title, rank: tally => tally[part],
      cell: tally => element("td",
        { class: "figure bar", style: `--share:${100 * tally[part] / (whole || 1)}%` },
        ...tally[part] === 0 ? [] : [element("span", {}, figure(facts, tally[part])),
          " ", element("small", {}, percent(tally[part], whole))]) };
    /** @type {Column} */
    const change = { key: `${part}Change`, title: `${title} change`,
      rank: tally => Math.abs(tally[part] - tally[base]),
      cell: ({ [part]: now, [base]: before }) => now === 0 && before === 0
        ? element("td", {})
        : element("td", { class: "figure change", style: `background:${changeColor(now, before)}` },
          element("span", {}, signed(now - before, size => figure(facts, size))),
          " ", element("small", {}, growth(now, before))) };
    return compared ? [plain, change] : [plain];
  });
}

/**
 * Say what the figures of a table are.
 * @param {Scene} scene
 * @param {string} whole
 */
export function tableCaption({ profile: { facts } }, whole, compared = Boolean(facts.base)) {
  return `${facts.unit === "nanoseconds" ? "Time" : `Number of ${facts.unit}`}, and its `
    + `share of ${whole}.${compared ? " A change is a share of its base." : ""}`;
}

/** @param {Func} f */
export function swatchOf(f) {
  return element("i", { style: `background:${functionColor(f)}`, title: KINDS[f.kind].label });
}

/**
 * Return the selected function's heading, and its sums.
 * @param {Scene} scene
 * @param {Func} f
 * @param {Go} go
 */
export function introduce({ profile: { facts }, selection, whole }, f, go) {
  const tally = tallyFunction(selection, f.id);
  /** @param {number} weight */
  const words = weight =>
    `${quantity(facts, weight)}, ${percent(weight, selection.weight.all)} of ${whole}`;
  const about = [f.kind !== "user" && KINDS[f.kind].label, f.file];
  return { tally, heading: element("div", { class: "about" },
    button({}, () => go({ view: "graph", search: f.name }), "Find in graph"),
    element("h2", {}, swatchOf(f), f.name),
    element("small", {}, about.filter(Boolean).join(" \u00b7 ")),
    element("div", { class: "figures" },
      element("span", {}, `Total: ${words(tally.total)}`),
      element("span", {}, `Self: ${words(tally.self)}`)),
    element("p", {}, explain(facts, f))) };
}
