# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure all that a profile costs: a slower program, recording, a report."""

import os
from functools import partial
from statistics import median

from common import (ROUNDS, TOOL, WORK, Figures, Word, cpu_time, interleave,
                    program, say)

DATA = WORK / "whole-cost.perf"
SPENT = WORK / "whole-cost.out"
REPEATS = 700


def profiled(workload: list[Word], recorder: list[Word],
             report: list[Word]) -> Figures:
    """Return the milliseconds of CPU time that each of the three takes."""
    DATA.unlink(missing_ok=True)
    both = cpu_time(*recorder, *workload, output=SPENT)
    own = float(SPENT.read_text())
    return {"program": own, "record": both - own,
            "report": cpu_time(*report) if report else 0}


def with_perf(workload: list[Word], call_graph: str) -> Figures:
    return profiled(
        workload,
        ["perf", "record", "--no-buildid-cache", "--no-bpf-event", "-F", 999,
         "--call-graph", call_graph, "-o", DATA, "--"],
        ["perf", "report", "--stdio", "--no-inline", "-i", DATA])


def compare(*arguments: Word) -> Figures:
    plain: list[Word] = [program("steady"), *arguments]
    framed: list[Word] = [program("steady-fp"), *arguments]
    runs = interleave({
        "alone": partial(profiled, plain, [], []),
        "tool": partial(profiled, plain,
                        [TOOL, "--output-format=report", "-o", os.devnull,
                         "--"], []),
        "fp": partial(with_perf, framed, "fp"),
        "dwarf": partial(with_perf, plain, "dwarf")}, 2 * ROUNDS + 1)

    # The machine's speed drifts, so each round is compared with its own start.
    results: Figures = {}
    alone = [times["program"] for times in runs.pop("alone")]
    for name, rounds in runs.items():
        shares = {key: median(100 * times[key] / base
                              for times, base in zip(rounds, alone))
                  for key in rounds[0]}
        shares["program"] -= 100
        results[name] = {**shares, "total": sum(shares.values())}
    return results


def whole_cost() -> Figures:
    say("Measuring the whole cost of a profile")
    return {"one": compare(REPEATS), "threads": compare(REPEATS, "threads")}
