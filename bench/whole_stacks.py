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
from typing import Callable, Iterator

from live_cost import (COMPILE, TOP, WORKLOADS, Row, find_tool, finish,
                       folded, print_rows)

CUT = 8192
PERF_RECORD_SAMPLE = 9
# Arguments of tests/live/callers.c.
ADVERSARIES = ["spin 20 20", "spin 300 300", "spin 2000 100", "spin 5000 5000",
               "sleep 20 200", "sleep 200 2000", "kernel 50 500",
               "yield 30 30", "vary 300 300", "slow 3000 3000", "pool 300 300",
               "pair 300 300", "once 300 300"]

Profile = list[tuple[list[str], int]]
Method = Callable[[str, list[str]], Profile]


def at_least(name: str, percent: float, part: int, whole: int) -> Row:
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


def record(data: Path, size: int, command: list[str]) -> None:
    subprocess.run(["perf", "record", "-q", "-N", "-F", "4000", "-m", "64M",
                    "-e", "cpu-clock:u", "--call-graph", f"dwarf,{size}",
                    "-o", str(data), "--", *command], check=True)


def stitching(tool: str, name: str, percent: int,
              command: list[str]) -> list[Row]:
    whole, short = Path("whole.data"), Path("short.data")
    record(whole, 65528, command)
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


def share_complete(name: str, percent: float, profile: Profile) -> Row:
    return at_least(f"{name}: complete", percent,
                    sum(n for frames, n in profile if is_complete(frames)),
                    sum(n for _, n in profile))


def check_callers(profile: Profile) -> tuple[int, int, int]:
    """Count the samples in a leaf, the completed ones, and the wrong ones."""
    total = completed = wrong = 0
    for frames, count in profile:
        for path in ("a", "b"):
            if f"leaf_{path}" in frames:
                total += count
                if frames[1] != "[truncated]":
                    completed += count
                    wrong += count * (f"outer_{path}" not in frames)
    return total, completed, wrong


def share_wrong(name: str, percent: int, profile: Profile) -> Row:
    total, completed, wrong = check_callers(profile)
    return Row(f"{name}: wrong", f"<= {percent}%",
               f"{wrong} of {completed}, {total - completed} cut",
               100 * wrong <= percent * completed)


def late_read(tool: str, command: list[str]) -> Profile:
    """Sample with no more rights to BPF or the scheduler than a user has."""
    return sampled(["setpriv", "--bounding-set=-bpf,-sys_admin,-sys_nice",
                    tool, "-e", "cpu-clock:u", "--", *command])


def from_earlier(tool: str, command: list[str]) -> Profile:
    record(Path("short.data"), CUT, command)
    return sampled([tool, "--stitch", "-i", "short.data"])


def sampled(command: list[str]) -> Profile:
    at = command.index("--") if "--" in command else len(command)
    with open("summary", "wb") as summary:
        return finish(subprocess.Popen(
            [*command[:at], "-o", "out.folded", *command[at:]],
            stderr=summary))


def live(tool: str, name: str, method: Method, floors: tuple[float, ...],
         wrong_percent: int) -> Iterator[Row]:
    for compiler, floor in zip(("clang++", "g++"), floors):
        yield share_complete(f"{name}, {compiler}", floor,
                             method(tool, [compiler, *COMPILE]))
    known = method(tool, ["./known", "5000", "20", "100"])
    total, completed, _ = check_callers(known)
    yield at_least(f"{name}, known stacks: complete", floors[2], completed,
                   total)
    yield share_wrong(f"{name}, known stacks", wrong_percent, known)
    yield from adversaries(tool, name, method, wrong_percent, "80")


def adversaries(tool: str, name: str, method: Method, percent: int,
                depth: str) -> Iterator[Row]:
    for how in ADVERSARIES:
        yield share_wrong(f"{name}, {how}", percent,
                          method(tool, ["./callers", *how.split(), "1000",
                                        depth]))


def main() -> int:
    tool = find_tool()
    if os.geteuid() != 0:
        sys.exit("the BPF program takes root")
    python = shutil.which("python3", path=os.defpath) or sys.executable
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        for name in ("known", "callers"):
            subprocess.run(["cc", "-O2", "-pthread", "-o", name,
                            str(TOP / f"tests/live/{name}.c")], check=True)
        return print_rows([
            *live(tool, "BPF", folded, (99.5, 99.5, 99.5), 0),
            *live(tool, "late read", late_read, (95, 98, 95), 1),
            *stitching(tool, "g++", 45, ["g++", *COMPILE]),
            *stitching(tool, "python3", 90,
                       [python, str(WORKLOADS / "work.py"), "5"]),
            *adversaries(tool, "--stitch", from_earlier, 1, "10")])


if __name__ == "__main__":
    sys.exit(main())
