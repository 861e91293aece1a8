#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure how much --wall slows a program that switches very often.

usage: wall_cost.py [EU_STACKTRACE]

docs/waiting.md gives the method.  Exits with 1 if a target is missed.
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile

from live_cost import WORKLOADS, Row, find_tool, print_rows

RATE = 100_000
PAIRS = 7


def play(prefix: list[str], rounds: int, work: int) -> tuple[float, int]:
    """Return the workload's seconds and switches."""
    done = subprocess.run([*prefix, "./switches", str(rounds), str(work)],
                          capture_output=True, text=True, check=True)
    seconds, switches = done.stdout.split()
    return float(seconds), int(switches)


def calibrate() -> int:
    """Return the work between two switches that gives RATE."""
    def interval(work: int) -> float:
        runs = (play([], 5000, work) for _ in range(9))
        return statistics.median(seconds / count for seconds, count in runs)

    bare, step = interval(0), 10_000
    return max(0, int((1 / RATE - bare) / (interval(step) - bare) * step))


def slowdown(name: str, command: list[str], work: int,
             target: bool = True) -> Row:
    ratios, rates = [], []
    for _ in range(PAIRS):
        alone, switches = play([], RATE // 2, work)
        watched, _ = play([*command, "-o", "out.folded", "--"],
                          RATE // 2, work)
        ratios.append(watched / alone)
        rates.append(switches / alone)
    ratio = statistics.median(ratios)
    return Row(f"slowdown by {name}", "< 10%" if target else "",
               f"{100 * (ratio - 1):.1f}% at {statistics.median(rates):.0f}/s",
               ratio < 1.1 or not target)


def main() -> int:
    tool = find_tool()
    wall = [tool, "--wall"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        subprocess.run(["cc", "-O2", "-pthread", "-o", "switches",
                        WORKLOADS / "switches.c"], check=True)
        work = calibrate()
        # Leaving out the kernel is what a user without privileges gets.
        return print_rows([
            slowdown("sampling without --wall", [tool], work, target=False),
            slowdown("--wall, with samples", wall, work),
            slowdown("--wall, through /proc",
                     [*wall, "-e", "cpu-clock:u"], work)])


if __name__ == "__main__":
    sys.exit(main())
