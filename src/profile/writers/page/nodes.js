// Making the tree of all stacks, which has the threads' names at its base.
// SPDX-License-Identifier: GPL-3.0-or-later

/** @import { Table } from "./profile.js" */

/**
 * Count the nodes that STACKS need.  A stack shares those of the earlier ones
 * of its command.
 * @param {Table<"rise">} calls
 * @param {Table<"command" | "node">} stacks
 */
function countNodes({ rise }, { command, node }) {
  const lastCommand = new Uint32Array(rise.length);
  let count = 1;
  for (let stack = 0; stack < node.length; stack++) {
    const name = command[stack];
    for (let call = node[stack]; lastCommand[call] !== name; call -= rise[call]) {
      lastCommand[call] = name;
      count++;
    }
  }
  return count;
}

/**
 * Give each command a copy of the part of CALLS that its stacks use.
 * @param {Table<"rise" | "frame">} calls A tree in preorder, in which each
 *   node's parent is its rise before it.  Its root stands for a command.
 * @param {Table<"command" | "node">} stacks They are sorted.  A command is a
 *   frame other than 0.
 */
export function growTree(calls, stacks) {
  const size = countNodes(calls, stacks);
  const [frame, parent, end] = Array.from({ length: 3 }, () => new Uint32Array(size));
  const { rise, frame: frameOf } = calls;
  const stackEnds = new Uint32Array(stacks.node.length);
  const copy = new Uint32Array(rise.length);
  const missing = new Uint32Array(rise.length);

  for (let stack = 0, next = 1; stack < stackEnds.length; stack++) {
    if (stack === 0 || stacks.command[stack] !== frame[copy[0]])
      frame[copy[0] = next++] = stacks.command[stack];
    let count = 0;
    let call = stacks.node[stack];
    for (; copy[call] < copy[0]; call -= rise[call])
      missing[count++] = call;
    let node = copy[call];
    while (count > 0) {
      call = missing[--count];
      frame[next] = frameOf[call];
      parent[next] = node;
      node = copy[call] = next++;
    }
    stackEnds[stack] = node;
  }

  for (let node = size - 1; node >= 0; node--) {
    end[node] ||= node + 1;
    end[parent[node]] ||= end[node];
  }
  return {
    frame,
    parent,
    /** The first node after each one's subtree. */
    end,
    /** The last node of each stack. */
    stackEnds,
  };
}

/**
 * Fill RESULT with the VALUES of each node's FRAME.
 * @template {Uint8Array | Uint32Array} Result
 * @param {Uint32Array} frame
 * @param {ArrayLike<number>} values
 * @param {Result} result
 */
export function ofFrames(frame, values, result) {
  for (let node = 0; node < frame.length; node++)
    result[node] = values[frame[node]];
  return result;
}
