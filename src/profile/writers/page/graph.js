// Drawing a Tree.  Boxes go on a canvas the size of the window, and the few
// that are wide enough get their name as an element on top.
// SPDX-License-Identifier: GPL-3.0-or-later

import { blankCanvas, byId, element } from "./dom.js";
import { growth } from "./figures.js";
import { labelOf } from "./labels.js";
import { MATCH_COLOR, changeColor, functionColor, kindColor, stripes } from "./looks.js";

/** @import { Box, Tree } from "./tree.js" */

const ROW = 18;
const MARGIN = 8;
const MIN_BOX = 1;
const SHARED_BOX = 8;
export const MIN_LABEL = 26;

/**
 * @typedef {object} Picture
 * @property {Tree} tree
 * @property {Box} focus It has the whole width.
 * @property {Box | undefined} selected
 * @property {Uint8Array | undefined} marks
 */

export class Graph {
  /** @param {Picture} picture */
  constructor(picture) {
    this.picture = picture;
    this.scroller = byId("graph");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("boxes"));
    /** @type {Box[][]} The boxes at each depth. */
    this.rows = [];
    this.width = this.height = this.fullHeight = this.scale = 0;
    /** How far the root is scrolled out of sight.  Only the user changes it. */
    this.offset = 0;
    this.scrollTop = 0;

    this.scroller.addEventListener("scroll", () => {
      // A change of size scrolls too, before the observer hears of it.
      if (this.resized() || this.scroller.scrollTop === this.scrollTop)
        return;
      this.scrollTop = this.scroller.scrollTop;
      this.offset = this.flip(this.scrollTop);
      this.paint();
    });
    new ResizeObserver(() => this.resized() && this.show(this.picture))
      .observe(this.scroller);
  }

  resized() {
    return this.width !== byId("extent").clientWidth
      || this.height !== this.scroller.clientHeight;
  }

  /**
   * Turn an offset into a scrollTop, or back.
   * @param {number} position
   */
  flip(position) {
    return this.picture.tree.inverted ? position
      : this.fullHeight - this.height - position;
  }

  /**
   * Nothing moves up or down, unless a newly selected or zoomed box would be
   * out of sight.
   * @param {Picture} picture
   */
  show(picture) {
    const { tree, focus, selected } = picture;
    const before = this.picture;
    this.picture = picture;
    this.width = byId("extent").clientWidth;
    this.height = this.scroller.clientHeight;
    if (this.height === 0)
      return;

    const first = this.rows.length === 0 || tree.inverted !== before.tree.inverted;
    this.layOut();
    if (first)
      this.offset = 0;
    if (first || focus.depth !== before.focus.depth
      || this.offset >= this.rows.length * ROW)
      this.bringIntoSight(focus.depth);
    if (selected && (first || selected.depth !== before.selected?.depth))
      this.bringIntoSight(selected.depth);

    this.fullHeight = Math.max(this.offset + this.height,
      this.rows.length * ROW + 2 * MARGIN);
    byId("extent").style.height = `${this.fullHeight}px`;
    byId("window").style.height = `${this.height}px`;
    this.scroller.scrollTop = this.flip(this.offset);
    this.scrollTop = this.scroller.scrollTop;
    this.paint();
  }

  /** @param {number} depth */
  bringIntoSight(depth) {
    const rise = MARGIN + depth * ROW - this.offset;
    if (rise < 0 || rise + ROW > this.height)
      this.offset = Math.max(0, depth * ROW - Math.round(this.height / 3));
  }

  layOut() {
    const { focus } = this.picture;
    this.scale = this.width / focus.extent;
    this.rows = [];
    for (let box = /** @type {Box | undefined} */ (focus); box; box = box.parent)
      this.rows[box.depth] = [box];

    for (let depth = focus.depth; ; depth++) {
      /** @type {Box[]} */
      const row = [];
      for (const box of this.rows[depth])
        if (box.depth === depth)
          this.addChildren(box, row);
      if (row.length === 0)
        return;
      this.rows.push(row);
    }
  }

  /**
   * Neighbors that are too narrow to be seen share a box, which is a part of
   * their parent.  So all can be reached by zooming.
   * @param {Box} box
   * @param {Box[]} row
   */
  addChildren(box, row) {
    const { tree } = this.picture;
    /** @type {Box[]} */
    let narrow = [];
    let width = 0;
    const flush = () => {
      if (width >= MIN_BOX)
        row.push(tree.part(narrow));
      narrow = [];
      width = 0;
    };
    for (const child of tree.children(box)) {
      const wide = child.extent * this.scale >= MIN_BOX;
      if (width > (wide ? 0 : SHARED_BOX))
        flush();
      if (wide) {
        row.push(child);
      } else {
        narrow.push(child);
        width += child.extent * this.scale;
      }
    }
    flush();
  }

  /**
   * @param {Box} box
   * @param {number} depth
   */
  place(box, depth) {
    const { focus } = this.picture;
    return depth <= focus.depth ? { x: 0, width: this.width }
      : { x: (box.before - focus.before) * this.scale, width: box.extent * this.scale };
  }

  /**
   * Where the row at DEPTH starts, from the top of the window.
   * @param {number} depth
   */
  top(depth) {
    const rise = Math.round(MARGIN + depth * ROW - this.offset);
    return this.picture.tree.inverted ? rise : this.height - ROW - rise;
  }

  paint() {
    const { selected } = this.picture;
    const context = blankCanvas(this.canvas, this.width, this.height);
    const striped = stripes(context);
    const labels = document.createDocumentFragment();
    this.rows.forEach((row, depth) => {
      const y = this.top(depth);
      if (y > -ROW && y < this.height)
        for (const box of row)
          labels.append(...this.paintBox(context, striped, box, depth));
    });
    byId("labels").replaceChildren(labels);

    const outline = byId("outline");
    outline.hidden = !selected;
    if (selected) {
      const { x, width } = this.place(selected, selected.depth);
      outline.style.cssText = `left:${x}px;top:${this.top(selected.depth)}px;`
        + `width:${Math.max(width - 1, 4)}px`;
    }
  }

  /**
   * Return the label, if there is room for one.
   * @param {CanvasRenderingContext2D} context
   * @param {CanvasPattern | string} striped
   * @param {Box} box
   * @param {number} depth
   */
  paintBox(context, striped, box, depth) {
    const { tree, marks } = this.picture;
    const { weight, base, waiting, preempted, extent } = tree.selection;
    const { x, width } = this.place(box, depth);
    const [y, drawn] = [this.top(depth), width - Math.min(1, width / 5)];
    /** @type {(style: CanvasPattern | string, share?: number, top?: number) => void} */
    const cover = (style, share = 1, top = 0) => {
      if (share > 0) {
        context.fillStyle = style;
        context.fillRect(x + drawn * (1 - share), y + top, drawn * share, ROW - 1 - top);
      }
    };

    const shared = box.depth < depth;
    const members = shared ? tree.children(box) : [box];
    const f = members[0].function;
    const [now, before] = base ? [tree.sum(box, weight), tree.sum(box, base)] : [0, 0];
    if (marks && members.some(member => marks[member.function.id])) {
      cover(MATCH_COLOR);
    } else if (base) {
      cover(changeColor(now, before));
      if (f.kind !== "user" && f.kind !== "command")
        cover(kindColor(f.kind), 1, ROW - 5);
    } else {
      cover(functionColor(f, shared || f.unnamed));
      if (waiting && preempted) {
        const blocked = tree.sum(box, waiting);
        cover(kindColor("preempted"), (blocked + tree.sum(box, preempted)) / box.extent);
        cover(kindColor("waiting"), blocked / box.extent);
      }
    }
    if (tree.profile.anyInferred)
      cover(striped, tree.sum(box, extent, tree.profile.inferred) / box.extent);

    return shared || width < MIN_LABEL ? [] : [element("div",
      { style: `left:${x}px;top:${y}px;width:${width - 1}px` },
      labelOf(f.name, width, base ? ` ${growth(now, before)}` : ""))];
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const origin = this.canvas.getBoundingClientRect();
    const x = event.clientX - origin.left;
    const y = event.clientY - origin.top;
    const rise = this.picture.tree.inverted ? y - this.top(0) : this.top(-1) - 1 - y;
    const depth = Math.floor(rise / ROW);
    return this.rows[depth]?.find(box => {
      const place = this.place(box, depth);
      return x >= place.x && x < place.x + place.width;
    });
  }
}
