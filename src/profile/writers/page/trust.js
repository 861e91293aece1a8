// The heading's account of what the profile lacks or guesses.
// SPDX-License-Identifier: GPL-3.0-or-later

import { sumThrough } from "./calls.js";
import { byId, element, fill } from "./dom.js";
import { amount, counted, duration, percent, quantity } from "./figures.js";

/** @import { Facts, Func } from "./profile.js" */
/** @import { Scene } from "./main.js" */

const MEANINGS = new Map([
  ["[truncated]", "The stack went on past the bytes that were copied, so its "
    + "outer callers are missing."],
  ["[no unwind info]", "Nothing tells how to find the caller of the outermost "
    + "frame."],
  ["[missing file]", "The file that holds the outermost frame was not found, so "
    + "its callers are missing."],
  ["[bad frame]", "The next caller was not plausible, so it and its callers are "
    + "left out."],
  ["[too deep]", "The stack had more frames than the limit, so the outer ones are "
    + "missing."],
  ["[waiting]", "The thread was blocked here, and used no CPU."],
  ["[preempted]", "The thread was ready to run here, but had no CPU."],
]);

/**
 * Return the summary's advice on the stop reason NAME, or on all else.
 * @param {Facts} facts
 * @param {string} name
 */
function adviceOn({ advice }, name = "") {
  return advice.split("\n").flatMap(line => {
    const topic = [...MEANINGS.keys()].find(key => line.startsWith(`${key} `)) ?? "";
    return topic === name ? line.slice(topic.length).trim() : [];
  }).join(" ").trim();
}

/**
 * Say what F stands for, unless it is an ordinary function.
 * @param {Facts} facts
 * @param {Func} f
 */
export function explain(facts, { kind, name, unnamed }) {
  if (unnamed)
    return "No symbol names this code.";
  if (kind !== "stop" && kind !== "waiting" && kind !== "preempted")
    return "";
  return `${MEANINGS.get(name) ?? ""} ${adviceOn(facts, name)}`.trim();
}

/** @param {Scene} scene */
function stopReasons({ profile, selection: { weight } }) {
  const { size, end } = profile;
  /** @type {Map<Func, number>} */
  const reasons = new Map();
  for (let command = 1; command < size; command = end[command])
    for (let root = command + 1; root < end[command]; root = end[root]) {
      const f = profile.functionAt(root);
      if (f.kind === "stop" && weight.total[root] > 0)
        reasons.set(f, (reasons.get(f) ?? 0) + weight.total[root]);
    }
  return [...reasons].sort((a, b) => b[1] - a[1]);
}

/** @param {Scene} scene */
export function showSummary(scene) {
  const { profile, selection, whole, tracks } = scene;
  const { facts } = profile;
  const { weight, base, waiting, preempted } = selection;
  /** @param {number} part */
  const share = part => `${percent(part, weight.all)} of ${whole}`;

  byId("amount").textContent = [
    amount(facts, weight.all, selection.samples.all)
      + (facts.counter && ` of ${facts.counter}`),
    scene.narrowed && `${percent(weight.all, tracks.weight[0])} of the profile`,
    waiting && preempted && `${share(waiting.all + preempted.all)} is off the CPU`,
    base && `base: ${quantity(facts, Math.round(base.all))} in ${facts.base?.title}`,
  ].filter(Boolean).join(" \u00b7 ");

  const reasons = stopReasons(scene);
  const incomplete = reasons.reduce((sum, [, part]) => sum + part, 0);
  const inferred = !profile.anyInferred ? 0
    : sumThrough(profile, weight, node => profile.inferred[node]);
  const gaps = byId("gaps");
  gaps.classList.toggle("warning", incomplete > weight.all / 20 || facts.lost > 0);
  gaps.textContent = [
    `${share(incomplete)} has incomplete stacks`,
    inferred && `${percent(inferred, weight.all)} inferred ones`,
    facts.lost && `${counted(facts.lost, "record")} lost`,
  ].filter(Boolean).join(", ");

  /** @type {(term: string, text: string) => HTMLElement} */
  const note = (term, text) => element("p", {}, element("b", {}, term), ` ${text}`);
  fill(byId("notes"),
    ...reasons.map(([f, part]) => note(`${f.name} ${share(part)}.`, explain(facts, f))),
    incomplete === 0 && note("Complete.", "Every stack reaches its outermost frame."),
    inferred > 0 && note(`Inferred: ${share(inferred)}.`, "The striped frames are not "
      + "from the sample's own copy of the stack, and can be wrong."),
    facts.lost > 0 && note("Lost records.", "The recorder could not keep up, so "
      + "samples are missing, and perhaps the files of others."),
    adviceOn(facts) && note("Advice.", adviceOn(facts)),
    facts.grain > 0 && note("Coarse times.", "There were so many samples that their "
      + `times are kept only to ${duration(facts.grain * 1000)}.`),
    base && scene.narrowed && note("The base", "is narrowed to threads of the same names"
      + (facts.base?.timed ? ", and to the same seconds from its start."
        : ". It has no times, so a range leaves it whole.")));
}
