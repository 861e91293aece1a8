// The tree of processes and threads, and when each was busy.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Profile } from "./profile.js" */
/** @import { Period } from "./selection.js" */

/**
 * @typedef {object} Activity
 * @property {Float64Array} running The weight in each bin of time.
 * @property {Float64Array} waiting
 * @property {Float64Array} preempted
 */

/**
 * Track 0 is everything.  The processes follow, each after its parent, and
 * then the threads.  A track includes all that are below it.
 */
export class Tracks {
  /** @param {Profile} profile */
  constructor(profile) {
    const { processes, threads, samples } = this.profile = profile;
    this.firstThread = 1 + processes.pid.length;
    this.count = this.firstThread + threads.tid.length;
    this.parent = new Uint32Array(this.count);
    this.parent.set(processes.parent, 1);
    this.parent.set(threads.process.map(process => process + 1), this.firstThread);

    /** The samples of thread T end before this.firstSample[T + 1]. */
    this.firstSample = new Uint32Array(threads.tid.length + 1);
    const byThread = new Float64Array(threads.tid.length);
    for (let i = 0; i < samples.thread.length; i++) {
      this.firstSample[samples.thread[i] + 1]++;
      byThread[samples.thread[i]] += samples.weight[i];
    }
    for (let thread = 0; thread < byThread.length; thread++)
      this.firstSample[thread + 1] += this.firstSample[thread];
    this.weight = this.sum(byThread);

    /** The children with any weight, as lists that end in 0. */
    this.firstChild = new Uint32Array(this.count);
    this.nextSibling = new Uint32Array(this.count);
    for (let track = this.count - 1; track > 0; track--)
      if (this.weight[track] > 0) {
        this.nextSibling[track] = this.firstChild[this.parent[track]];
        this.firstChild[this.parent[track]] = track;
      }
  }

  /**
   * Return for each track the sum of its threads' VALUES.
   * @param {Float64Array} values
   */
  sum(values) {
    const sums = new Float64Array(this.count);
    sums.set(values.subarray(0, this.count - this.firstThread), this.firstThread);
    for (let track = this.count - 1; track > 0; track--)
      sums[this.parent[track]] += sums[track];
    return sums;
  }

  /**
   * Return a 1 for each track that is one of PICKED or below one.
   * @param {number[]} picked
   */
  below(picked) {
    const mask = new Uint8Array(this.count);
    for (const track of picked)
      mask[track] = 1;
    for (let track = 1; track < this.count; track++)
      mask[track] |= mask[this.parent[track]];
    return mask;
  }

  /**
   * A process's only thread would only repeat it.
   * @param {number} track
   */
  folds(track) {
    const first = this.firstChild[track];
    return first !== 0 && (first < this.firstThread || this.nextSibling[first] !== 0);
  }

  /**
   * Unless the user says otherwise, the way to most of the weight is open.
   * @param {number} track
   */
  opensByItself(track) {
    return this.weight[track] > this.weight[0] / 2;
  }

  /**
   * List the tracks in sight, with how deep each is.  Threads come before
   * child processes.
   * @param {number[]} toggled These are not as they would be by themselves.
   * @param {boolean} byStart Otherwise the heaviest come first.
   */
  rows(toggled, byStart) {
    const { weight, firstThread } = this;
    const flipped = new Set(toggled);
    const rows = [];
    const pending = [{ track: 0, depth: 0, open: false }];
    for (let row; (row = pending.pop());) {
      const { track, depth } = row;
      row.open = this.folds(track) && this.opensByItself(track) !== flipped.has(track);
      rows.push(row);
      const children = [];
      for (let c = row.open ? this.firstChild[track] : 0; c; c = this.nextSibling[c])
        children.push(c);
      children.sort((a, b) => Number(a >= firstThread) - Number(b >= firstThread)
        || (!byStart && weight[a] - weight[b]) || b - a);
      for (const child of children)
        pending.push({ track: child, depth: depth + 1, open: false });
    }
    return rows;
  }

  /** @param {number} track */
  describe(track) {
    const { processes, threads, texts } = this.profile;
    if (track === 0)
      return { name: "All", id: "", title: "All processes" };
    const thread = track - this.firstThread;
    const process = thread < 0 ? track - 1 : threads.process[thread];
    const pid = processes.pid[process];
    if (thread >= 0) {
      const [name, tid] = [texts[threads.name[thread]], threads.tid[thread]];
      return { name, id: `thread ${tid}`,
        title: `${name}, thread ${tid} of process ${pid}` };
    }
    const name = texts[processes.name[process]];
    return { name, id: `${pid}`,
      title: `Process ${pid}: ${texts[processes.command[process]] || name}` };
  }

  /**
   * A thread's is known only from its samples.
   * @param {number} track
   */
  life(track) {
    const { processes: { start, end }, samples: { time, span }, facts } = this.profile;
    const thread = track - this.firstThread;
    if (thread < 0)
      return track === 0 ? [0, facts.duration] : [start[track - 1], end[track - 1]];
    let [from, to] = [Infinity, 0];
    for (let i = this.firstSample[thread]; i < this.firstSample[thread + 1]; i++) {
      from = Math.min(from, time[i]);
      to = Math.max(to, time[i] + span[i]);
    }
    return [from, to];
  }

  /**
   * Spread the weight of TRACK over this many bins of PERIOD.
   * @param {number} track
   * @param {Period} period
   * @param {number} bins
   * @returns {Activity}
   */
  activity(track, [from, to], bins) {
    const { samples: { stack, time, span, weight }, state, facts } = this.profile;
    const scale = bins / (to - from);
    // A clock's sample stands for a stretch of time.  The bins hold differences
    // at first, so that a long stretch costs no more than a short one.
    const stretch = facts.unit === "nanoseconds" ? 1 / 1000 : 0;
    const byState = Array.from({ length: 3 }, () => new Float64Array(bins + 2));
    const [running, waiting, preempted] = byState;
    /** @type {(sums: Float64Array, at: number, height: number) => void} */
    const edge = (sums, at, height) => {
      const x = Math.min(Math.max(at, 0), bins);
      const bin = Math.floor(x);
      sums[bin] += height * (1 + bin - x);
      sums[bin + 1] += height * (x - bin);
    };

    const pending = [track];
    for (let next; (next = pending.pop()) !== undefined;) {
      for (let c = this.firstChild[next]; c; c = this.nextSibling[c])
        pending.push(c);
      const thread = next - this.firstThread;
      if (thread < 0)
        continue;
      for (let i = this.firstSample[thread]; i < this.firstSample[thread + 1]; i++) {
        const sums = byState[state[stack[i]]];
        const start = (time[i] - from) * scale;
        const length = (span[i] || facts.grain || weight[i] * stretch) * scale || 1;
        edge(sums, start, weight[i] / length);
        edge(sums, start + length, -weight[i] / length);
      }
    }
    for (const sums of byState)
      for (let bin = 1; bin < bins; bin++)
        sums[bin] += sums[bin - 1];
    return { running: running.subarray(0, bins), waiting, preempted };
  }
}
