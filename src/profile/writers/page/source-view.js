// The lines of the selected function.
// SPDX-License-Identifier: GPL-3.0-or-later

import { tallyFunctions, tallyLines } from "./calls.js";
import { byId, element, fill } from "./dom.js";
import { remembered } from "./state.js";
import { figureColumns, introduce, tableCaption } from "./tables.js";

/** @import { Tally } from "./calls.js" */
/** @import { Scene } from "./main.js" */
/** @import { Func } from "./profile.js" */
/** @import { Go } from "./state.js" */
/** @import { Column } from "./tables.js" */
/** @typedef {Tally & { source: number, line: number }} Line */

const CONTEXT_LINES = 8;
const NO_WEIGHT = { key: 0, self: 0, total: 0, baseSelf: 0, baseTotal: 0 };

/**
 * @param {Scene} scene
 * @param {Column[]} columns
 * @param {Line[]} lines Those of one file, in order.
 * @param {Line} hottest
 */
function sourceTable(scene, columns, lines, hottest) {
  const { texts, facts: { sources } } = scene.profile;
  const [path, file] = [texts[lines[0].source], sources?.[lines[0].source]];
  const weighed = new Map(lines.map(line => [line.line, line]));
  const numbers = new Set(weighed.keys());
  for (const { line } of lines)
    for (let n = line - CONTEXT_LINES; line > 0 && n <= line + CONTEXT_LINES; n++)
      if (file?.lines[n] !== undefined)
        numbers.add(n);

  const note = !path ? "Lines come from debug information, which this code lacks."
    : !sources ? "For the text, make the page with --source."
      : !file ? "This file could not be read."
        : file.newer && "This file is newer than the code, so its lines may have moved.";
  const body = element("tbody", {});
  for (const n of [...numbers].sort((a, b) => a - b))
    body.append(element("tr",
      { class: Boolean(file) && !numbers.has(n - 1) && "gap",
        "aria-current": weighed.get(n) === hottest },
      ...columns.map(column => column.cell(weighed.get(n) ?? NO_WEIGHT)),
      element("td", { class: "line" }, n > 0 ? `${n}` : "?"),
      element("td", { class: "code" }, file?.lines[n])));
  return element("table", {},
    element("caption", {}, element("b", {}, path || "No known file"), " ",
      tableCaption(scene, "this function's total", false), " ",
      file && file.path !== path && `The text is that of ${file.path}. `,
      note && element("span", { class: Boolean(file) && "warning" }, note)),
    element("thead", {}, element("tr", {},
      ...columns.map(({ key, title }) => element("th", { class: key }, title)),
      element("th", { class: "line" }, "Line"), element("th", {}))),
    body);
}

export class SourceView {
  /**
   * @param {Scene} scene
   * @param {Go} go
   */
  constructor(scene, go) {
    this.scene = scene;
    this.go = go;
    this.rank = remembered(
      /** @param {Scene["selection"]} selection */
      selection => tallyFunctions(selection).sort((a, b) => b.self - a.self));
    /** @type {Func | undefined} */
    this.shown = undefined;
  }

  /** @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    const { selection, profile: { functions } } = scene;
    const area = byId("source");
    const f = scene.selected ?? this.rank(selection).map(({ key }) => functions[key])
      .find(({ kind }) => kind === "user" || kind === "inlined");
    if (!f) {
      fill(area, element("p", { class: "hint" }, "Select a function to see its lines."));
      return;
    }

    const { tally, heading } = introduce(scene, f, this.go);
    const columns = figureColumns(scene, ["self", "total"], tally.total, false);
    const lines = tallyLines(selection, f.id);
    const byWeight = [...lines].sort((a, b) => b.total - a.total);
    fill(area, heading, ...[...new Set(byWeight.map(({ source }) => source))].map(source =>
      sourceTable(scene, columns, lines.filter(line => line.source === source), byWeight[0])));
    if (f !== this.shown) {
      area.scrollTop = 0;
      const hottest = area.querySelector("[aria-current]");
      if (hottest && hottest.getBoundingClientRect().bottom > area.getBoundingClientRect().bottom)
        hottest.scrollIntoView({ block: "center" });
    }
    this.shown = f;
  }

  /** @param {Uint8Array} marks */
  matches(marks) {
    const { selection, selected } = this.scene;
    const ids = this.rank(selection).map(({ key }) => key).filter(id => marks[id]);
    return { count: ids.length, at: ids.indexOf(selected?.id ?? -1),
      /** @param {number} index */
      choose: index => this.go({ function: `${ids[index]}` }, "replace") };
  }

  press() {
    return false;
  }
}
