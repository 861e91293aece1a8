# SPDX-License-Identifier: GPL-3.0-or-later
"""Paths, and running and timing programs."""

import contextlib
import ctypes
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import IO, Any, Callable, Iterable, Mapping, TypeVar, Union

TOP = Path(__file__).resolve().parent.parent
WORK = TOP / "build/bench"
ROOT = TOP / "build/root"
STOCK_ROOT = TOP / "build/stock/root"
TOOL = ROOT / "bin/eu-stacktrace"
STOCK_TOOL = STOCK_ROOT / "bin/eu-stacktrace"
ROUNDS = int(os.environ.get("ROUNDS") or 3)
PR_SET_CHILD_SUBREAPER = 36

Word = Union[str, int, Path]
Figures = dict[str, Any]
T = TypeVar("T")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def words(command: Iterable[Word]) -> list[str]:
    return [str(word) for word in command]


def run(*command: Word) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run(words(command), cwd=WORK,
                          capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done


def program(name: str) -> Path:
    """Build one of the programs of bench/Makefile."""
    run("make", "-f", TOP / "bench/Makefile", name)
    return WORK / name


def have_peer(name: str, target: str = "") -> bool:
    """Fetch and build an optional peer, or say why that failed."""
    try:
        if name != "libunwind":
            run(TOP / "bench/peers", name)
        if target:
            program(target)
    except SystemExit as problem:
        say(f"{name} is not measured: {problem}")
        return False
    return True


def figures(*command: Word) -> Figures:
    """Run a program that prints what it measured."""
    result: Figures = json.loads(run(*command).stdout)
    return result


def cpu_time(*command: Word, output: Union[str, Path] = os.devnull,
             stdin: Union[IO[bytes], None] = None) -> float:
    """Return the user and system milliseconds of a command.

    That includes helpers that it leaves behind, as perf does addr2line.
    """
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    log = WORK / "stderr.log"
    with open(output, "wb") as out, open(log, "wb") as errors:
        process = subprocess.Popen(words(command), cwd=WORK, process_group=0,
                                   stdin=stdin, stdout=out, stderr=errors)
    seconds = 0.0
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status, usage = os.wait4(-process.pid, 0)
            seconds += usage.ru_utime + usage.ru_stime
            if pid == process.pid:
                process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command} failed:\n{log.read_text(errors='replace')}")
    return round(1000 * seconds, 2)


def peak_memory(*command: Word) -> int:
    """Return the most anonymous resident memory seen in a command."""
    peak = 0
    with subprocess.Popen(words(command), cwd=WORK, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        status = Path(f"/proc/{process.pid}/status")
        while held := re.search(r"RssAnon:\s*(\d+)", status.read_text()):
            peak = max(peak, 1024 * int(held[1]))
            time.sleep(0.0005)
    if process.returncode != 0:
        sys.exit(f"{command} failed")
    return peak


def interleave(jobs: Mapping[str, Callable[[], T]],
               rounds: int = ROUNDS) -> dict[str, list[T]]:
    """Run all jobs in turn, so that each sees the same machine."""
    results: dict[str, list[T]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            results[name].append(job())
    return results


def best_times(jobs: Mapping[str, Callable[[], float]],
               rounds: int = ROUNDS) -> Figures:
    return {name: min(times)
            for name, times in interleave(jobs, rounds).items()}


def best_figures(jobs: Mapping[str, Callable[[], Figures]]) -> Figures:
    """Like best_times, for each of the figures that the jobs give."""
    return {name: {key: min(run[key] for run in runs) for key in runs[0]}
            for name, runs in interleave(jobs).items()}
