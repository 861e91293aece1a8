#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure how many cut stacks eu-stacktrace completes, and how exactly.

usage: whole_stacks.py [EU_STACKTRACE]

docs/whole-stacks.md gives the method.  Exits with 1 if a target is missed.
"""

import contextlib
import mmap
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from live_cost import (COMPILE, TOP, WORKLOADS, Row, find_tool, folded,
                       print_rows)

CUT = 8192
PERF_RECORD_SAMPLE = 9


def at_least(name: str, percent: int, part: int, whole: int) -> Row:
    share = 100 * part / max(whole, 1)
    return Row(name, f">= {percent}%", f"{share:.1f}% of {whole}",
               share >= percent)


def cut_copies(source: Path, target: Path) -> None:
    """Copy a perf.data file, with only CUT bytes of each stack valid."""
    shutil.copyfile(source, target)
    with open(target, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        at, length = struct.unpack_from("QQ", data, 40)
        end = at + length
        while at < end:
            kind, _, size = struct.unpack_from("IHH", data, at)
            at += size
            # The valid length is a sample's last field but for the data
            # source, which --call-graph dwarf turns on.
            if kind == PERF_RECORD_SAMPLE and size > CUT:
                valid, = struct.unpack_from("Q", data, at - 16)
                struct.pack_into("Q", data, at - 16, min(valid, CUT))


def stacks(tool: str, data: Path, option: str) -> Iterator[list[bytes]]:
    """Yield the frames of each sample, innermost first."""
    with subprocess.Popen([tool, "--output-format=script", option, "-i", data],
                          stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        lines: list[bytes] = []
        for line in process.stdout:
            if line == b"\n":
                yield lines[1:]
                lines = []
            else:
                lines.append(line)
    if process.returncode != 0:
        sys.exit(f"{tool} failed on {data}")


def stitching(tool: str, name: str, percent: int,
              command: list[str]) -> list[Row]:
    whole, short = Path("whole.data"), Path("short.data")
    subprocess.run(["perf", "record", "-q", "-N", "-F", "4000", "-m", "64M",
                    "-e", "cpu-clock:u", "--call-graph", "dwarf,65528",
                    "-o", str(whole), "--", *command], check=True)
    cut_copies(whole, short)

    cut = completed = checked = exact = 0
    for truth, plain, stitched in zip(stacks(tool, whole, "--no-stitch"),
                                      stacks(tool, short, "--no-stitch"),
                                      stacks(tool, short, "--stitch"),
                                      strict=True):
        cut += len(plain) < len(truth) or len(plain) < len(stitched)
        if len(plain) == len(stitched):
            continue
        completed += 1
        # Where even the long copy was cut, a mistake can show but being
        # right cannot.
        if len(stitched) <= len(truth) or stitched[:len(truth)] != truth:
            checked += 1
            exact += stitched == truth
    whole.unlink()
    short.unlink()
    return [at_least(f"--stitch, {name}: cut stacks completed", percent,
                     completed, cut),
            at_least(f"--stitch, {name}: exact", 99, exact, checked)]


def is_complete(frames: list[str]) -> bool:
    return len(frames) < 2 or frames[1] not in (
        "[truncated]", "[no unwind info]", "[missing file]", "[bad frame]",
        "[too deep]")


def live(tool: str, compiler: str, percent: int) -> Row:
    profile = folded(tool, [compiler, *COMPILE])
    return at_least(f"live, {compiler}: complete", percent,
                    sum(n for frames, n in profile if is_complete(frames)),
                    sum(n for _, n in profile))


def live_exactness(tool: str) -> list[Row]:
    depth = 100
    subprocess.run(["cc", "-O2", "-o", "known",
                    str(TOP / "tests/live/known.c")], check=True)
    total = completed = exact = 0
    for frames, count in folded(tool, ["./known", "5000", "20", str(depth)]):
        path = frames[-1].removeprefix("leaf_")
        if path in ("a", "b"):
            truth = ["main", f"outer_{path}", *["descend"] * depth, frames[-1]]
            total += count
            completed += count * is_complete(frames)
            exact += count * (frames[-len(truth):] == truth)
    # One sample in 20 is next to a change, and is to be left cut.
    return [at_least("live, known stacks: complete", 90, completed, total),
            at_least("live, known stacks: exact", 99, exact, completed)]


def main() -> int:
    tool = find_tool()
    python = shutil.which("python3", path=os.defpath) or sys.executable
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        return print_rows([
            *stitching(tool, "g++", 45, ["g++", *COMPILE]),
            *stitching(tool, "python3", 90,
                       [python, str(WORKLOADS / "work.py"), "5"]),
            live(tool, "clang++", 95),
            live(tool, "g++", 98),
            *live_exactness(tool)])


if __name__ == "__main__":
    sys.exit(main())
