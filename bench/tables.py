# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn the figures of a run into tables, for a terminal and for the docs."""

from typing import Any, Callable, NamedTuple, Optional

from common import Figures
from recordings import WORKLOADS

Table = list[list[str]]
ABSENT = "not measured"
MIB = 1 << 20

UNWINDERS = {
    "getpcs": "`dwfl_perf_sample_getpcs`",
    "getframes": "`dwfl_perf_sample_getframes`",
    "activation": "the same, asking for `isactivation`",
    "classic": "the same, with `dwfl_report_module`",
    "framehop": "framehop",
    "libunwind": "libunwind",
    "stock": "stock libdwfl",
}
TOOLS = {
    "floor": "the floor: `cat`",
    "tool": "eu-stacktrace",
    "samply": "`samply import`",
    "perf": "`perf script`",
}
STREAMERS = {
    "floor": "the floor: `cat`",
    "tool": "eu-stacktrace",
    "stock": "0.192's eu-stacktrace",
}


class Target(NamedTuple):
    """A bound on the figure at PATH, or on its ratio to that at OVER.

    A path is the keys that lead to it, in which {} stands for each workload.
    """

    name: str
    bound: float
    path: str
    over: str = ""
    at_most: bool = False
    unit: str = "x"
    only: tuple[str, ...] = WORKLOADS


def against(name: str, bound: float, peer: str, ours: str,
            when: str = "warm") -> Target:
    return Target(name, bound, f"library {{}} {peer} {when}",
                  f"library {{}} {ours} {when}")


TARGETS = [
    against("`getframes`, warm: stock", 20, "stock", "getframes"),
    against("`getframes`, warm: framehop", 2, "framehop", "getframes"),
    against("With classic modules: stock", 20, "stock", "classic"),
    against("With classic modules: framehop", 2, "framehop", "classic"),
    against("`getframes`, first pass: stock", 12, "stock", "getframes",
            "cold"),
    against("`getpcs`, warm: stock", 30, "stock", "getpcs"),
    Target("Cost with `isactivation`", 1.2, "library {} activation warm",
           "library {} getframes warm", at_most=True),
    Target("Folded stacks: `perf script`", 8, "folded {} time perf",
           "folded {} time tool"),
    Target("Folded stacks: samply", 3, "folded {} time samply",
           "folded {} time tool"),
    Target("Sysprof stream: 0.192's tool", 5, "sysprof {} stock",
           "sysprof {} tool", only=("cxx", "python")),
    Target("Two threads: one thread", 1.7, "sharing {} threads"),
    Target("Heap for a small process", 4096, "sharing {} heap", at_most=True,
           unit=" B", only=("many",)),
    Target("Descriptors held", 0, "sharing {} descriptors", at_most=True,
           unit=""),
    Target("The tool's heap", 64, "folded {} heap", at_most=True, unit=" MiB"),
]
SINGLE_TARGETS = [
    Target("`dwfl_module_addrinfo` in libc: stock", 1, "calls stock addrinfo",
           "calls tracker addrinfo"),
    Target("`dwfl_getthread_frames` under ptrace: stock", 1,
           "calls stock ptrace", "calls tracker ptrace"),
    *(Target(f"`--inline`, {samples:,} samples: `perf script`", 10,
             f"inline {samples} perf", f"inline {samples} tool")
      for samples in (2000, 20000)),
    *(Target(f"CPU time at ten times the {what}", 12,
             f"growth {what} time x10", f"growth {what} time x1", at_most=True)
      for what in ("samples", "processes", "mappings")),
    Target("The tool's heap at ten times the samples", 1.2,
           "growth samples heap x10", "growth samples heap x1", at_most=True),
]


def find(results: Figures, path: str, workload: str = "") -> Optional[float]:
    node: Any = results
    for key in path.format(workload).split():
        node = node.get(key) if node is not None else None
    return None if node is None else float(node)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == 0 else f"{value:.1f}"


def measure(results: Figures, target: Target,
            workload: str) -> Optional[float]:
    value = find(results, target.path, workload)
    unit = MIB if target.unit == " MiB" else 1
    over = find(results, target.over, workload) if target.over else unit
    return None if value is None or over is None else value / over


def judge(results: Figures, targets: list[Target],
          columns: tuple[str, ...]) -> Table:
    table = [["Measure", "Target", *columns, ""]]
    for target in targets:
        if target.path.split()[0] not in results:
            continue
        cells, verdict = [], "met"
        for column in columns:
            value = measure(results, target, column)
            if column in WORKLOADS and column not in target.only:
                cells.append("")
            elif value is None:
                cells.append(ABSENT)
                verdict = ""
            else:
                cells.append(number(value) + target.unit)
                if (value > target.bound if target.at_most
                        else value < target.bound):
                    verdict = "MISSED"
        sign = "≤" if target.at_most else "≥"
        table.append([target.name, f"{sign} {target.bound:,}{target.unit}",
                      *cells, verdict])
    return table


def grid(title: str, rows: dict[str, str], part: Optional[Figures],
         cell: Callable[[Figures, str], str]) -> Table:
    def text(workload: Figures, row: str) -> str:
        try:
            return cell(workload, row)
        except KeyError:
            return ABSENT

    if part is None:
        return []
    return [[title, *part], *([label, *(text(w, row) for w in part.values())]
                              for row, label in rows.items())]


def unwinder_cell(workload: Figures, row: str) -> str:
    peer = workload[row]
    return (f"{number(peer['cold'])} / {number(peer['warm'])} "
            f"({peer['complete']:.1f}%)")


def tool_cell(workload: Figures, row: str) -> str:
    time = number(workload["time"][row])
    return time if row == "floor" else (
        f"{time} ({workload['complete'][row]:.1f}%)")


def tables(results: Figures) -> dict[str, Table]:
    """Return each table by its name in docs/performance.md."""
    library = results.get("library")
    calls = results.get("calls")
    return {
        "workloads": grid("Recording", {
            "samples": "Samples", "frames": "Frames",
            "processes": "Processes with samples"}, library,
            lambda workload, row: f"{workload['getframes'][row]:,}"),
        "library": grid("ns a frame, first / warm (complete)", UNWINDERS,
                        library, unwinder_cell),
        "folded": grid("ms of CPU for perf.data (complete)", TOOLS,
                       results.get("folded"), tool_cell),
        "sysprof": grid("ms of CPU for a Sysprof stream", STREAMERS,
                        results.get("sysprof"),
                        lambda workload, row: number(workload[row])),
        "calls": grid("ns", {
            "addrinfo": "`dwfl_module_addrinfo`, a look-up",
            "ptrace": "`dwfl_getthread_frames`, a frame"}, calls,
            lambda peer, row: number(peer[row])),
        "targets": judge(results, TARGETS, WORKLOADS),
        "single-targets": judge(results, SINGLE_TARGETS, ("Measured",)),
    }


def markdown(table: Table) -> str:
    """Lay out TABLE so that it reads well as plain text too."""
    widths = [max(3, *map(len, column)) for column in zip(*table)]
    rule = ["-" * widths[0], *("-" * (w - 1) + ":" for w in widths[1:])]
    return "".join(
        "| " + " | ".join([row[0].ljust(widths[0]),
                           *map(str.rjust, row[1:], widths[1:])]) + " |\n"
        for row in [table[0], rule, *table[1:]])
