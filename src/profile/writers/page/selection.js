// The part of the profile that the timeline leaves, summed for each node.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Profile, Samples } from "./profile.js" */
/** @typedef {[number, number]} Period From and to, in microseconds. */

/**
 * Some quantity, for the stacks that end at each node or pass through it.
 * There are far more nodes than stacks, so those sums are made on demand.
 */
export class Sums {
  /** @type {Float64Array | undefined} */
  #self;
  /** @type {Float64Array | undefined} */
  #total;

  /**
   * @param {Profile} profile
   * @param {Float64Array} byStack
   */
  constructor(profile, byStack) {
    this.profile = profile;
    this.byStack = byStack;
    this.all = 0;
    for (let stack = 0; stack < byStack.length; stack++)
      this.all += byStack[stack];
  }

  #byNode() {
    const { byStack, profile: { size, stackEnds } } = this;
    const sums = new Float64Array(size);
    for (let stack = 0; stack < byStack.length; stack++)
      sums[stackEnds[stack]] = byStack[stack];
    return sums;
  }

  get self() {
    return this.#self ??= this.#byNode();
  }

  get total() {
    if (!this.#total) {
      const { parent } = this.profile;
      const total = this.#total = this.#byNode();
      for (let node = total.length - 1; node > 0; node--)
        total[parent[node]] += total[node];
    }
    return this.#total;
  }

  /** @param {(value: number, stack: number) => number} change */
  map(change) {
    return new Sums(this.profile, this.byStack.map(change));
  }
}

// A function that is called often stays compiled, unlike one long loop.
const SAMPLES_A_CALL = 2048;

/**
 * Add those of the samples from FIRST up to LAST that are in the range to SUMS,
 * which has each stack's weight and count side by side.  Return their weight.
 * Of a span that is cut, a part of the weight counts.
 * @param {Float64Array} sums
 * @param {Samples} samples
 * @param {number} first
 * @param {number} last
 * @param {number} from
 * @param {number} to
 * @param {number} factor It is 0 to add nothing, and otherwise 1.
 */
function addSamples(sums, { stack, time, span, count, weight }, first, last, from, to, factor) {
  let all = 0;
  for (let i = first; i < last; i++) {
    const start = time[i];
    const end = start + span[i];
    if (start < to && (start >= from || end > from)) {
      const part = start >= from && end <= to ? weight[i]
        : weight[i] * (Math.min(end, to) - Math.max(start, from)) / span[i];
      all += part;
      sums[2 * stack[i]] += factor * part;
      sums[2 * stack[i] + 1] += factor * count[i];
    }
  }
  return all;
}

/**
 * Sum the SAMPLES within RANGE by thread, and those of the WANTED threads by
 * stack.
 * @param {Profile} profile
 * @param {Samples} samples
 * @param {Period | undefined} range
 * @param {Uint8Array | undefined} wanted
 */
function sumSamples(profile, samples, range, wanted) {
  const { thread } = samples;
  const [from, to] = range ?? [0, Infinity];
  const byThread = new Float64Array(1 + (thread.at(-1) ?? 0));
  const sums = new Float64Array(2 * profile.stackEnds.length);
  for (let first = 0, last; first < thread.length; first = last) {
    const id = thread[first];
    last = Math.min(first + SAMPLES_A_CALL, thread.length);
    if (thread[last - 1] !== id)
      for (last = first; thread[last] === id;)
        last++;
    byThread[id] += addSamples(sums, samples, first, last, from, to, wanted?.[id] ?? 1);
  }
  const [weight, counts] = [0, 1].map(offset => new Sums(profile,
    new Float64Array(sums.length / 2).map((_, stack) => sums[2 * stack + offset])));
  return { byThread, weight, samples: counts };
}

export class Selection {
  /**
   * @param {Sums} weight
   * @param {Sums} samples
   * @param {Sums | undefined} base
   */
  constructor(weight, samples, base) {
    const { anyWaits, state } = this.profile = weight.profile;
    this.weight = weight;
    this.samples = samples;
    this.base = base;
    /** What gets room.  With a base, what has vanished needs some too. */
    this.extent = base ? weight.map((value, stack) => value + base.byStack[stack]) : weight;
    /** @param {number} wanted */
    const inState = wanted => !anyWaits ? undefined
      : weight.map((value, stack) => state[stack] === wanted ? value : 0);
    this.waiting = inState(1);
    this.preempted = inState(2);
  }

  /**
   * Keep only the stacks that end at a node that is 1 in MASK.
   * @param {Uint8Array} mask
   */
  only(mask) {
    const { stackEnds } = this.profile;
    /** @param {Sums} sums */
    const masked = sums => sums.map((value, stack) => value * mask[stackEnds[stack]]);
    return new Selection(masked(this.weight), masked(this.samples),
      this.base && masked(this.base));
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
  const { size, end, samples, stackEnds, facts } = profile;
  const { weight }
    = sumSamples(profile, baseSamples, facts.base?.timed ? range : undefined, undefined);
  if (!wanted)
    return weight;
  const { total } = sumSamples(profile, samples, undefined, wanted).samples;
  const mask = new Uint8Array(size);
  for (let command = 1; command < size; command = end[command])
    mask.fill(Number(total[command] > 0), command, end[command]);
  return weight.map((value, stack) => value * mask[stackEnds[stack]]);
}

/**
 * Return the selection, and the weight of every thread within RANGE.
 * @param {Profile} profile
 * @param {Period | undefined} range
 * @param {Uint8Array | undefined} wanted It is 1 for each thread to keep.
 * @param {boolean} scaled Give the base the same total.
 */
export function select(profile, range, wanted, scaled) {
  const { weight, samples, byThread } = sumSamples(profile, profile.samples, range, wanted);
  const base = profile.baseSamples && selectBase(profile, profile.baseSamples, range, wanted);
  const factor = scaled && base?.all ? weight.all / base.all : 1;
  return { selection: new Selection(weight, samples, base?.map(value => value * factor)),
    byThread };
}
