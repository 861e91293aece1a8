// Joins the parts: the state makes a scene, which each view in sight shows.
// SPDX-License-Identifier: GPL-3.0-or-later

import { sumThrough } from "./calls.js";
import { byId, inputById } from "./dom.js";
import { figure, percent } from "./figures.js";
import { FunctionsView } from "./functions-view.js";
import { GraphView } from "./graph-view.js";
import { fillLegend } from "./looks.js";
import { Profile } from "./profile.js";
import { MAX_MATCHES, Search } from "./search.js";
import { select } from "./selection.js";
import { SourceView } from "./source-view.js";
import { Navigation, parseIds, parsePeriod, remembered } from "./state.js";
import { Timeline } from "./timeline.js";
import { Tracks } from "./tracks.js";
import { showSummary } from "./trust.js";

/** @import { Func } from "./profile.js" */
/** @import { Found } from "./search.js" */
/** @import { State } from "./state.js" */
/**
 * @typedef {ReturnType<typeof narrow>
 *   & { state: State, found: Found, selected: Func | undefined }} Scene
 */

const theProfile = new Profile(byId("profile").textContent ?? "");
byId("profile").remove();
const theTracks = new Tracks(theProfile);

/**
 * @param {string} rangeText
 * @param {string} tracksText
 * @param {string} scaled
 */
function narrow(rangeText, tracksText, scaled) {
  const [profile, tracks] = [theProfile, theTracks];
  const range = parsePeriod(rangeText, profile.facts.duration);
  const picked = parseIds(tracksText, tracks.count);
  const wanted = picked.length > 0 ? tracks.below(picked) : undefined;
  const { selection, byThread }
    = select(profile, range, wanted?.subarray(tracks.firstThread), scaled !== "");
  const narrowed = Boolean(range || wanted);
  return { profile, tracks, range, picked, wanted, selection, narrowed,
    byTrack: tracks.sum(byThread), whole: narrowed ? "the selection" : "the profile" };
}

const narrowOnce = remembered(narrow);
const place = new Navigation(render);
const search = new Search(theProfile.functions, render);
const { go } = place;

/** @returns {Scene} */
function makeScene() {
  const { state } = place;
  const { functions } = theProfile;
  return { ...narrowOnce(state.range, state.tracks, state.scaled), state,
    found: search.find(state.search),
    selected: functions[parseIds(state.function, functions.length)[0]] };
}

let scene = makeScene();
const timeline = new Timeline(scene, go);
const views = {
  graph: new GraphView(scene, go),
  functions: new FunctionsView(scene, go),
  source: new SourceView(scene, go),
};
const viewNames = /** @type {(keyof views)[]} */ (Object.keys(views));
const viewName = () => viewNames.find(name => name === scene.state.view) ?? "graph";

function showSearch() {
  const { state, selection: { weight }, found: { marks, pattern, problem } } = scene;
  if (inputById("search").value !== state.search)
    inputById("search").value = state.search;
  inputById("search").setAttribute("aria-invalid", `${Boolean(problem)}`);
  byId("matched").classList.toggle("warning", Boolean(problem));

  let text = problem ?? (pattern ? "Searching\u2026" : "");
  let count = 0;
  if (marks) {
    const part = sumThrough(theProfile, weight, node => marks[theProfile.function[node]]);
    const matches = views[viewName()].matches(marks);
    count = matches.count;
    text = `${percent(part, weight.all)} of ${scene.whole} matches`
      + `${pattern ? " the pattern" : ""} \u00b7 `
      + `${matches.at < 0 ? "" : `${matches.at + 1} of `}`
      + `${count}${count === MAX_MATCHES ? "+" : ""} found`;
  }
  byId("matched").textContent = byId("matched").title = text;
  inputById("previous").disabled = inputById("next").disabled = count === 0;
}

function render() {
  scene = makeScene();
  document.body.dataset.view = viewName();
  for (const name of viewNames)
    byId(`${name}-tab`).setAttribute("aria-pressed", `${name === viewName()}`);
  inputById("scaled").checked = scene.state.scaled !== "";
  showSummary(scene);
  timeline.show(scene);
  views[viewName()].show(scene);
  showSearch();
}

/** @param {number} step */
function stepToMatch(step) {
  const { marks } = scene.found;
  const matches = marks && views[viewName()].matches(marks);
  if (matches?.count)
    matches.choose((Math.max(matches.at, -Number(step > 0)) + step + matches.count)
      % matches.count);
}

/**
 * Return whether the key meant something.
 * @param {KeyboardEvent} event
 */
function press(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey)
    return false;
  if (key === "Escape") {
    byId("trust").removeAttribute("open");
    inputById("search").blur();
    go(scene.state.search ? { search: "" } : { zoom: "", invertedZoom: "", frame: "" });
  } else if (key === "Enter" && target === byId("search")) {
    stepToMatch(event.shiftKey ? -1 : 1);
  } else if (target instanceof HTMLInputElement && target.type !== "checkbox") {
    return false;
  } else if (key === "/") {
    inputById("search").focus();
    inputById("search").select();
  } else {
    return !(target instanceof Node && byId("timeline").contains(target))
      && views[viewName()].press(event);
  }
  return true;
}

document.addEventListener("keydown", event => press(event) && event.preventDefault());
for (const view of viewNames)
  byId(`${view}-tab`).addEventListener("click", () => go({ view }));
// A search is one step in the history, however it is edited.
byId("search").addEventListener("input", () => {
  const text = inputById("search").value;
  go({ search: text }, text && scene.state.search ? "replace" : undefined);
});
byId("previous").addEventListener("click", () => stepToMatch(-1));
byId("next").addEventListener("click", () => stepToMatch(1));
byId("scaled").addEventListener("change",
  () => go({ scaled: inputById("scaled").checked ? "1" : "" }));

document.title = `${theProfile.facts.title} - profile`;
byId("title").textContent = byId("title").title = theProfile.facts.title;
byId("scaling").hidden = !theProfile.facts.base;
document.body.style.setProperty("--digits",
  `${Math.max(7, figure(theProfile.facts, theTracks.weight[0]).length)}`);
fillLegend(byId("legend"), theProfile);
render();
