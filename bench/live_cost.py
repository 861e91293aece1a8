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
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).resolve().parent.parent
WORKLOADS = TOP / "bench/workloads"
COMPILE = ["-O2", "-std=c++17", "-c", str(WORKLOADS / "templates.cc"),
           "-o", "templates.o"]
UNITS = 300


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


def start(tool: str, command: list[str]) -> "subprocess.Popen[bytes]":
    with open("summary", "wb") as summary:
        return subprocess.Popen([tool, "-F", "1000", "-o", "out.folded",
                                 "--", *command], stderr=summary)


def finish(process: "subprocess.Popen[bytes]") -> list[tuple[list[str], int]]:
    """Return each stack of the profile, root first, with its count."""
    if process.wait() != 0:
        sys.exit(Path("summary").read_text())
    lines = Path("out.folded").read_text().splitlines()
    return [(stack.split(";"), int(count))
            for stack, count in (line.rsplit(" ", 1) for line in lines)]


def folded(tool: str, command: list[str]) -> list[tuple[list[str], int]]:
    return finish(start(tool, command))


def cost(tool: str) -> Row:
    process = start(tool, ["g++", *COMPILE])
    # Until it is reaped, /proc has its own times and its children's apart.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    stat = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")")[-1]
    user, system, child_user, child_system = map(int, stat.split()[11:15])
    finish(process)
    own, profiled = user + system, child_user + child_system
    tick = os.sysconf("SC_CLK_TCK")
    return Row("tool's CPU time at 1 kHz, g++", "< 1%",
               f"{100 * own / profiled:.2f}% of {profiled / tick:.1f} s",
               100 * own < profiled)


def losses(tool: str) -> Row:
    for unit in range(UNITS):
        Path(f"unit{unit}.c").write_text(
            "#include <stdio.h>\n#include <stdlib.h>\n"
            f'void f (int n) {{ while (n--) printf ("%d", n % {unit + 1}); }}')
    jobs = 4 * len(os.sched_getaffinity(0))
    profile = folded(tool, ["make", "-s", f"-j{jobs}", "CFLAGS=-O2",
                            *(f"unit{unit}.o" for unit in range(UNITS))])
    found = re.search(r"(\d+) (?:\w+ )*lost", Path("summary").read_text())
    lost = int(found[1]) if found else 0
    return Row(f"samples lost, make -j{jobs}", "0",
               f"{lost} of {lost + sum(n for _, n in profile)}", lost == 0)


def main() -> int:
    tool = find_tool()
    os.environ.pop("MAKEFLAGS", None)
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        return print_rows([cost(tool), losses(tool)])


if __name__ == "__main__":
    sys.exit(main())
