// What the user has chosen.  All of it is in the URL, and each control is set
// from it, so that links, reloading, Back and Forward need nothing more.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Period } from "./selection.js" */

const DEFAULTS = {
  view: "graph",
  range: "", // As "FROM,TO" in seconds.
  period: "", // Likewise, what the timeline shows.
  tracks: "", // Those picked, as "1.2.3".
  toggled: "", // The tracks that were folded or unfolded.
  byStart: "",
  inverted: "",
  zoom: "", // The path of a box of the upright graph.
  invertedZoom: "",
  frame: "", // The path of the selected box.
  function: "",
  search: "",
  sort: "", // A column, with "-" before it for the other way around.
  scaled: "",
};

/**
 * @typedef {typeof DEFAULTS} State
 * @typedef {(changes: Partial<State>, how?: "replace") => void} Go
 */

/** @returns {State} */
function stateOfUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const state = { ...DEFAULTS };
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(state)))
    state[key] = given.get(key) ?? state[key];
  return state;
}

/** @param {State} state */
function hashOf(state) {
  const changed = Object.entries(state).filter(
    ([key, value]) => value !== DEFAULTS[/** @type {keyof State} */ (key)]);
  return `#${new URLSearchParams(changed)}`.replaceAll("%2C", ",");
}

export class Navigation {
  /** @param {() => void} changed */
  constructor(changed) {
    this.state = stateOfUrl();
    addEventListener("popstate", () => {
      this.state = stateOfUrl();
      changed();
    });

    /**
     * Small steps replace the entry in the history, and others add one.
     * @type {Go}
     */
    this.go = (changes, how) => {
      const before = hashOf(this.state);
      this.state = { ...this.state, ...changes };
      const hash = hashOf(this.state);
      changed();
      if (hash !== before)
        history[how ? "replaceState" : "pushState"](null, "", hash);
    };
  }
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function parseIds(text, limit) {
  return text.split(".").filter(id => /^\d+$/.test(id)).map(Number)
    .filter(id => id < limit);
}

/**
 * @param {number[]} ids
 * @param {number} id
 */
export function toggleId(ids, id) {
  return (ids.includes(id) ? ids.filter(other => other !== id) : [...ids, id])
    .join(".");
}

/**
 * @param {string} text
 * @param {number} duration
 * @returns {Period | undefined}
 */
export function parsePeriod(text, duration) {
  const [from, to] = text.split(",").map(
    seconds => Math.min(Math.max(Math.round(Number(seconds) * 1e6), 0), duration));
  return from < to ? [from, to] : undefined;
}

/** @param {number[]} period */
export function formatPeriod(period) {
  return period.map(time => Math.round(time) / 1e6).join(",");
}

/**
 * Return a function that calls COMPUTE only when its arguments have changed.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result} compute
 * @returns {(...args: Arguments) => Result}
 */
export function remembered(compute) {
  /** @type {{ args: Arguments, result: Result } | undefined} */
  let last;
  return (...args) => {
    if (!last || last.args.some((arg, i) => arg !== args[i]))
      last = { args, result: compute(...args) };
    return last.result;
  };
}
