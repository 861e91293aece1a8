// The table of functions, with the callers and callees of the selected one.
// SPDX-License-Identifier: GPL-3.0-or-later

import { tallyCallees, tallyCallers, tallyFunctions } from "./calls.js";
import { button, byId, element, fill, keepingFocus } from "./dom.js";
import { counted } from "./figures.js";
import { remembered } from "./state.js";
import { figureColumns, introduce, swatchOf, tableCaption } from "./tables.js";

/** @import { Tally } from "./calls.js" */
/** @import { Scene } from "./main.js" */
/** @import { Func } from "./profile.js" */
/** @import { Go } from "./state.js" */
/** @import { Column } from "./tables.js" */

const RANKED_ROWS = 40;
const NEIGHBOR_ROWS = 12;

export class FunctionsView {
  /**
   * @param {Scene} scene
   * @param {Go} go
   */
  constructor(scene, go) {
    this.scene = scene;
    this.go = go;
    this.tally = remembered(tallyFunctions);
    /** @type {Tally[]} The rows, in order. */
    this.listed = [];
    /** @type {Record<string, number>} How many rows each table may show. */
    this.limits = {};
    /** @type {Func | undefined} */
    this.shown = undefined;
  }

  /** @returns {Column} */
  nameColumn() {
    const { functions } = this.scene.profile;
    return {
      key: "name", title: "Function", rank: ({ key }) => -functions[key].rank,
      cell: ({ key }) => element("td", { class: "function", title: functions[key].name },
        // By the second click of a pair, another caller is under the pointer.
        button({ "data-key": `function${key}` },
          event => event.detail > 1 || this.go({ function: `${key}` }),
          swatchOf(functions[key]), functions[key].name)),
    };
  }

  /** @returns {Column} */
  fileColumn() {
    const { functions } = this.scene.profile;
    /** @param {number} id */
    const fileOf = id => functions[id].file.slice(functions[id].file.lastIndexOf("/") + 1);
    /** @type {Map<string, number> | undefined} */
    let order;
    return {
      key: "file", title: "File",
      rank: ({ key }) => (order ??= new Map([...new Set(functions.map(({ id }) => fileOf(id)))]
        .sort().map((name, i) => [name, -i]))).get(fileOf(key)) ?? 0,
      cell: ({ key }) => element("td", { class: "file", title: functions[key].file },
        fileOf(key)),
    };
  }

  /**
   * Long tables are shown a page at a time, and with the selected row.
   * @param {string} id
   * @param {string} caption
   * @param {HTMLElement[]} heads
   * @param {Column[]} columns
   * @param {Tally[]} tallies
   */
  table(id, caption, heads, columns, tallies) {
    const limit = this.limits[id] ?? (id === "ranking" ? RANKED_ROWS : NEIGHBOR_ROWS);
    const selected = id === "ranking" ? this.scene.selected?.id : undefined;
    const rows = tallies.filter(({ key }, i) => i < limit || key === selected);
    const more = () => {
      this.limits[id] = 2 * limit;
      this.show(this.scene);
    };
    return element("div", { id },
      element("table", {},
        element("caption", {}, caption),
        element("thead", {}, element("tr", {}, ...heads)),
        element("tbody", {}, ...rows.map(tally =>
          element("tr", { "aria-current": tally.key === selected },
            ...columns.map(column => column.cell(tally)))))),
      rows.length < tallies.length && button({ class: "more", "data-key": id }, more,
        `Show more of ${counted(tallies.length, "function")}`));
  }

  ranking() {
    const { scene } = this;
    const { selection, found: { marks }, state } = scene;
    const columns = [...figureColumns(scene, ["self", "total"], selection.weight.all),
      this.nameColumn(), ...selection.base ? [] : [this.fileColumn()]];
    const sorted = columns.find(({ key }) => key === state.sort.replace(/^-/, ""))
      ?? columns[selection.base ? 1 : 0];
    const sign = state.sort.startsWith("-") ? -1 : 1;
    this.listed = this.tally(selection).filter(({ key }) => !marks || marks[key])
      .sort((a, b) => sign * (sorted.rank(b) - sorted.rank(a)) || b.total - a.total);

    const heads = columns.map(column => {
      const { key, title } = column;
      const falls = (sign > 0) !== (key === "name" || key === "file");
      const sort = column === sorted && sign > 0 ? `-${key}` : key;
      return element("th",
        { class: key, "aria-sort": column === sorted && (falls ? "descending" : "ascending") },
        button({ "data-key": key }, () => this.go({ sort }), title));
    });
    return this.table("ranking", `${tableCaption(scene, scene.whole)} Recursion counts once.`,
      heads, columns, this.listed);
  }

  /** @param {Func} f */
  neighbors(f) {
    const { scene } = this;
    const { tally, heading } = introduce(scene, f, this.go);
    const columns = [...figureColumns(scene, ["total"], tally.total), this.nameColumn()];
    /** @type {(id: string, title: string, tallies: Tally[]) => HTMLElement} */
    const list = (id, title, tallies) => this.table(id,
      tableCaption(scene, "this function's total"),
      columns.map(({ key, title: own }) =>
        element("th", { class: key }, key === "name" ? title : own)),
      columns, tallies.sort((a, b) => b.total - a.total || b.baseTotal - a.baseTotal));
    return [heading, list("callers", "Called by", tallyCallers(scene.selection, f.id)),
      list("callees", "Calls", tallyCallees(scene.selection, f.id))];
  }

  /** @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    const { selected } = scene;
    const [list, calls] = [byId("list"), byId("calls")];
    keepingFocus(list, () => fill(list, this.ranking()));
    keepingFocus(calls, () => fill(calls, ...selected ? this.neighbors(selected)
      : [element("p", { class: "hint" }, "Select a function to see its callers and callees.")]));
    if (selected !== this.shown) {
      list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      calls.scrollTop = 0;
    }
    this.shown = selected;
  }

  matches() {
    const { listed, scene } = this;
    return { count: listed.length,
      at: listed.findIndex(({ key }) => key === scene.selected?.id),
      /** @param {number} index */
      choose: index => this.go({ function: `${listed[index].key}` }, "replace") };
  }

  /** @param {KeyboardEvent} event */
  press({ key }) {
    const step = Number(key === "ArrowDown") - Number(key === "ArrowUp");
    const { count, at, choose } = this.matches();
    if (step !== 0 && at + step >= 0 && at + step < count)
      choose(at + step);
    return step !== 0;
  }
}
