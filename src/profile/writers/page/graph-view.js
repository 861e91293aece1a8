// Using the flame graph: zooming, selecting, and a frame's figures.
// SPDX-License-Identifier: GPL-3.0-or-later

import { button, byId, element, fill, inputById } from "./dom.js";
import { amount, counted, growth, percent, quantity, signed } from "./figures.js";
import { Graph, MIN_LABEL } from "./graph.js";
import { KINDS } from "./looks.js";
import { matchingBoxes } from "./search.js";
import { remembered } from "./state.js";
import { Tree } from "./tree.js";
import { explain } from "./trust.js";

/** @import { Picture } from "./graph.js" */
/** @import { Scene } from "./main.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Go } from "./state.js" */
/** @import { Box } from "./tree.js" */

/**
 * A zoom picks some stacks.  So the graph that is the other way up has only
 * those, and turning it back finds the zoom as it was.
 * @param {Selection} selection
 * @param {boolean} inverted
 * @param {string} otherZoom
 */
function plantTree(selection, inverted, otherZoom) {
  if (otherZoom) {
    const other = new Tree(selection, !inverted);
    const within = other.find(otherZoom).nearest;
    if (within.depth > 0 || within.whole)
      return { within, tree: new Tree(selection.only(other.mask(within)), inverted) };
  }
  return { within: undefined, tree: new Tree(selection, inverted) };
}

/**
 * @param {Scene} scene
 * @param {Picture} picture
 * @param {Box} box
 */
function describeBox({ profile: { facts, inferred }, selection, whole }, { tree, focus },
  box) {
  const { weight, samples, base, waiting, preempted, extent } = tree.selection;
  const total = tree.sum(box, weight);
  const self = box.whole ? 0 : tree.self(box, weight);
  const [waited, queued] = [waiting, preempted].map(sums => sums ? tree.sum(box, sums) : 0);
  const guessed = tree.sum(box, extent, inferred);
  const before = base && tree.sum(box, base);
  const { name, file, kind } = box.function;
  const about = [kind !== "user" && box.parent && KINDS[kind].label, file];

  const figures = [
    `${amount(facts, total, tree.sum(box, samples))}, `
      + `${percent(total, selection.weight.all)} of ${whole}`
      + (focus.depth === 0 || box.depth <= focus.depth ? ""
        : `, ${percent(total, tree.sum(focus, weight))} of the zoomed frame`),
    self > 0 && `Self: ${amount(facts, self, tree.self(box, samples))}`,
    waited > 0 && `Waiting: ${percent(waited, total)} of this frame`,
    queued > 0 && `Preempted: ${percent(queued, total)} of this frame`,
    guessed > 0 && `Inferred: ${percent(guessed, box.extent)} of this frame`,
    before !== undefined && `Base: ${quantity(facts, before)}, so `
      + `${signed(total - before, size => quantity(facts, size))} `
      + `(${growth(total, before)}${before && total ? " of the base" : ""})`,
  ];
  return [
    element("div", { class: "name" }, ...box.whole
      ? [element("b", {}, counted(tree.children(box).length, "narrow frame"))]
      : [element("b", {}, name), element("small", {}, about.filter(Boolean).join(" \u00b7 "))]),
    element("div", { class: "figures" },
      ...figures.map(text => text && element("span", {}, text))),
    !box.whole && element("p", {}, explain(facts, box.function)),
  ];
}

export class GraphView {
  /**
   * @param {Scene} scene
   * @param {Go} go
   */
  constructor(scene, go) {
    this.scene = scene;
    this.go = go;
    this.plant = remembered(plantTree);
    this.find = remembered(
      /** @type {(tree: Tree, path: string) => Box} */
      (tree, path) => tree.find(path).nearest);
    this.listMatches = remembered(matchingBoxes);
    this.graph = new Graph(this.compose().picture);
    /** @type {Box | undefined} */
    this.hovered = undefined;

    const area = byId("graph");
    area.addEventListener("pointermove", event => {
      if (event.pointerType !== "touch")
        this.hover(event);
    });
    for (const type of ["pointerleave", "scroll"])
      area.addEventListener(type, () => { byId("tooltip").hidden = true; });
    // By the second click of a pair, another box is under the pointer.
    area.addEventListener("click", event => {
      const box = event.detail <= 1 && this.graph.boxAt(event);
      if (box)
        go({ ...this.selecting(box), ...this.zooming(box) });
    });
    inputById("invert").addEventListener("change", () =>
      go({ inverted: inputById("invert").checked ? "1" : "", frame: "" }));
    byId("reset").addEventListener("click", () => go({ zoom: "", invertedZoom: "" }));
  }

  compose() {
    const { state, selection, found } = this.scene;
    const [zoom, otherZoom] = state.inverted ? [state.invertedZoom, state.zoom]
      : [state.zoom, state.invertedZoom];
    const { tree, within } = this.plant(selection, state.inverted !== "", otherZoom);
    const selected = state.frame ? tree.find(state.frame).exact : undefined;
    return { within,
      picture: { tree, focus: this.find(tree, zoom), selected, marks: found.marks } };
  }

  /** @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    const { state } = scene;
    const { picture, within } = this.compose();
    inputById("invert").checked = picture.tree.inverted;
    inputById("reset").disabled = !state.zoom && !state.invertedZoom;
    byId("within").textContent = !within ? ""
      : `Only stacks ${state.inverted ? "" : "that end "}through ${within.function.name}`;
    byId("tooltip").hidden = true;
    this.graph.show(picture);

    const box = picture.selected ?? picture.focus;
    const { id, kind } = box.function;
    fill(byId("details"), ...describeBox(scene, picture, box));
    fill(byId("links"), ...box.whole || kind === "command" ? [] : [
      button({}, () => this.go({ view: "functions", function: `${id}` }), "Callers"),
      button({}, () => this.go({ view: "source", function: `${id}` }), "Source")]);
  }

  /** @param {Box} box */
  zooming(box) {
    const { tree } = this.graph.picture;
    return { [tree.inverted ? "invertedZoom" : "zoom"]: tree.pathOf(box) };
  }

  /** @param {Box} box */
  selecting(box) {
    const { id, kind } = box.function;
    return box.whole ? { frame: "" } : { frame: this.graph.picture.tree.pathOf(box),
      ...kind !== "command" && { function: `${id}` } };
  }

  /**
   * Select BOX.  Unless its name can be read now, zoom so that it can.
   * @param {Box} box
   */
  reveal(box) {
    const { picture: { focus }, width } = this.graph;
    /** @param {Box} outer */
    const legibleIn = outer => box.extent / outer.extent * width >= MIN_LABEL;
    const inside = box.before + box.extent / 2 > focus.before
      && box.before + box.extent / 2 < focus.before + focus.extent;
    let outer = box;
    while (outer.parent && legibleIn(outer.parent))
      outer = outer.parent;
    const stays = inside && box.depth >= focus.depth && legibleIn(focus);
    this.go({ ...this.selecting(box),
      ...!stays && this.zooming(inside && box.depth < focus.depth ? box : outer) }, "replace");
  }

  /** @param {Uint8Array} marks */
  matches(marks) {
    const { tree, selected } = this.graph.picture;
    const boxes = this.listMatches(tree, tree.root, marks);
    return { count: boxes.length, at: selected ? boxes.indexOf(selected) : -1,
      /** @param {number} index */
      choose: index => this.reveal(boxes[index]) };
  }

  /**
   * Return whether the key means something here.
   * @param {KeyboardEvent} event
   */
  press({ key, target }) {
    const { tree, focus, selected } = this.graph.picture;
    const box = selected ?? focus;
    if (key === "Enter" && (target === byId("graph") || target === document.body)) {
      this.go(this.zooming(box));
      return true;
    }
    if (!key.startsWith("Arrow"))
      return false;
    const siblings = box.parent && !box.whole ? tree.children(box.parent) : [];
    const next = key === "ArrowLeft" ? siblings[siblings.indexOf(box) - 1]
      : key === "ArrowRight" ? siblings[siblings.indexOf(box) + 1]
        : (key === "ArrowUp") === tree.inverted ? box.parent
          : [...tree.children(box)].sort((a, b) => b.extent - a.extent)[0];
    if (next)
      this.reveal(next);
    byId("graph").focus();
    return true;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const tooltip = byId("tooltip");
    const box = this.graph.boxAt(event);
    const stale = tooltip.hidden || box !== this.hovered;
    this.hovered = box;
    tooltip.hidden = !box;
    byId("graph").style.cursor = box ? "pointer" : "";
    if (!box)
      return;
    if (stale)
      fill(tooltip, ...describeBox(this.scene, this.graph.picture, box));
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const below = event.clientY + 18;
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - width - 8)}px`;
    tooltip.style.top
      = `${below + height < innerHeight ? below : event.clientY - height - 10}px`;
  }
}
