// Finding functions by name.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Func } from "./profile.js" */
/** @import { Box, Tree } from "./tree.js" */

/**
 * @typedef {object} Found
 * @property {Uint8Array} [marks] It is 1 for each function that matches.
 * @property {boolean} [pattern] The text was taken as a regular expression.
 * @property {string} [problem]
 */

// Dots and brackets alone, as in "[libc.so.6]", do not make a pattern.
const PATTERN_SIGNS = /[\\^$*+?|({]|\[\w-\w/;
const PATIENCE_MS = 1000;
export const MAX_MATCHES = 1000;

// This runs in a worker, since nothing else can stop a regular expression.
function matchInWorker() {
  /** @param {MessageEvent<{ pattern: RegExp, names: string[] }>} event */
  onmessage = ({ data: { pattern, names } }) => {
    postMessage(null);
    postMessage(Uint8Array.from(names, name => Number(pattern.test(name))));
  };
}

export class Search {
  /**
   * @param {Func[]} functions
   * @param {() => void} answered It is called when an answer comes late.
   */
  constructor(functions, answered) {
    this.names = functions.map(f => f.name);
    this.answered = answered;
    this.script = URL.createObjectURL(
      new Blob([`(${matchInWorker})()`], { type: "text/javascript" }));
    this.text = "";
    /** @type {Found} */
    this.found = {};
    /** @type {Worker | undefined} */
    this.worker = undefined;
    this.timer = 0;
  }

  /**
   * Text that some name holds means itself.
   * @param {string} text
   */
  find(text) {
    if (text === this.text)
      return this.found;
    this.text = text;
    this.stop();
    const lower = text.toLowerCase();
    const marks = Uint8Array.from(this.names,
      (name, id) => Number(id > 0 && name.toLowerCase().includes(lower)));
    return this.found = text === "" ? {}
      : marks.includes(1) || !PATTERN_SIGNS.test(text) ? { marks }
        : this.start(text);
  }

  stop() {
    this.worker?.terminate();
    this.worker = undefined;
    clearTimeout(this.timer);
  }

  /**
   * @param {string} text
   * @returns {Found}
   */
  start(text) {
    let pattern;
    try {
      pattern = new RegExp(text, "i");
    } catch (error) {
      const reason = String(error).replace(/^.*: /s, "").toLowerCase();
      return { problem: `No name holds this, and it is an invalid pattern: ${reason}` };
    }

    const worker = this.worker = new Worker(this.script);
    /** @param {Found} found */
    const finish = found => {
      if (worker !== this.worker)
        return;
      this.stop();
      this.found = found;
      this.answered();
    };
    const giveUp = () => finish({ problem: "This pattern takes too long" });
    worker.onerror = giveUp;
    worker.onmessage = ({ data: marks }) => {
      if (marks)
        finish({ marks: marks.fill(0, 0, 1), pattern: true });
      else if (worker === this.worker)
        this.timer = setTimeout(giveUp, PATIENCE_MS);
    };
    worker.postMessage({ pattern, names: this.names });
    return { pattern: true };
  }
}

/**
 * Return up to MAX_MATCHES boxes below FOCUS that match, the widest first.
 * @param {Tree} tree
 * @param {Box} focus
 * @param {Uint8Array} marks
 */
export function matchingBoxes(tree, focus, marks) {
  const { size, parent, function: at } = tree.profile;
  const { extent } = tree.selection;
  // Whether a match is at a node, or further on in the tree's direction.
  const leads = new Uint8Array(size).map(
    (_, node) => extent.total[node] > 0 ? marks[at[node]] : 0);
  for (let i = 1; i < size; i++)
    if (tree.inverted)
      leads[i] |= leads[parent[i]];
    else
      leads[parent[size - i]] |= leads[size - i];

  const found = [];
  const pending = [focus];
  for (let box; found.length < MAX_MATCHES && (box = pending.pop());) {
    if (marks[box.function.id] && !box.whole)
      found.push(box);
    for (const child of tree.children(box)
      .filter(c => tree.sum(c, extent, leads) > 0)
      .sort((a, b) => a.extent - b.extent))
      pending.push(child);
  }
  return found.sort((a, b) => b.extent - a.extent);
}
