# SPDX-License-Identifier: GPL-3.0-or-later
"""The bounds that a run must keep to."""

from typing import NamedTuple, Optional

from common import Figures
from large import PROGRAMS
from recordings import WORKLOADS
from tables import ABSENT, CLIENTS, MIB, Table, find, number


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
    against("`getframes`, warm: stock", 35, "stock", "getframes"),
    against("`getframes`, warm: framehop", 2, "framehop", "getframes"),
    against("With classic modules: stock", 20, "stock", "classic"),
    against("With classic modules: framehop", 2, "framehop", "classic"),
    against("`getframes`, first pass: stock", 12, "stock", "getframes",
            "cold"),
    against("With classic modules, first pass: stock", 12, "stock", "classic",
            "cold"),
    against("`getpcs`, warm: stock", 35, "stock", "getpcs"),
    Target("Cost with `isactivation`", 1.2, "library {} activation warm",
           "library {} getframes warm", at_most=True),
    Target("Folded stacks: `perf script`", 20, "folded {} time perf",
           "folded {} time tool", only=("cxx", "python", "build")),
    Target("Folded stacks: samply", 6, "folded {} time samply",
           "folded {} time tool"),
    Target("Sysprof stream: 0.192's tool", 5, "sysprof {} stock",
           "sysprof {} tool", only=("cxx", "python")),
    Target("Two threads: one thread", 1.7, "sharing {} threads"),
    Target("Memory for a small process", 4096, "sharing {} memory",
           at_most=True, unit=" B", only=("many",)),
    Target("Descriptors held", 0, "sharing {} descriptors", at_most=True,
           unit=""),
    Target("The tool's memory", 64, "folded {} memory tool", at_most=True,
           unit=" MiB"),
]
SINGLE_TARGETS = [
    Target("Chromium, live: a sample", 20, "large chromium live", at_most=True,
           unit=" µs"),
    *(Target(f"{name}, live: records lost", 0, f"large {name} lost",
             at_most=True, unit="") for name in PROGRAMS),
    *(Target(f"{name}, {how}: cost of a sample over cxx's", 10,
             f"large {name} {how}", f"large cxx {how}", at_most=True)
      for name in PROGRAMS if name != "cxx" for how in ("file", "live")),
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
    Target("Sysprof's helper on our libdw: on stock", 1.5, "helper stock cpu",
           "helper libdw cpu"),
    Target("Our helper: Sysprof's", 2, "helper stock cpu", "helper ours cpu"),
    Target("Our helper's memory", 44, "helper ours memory", at_most=True,
           unit=" MiB"),
    Target("Our helper's complete stacks", 97, "helper ours complete",
           unit="%"),
]
# For each input of a row of tables.CLIENTS.  A program that asks one question
# is to be no slower, and milliseconds cannot be measured more closely.
CLIENT_TARGETS = {
    "callbacks-cold": 3, "callbacks-warm": 10, "eu-stack": 50, "strace": 3,
    "perf": 2.5, "perfparser": 2, "eu-addr2line": 0.95, "small-core": 0.95}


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


def verdicts(results: Figures) -> list[Table]:
    clients = [Target(f"{CLIENTS[row]}, {name}: stock", CLIENT_TARGETS[row],
                      f"clients {row} {name} stock",
                      f"clients {row} {name} ours")
               for row, inputs in results.get("clients", {}).items()
               for name in inputs]
    return [judge(results, TARGETS, WORKLOADS),
            judge(results, SINGLE_TARGETS + clients, ("Measured",))]
