# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn the figures of a run into tables, for a terminal and for the docs."""

from typing import Any, Callable, Optional

from common import Figures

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
    "upstream": "0.196's `dwflst_*`",
    "stock": "stock libdwfl",
}
TOOLS = {
    "floor": "the floor: `cat`",
    "tool": "eu-stacktrace",
    "samply": "`samply import`",
    "perf": "`perf script`",
}
PROFILERS = {
    "tool": "eu-stacktrace",
    "fp": "`perf record -g`, with frame pointers",
    "dwarf": "`perf record --call-graph dwarf`",
}
LARGE = {
    "samples": "Samples",
    "file": "µs a sample, from perf.data",
    "inline": "the same, with `--inline`",
    "live": "µs a sample, live",
    "lost": "Records lost, live",
    "complete": "Complete, live, %",
}
STREAMERS = {
    "floor": "the floor: `cat`",
    "tool": "eu-stacktrace",
    "stock": "0.192's eu-stacktrace",
}
HELPERS = {
    "stock": "Sysprof 48's, on stock libdw",
    "libdw": "Sysprof 48's, on this libdw",
    "ours": "elfutils'",
}
CLIENTS = {
    "callbacks-cold": "`dwfl_getthread_frames`, first pass",
    "callbacks-warm": "`dwfl_getthread_frames`, warm",
    "eu-stack": "eu-stack, many threads",
    "strace": "`strace -k`",
    "perf": "`perf script`",
    "perfparser": "hotspot's perfparser",
    "eu-addr2line": "eu-addr2line, one address",
    "small-core": "eu-stack, two short stacks",
}


def find(results: Figures, path: str, workload: str = "") -> Optional[float]:
    node: Any = results
    for key in path.format(workload).split():
        node = node.get(key) if node is not None else None
    return None if node is None else float(node)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == 0 else f"{value:.1f}"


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


def clients(part: Figures) -> Table:
    return [["Program", "Input", "Stock, ms", "Ours, ms", "Ratio", "Output"],
            *([label, name, number(cell["stock"]), number(cell["ours"]),
               number(cell["stock"] / cell["ours"]) + "x", cell["output"]]
              for row, label in CLIENTS.items()
              for name, cell in part.get(row, {}).items())]


def helpers(part: Figures) -> Table:
    return [["Helper", "CPU time, of gcc's", "MiB", "Complete", "Named"],
            *([label, f"{row['cpu']:.1f}%", number(row["memory"] / MIB),
               f"{row['complete']:.1f}%", f"{row['named']:.1f}%"]
              for name, label in HELPERS.items() if (row := part.get(name)))]


def whole_cost(part: Figures) -> Table:
    programs = {"one": "One thread", "threads": "Brief threads"}
    return [["CPU time, of the program's", "Program", "Slowdown", "Recording",
             "Report", "In all"],
            *([label, kind, *(f"{row[key]:.1f}%" for key in
                              ("program", "record", "report", "total"))]
              for case, kind in programs.items()
              for name, label in PROFILERS.items()
              if (row := part.get(case, {}).get(name)))]


def ratios(title: str, results: Figures,
           rows: dict[str, tuple[str, str]]) -> Table:
    table = [[title, "Ratio"]]
    for label, paths in rows.items():
        value, over = (find(results, path) for path in paths)
        if value and over:
            table.append([label, number(value / over) + "x"])
    return table


def tables(results: Figures) -> dict[str, Table]:
    """Return each table by its name in docs/performance.md."""
    library = results.get("library")
    calls = results.get("calls")
    sharing = results.get("sharing")
    return {
        "workloads": grid("Recording", {
            "samples": "Samples", "frames": "Frames",
            "processes": "Processes with samples"}, library,
            lambda workload, row: f"{workload['getframes'][row]:,}"),
        "library": grid("ns a frame, first / warm (complete)", UNWINDERS,
                        library, unwinder_cell),
        "library-memory": grid(
            "MiB", {name: label for name, label in UNWINDERS.items()
                    if name not in ("getpcs", "activation")}, library,
            lambda workload, row: number(workload[row]["memory"] / MIB)),
        "large": grid("At 999 Hz", LARGE, results.get("large"),
                      lambda program, row: number(program[row])),
        "whole": whole_cost(results.get("whole", {})),
        "folded": grid("ms of CPU for perf.data (complete)", TOOLS,
                       results.get("folded"), tool_cell),
        "sysprof": grid("ms of CPU for a Sysprof stream", STREAMERS,
                        results.get("sysprof"),
                        lambda workload, row: number(workload[row])),
        "calls": grid("ns", {
            "addrinfo": "`dwfl_module_addrinfo`, a look-up",
            "ptrace": "`dwfl_getthread_frames`, a frame"}, calls,
            lambda peer, row: number(peer[row])),
        "clients": clients(results.get("clients", {})),
        "helper": helpers(results.get("helper", {})),
        "threads": grid("Two threads", {"threads": "Speed over one thread"},
                        sharing,
                        lambda workload, row: number(workload[row]) + "x"),
        "process-memory": grid("Bytes", {"memory": "Memory for a process"},
                               sharing and {"many": sharing["many"]},
                               lambda workload, row: number(workload[row])),
        "tool-memory": grid(
            "MiB", {name: label for name, label in TOOLS.items()
                    if name != "floor"}, results.get("folded"),
            lambda workload, row: number(workload["memory"][row] / MIB)),
        "inline": ratios("CPU time of perf over eu-stacktrace's", results, {
            f"{samples:,} samples": (f"inline {samples} perf",
                                     f"inline {samples} tool")
            for samples in (2000, 20000)}),
        "growth": ratios("At ten times the", results, {
            f"{what}: {label}": (f"growth {what} {key} x10",
                                 f"growth {what} {key} x1")
            for what, key, label in (("samples", "time", "CPU time"),
                                     ("processes", "time", "CPU time"),
                                     ("mappings", "time", "CPU time"),
                                     ("samples", "heap", "heap"))}),
    }


def markdown(table: Table) -> str:
    """Lay out TABLE so that it reads well as plain text too."""
    widths = [max(3, *map(len, column)) for column in zip(*table)]
    rule = ["-" * widths[0], *("-" * (w - 1) + ":" for w in widths[1:])]
    return "".join(
        "| " + " | ".join([row[0].ljust(widths[0]),
                           *map(str.rjust, row[1:], widths[1:])]) + " |\n"
        for row in [table[0], rule, *table[1:]])
