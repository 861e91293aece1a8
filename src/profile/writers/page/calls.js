// Sums by function, by caller and callee, and by line.
// SPDX-License-Identifier: GPL-3.0-or-later

import { remembered } from "./state.js";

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
 * Sum the NODES, which are in order, by their keys.  A stack adds to a key's
 * total only at its outermost node with that key, so recursion counts once.
 * @param {Selection} selection
 * @param {number} keys How many there can be.
 * @param {Uint32Array} nodes
 * @param {(node: number) => number} keyOf
 */
function tallyNodes({ profile: { end }, weight, base }, keys, nodes, keyOf) {
  const countedUpTo = new Uint32Array(keys);
  /** @param {Sums | undefined} sums */
  const tally = sums => {
    const [self, total] = [new Float64Array(keys), new Float64Array(keys)];
    if (!sums)
      return [self, total];
    const { self: selves, total: totals } = sums;
    countedUpTo.fill(0);
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      const key = keyOf(node);
      self[key] += selves[node];
      if (node >= countedUpTo[key]) {
        countedUpTo[key] = end[node];
        total[key] += totals[node];
      }
    }
    return [self, total];
  };
  const [self, total] = tally(weight);
  const [baseSelf, baseTotal] = tally(base);

  /** @type {Tally[]} */
  const tallies = [];
  for (let key = 0; key < keys; key++)
    if (total[key] > 0 || baseTotal[key] > 0)
      tallies.push({ key, self: self[key], total: total[key],
        baseSelf: baseSelf[key], baseTotal: baseTotal[key] });
  return tallies;
}

/**
 * @param {Profile} profile
 * @param {(node: number) => boolean} test
 */
function nodesWhere({ size }, test) {
  const nodes = new Uint32Array(size);
  let count = 0;
  for (let node = 1; node < size; node++)
    if (test(node))
      nodes[count++] = node;
  return nodes.subarray(0, count);
}

// These do not depend on the selection.
const codeNodes = remembered(
  /** @param {Profile} profile */
  profile => nodesWhere(profile, node => profile.parent[node] !== 0));
const nodesAround = remembered(
  /** @type {(profile: Profile, id: number) => { own: Uint32Array, called: Uint32Array }} */
  (profile, id) => {
    const { function: at, parent } = profile;
    return { own: nodesWhere(profile, node => at[node] === id),
      called: nodesWhere(profile, node => at[parent[node]] === id) };
  });

/**
 * Threads' names are left out.
 * @param {Selection} selection
 */
export function tallyFunctions(selection) {
  const { functions, function: at } = selection.profile;
  return tallyNodes(selection, functions.length, codeNodes(selection.profile),
    node => at[node]);
}

/**
 * @param {Selection} selection
 * @param {number} id
 * @returns {Tally}
 */
export function tallyFunction(selection, id) {
  return tallyNodes(selection, 1, nodesAround(selection.profile, id).own, () => 0)[0]
    ?? { key: 0, self: 0, total: 0, baseSelf: 0, baseTotal: 0 };
}

/**
 * @param {Selection} selection
 * @param {number} id
 */
export function tallyCallers(selection, id) {
  const { functions, function: at, parent } = selection.profile;
  return tallyNodes(selection, functions.length, nodesAround(selection.profile, id).own,
    node => at[parent[node]]).filter(({ key }) => key !== 0);
}

/**
 * @param {Selection} selection
 * @param {number} id
 */
export function tallyCallees(selection, id) {
  const { functions, function: at } = selection.profile;
  return tallyNodes(selection, functions.length, nodesAround(selection.profile, id).called,
    node => at[node]);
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
  return tallyNodes(selection, places.length, nodesAround(selection.profile, id).own,
    node => keys[frame[node]])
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
