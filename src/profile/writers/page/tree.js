// The boxes of the flame graph.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Func } from "./profile.js" */
/** @import { Selection, Sums } from "./selection.js" */

/**
 * A box joins the nodes that have the same functions on the way to them.
 * @typedef {object} Box
 * @property {Func} function
 * @property {Box | undefined} parent
 * @property {Box[] | undefined} children
 * @property {number} depth
 * @property {number} from Its entries in the tree's lists.
 * @property {number} to
 * @property {number} extent
 * @property {number} before The extent to the left of it.
 * @property {Box} [whole] It stands in for this one, with only some children.
 */

/**
 * Boxes are made only when they are asked for, so the cost follows the picture
 * and not the profile.  Each has a run of entries: a node with its function,
 * and the owner of its figures.  That is the same node, or in an inverted
 * tree, a stack.
 */
export class Tree {
  /**
   * @param {Selection} selection
   * @param {boolean} inverted
   */
  constructor(selection, inverted) {
    const { size, functions } = this.profile = selection.profile;
    this.selection = selection;
    this.inverted = inverted;
    this.nodes = new Uint32Array(size);
    this.owners = new Uint32Array(size);
    this.used = 1;
    /** For each function, its place among the boxes being made, plus 1. */
    this.places = new Uint32Array(functions.length);
    this.next = new Uint32Array(size);
    this.nextOwners = new Uint32Array(size);
    /** @type {Box} */
    this.root = { function: functions[0], parent: undefined, children: undefined,
      depth: 0, from: 0, to: 1, extent: selection.extent.all, before: 0 };
  }

  /** @param {Box} box */
  children(box) {
    return box.children ??= this.split(box);
  }

  /**
   * Put the entries that follow those of BOX in this.next, and count them.
   * @param {Box} box
   */
  step({ from, to, depth }) {
    const { nodes, owners, next, nextOwners } = this;
    const { parent, end, stackEnds } = this.profile;
    const { extent } = this.selection;
    let count = 0;
    if (!this.inverted) {
      const { total } = extent;
      for (let i = from; i < to; i++)
        for (let node = nodes[i] + 1; node < end[nodes[i]]; node = end[node])
          if (total[node] > 0)
            nextOwners[count] = next[count++] = node;
    } else if (depth === 0) {
      for (let stack = 0; stack < stackEnds.length; stack++)
        if (extent.byStack[stack] > 0) {
          nextOwners[count] = stack;
          next[count++] = stackEnds[stack];
        }
    } else {
      for (let i = from; i < to; i++)
        if ((next[count] = parent[nodes[i]]) !== 0)
          nextOwners[count++] = owners[i];
    }
    return count;
  }

  /** @param {number} count */
  reserve(count) {
    if (this.used + count <= this.nodes.length)
      return;
    for (const list of /** @type {const} */ (["nodes", "owners"])) {
      const larger = new Uint32Array(2 * (this.used + count));
      larger.set(this[list]);
      this[list] = larger;
    }
  }

  /** @param {Box} box */
  split(box) {
    const count = this.step(box);
    this.reserve(count);
    const { nodes, owners, next, nextOwners, places } = this;
    const { function: at, functions } = this.profile;
    const extents = this.selection.extent[this.inverted ? "byStack" : "total"];

    /** @type {Box[]} */
    const children = [];
    for (let i = 0; i < count; i++) {
      const id = at[next[i]];
      places[id] ||= children.push({ function: functions[id], parent: box,
        children: undefined, depth: box.depth + 1, from: 0, to: 0, extent: 0,
        before: 0 });
      const child = children[places[id] - 1];
      child.to++;
      child.extent += extents[nextOwners[i]];
    }
    for (const child of children) {
      child.from = this.used;
      this.used += child.to;
      child.to = child.from;
    }
    for (let i = 0; i < count; i++) {
      const entry = children[places[at[next[i]]] - 1].to++;
      nodes[entry] = next[i];
      owners[entry] = nextOwners[i];
    }

    children.sort((a, b) =>
      (this.inverted && b.extent - a.extent) || a.function.rank - b.function.rank);
    let { before } = box;
    for (const child of children) {
      places[child.function.id] = 0;
      child.before = before;
      before += child.extent;
    }
    return children;
  }

  /**
   * Return the part of SUMS that is in BOX, at nodes that are 1 in MASK.
   * @param {Box} box
   * @param {Sums} sums
   * @param {Uint8Array} [mask]
   * @returns {number}
   */
  sum(box, sums, mask) {
    if (box.whole)
      return this.children(box).reduce((sum, c) => sum + this.sum(c, sums, mask), 0);
    if (box.depth === 0)
      return mask ? 0 : sums.all;
    const values = this.inverted ? sums.byStack : sums.total;
    let sum = 0;
    for (let i = box.from; i < box.to; i++)
      if (!mask || mask[this.nodes[i]])
        sum += values[this.owners[i]];
    return sum;
  }

  /**
   * Likewise for the stacks that end in the function of BOX itself.
   * @param {Box} box
   * @param {Sums} sums
   */
  self(box, sums) {
    if (box.depth === 0 || this.inverted)
      return box.depth === 1 ? this.sum(box, sums) : 0;
    return this.nodes.subarray(box.from, box.to).reduce((sum, n) => sum + sums.self[n], 0);
  }

  /**
   * Return a 1 for each node at which a stack of BOX ends.
   * @param {Box} box
   */
  mask(box) {
    const { size, end, stackEnds } = this.profile;
    const mask = new Uint8Array(size);
    for (const { from, to } of box.whole ? this.children(box) : [box])
      for (const owner of this.owners.subarray(from, to))
        if (this.inverted)
          mask[stackEnds[owner]] = 1;
        else
          mask.fill(1, owner, end[owner]);
    return mask;
  }

  /**
   * Return a stand-in for the parent of SIBLINGS, with only them as children.
   * @param {Box[]} siblings
   * @returns {Box}
   */
  part(siblings) {
    const [first, last] = [siblings[0], siblings[siblings.length - 1]];
    const whole = first.parent ?? this.root;
    return { ...whole, whole, children: siblings, before: first.before,
      extent: last.before + last.extent - first.before };
  }

  /**
   * A path is the functions that lead to a box, as in "3.17.4".  That of a
   * stand-in ends in its first and last child, as in "3.17.20-95".
   * @param {Box} box
   */
  pathOf(box) {
    const steps = [];
    if (box.whole) {
      const children = this.children(box);
      steps.push(`${children[0].function.id}-${children.at(-1)?.function.id}`);
    }
    for (let above = box; above.parent; above = above.parent)
      steps.push(above.function.id);
    return steps.reverse().join(".");
  }

  /**
   * Return the box at PATH, if this tree has it, and the nearest that it has.
   * @param {string} path
   * @returns {{ exact?: Box, nearest: Box }}
   */
  find(path) {
    let box = this.root;
    for (const step of path ? path.split(".") : []) {
      const children = this.children(box);
      const [first, last] = step.split("-").map(
        id => children.findIndex(child => child.function.id === Number(id)));
      if (first < 0 || last < first)
        return { nearest: box };
      box = last === undefined ? children[first]
        : this.part(children.slice(first, last + 1));
    }
    return { exact: box, nearest: box };
  }
}
