// The profile, as html.c writes it.
// SPDX-License-Identifier: GPL-3.0-or-later

import { growTree, ofFrames } from "./nodes.js";

/**
 * A table has a column of numbers for each key.
 * @template {string} Key
 * @typedef {Record<Key, Float64Array | Uint32Array>} Table
 */

/**
 * Samples are sorted by thread, and then by stack.  Times are in microseconds
 * from the start.  One with a span stands for all of [time, time + span).
 * @typedef {Table<"thread" | "stack" | "time" | "span" | "count" | "weight">} Samples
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

/** @type {Partial<Record<Kind, number>>} */
const STATES = { waiting: 1, preempted: 2 };
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_VALUES = Uint8Array.from({ length: 128 },
  (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

/**
 * Each number is written as its difference from the one before: twice that,
 * or if it is negative, one less than twice its size.  That is in base 32 from
 * the low end, with 32 added to all digits but the last.
 * @param {string} text
 * @param {Float64Array | Uint32Array} column If too narrow, it is replaced.
 * @returns {Float64Array | Uint32Array}
 */
function decodeColumn(text, column) {
  for (let i = 0, at = 0, value = 0; at < text.length; i++) {
    let digit = DIGIT_VALUES[text.charCodeAt(at++)];
    const negative = digit & 1;
    let size = (digit & 31) >> 1;
    for (let scale = 16; digit >= 32; scale *= 32) {
      digit = DIGIT_VALUES[text.charCodeAt(at++)];
      size += (digit & 31) * scale;
    }
    column[i] = value += negative ? -size - 1 : size;
    if (column[i] !== value && column instanceof Uint32Array)
      return decodeColumn(text, new Float64Array(column.length));
  }
  return column;
}

/**
 * @template {string} Key
 * @param {{ length: number, columns: Record<Key, string> }} table
 */
function decodeTable({ length, columns }) {
  return /** @type {Table<Key>} */ (Object.fromEntries(Object.entries(columns).map(
    ([key, text]) => [key, decodeColumn(text, new Uint32Array(length))])));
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

    const { name, rank, file, kind, unnamed } = decodeTable(data.functions);
    /** @type {Func[]} */
    this.functions = Array.from(name, (text, id) => ({
      id,
      rank: rank[id],
      name: this.texts[text],
      file: this.texts[file[id]],
      kind: /** @type {Kind} */ (this.texts[kind[id]]),
      unnamed: unnamed[id] !== 0,
    }));

    const states = this.functions.map(f => STATES[f.kind] ?? 0);
    this.anyWaits = states.some(Boolean);
    this.anyInferred = this.frames.inferred.includes(1);

    const tree = growTree(decodeTable(data.nodes), decodeTable(data.stacks));
    const { frame } = tree;
    this.size = frame.length;
    this.frame = frame;
    this.parent = tree.parent;
    this.end = tree.end;
    this.stackEnds = tree.stackEnds;
    this.function = ofFrames(frame, this.frames.function, new Uint32Array(this.size));
    this.inferred = new Uint8Array(this.size);
    if (this.anyInferred)
      ofFrames(frame, this.frames.inferred, this.inferred);
    /** For each stack: 0 if running, 1 if waiting, or 2 if preempted. */
    this.state = new Uint8Array(this.stackEnds.length).map(
      (_, stack) => states[this.function[this.stackEnds[stack]]]);
  }

  /** @param {number} node */
  functionAt(node) {
    return this.functions[this.function[node]];
  }
}
