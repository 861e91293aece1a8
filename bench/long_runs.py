#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure the time and the memory of runs that last long.

usage: long_runs.py [EU_STACKTRACE]

docs/profiles.md gives the method.  Exits with 1 if a target is missed.
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from live_cost import WORKLOADS, Row, find_tool, print_rows

HOUR = 3600
RATE = 8 * 999
ENDINGS = "pb.gz", "html", "txt"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(command: list[str], samples: int, feed: list[str]) -> Cost:
    """Run COMMAND on what FEED writes."""
    with (subprocess.Popen(feed, stdout=subprocess.PIPE) as feeder,
          open("summary", "wb") as summary):
        tool = subprocess.Popen(command, stdin=feeder.stdout, stderr=summary)
        _, tool.returncode, usage = os.wait4(tool.pid, 0)
    said = Path("summary").read_text()
    if tool.returncode != 0 or not re.search(f": {samples} samples", said):
        sys.exit(said)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run(tool: str, seconds: int, *options: str) -> Cost:
    return measure([tool, "--sysroot=/", *options], seconds * RATE,
                   ["./hour", tool, str(seconds)])


def an_hour(tool: str) -> list[Row]:
    outputs = [f"-oout.{ending}" for ending in ENDINGS]
    tenth, whole = (run(tool, length, *outputs)
                    for length in (HOUR // 10, HOUR))
    again = measure([tool, "-oagain.html"], HOUR * RATE, ["cat", "out.pb.gz"])
    if Path("again.html").read_bytes() != Path("out.html").read_bytes():
        sys.exit("The saved profile gives another page.")
    ratio = whole.seconds / tenth.seconds
    return [Row("an hour of 8 threads, with times", "< 256 MiB",
                f"{whole.mebibytes:.0f} MiB", whole.mebibytes < 256),
            Row("reading it back", "< 256 MiB",
                f"{again.mebibytes:.0f} MiB, {again.seconds:.1f} s",
                again.mebibytes < 256),
            Row("CPU time at ten times the samples", "<= 12x",
                f"{ratio:.1f}x, {whole.seconds:.1f} s", ratio <= 12)]


def rotations(tool: str) -> Row:
    few, many = (run(tool, count // 10, "--rotate=0.1",
                     f"-o{count}-%s.pb.gz") for count in (100, 1000))
    ratio = many.mebibytes / few.mebibytes
    return Row("memory at 1,000 rotations, against 100", "<= 1.1x",
               f"{ratio:.2f}x, {many.mebibytes:.0f} MiB", ratio <= 1.1)


def main() -> int:
    tool = find_tool()
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        subprocess.check_call(["cc", "-O2", "-Wall", "-Wextra", "-Werror",
                               "-o", "hour", WORKLOADS / "hour.c", "-lm"])
        # A child's peak starts at ours, which comparing the pages raises.
        return print_rows([rotations(tool), *an_hour(tool)])


if __name__ == "__main__":
    sys.exit(main())
