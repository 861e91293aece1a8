// Figures in words.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Facts } from "./profile.js" */

const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  const text = GROUPED.format(number);
  return `${text} ${noun}${text === "1" ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = whole && 100 * part / whole;
  if (share > 0 && share < 0.005)
    return "<0.01%";
  return `${share.toFixed(share > 0 && share < 1 ? 2 : 1)}%`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
  if (nanoseconds >= 999.5e6)
    return `${(nanoseconds / 1e9).toFixed(2)} s`;
  return `${Number((nanoseconds / 1e6).toPrecision(3))} ms`;
}

/**
 * A weight, for a table whose caption gives the unit.
 * @param {Facts} facts
 * @param {number} weight
 */
export function figure({ unit }, weight) {
  return unit === "nanoseconds" ? duration(weight) : GROUPED.format(weight);
}

/**
 * @param {Facts} facts
 * @param {number} weight
 */
export function quantity({ unit }, weight) {
  return unit === "nanoseconds" ? duration(weight)
    : unit.endsWith("s") ? counted(weight, unit.slice(0, -1))
      : `${GROUPED.format(weight)} ${unit}`;
}

/**
 * @param {Facts} facts
 * @param {number} weight
 * @param {number} samples
 */
export function amount(facts, weight, samples) {
  return facts.unit === "samples" ? counted(samples, "sample")
    : `${counted(samples, "sample")} (${quantity(facts, weight)})`;
}

/**
 * @param {number} difference
 * @param {(size: number) => string} write
 */
export function signed(difference, write) {
  const text = write(Math.abs(difference));
  return !/[1-9]/.test(text) ? text : (difference > 0 ? "+" : "\u2212") + text;
}

/**
 * How much WEIGHT differs from BASE, as a share of that.
 * @param {number} weight
 * @param {number} base
 */
export function growth(weight, base) {
  if (base === 0)
    return weight > 0 ? "new" : "";
  return weight === 0 ? "gone" : weight === base ? "\u00b10%" : signed(weight - base,
    size => size < base ? percent(size, base) : `${Math.round(100 * size / base)}%`);
}
