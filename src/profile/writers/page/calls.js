// Sums by function, by caller and callee, and by line.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Profile } from "./profile.js" */
/** @import { Selection, Sums } from "./selection.js" */

/**
 * @typedef {object} Tally
 * @property {number} key
 * @property {number} self
 * @property {number} total
 * @property {number} baseSelf
 * @property {number} baseTotal
 */

/**
 * Sum the nodes that have each key.  A stack adds to a key's total only at its
 * outermost node with that key, so recursion counts once.
 * @param {Selection} selection
 * @param {number} keys How many there can be.
 * @param {(node: number) => number} keyOf It is -1 to pass a node over.
 */
function tallyNodes({ profile, weight, base, extent }, keys, keyOf) {
  const { size, end } = profile;
  const countedUpTo = new Uint32Array(keys);
  const [self, total, baseSelf, baseTotal]
    = Array.from({ length: 4 }, () => new Float64Array(keys));
  for (let node = 1; node < size; node++) {
    if (extent.total[node] === 0) {
      node = end[node] - 1;
      continue;
    }
    const key = keyOf(node);
    if (key < 0)
      continue;
    self[key] += weight.self[node];
    baseSelf[key] += base ? base.self[node] : 0;
    if (node >= countedUpTo[key]) {
      countedUpTo[key] = end[node];
      total[key] += weight.total[node];
      baseTotal[key] += base ? base.total[node] : 0;
    }
  }

  /** @type {Tally[]} */
  const tallies = [];
  for (let key = 0; key < keys; key++)
    if (countedUpTo[key] !== 0)
      tallies.push({ key, self: self[key], total: total[key],
        baseSelf: baseSelf[key], baseTotal: baseTotal[key] });
  return tallies;
}

/**
 * Threads' names are left out.
 * @param {Selection} selection
 */
export function tallyFunctions(selection) {
  const { functions, function: at, parent } = selection.profile;
  return tallyNodes(selection, functions.length,
    node => parent[node] === 0 ? -1 : at[node]);
}

/**
 * @param {Selection} selection
 * @param {number} id
 * @returns {Tally}
 */
export function tallyFunction(selection, id) {
  const { function: at } = selection.profile;
  return tallyNodes(selection, 1, node => at[node] === id ? 0 : -1)[0]
    ?? { key: 0, self: 0, total: 0, baseSelf: 0, baseTotal: 0 };
}

/**
 * @param {Selection} selection
 * @param {number} id
 */
export function tallyCallers(selection, id) {
  const { functions, function: at, parent } = selection.profile;
  return tallyNodes(selection, functions.length,
    node => at[node] === id && parent[node] !== 0 ? at[parent[node]] : -1);
}

/**
 * @param {Selection} selection
 * @param {number} id
 */
export function tallyCallees(selection, id) {
  const { functions, function: at, parent } = selection.profile;
  return tallyNodes(selection, functions.length,
    node => at[parent[node]] === id ? at[node] : -1);
}

/**
 * Return the function's lines in order.  Line 0 is an unknown one.
 * @param {Selection} selection
 * @param {number} id
 */
export function tallyLines(selection, id) {
  const { frames, frame } = selection.profile;
  /** @type {{ source: number, line: number }[]} */
  const places = [];
  /** @type {Map<string, number>} */
  const known = new Map();
  const keys = new Int32Array(frames.line.length).map((_, i) => {
    if (frames.function[i] !== id)
      return -1;
    const [source, line] = [frames.source[i], frames.line[i]];
    if (!known.has(`${line} ${source}`))
      known.set(`${line} ${source}`, places.push({ source, line }) - 1);
    return known.get(`${line} ${source}`) ?? -1;
  });
  return tallyNodes(selection, places.length, node => keys[frame[node]])
    .filter(tally => tally.total > 0)
    .map(tally => ({ ...tally, ...places[tally.key] }))
    .sort((a, b) => a.line - b.line);
}

/**
 * Return the sum of the stacks with a node that passes TEST.
 * @param {Profile} profile
 * @param {Sums} sums
 * @param {(node: number) => unknown} test
 */
export function sumThrough({ size, end }, { total }, test) {
  let sum = 0;
  for (let node = 1; node < size;)
    if (total[node] === 0 || test(node)) {
      sum += total[node];
      node = end[node];
    } else {
      node++;
    }
  return sum;
}
