# SPDX-License-Identifier: GPL-3.0-or-later
"""Record the workloads with perf, or reuse what is in build/bench."""

import os
import re
from pathlib import Path

from common import TOP, WORK, Word, program, run, say

WORKLOADS = ("cxx", "python", "build", "many")
SAMPLES = 20000
UNITS = 200
SOURCES = TOP / "bench/workloads"


def stack_size(workload: str) -> int:
    return 32768 if workload == "python" else 8192


def command(workload: str) -> list[Word]:
    if workload == "cxx":
        return ["/usr/bin/g++", "-O2", "-std=c++17", "-c",
                SOURCES / "templates.cc", "-o", os.devnull]
    if workload == "python":
        return ["/usr/bin/python3", SOURCES / "work.py", 5]
    if workload == "many":
        return [program("many"), 1000, 5]
    return ["make", "-s", "-B", "-j4", "-f", SOURCES / "build.mk",
            f"UNITS={UNITS}"]


def perf_record(path: Path, hertz: int, stack: int) -> list[Word]:
    # Others cannot lock a ring that large.
    ring: list[Word] = ["-m", "4M"] if os.geteuid() == 0 else []
    return ["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u",
            "-F", hertz, "--call-graph", f"dwarf,{stack}", *ring, "-o", path]


def record(name: str, argv: list[Word], hertz: int, stack: int = 8192,
           at_least: int = 0) -> Path:
    path = WORK / f"{name}.data"
    new = WORK / "unfinished.data"
    while not path.exists():
        say(f"Recording {name} at {hertz} Hz")
        new.unlink(missing_ok=True)
        log = run(*perf_record(new, hertz, stack), "--", *argv).stderr
        found = re.search(r"\((\d+) samples\)", log)
        samples = int(found[1]) if found else 0
        if samples == 0 or hertz > 50000:
            raise SystemExit(f"perf took too few samples:\n{log}")
        if samples >= at_least:
            new.rename(path)
        hertz = int(hertz * 1.1 * at_least / samples)
    return path


def short_recording(workload: str) -> Path:
    """Record fewer samples and processes, for programs that are slow.

    On stock libdw, perfparser needs 15 MB and 80 ms for each process.
    """
    fewer: dict[str, list[Word]] = {"build": [*command("build"), "UNITS=16"],
                                    "many": [program("many"), 40, 50]}
    return record(f"{workload}-short", fewer.get(workload, command(workload)),
                  500 if workload == "cxx" else 1000, stack_size(workload))


def recording(workload: str) -> Path:
    hertz = {"cxx": 2000, "build": 3000}.get(workload, 5000)
    return record(workload, command(workload), hertz, stack_size(workload),
                  SAMPLES)
