// The page around the graph.  Names only ever go in as text nodes.
// SPDX-License-Identifier: GPL-3.0-or-later

const $ = id => document.getElementById(id);

const { profile, facts } = (() => {
  const data = JSON.parse($("profile").textContent);
  const { title, counter, nanoseconds, weighsEvents, lost } = data;
  return {
    profile: new Profile(data),
    facts: { title, counter, nanoseconds, weighsEvents, lost },
  };
})();
const allWeight = profile.threads.reduce((sum, t) => sum + t.weight, 0);
const graph = new Graph($("graph"));

function percent(part, whole) {
  const share = whole && 100 * part / whole;
  return `${share.toFixed(share > 0 && share < 1 ? 2 : 1)}%`;
}

// The stacks of NODE that pass TEST, such as "1,234 samples (1.23 s)".
function amount(node, test = () => true) {
  const count = (n, unit) => `${n.toLocaleString("en")} ${unit}${n === 1 ? "" : "s"}`;
  const text = count(graph.tree.sum(test, node, profile.samples), "sample");
  const weight = graph.tree.sum(test, node);
  if (facts.weighsEvents)
    return `${text} (${count(weight, "event")})`;
  const ms = facts.nanoseconds / 1e6 * weight / allWeight;
  if (!ms)
    return text;
  return `${text} (${ms < 1000 ? `${+ms.toPrecision(3)} ms`
    : `${(ms / 1000).toFixed(2)} s`})`;
}

// Filters.

// Group THREADS by KEY, busiest first.  The busiest thread leads each group.
function groupThreads(threads, key) {
  const groups = new Map();
  for (const thread of [...threads].sort((a, b) => b.weight - a.weight)) {
    if (!groups.has(thread[key]))
      groups.set(thread[key], { thread, weight: 0 });
    groups.get(thread[key]).weight += thread.weight;
  }
  return [...groups.values()].sort((a, b) => b.weight - a.weight);
}

// A list of options that each choose the THREADS with one value of KEY.
function choices(label, threads, key) {
  const list = element("optgroup", "", { label });
  for (const { thread, weight } of groupThreads(threads, key)) {
    const name = key === "name" ? thread.name : `${thread.name} ${thread[key]}`;
    list.append(element("option", `${name} (${percent(weight, allWeight)})`,
      { wanted: other => other[key] === thread[key] }));
  }
  return list;
}

const everything = text => element("option", text, { wanted: () => true });
const chosen = id => $(id).selectedOptions[0].wanted;

function chooseProcess() {
  $("thread").replaceChildren(everything("All threads"),
    choices("Threads", profile.threads.filter(chosen("process")), "tid"));
  rebuild();
}

function rebuild() {
  const [inProcess, inThread] = [chosen("process"), chosen("thread")];
  const tree = new Tree(profile, t => inProcess(t) && inThread(t),
    $("invert").checked);
  zoom(tree.root, tree);
  summarize(tree);
  search();
}

function summarize(tree) {
  const total = tree.root.weight;
  const reasons = new Map();
  const incomplete = tree.sum(s => {
    const reason = profile.stopReason(s);
    if (reason)
      reasons.set(reason, (reasons.get(reason) ?? 0) + profile.weight[s]);
    return reason;
  });
  const inferred = tree.sum(s => profile.inferred[s]);

  const parts = [
    amount(tree.root) + (facts.counter && ` of ${facts.counter}`),
    element("span", `${percent(incomplete, total)} incomplete stacks`, {
      className: incomplete > total / 20 ? "warning" : "",
      title: [...reasons].map(([why, n]) => `${why} ${percent(n, total)}`)
        .join("\n"),
    }),
    inferred && element("span", `${percent(inferred, total)} inferred`,
      { title: "Their outer frames are not from the sample's own stack copy" }),
    facts.lost && element("span", `${facts.lost} records lost`,
      { className: "warning" }),
  ].filter(Boolean);
  $("summary").replaceChildren(
    ...parts.flatMap(part => [" \u00b7 ", part]).slice(1));
}

// Zoom, search and tooltips.

function zoom(node, tree = graph.tree) {
  graph.show(tree, node);
  $("reset").disabled = node === tree.root;
  $("tooltip").hidden = true;
}

function search() {
  const text = $("search").value;
  const weight = graph.tree.search(text);
  $("matched").value
    = text && `${percent(weight, graph.tree.root.weight)} matched`;
  graph.paint();
}

function describe(node) {
  const { tree, focus } = graph;
  if (node.partial)
    return [element("b", `${node.children.length} narrow frames`),
      element("div", amount(node))];
  const { name, file, kind } = node.function;
  const self = s => tree.isSelf(node, s);
  let share = `${percent(node.weight, tree.root.weight)} of all`;
  if (focus.depth > 0 && node.depth > focus.depth)
    share += `, ${percent(node.weight, focus.weight)} of the zoomed frame`;
  return [
    element("b", name),
    element("small", [kind !== "user" && node.parent && KINDS[kind].label, file]
      .filter(Boolean).join(" \u00b7 ")),
    element("div", `${amount(node)}, ${share}`),
    element("div", tree.sum(self, node) ? `Self: ${amount(node, self)}` : ""),
  ];
}

function hover(event) {
  const tooltip = $("tooltip");
  const node = graph.nodeAt(event);
  const stale = tooltip.hidden || node !== tooltip.node;
  tooltip.hidden = !node;
  $("graph").style.cursor = node ? "pointer" : "";
  if (!node)
    return;
  if (stale)
    tooltip.replaceChildren(...describe(tooltip.node = node));
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const below = event.clientY + 18;
  tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - width - 8)}px`;
  tooltip.style.top
    = `${below + height < innerHeight ? below : event.clientY - height - 10}px`;
}

// The node that an arrow KEY leads to from the zoomed one.
function neighbor(key) {
  const { tree, focus } = graph;
  const siblings = (!focus.partial && focus.parent?.children) || [];
  const widest = (a, b) => b.weight > (a?.weight ?? 0) ? b : a;
  return {
    ArrowLeft: siblings[siblings.indexOf(focus) - 1],
    ArrowRight: siblings[siblings.indexOf(focus) + 1],
    [tree.inverted ? "ArrowUp" : "ArrowDown"]: focus.parent,
    [tree.inverted ? "ArrowDown" : "ArrowUp"]:
      tree.children(focus).reduce(widest, undefined),
  }[key];
}

function press(event) {
  const typing = event.target.matches("#search, select");
  if (event.key === "Escape") {
    $("search").value = "";
    search();
    zoom(graph.tree.root);
  } else if (typing || event.altKey || event.ctrlKey || event.metaKey) {
    return;
  } else if (event.key === "/") {
    $("search").focus();
  } else if (neighbor(event.key)) {
    zoom(neighbor(event.key));
  } else {
    return;
  }
  event.preventDefault();
}

document.title = `${facts.title} - flame graph`;
$("title").textContent = facts.title;
for (const [kind, { label }] of Object.entries(KINDS))
  if (profile.functions.some(f => f.kind === kind)) {
    const color = colorOf({ name: "", file: "", kind });
    const entry = $("legend").appendChild(element("span", label));
    entry.prepend(element("i", "", { style: `background:${color}` }));
  }
$("process").append(everything("All processes"),
  choices("Commands", profile.threads, "name"),
  choices("Processes", profile.threads, "pid"));
chooseProcess();

$("process").addEventListener("change", chooseProcess);
$("thread").addEventListener("change", rebuild);
$("invert").addEventListener("change", rebuild);
$("search").addEventListener("input", search);
$("reset").addEventListener("click", () => zoom(graph.tree.root));
$("graph").addEventListener("mousemove", hover);
$("graph").addEventListener("click",
  event => zoom(graph.nodeAt(event) ?? graph.focus));
for (const type of ["mouseleave", "scroll"])
  $("graph").addEventListener(type, () => { $("tooltip").hidden = true; });
document.addEventListener("keydown", press);
