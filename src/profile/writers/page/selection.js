// The part of the profile that the timeline leaves, summed for each node.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Profile, Samples } from "./profile.js" */
/** @typedef {[number, number]} Period From and to, in microseconds. */

/** Some quantity, for the stacks that end at each node or pass through it. */
export class Sums {
  /**
   * @param {Profile} profile
   * @param {Float64Array} self
   */
  constructor({ parent }, self) {
    this.self = self;
    const total = this.total = self.slice();
    for (let node = total.length - 1; node > 0; node--)
      total[parent[node]] += total[node];
    this.all = total[0];
  }
}

/**
 * Add VALUES of the SAMPLES within RANGE to BY_THREAD.  Return their sums by
 * node, for the threads that are WANTED.  Of a span that is cut, a part of the
 * weight counts, but the whole count.
 * @param {number} size
 * @param {Samples} samples
 * @param {Float64Array} values
 * @param {Period | undefined} range
 * @param {Uint8Array} [wanted]
 * @param {Float64Array} [byThread]
 */
function sumSamples(size, { thread, node, time, span, count }, values, range, wanted,
  byThread) {
  const [from, to] = range ?? [-Infinity, Infinity];
  const self = new Float64Array(size);
  for (let i = 0; i < values.length; i++) {
    let value = values[i];
    const end = time[i] + span[i];
    if (time[i] >= to || (span[i] > 0 ? end <= from : end < from))
      continue;
    if ((time[i] < from || end > to) && values !== count)
      value *= (Math.min(end, to) - Math.max(time[i], from)) / span[i];
    if (byThread)
      byThread[thread[i]] += value;
    if (!wanted || wanted[thread[i]])
      self[node[i]] += value;
  }
  return self;
}

export class Selection {
  /**
   * @param {Profile} profile
   * @param {Float64Array} weight
   * @param {Float64Array | undefined} base
   * @param {() => Float64Array} countSamples
   */
  constructor(profile, weight, base, countSamples) {
    this.profile = profile;
    this.weight = new Sums(profile, weight);
    this.base = base && new Sums(profile, base);
    /** What gets room.  With a base, what has vanished needs some too. */
    this.extent = !base ? this.weight
      : new Sums(profile, weight.map((value, node) => value + base[node]));
    /** @param {number} state */
    const inState = state => !profile.anyWaits ? undefined : new Sums(profile,
      weight.map((value, node) => profile.state[node] === state ? value : 0));
    this.waiting = inState(1);
    this.preempted = inState(2);
    this.countSamples = countSamples;
    /** @type {Sums | undefined} */
    this.counted = undefined;
  }

  get samples() {
    return this.counted ??= new Sums(this.profile, this.countSamples());
  }

  /**
   * Keep only the stacks that end at a node that is 1 in MASK.
   * @param {Uint8Array} mask
   */
  only(mask) {
    /** @param {Sums} sums */
    const masked = ({ self }) => self.map((value, node) => value * mask[node]);
    return new Selection(this.profile, masked(this.weight),
      this.base && masked(this.base), () => masked(this.samples));
  }
}

/**
 * The base has other threads, so those of the same names stand for the WANTED.
 * @param {Profile} profile
 * @param {Samples} baseSamples
 * @param {Period | undefined} range
 * @param {Uint8Array | undefined} wanted
 */
function selectBase(profile, baseSamples, range, wanted) {
  const { size, end, samples } = profile;
  const self = sumSamples(size, baseSamples, baseSamples.weight,
    profile.facts.base?.timed ? range : undefined);
  if (wanted) {
    const { total } = new Sums(profile,
      sumSamples(size, samples, samples.count, undefined, wanted));
    for (let command = 1; command < size; command = end[command])
      if (total[command] === 0)
        self.fill(0, command, end[command]);
  }
  return self;
}

/**
 * Return the selection, and the weight of every thread within RANGE.
 * @param {Profile} profile
 * @param {Period | undefined} range
 * @param {Uint8Array | undefined} wanted It is 1 for each thread to keep.
 * @param {boolean} scaled Give the base the same total.
 */
export function select(profile, range, wanted, scaled) {
  const { size, samples, baseSamples } = profile;
  const byThread = new Float64Array(profile.threads.tid.length);
  const weight = sumSamples(size, samples, samples.weight, range, wanted, byThread);
  let base = baseSamples && selectBase(profile, baseSamples, range, wanted);
  if (base && scaled) {
    const factor = new Sums(profile, weight).all / (new Sums(profile, base).all || 1);
    base = base.map(value => value * factor);
  }
  const selection = new Selection(profile, weight, base,
    () => sumSamples(size, samples, samples.count, range, wanted));
  return { selection, byThread };
}
