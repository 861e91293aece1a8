# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure all that a profile costs: a slower program, recording, a report."""

import os
import subprocess
from functools import partial
from statistics import median

from common import (TOOL, WORK, Figures, Word, cpu_time, interleave, program,
                    say, words)

DATA = WORK / "whole-cost.perf"
SPENT = WORK / "whole-cost.out"
REPEATS = 700


def profiled(workload: str, arguments: list[Word], recorder: list[Word],
             report: list[Word]) -> Figures:
    """Return the CPU time of the three, in percent of the plain program's.

    The machine's speed drifts by more than is to be measured.  So the plain
    program runs meanwhile, and takes turns with the other on one CPU.
    """
    DATA.unlink(missing_ok=True)
    pinned: list[Word] = ["taskset", "-c", max(os.sched_getaffinity(0))]
    measured = [*pinned, program(workload), *arguments]
    with subprocess.Popen(words([*pinned, program("steady"), *arguments]),
                          stdout=subprocess.PIPE) as twin:
        both = cpu_time(*recorder, *measured, output=SPENT)
        plain = float(twin.communicate()[0])
    own = float(SPENT.read_text())
    times = {"program": own - plain, "record": both - own,
             "report": cpu_time(*report) if report else 0}
    return {key: 100 * time / plain for key, time in times.items()}


def with_perf(workload: str, arguments: list[Word],
              call_graph: str) -> Figures:
    return profiled(
        workload, arguments,
        ["perf", "record", "--no-buildid-cache", "--no-bpf-event", "-F", 999,
         "--call-graph", call_graph, "-o", DATA, "--"],
        ["perf", "report", "--stdio", "--no-inline", "-i", DATA])


def compare(arguments: list[Word]) -> Figures:
    runs = interleave({
        "tool": partial(profiled, "steady", arguments,
                        [TOOL, "--output-format=report", "-o", os.devnull,
                         "--"], []),
        "fp": partial(with_perf, "steady-fp", arguments, "fp"),
        "dwarf": partial(with_perf, "steady", arguments, "dwarf")})

    results: Figures = {}
    for name, rounds in runs.items():
        shares = {key: median(each[key] for each in rounds)
                  for key in rounds[0]}
        results[name] = {**shares, "total": sum(shares.values())}
    return results


def whole_cost() -> Figures:
    say("Measuring the whole cost of a profile")
    return {"one": compare([REPEATS]),
            "threads": compare([REPEATS, "threads"])}
