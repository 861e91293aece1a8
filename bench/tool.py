# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure eu-stacktrace as a whole process, from a file to named stacks."""

import os
import re
from functools import partial
from pathlib import Path

import complete
from common import (TOOL, WORK, Figures, Word, best_times, cpu_time,
                    have_peer, peak_memory, program, run, say)
from recordings import WORKLOADS, record, recording

FOLDED = WORK / "out.folded"
SCRIPT = WORK / "out.script"
SAMPLY = WORK / "out.json"


def fold(path: Path, *flags: str) -> list[Word]:
    return [TOOL, "-i", path, "-o", FOLDED, *flags]


def perf_script(path: Path, flag: str) -> list[Word]:
    return ["perf", "script", "-i", path, flag, "--max-stack", 1024,
            "-F", "comm,tid,ip,sym,dso"]


def peak_heap(command: list[Word]) -> int:
    """Return the most bytes that glibc's malloc had handed out."""
    log = run("env", "LD_PRELOAD=libmemusage.so", *command).stderr
    return int(re.findall(r"heap peak: (\d+)", log)[0])


def folded() -> Figures:
    with_samply = have_peer("samply")
    results = {}
    for workload in WORKLOADS:
        path = recording(workload)
        say(f"Folding {workload}")
        commands: dict[str, list[Word]] = {
            "tool": fold(path), "perf": perf_script(path, "--no-inline")}
        if with_samply:
            commands["samply"] = [WORK / "samply/bin/samply", "import",
                                  "--save-only", "-o", SAMPLY, path]
        times = best_times({
            "floor": partial(cpu_time, "cat", path),
            **{name: partial(cpu_time, *command,
                             output=SCRIPT if name == "perf" else os.devnull)
               for name, command in commands.items()}})
        shares = {"tool": complete.of_folded(FOLDED),
                  "perf": complete.of_perf_script(SCRIPT)}
        if with_samply:
            shares["samply"] = complete.of_samply(SAMPLY)
        results[workload] = {"time": times, "complete": shares,
                             "memory": {name: peak_memory(*command) for
                                        name, command in commands.items()}}
    return results


def inline() -> Figures:
    results = {}
    for samples in (2000, 20000):
        path = record(f"inlined-{samples}", [program("inlined")], samples)
        say(f"Expanding inlined calls in {samples} samples")
        results[str(samples)] = best_times({
            "tool": partial(cpu_time, *fold(path, "--inline")),
            "perf": partial(cpu_time, *perf_script(path, "--inline"),
                            output=SCRIPT)})
    return results


def growth() -> Figures:
    """Compare recordings of which one has ten times as much of something."""
    def arguments(scale: int) -> dict[str, list[Word]]:
        return {"samples": [1, 600 * scale],
                "processes": [300 * scale, 1],
                "mappings": [1, 10 * scale, 3000 * scale]}

    results = {}
    for what in arguments(1):
        paths = {f"x{scale}": record(
                     f"{what}-x{scale}",
                     [program("many"), *arguments(scale)[what]], 20000, 2048)
                 for scale in (1, 10)}
        results[what] = {
            "time": best_times({name: partial(cpu_time, *fold(path))
                                for name, path in paths.items()}),
            "heap": {name: peak_heap([TOOL, "-i", path, "-o", os.devnull])
                     for name, path in paths.items()}}
    return results
