// The tracks, and choosing some of them and a range of time.  Only the rows in
// sight exist as elements.
// SPDX-License-Identifier: GPL-3.0-or-later

import { blankCanvas, button, byId, element, fill, inputById, keepingFocus } from "./dom.js";
import { percent } from "./figures.js";
import { formatPeriod, parseIds, parsePeriod, remembered, toggleId } from "./state.js";

/** @import { Scene } from "./main.js" */
/** @import { Period } from "./selection.js" */
/** @import { Go } from "./state.js" */
/** @import { Activity } from "./tracks.js" */

const TRACK_HEIGHT = 24;
const WAIT_HEIGHT = 5;
const MIN_DRAG = 3;
const MAX_INDENT = 8;
const MAX_DRAWINGS = 500;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} width
 * @param {Activity} activity
 * @param {number} full The weight that fills a bin.
 * @param {boolean} waits Waiting gets a lane of its own, below running.
 */
function paintActivity(context, width, { running, waiting, preempted }, full, waits) {
  const step = width / running.length;
  const floor = TRACK_HEIGHT - 2 - (waits ? WAIT_HEIGHT + 1 : 0);
  /** @type {(color: string, bin: number, top: number, height: number) => void} */
  const bar = (color, bin, top, height) => {
    const left = Math.round(bin * step);
    context.fillStyle = color;
    context.fillRect(left, top, Math.round((bin + 1) * step) - left, height);
  };
  const nothing = full / 1e6;
  running.forEach((weight, bin) => {
    const height = Math.max(1.5, (floor - 2) * Math.min(weight / full, 1));
    if (weight > nothing)
      bar("#e8802a", bin, floor - height, height);
    const off = waiting[bin] + preempted[bin];
    if (off > nothing) {
      const lane = WAIT_HEIGHT * Math.min(Math.max(off / full, 0.2), 1);
      bar(preempted[bin] > waiting[bin] ? "#8f7fe0" : "#5b9fe3", bin, floor + 1, lane);
    }
  });
}

export class Timeline {
  /**
   * @param {Scene} scene
   * @param {Go} go
   */
  constructor(scene, go) {
    const { tracks, profile: { facts } } = this.scene = scene;
    this.go = go;
    this.listRows = remembered(
      /** @type {(toggled: string, byStart: string) => ReturnType<typeof tracks.rows>} */
      (toggled, byStart) => tracks.rows(parseIds(toggled, tracks.count), byStart !== ""));
    /** @type {(period: string, width: number) => Map<number, HTMLCanvasElement>} */
    this.drawings = remembered(() => new Map());
    this.peak = remembered(
      /** @type {(period: string, bins: number) => number} */
      (_, bins) => Math.max(...tracks.activity(0, this.period, bins).running));

    byId("timeline").classList.toggle("timeless", facts.duration === 0);
    byId("tracks").addEventListener("scroll", () => this.showRows());
    new ResizeObserver(() => this.show(this.scene)).observe(byId("tracks"));
    byId("timeline").addEventListener("pointerdown", event => this.drag(event));
    for (const id of ["from", "to"])
      byId(id).addEventListener("change", () => this.choose(
        [inputById("from").valueAsNumber * 1e6 || 0,
          inputById("to").valueAsNumber * 1e6 || facts.duration]));
    byId("magnify").addEventListener("click", () => go({ period: this.scene.state.range }));
    byId("everything").addEventListener("click",
      () => go({ range: "", period: "", tracks: "" }));
    byId("by-start").addEventListener("change",
      () => go({ byStart: inputById("by-start").checked ? "1" : "" }));
  }

  /** @returns {Period} */
  get period() {
    const { state, profile: { facts } } = this.scene;
    return parsePeriod(state.period, facts.duration) ?? [0, facts.duration];
  }

  /** @param {number[]} ends */
  choose(ends) {
    const { duration } = this.scene.profile.facts;
    const range = parsePeriod(formatPeriod(ends.sort((a, b) => a - b)), duration);
    this.go({ range: range && range[1] - range[0] < duration ? formatPeriod(range) : "" });
  }

  /** @param {PointerEvent} down */
  drag(down) {
    if (down.button !== 0 || !(down.target instanceof Element)
      || !down.target.closest(".lane"))
      return;
    const { left, width } = byId("axis").getBoundingClientRect();
    const [from, to] = this.period;
    // Times are rounded as far as a pixel allows, to be read and typed.
    const unit = 10 ** Math.max(0, Math.floor(Math.log10((to - from) / width)));
    /** @param {PointerEvent} event */
    const timeAt = ({ clientX }) => Math.min(to, Math.max(from,
      unit * Math.round((from + (clientX - left) / width * (to - from)) / unit)));
    /** @param {PointerEvent} event */
    const ends = event => [timeAt(down), timeAt(event)].sort((a, b) => a - b);

    const done = new AbortController();
    const { signal } = done;
    addEventListener("pointermove", event => this.showRange(ends(event)), { signal });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"]))
      addEventListener(type, event => {
        done.abort();
        if (type === "pointerup" && Math.abs(event.clientX - down.clientX) >= MIN_DRAG)
          this.choose(ends(event));
        else
          this.showRange(this.scene.range);
      }, { signal });
  }

  /** @param {number[] | undefined} range */
  showRange(range) {
    const [from, to] = this.period;
    const ends = range ?? [0, 1000 * Math.ceil(this.scene.profile.facts.duration / 1000)];
    ["from", "to"].forEach((id, i) => {
      const share = Math.min(Math.max((ends[i] - from) / (to - from), 0), 1);
      inputById(id).value = `${ends[i] / 1e6}`;
      byId("shade").style.setProperty(`--${id}`, `${100 * share}%`);
    });
    byId("shade").hidden = !range;
  }

  showAxis() {
    const [from, to] = this.period;
    const least = Math.max(1, 70 * (to - from) / (byId("axis").clientWidth || 1));
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
    const ticks = [];
    for (let time = Math.ceil(from / step) * step; time < to; time += step)
      ticks.push(element("span", { style: `left:${100 * (time - from) / (to - from)}%` },
        `${time / 1e6} s`));
    fill(byId("axis"), ...ticks);
  }

  /**
   * @param {number} track
   * @param {number} width
   */
  drawing(track, width) {
    const { tracks, state, profile: { facts, anyWaits } } = this.scene;
    const drawings = this.drawings(state.period, width);
    const known = drawings.get(track);
    if (known)
      return known;
    if (drawings.size >= MAX_DRAWINGS)
      drawings.clear();

    const [from, to] = this.period;
    const canvas = element("canvas", {});
    const context = blankCanvas(canvas, width, TRACK_HEIGHT);
    const [start, end] = tracks.life(track).map(
      time => (time - from) / (to - from) * width);
    context.fillStyle = "#8882";
    context.fillRect(start, 2, end - start, TRACK_HEIGHT - 4);

    // One busy CPU fills a track of time.  Other tracks share one scale.
    const bins = Math.ceil(width / 2);
    const activity = tracks.activity(track, [from, to], bins);
    const full = facts.unit !== "nanoseconds" ? this.peak(state.period, bins)
      : Math.max(1000 * (to - from) / bins, ...activity.running);
    paintActivity(context, width, activity, full, anyWaits);
    drawings.set(track, canvas);
    return canvas;
  }

  /**
   * @param {{ track: number, depth: number, open: boolean }} row
   * @param {number} index
   * @param {number} width
   */
  row({ track, depth, open }, index, width) {
    const { tracks, state, picked, wanted, byTrack, range } = this.scene;
    const { name, id, title } = tracks.describe(track);
    const toggled = parseIds(state.toggled, tracks.count);
    /** @param {MouseEvent} event */
    const pick = ({ ctrlKey, metaKey, shiftKey }) => this.go({ tracks: track === 0 ? ""
      : ctrlKey || metaKey || shiftKey || state.tracks === `${track}`
        ? toggleId(picked, track) : `${track}` });
    const share = percent(byTrack[track], byTrack[0]);
    return element("div", { class: wanted && !wanted[track] ? "track out" : "track",
      style: `top:${index * TRACK_HEIGHT}px;--depth:${Math.min(depth, MAX_INDENT)}` },
    element("div", { class: "head" },
      tracks.folds(track) && button({ class: "fold", "data-key": `fold${track}`,
        "aria-expanded": `${open}`, "aria-label": `Tracks of ${name} ${id}` },
      () => this.go({ toggled: toggleId(toggled, track) })),
      button({ class: "pick", "data-key": `pick${track}`,
        "aria-pressed": `${picked.includes(track)}`,
        title: `${title}\n${share} of the ${range ? "range" : "profile"}` }, pick,
      element("span", {}, name, " ", element("small", {}, id)), " ",
      element("small", {}, share))),
    width > 0 && element("div", { class: "lane" }, this.drawing(track, width)));
  }

  showRows() {
    const { state } = this.scene;
    const rows = this.listRows(state.toggled, state.byStart);
    const [scroller, area] = [byId("tracks"), byId("rows")];
    area.style.height = `${rows.length * TRACK_HEIGHT}px`;
    const first = Math.max(0, Math.floor(scroller.scrollTop / TRACK_HEIGHT) - 1);
    const count = Math.ceil(scroller.clientHeight / TRACK_HEIGHT) + 3;
    const width = byId("axis").clientWidth;
    keepingFocus(area, () => fill(area, ...rows.slice(first, first + count).map(
      (row, i) => this.row(row, first + i, width))));
  }

  /** @param {Scene} scene */
  show(scene) {
    const { state, range, narrowed } = this.scene = scene;
    inputById("by-start").checked = state.byStart !== "";
    inputById("magnify").disabled = !range || state.range === state.period;
    inputById("everything").disabled = !narrowed && !state.period;
    byId("share-of").textContent = `Share of the ${range ? "range" : "profile"}`;
    this.showAxis();
    this.showRange(range);
    this.showRows();
  }
}
