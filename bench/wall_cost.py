#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure how much --wall slows a program that switches very often.

usage: wall_cost.py [EU_STACKTRACE]

docs/waiting.md gives the method.  Exits with 1 if a target is missed.
"""

import contextlib
import subprocess
import sys
import tempfile
from statistics import median
from typing import NamedTuple

from live_cost import WORKLOADS, Row, find_tool, print_rows

RATE = 100_000
PAIRS = 7


class Game(NamedTuple):
    seconds: float
    cpu_seconds: float
    switches: float


def play(prefix: list[str], rounds: int, work: int) -> Game:
    done = subprocess.run([*prefix, "./switches", str(rounds), str(work)],
                          capture_output=True, text=True, check=True)
    return Game(*map(float, done.stdout.split()))


def calibrate() -> int:
    """Return the work between two switches that gives RATE."""
    def interval(work: int) -> float:
        games = (play([], 5000, work) for _ in range(9))
        return median(game.cpu_seconds / game.switches for game in games)

    bare, step = interval(0), 10_000
    return max(0, int((1 / RATE - bare) / (interval(step) - bare) * step))


def slowdown(name: str, command: list[str], work: int,
             target: bool = True) -> Row:
    pairs = [(play([], RATE // 2, work),
              play([*command, "-o", "out.folded", "--"], RATE // 2, work))
             for _ in range(PAIRS)]
    clock = median(b.seconds / a.seconds for a, b in pairs) - 1
    cpu = median(b.cpu_seconds / a.cpu_seconds for a, b in pairs) - 1
    rate = median(a.switches / a.seconds for a, _ in pairs)
    return Row(f"slowdown by {name}", "< 10%" if target else "",
               f"{clock:.0%}, CPU {cpu:.0%}, {rate:.0f}/s",
               clock < 0.1 or not target)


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
