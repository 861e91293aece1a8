// The profile, as html.c writes it.
// SPDX-License-Identifier: GPL-3.0-or-later

/**
 * A table has a column of numbers for each key.
 * @template {string} Key
 * @typedef {Record<Key, Float64Array>} Table
 */

/**
 * Samples are sorted by thread.  Times are in microseconds from the start.
 * One with a span stands for all of [time, time + span).
 * @typedef {Table<"thread" | "node" | "time" | "span" | "count" | "weight">} Samples
 */

/**
 * @typedef {"user" | "inlined" | "generated" | "kernel" | "stop" | "waiting"
 *   | "preempted" | "command"} Kind
 * @typedef {object} Func
 * @property {number} id
 * @property {number} rank Its place in the order of names.
 * @property {string} name
 * @property {string} file The ELF file.
 * @property {Kind} kind
 * @property {boolean} unnamed
 */

/**
 * @typedef {object} SourceFile
 * @property {string} path Where it was found.
 * @property {boolean} newer It changed after the code was built.
 * @property {Record<number, string>} lines
 */

/**
 * @typedef {object} Facts
 * @property {string} title
 * @property {string} counter
 * @property {string} unit Of the weights: "nanoseconds", "samples" or another.
 * @property {number} lost
 * @property {number} duration It is 0 if the samples have no times.
 * @property {number} grain Samples this near in time may have been merged.
 * @property {string} advice A line about a stop reason starts with that frame's name.
 * @property {{ title: string, timed: boolean }} [base] With --diff.
 * @property {Record<number, SourceFile>} [sources] With --source.
 */

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_VALUES = Uint8Array.from({ length: 128 },
  (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

/**
 * Each number is written as its difference from the one before: twice that,
 * or if it is negative, one less than twice its size.  That is in base 32 from
 * the low end, with 32 added to all digits but the last.
 * @param {string} text
 * @param {number} length
 */
function decodeColumn(text, length) {
  const column = new Float64Array(length);
  for (let i = 0, at = 0, value = 0; i < length; i++) {
    let digit = DIGIT_VALUES[text.charCodeAt(at++)];
    const negative = digit & 1;
    let size = (digit & 31) >> 1;
    for (let scale = 16; digit >= 32; scale *= 32) {
      digit = DIGIT_VALUES[text.charCodeAt(at++)];
      size += (digit & 31) * scale;
    }
    column[i] = value += negative ? -size - 1 : size;
  }
  return column;
}

/**
 * @template {string} Key
 * @param {{ length: number, columns: Record<Key, string> }} table
 */
function decodeTable({ length, columns }) {
  return /** @type {Table<Key>} */ (Object.fromEntries(Object.entries(columns).map(
    ([key, text]) => [key, decodeColumn(text, length)])));
}

/**
 * The stacks are one tree, whose nodes are numbered in preorder.  Node 0 is
 * "all", and its children are the names of threads.  Calls from different
 * lines have different nodes.
 */
export class Profile {
  /** @param {string} json */
  constructor(json) {
    const data = JSON.parse(json);
    /** @type {Facts} */
    this.facts = data.facts;
    /** @type {string[]} The tables have numbers of these. */
    this.texts = data.texts;
    /** @type {Table<"pid" | "parent" | "name" | "command" | "start" | "end">} */
    this.processes = decodeTable(data.processes);
    /** @type {Table<"tid" | "process" | "name">} */
    this.threads = decodeTable(data.threads);
    /** @type {Table<"function" | "source" | "line" | "inferred">} */
    this.frames = decodeTable(data.frames);
    /** @type {Samples} */
    this.samples = decodeTable(data.samples);
    /** @type {Samples | undefined} */
    this.baseSamples = data.baseSamples && decodeTable(data.baseSamples);

    const { name, file, kind, unnamed } = decodeTable(data.functions);
    /** @type {Func[]} */
    this.functions = Array.from(name, (text, id) => ({
      id,
      rank: 0,
      name: this.texts[text],
      file: this.texts[file[id]],
      kind: /** @type {Kind} */ (this.texts[kind[id]]),
      unnamed: unnamed[id] !== 0,
    }));
    [...this.functions].sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
      .forEach((f, rank) => { f.rank = rank; });

    const { depth, frame } = decodeTable(data.nodes);
    const size = this.size = depth.length;
    this.frame = new Uint32Array(frame);
    this.function = new Uint32Array(size);
    this.inferred = new Uint8Array(size);
    /** It is 1 at a "[waiting]", 2 at a "[preempted]", and otherwise 0. */
    this.state = new Uint8Array(size);
    this.parent = new Uint32Array(size);
    /** The first node after each one's subtree. */
    this.end = new Uint32Array(size).fill(size);
    this.link(depth);
    this.anyInferred = this.inferred.includes(1);
    this.anyWaits = this.state.some(Boolean);
  }

  /** @param {Float64Array} depth */
  link(depth) {
    const { frames, frame, parent, end } = this;
    const states = Uint8Array.from(this.functions,
      ({ kind }) => 1 + ["waiting", "preempted"].indexOf(kind));
    for (let node = 1; node < this.size; node++) {
      let above = node - 1;
      for (; depth[above] >= depth[node]; above = parent[above])
        end[above] = node;
      parent[node] = above;
      this.function[node] = frames.function[frame[node]];
      this.inferred[node] = frames.inferred[frame[node]];
      this.state[node] = states[this.function[node]];
    }
  }

  /** @param {number} node */
  functionAt(node) {
    return this.functions[this.function[node]];
  }
}
