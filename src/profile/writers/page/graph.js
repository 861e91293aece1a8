// Drawing a Tree.  Boxes go on a canvas the size of the window, and the few
// that are wide enough get their name as an element on top.
// SPDX-License-Identifier: GPL-3.0-or-later

const ROW = 18;
const MIN_BOX = 1;
const SHARED_BOX = 8;
const MIN_LABEL = 26;
const CHARACTER = 6.4; // A typical width in a label.

// Hue, saturation and lightness, and how far the hue varies.
const KINDS = {
  user: { label: "user code", color: [30, 92, 68], spread: 36 },
  inlined: { label: "inlined", color: [178, 48, 66], spread: 16 },
  jit: { label: "JIT code", color: [100, 50, 64], spread: 30 },
  kernel: { label: "kernel", color: [212, 72, 72], spread: 16 },
  stop: { label: "incomplete stack", color: [0, 0, 68], spread: 0 },
  command: { label: "command", color: [36, 24, 82], spread: 0 },
};
const MATCH_COLOR = "hsl(286 85% 72%)";

// A number from -0.5 to 0.5 that depends only on TEXT.
function scatter(text) {
  let hash = 1;
  for (let i = 0; i < text.length; i++)
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1) ^ hash >>> 15;
  return hash / 2 ** 32;
}

// The functions of one file get similar hues.
function colorOf({ name, file, kind }) {
  const { color: [hue, saturation, lightness], spread } = KINDS[kind];
  const own = spread && scatter(name);
  const shift = spread * (0.5 * scatter(file) + 0.7 * own);
  return `hsl(${hue + shift} ${saturation}% ${lightness + 4 * own}%)`;
}

// NAME and ever shorter forms of it: without template arguments, and then
// without each outer scope in turn.
function abbreviations(name) {
  const innermost = /(?<=[\w:])(?<!operator)<[^<>]*>/g;
  let brief = name;
  for (let depth = 0; depth < 50 && brief.search(innermost) >= 0; depth++)
    brief = brief.replace(innermost, "");
  const scopes = /[<>/]/.test(brief.replace(/operator\W+$/, "")) ? [brief]
    : brief.split("::");
  return [name, ...scopes.map((_, i) => scopes.slice(i).join("::"))];
}

function labelOf(f, width) {
  const room = (width - 7) / CHARACTER;
  if (f.name.length <= room)
    return f.name;
  f.forms ??= abbreviations(f.name);
  return f.forms.find(form => form.length <= room) ?? f.forms.at(-1);
}

function element(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text },
    properties);
}

class Graph {
  constructor(scroller) {
    this.scroller = scroller;
    this.extent = scroller.querySelector("#extent");
    this.window = scroller.querySelector("#window");
    this.canvas = scroller.querySelector("#boxes");
    this.labels = scroller.querySelector("#labels");
    scroller.addEventListener("scroll", () => this.paint());
    new ResizeObserver(() => this.show(this.tree, this.focus))
      .observe(scroller);
  }

  // Give FOCUS, a node of TREE, the whole width.  It stays at the height
  // where it was, if that can be seen.
  show(tree, focus) {
    const top = tree === this.tree ? this.top(focus.depth) : Infinity;
    this.tree = tree;
    this.focus = focus;
    this.width = this.extent.clientWidth;
    this.height = this.scroller.clientHeight;
    this.layOut();

    this.fullHeight = Math.max(this.height, (this.rows.length + 1) * ROW);
    this.extent.style.height = `${this.fullHeight}px`;
    this.window.style.height = `${this.height}px`;
    const home = tree.inverted ? ROW / 2 : this.height - 1.5 * ROW;
    const seen = top >= 0 && top <= this.height - ROW;
    this.scroller.scrollTop += this.top(focus.depth) - (seen ? top : home);
    this.paint();
  }

  // Set this.rows to the nodes at each depth.
  layOut() {
    this.scale = this.width / this.focus.weight;
    this.rows = [];
    for (let node = this.focus; node; node = node.parent)
      this.rows[node.depth] = [node];

    for (let depth = this.focus.depth; ; depth++) {
      const row = [];
      for (const node of this.rows[depth])
        if (node.depth === depth)
          this.addChildren(node, row);
      if (row.length === 0)
        return;
      this.rows.push(row);
    }
  }

  // Neighbors that are too narrow to be seen share a box, which is a part of
  // their parent.  So all can be reached by zooming.
  addChildren(node, row) {
    let narrow = [];
    let width = 0;
    const flush = () => {
      if (width >= MIN_BOX)
        row.push(this.tree.part(narrow));
      narrow = [];
      width = 0;
    };
    for (const child of this.tree.children(node)) {
      const wide = child.weight * this.scale >= MIN_BOX;
      if (width > (wide ? 0 : SHARED_BOX))
        flush();
      if (wide) {
        row.push(child);
      } else {
        narrow.push(child);
        width += child.weight * this.scale;
      }
    }
    flush();
  }

  // The left edge and width of NODE, and whether it is shared, at DEPTH.
  box(node, depth) {
    if (depth <= this.focus.depth)
      return { x: 0, width: this.width, shared: false };
    return {
      x: (node.before - this.focus.before) * this.scale,
      width: node.weight * this.scale,
      shared: node.depth < depth,
    };
  }

  // Where the row at DEPTH starts, from the top of the window.
  top(depth) {
    const y = this.tree.inverted ? (depth + 0.5) * ROW
      : this.fullHeight - (depth + 1.5) * ROW;
    return Math.round(y - this.scroller.scrollTop);
  }

  paint() {
    const ratio = window.devicePixelRatio;
    this.canvas.width = this.width * ratio;
    this.canvas.height = this.height * ratio;
    const context = this.canvas.getContext("2d");
    context.scale(ratio, ratio);

    const labels = document.createDocumentFragment();
    this.rows.forEach((row, depth) => {
      const y = this.top(depth);
      if (y <= -ROW || y >= this.height)
        return;
      for (const node of row) {
        const { x, width, shared } = this.box(node, depth);
        const { function: f } = !shared ? node
          : node.children.find(c => c.function.matches) ?? node.children[0];
        context.globalAlpha
          = (shared && !f.matches) || depth < this.focus.depth ? 0.6 : 1;
        context.fillStyle = f.matches ? MATCH_COLOR : f.color ??= colorOf(f);
        context.fillRect(x, y, width - Math.min(1, width / 5), ROW - 1);
        if (width >= MIN_LABEL)
          labels.append(element("div", labelOf(f, width),
            { style: `left:${x}px;top:${y}px;width:${width - 1}px` }));
      }
    });
    this.labels.replaceChildren(labels);
  }

  // The node under the pointer of EVENT, or undefined.
  nodeAt(event) {
    const origin = this.canvas.getBoundingClientRect();
    const x = event.clientX - origin.left;
    const y = event.clientY - origin.top;
    const rise = this.tree.inverted ? y - this.top(0) : this.top(-1) - 1 - y;
    const depth = Math.floor(rise / ROW);
    return this.rows[depth]?.find(node => {
      const box = this.box(node, depth);
      return x >= box.x && x < box.x + box.width;
    });
  }
}
