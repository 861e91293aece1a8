#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure what live sampling costs, and whether it loses samples.

usage: live_cost.py [EU_STACKTRACE]

docs/live.md gives the method.  Exits with 1 if a target is missed.
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, Sequence

TOP = Path(__file__).resolve().parent.parent
WORKLOADS = TOP / "bench/workloads"
COMPILE = ["-O2", "-std=c++17", "-c", str(WORKLOADS / "templates.cc"),
           "-o", "templates.o"]
UNITS = 300
FAULTS = 500_000
# The low bits of the ID of a process's clock, as clock_getcpuclockid makes it.
CPU_CLOCK = 2


class Row(NamedTuple):
    name: str
    target: str
    measured: str
    met: bool


def print_rows(rows: list[Row]) -> int:
    """Print the table, and return the exit status."""
    print(f"{'':42}{'target':10}measured")
    for row in rows:
        print(f"{row.name:42}{row.target:10}{row.measured:26}"
              f"{'met' if row.met else 'MISSED'}")
    return 0 if all(row.met for row in rows) else 1


def find_tool() -> str:
    os.environ.pop("DEBUGINFOD_URLS", None)
    return os.path.abspath(sys.argv[1] if len(sys.argv) > 1
                           else str(TOP / "build/root/bin/eu-stacktrace"))


def start(tool: str, command: list[str],
          pace: Sequence[str] = ("-F", "1000")) -> "subprocess.Popen[bytes]":
    with open("summary", "wb") as summary:
        return subprocess.Popen([tool, *pace, "-o", "out.folded", "--",
                                 *command], stderr=summary)


def finish(process: "subprocess.Popen[bytes]") -> list[tuple[list[str], int]]:
    """Return each stack of the profile, root first, with its count."""
    if process.wait() != 0:
        sys.exit(Path("summary").read_text())
    lines = Path("out.folded").read_text().splitlines()
    return [(stack.split(";"), int(count))
            for stack, count in (line.rsplit(" ", 1) for line in lines)]


def folded(tool: str, command: list[str]) -> list[tuple[list[str], int]]:
    return finish(start(tool, command))


def times(process: "subprocess.Popen[bytes]") -> tuple[float, float]:
    """Return the CPU seconds of the tool, and of what it has profiled."""
    # Until it is reaped, its own time and its children's are apart.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    own = time.clock_gettime(~process.pid << 3 | CPU_CLOCK)
    stat = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")")[-1]
    ticks = sum(map(int, stat.split()[13:15]))
    return own, ticks / os.sysconf("SC_CLK_TCK")


def lost_records() -> int:
    found = re.search(r"(\d+) (?:\w+ )*lost", Path("summary").read_text())
    return int(found[1]) if found else 0


def cost(tool: str, name: str, command: list[str]) -> list[Row]:
    process = start(tool, command)
    own, profiled = times(process)
    each = 1e6 * own / sum(count for _, count in finish(process))
    return [Row(f"tool's CPU time at 1 kHz, {name}", "< 1%",
                f"{100 * own / profiled:.2f}% of {profiled:.1f} s",
                100 * own < profiled),
            Row("  for each sample", "10 us", f"{each:.1f} us", each <= 10)]


def flood(tool: str) -> list[Row]:
    subprocess.run(["cc", "-O2", "-o", "faults", WORKLOADS / "faults.c"],
                   check=True)
    process = start(tool, ["sh", "-c", f"exec ./faults {FAULTS} >seconds"],
                    ["-e", "page-faults", "-c", "1"])
    own, _ = times(process)
    samples = sum(count for _, count in finish(process))
    rate, lost = FAULTS / float(Path("seconds").read_text()), lost_records()
    return [Row("samples lost at 100,000 a second", "0",
                f"{lost} at {rate:.0f}/s",
                lost == 0 and samples >= FAULTS and rate >= 99_000),
            Row("  tool's CPU time for each", "10 us",
                f"{1e6 * own / samples:.1f} us", 1e6 * own <= 10 * samples)]


def losses(tool: str) -> Row:
    for unit in range(UNITS):
        Path(f"unit{unit}.c").write_text(
            "#include <stdio.h>\n#include <stdlib.h>\n"
            f'void f (int n) {{ while (n--) printf ("%d", n % {unit + 1}); }}')
    jobs = 4 * len(os.sched_getaffinity(0))
    profile = folded(tool, ["make", "-s", f"-j{jobs}", "CFLAGS=-O2",
                            *(f"unit{unit}.o" for unit in range(UNITS))])
    lost = lost_records()
    return Row(f"samples lost, make -j{jobs}", "0",
               f"{lost} of {lost + sum(n for _, n in profile)}", lost == 0)


def main() -> int:
    tool = find_tool()
    os.environ.pop("MAKEFLAGS", None)
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        return print_rows([
            *cost(tool, "Python",
                  [sys.executable, str(WORKLOADS / "work.py"), "20"]),
            *cost(tool, "g++", ["g++", *COMPILE]),
            *flood(tool), losses(tool)])


if __name__ == "__main__":
    sys.exit(main())
