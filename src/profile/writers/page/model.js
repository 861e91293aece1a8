// The profile, and the tree of calls that is drawn from it.
// SPDX-License-Identifier: GPL-3.0-or-later

// html.c writes these members:
//   threads    [pid, tid, name] of each thread
//   functions  [name, index in files, kind] of each function
//   stacks     for each in turn: its thread, 1 if it was inferred, its
//              samples, its weight, its depth, how many outer frames it
//              shares with the stack before, and its other functions from the
//              outermost
class Profile {
  constructor(data) {
    this.functions = data.functions.map(
      ([name, file, kind]) => ({ name, file: data.files[file], kind }));

    // A thread's name is the outermost frame of its stacks.
    const commands = new Map();
    this.threads = data.threads.map(([pid, tid, name]) => {
      if (!commands.has(name)) {
        commands.set(name, this.functions.length);
        this.functions.push({ name, file: "", kind: "command" });
      }
      return { pid, tid, name, frame: commands.get(name), weight: 0 };
    });

    this.readStacks(data.stacks);
    this.rankFunctions();
  }

  // The frames of stack S are frames[start[S]] up to frames[start[S + 1]].
  readStacks(numbers) {
    let count = 0;
    let size = 0;
    for (let at = 0; at < numbers.length; count++) {
      size += 1 + numbers[at + 4];
      at += 6 + numbers[at + 4] - numbers[at + 5];
    }
    this.thread = new Uint32Array(count);
    this.inferred = new Uint8Array(count);
    this.samples = new Float64Array(count);
    this.weight = new Float64Array(count);
    const start = this.start = new Uint32Array(count + 1);
    const frames = this.frames = new Uint32Array(size);

    for (let s = 0, at = 0; s < count; s++) {
      const thread = this.threads[this.thread[s] = numbers[at++]];
      this.inferred[s] = numbers[at++];
      this.samples[s] = numbers[at++];
      thread.weight += this.weight[s] = numbers[at++];
      start[s + 1] = start[s] + 1 + numbers[at++];
      const shared = 1 + numbers[at++];
      if (s > 0)
        frames.copyWithin(start[s], start[s - 1], start[s - 1] + shared);
      frames[start[s]] = thread.frame;
      for (let i = start[s] + shared; i < start[s + 1]; i++)
        frames[i] = numbers[at++];
    }
  }

  rankFunctions() {
    [...this.functions]
      .sort((a, b) => (a.name > b.name) - (a.name < b.name))
      .forEach((f, rank) => { f.rank = rank; });
  }

  // Why stack S is incomplete, or undefined.
  stopReason(s) {
    if (this.start[s] + 1 === this.start[s + 1])
      return undefined;
    const outermost = this.functions[this.frames[this.start[s] + 1]];
    return outermost.kind === "stop" ? outermost.name : undefined;
  }
}

// The calls of some threads.  A node is a run of this.order, whose stacks
// agree up to its depth.  Nodes are split only when they are wide enough to
// be seen, so the cost follows the picture and not the profile.
class Tree {
  constructor(profile, wanted, inverted) {
    this.profile = profile;
    this.inverted = inverted;
    const chosen = profile.threads.map(wanted);
    this.order = profile.thread.map((_, s) => s)
      .filter(s => chosen[profile.thread[s]]);
    this.root = {
      function: { name: "all", file: "", kind: "command" },
      depth: 0,
      from: 0,
      to: this.order.length,
      before: 0, // The weight to the left of it.
      weight: this.sum(() => true),
    };
  }

  // The weight, or other VALUES, of the stacks of NODE that pass TEST.
  sum(test, node = { from: 0, to: this.order.length },
    values = this.profile.weight) {
    let total = 0;
    for (let i = node.from; i < node.to; i++)
      if (test(this.order[i]))
        total += values[this.order[i]];
    return total;
  }

  // The function of stack S in the children of a node at DEPTH, or -1.
  frame(s, depth) {
    const { start, frames } = this.profile;
    if (start[s] + depth >= start[s + 1])
      return -1;
    return frames[this.inverted ? start[s + 1] - 1 - depth : start[s] + depth];
  }

  children(node) {
    return node.children ??= this.split(node);
  }

  // Sort the run of NODE by the next frame, and return the new runs.
  split(node) {
    const { functions, weight } = this.profile;
    const childOf = (f, total) => ({
      function: functions[f],
      parent: node,
      children: null,
      depth: node.depth + 1,
      from: node.from,
      to: node.to,
      before: node.before,
      weight: total,
    });

    // Most often, all stacks go on alike.
    const first = node.from < node.to
      ? this.frame(this.order[node.from], node.depth) : -1;
    let alike = node.from;
    while (alike < node.to && this.frame(this.order[alike], node.depth) === first)
      alike++;
    if (alike === node.to)
      return first < 0 ? [] : [childOf(first, node.weight)];

    const groups = new Map();
    const ended = [];
    for (let i = node.from, last = -1, group = ended; i < node.to; i++) {
      const s = this.order[i];
      const f = this.frame(s, node.depth);
      if (f !== last) {
        last = f;
        group = f < 0 ? ended : groups.get(f);
        if (!group)
          groups.set(f, group = []);
      }
      group.push(s);
    }

    const runs = Array.from(groups, ([f, stacks]) => ({
      child: childOf(f, stacks.reduce((total, s) => total + weight[s], 0)),
      stacks,
    }));
    runs.sort(({ child: a }, { child: b }) =>
      (this.inverted && b.weight - a.weight)
      || a.function.rank - b.function.rank);

    let { from, before } = node;
    for (const { child, stacks } of runs) {
      child.from = from;
      for (const s of stacks)
        this.order[from++] = s;
      child.to = from;
      child.before = before;
      before += child.weight;
    }
    this.order.set(ended, from);
    return runs.map(run => run.child);
  }

  // A stand-in for the parent of SIBLINGS, which has only them as children.
  part(siblings) {
    const [first, last] = [siblings[0], siblings.at(-1)];
    return {
      ...first.parent,
      partial: true,
      children: siblings,
      from: first.from,
      to: last.to,
      before: first.before,
      weight: last.before + last.weight - first.before,
    };
  }

  // Whether the function of NODE was the one running in its stack S.
  isSelf(node, s) {
    return this.inverted ? node.depth === 1 : this.frame(s, node.depth) < 0;
  }

  // Mark the functions that hold TEXT or match it as a regular expression,
  // and return the weight of the stacks that have one.
  search(text) {
    const { functions, frames, start } = this.profile;
    const lower = text.toLowerCase();
    let pattern;
    try {
      pattern = new RegExp(text, "i");
    } catch {
      // It is still being typed, or is meant as plain text.
    }
    // "[truncated]" is a name, not a wish for every name with a "t".
    const literal = f => f.name.toLowerCase().includes(lower);
    const test = pattern && !functions.some(literal)
      ? f => pattern.test(f.name) : literal;
    const marks = Uint8Array.from(functions,
      f => f.matches = text !== "" && test(f));

    return text === "" ? 0 : this.sum(s => {
      for (let i = start[s]; i < start[s + 1]; i++)
        if (marks[frames[i]])
          return true;
      return false;
    });
  }
}
