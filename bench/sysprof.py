# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure both eu-stacktraces on a Sysprof stream that comes down a pipe.

0.192's reads /proc, so the process is recorded anew each time, and is kept
stopped while its samples are unwound.
"""

import contextlib
import os
import signal
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Iterator

from common import (STOCK_TOOL, TOOL, WORK, Figures, Word, best_times,
                    cpu_time, program, say, words)
from recordings import SAMPLES, command, perf_record, stack_size

HERTZ = 10000
DATA = WORK / "sysprof.data"
STREAM = WORK / "sysprof.stream"


def seconds_used(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()
    if fields[0] == "Z":
        raise SystemExit("The workload ended before it was recorded")
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def worker(pid: int) -> int:
    """Wait for PID or its child, as g++'s cc1plus, to be at work."""
    children = Path(f"/proc/{pid}/task/{pid}/children")
    while True:
        for candidate in (pid, *map(int, children.read_text().split())):
            if seconds_used(candidate) > 0.2:
                return candidate
        time.sleep(0.05)


@contextlib.contextmanager
def recorded_and_stopped(workload: str) -> Iterator[None]:
    DATA.unlink(missing_ok=True)
    process = subprocess.Popen(words(command(workload)), cwd=WORK,
                               start_new_session=True)
    try:
        pid = worker(process.pid)
        stack = stack_size(workload)
        perf = subprocess.Popen(words(
            [*perf_record(DATA, HERTZ, stack), "-q", "-p", pid]))
        while perf.poll() is None and (
                not DATA.exists()
                or DATA.stat().st_size < SAMPLES * (stack + 512)):
            seconds_used(pid)
            time.sleep(0.02)
        os.kill(pid, signal.SIGSTOP)
        perf.send_signal(signal.SIGINT)
        perf.wait()
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def fed(*consumer: Word) -> float:
    with subprocess.Popen(["cat", STREAM], stdout=subprocess.PIPE) as feeder:
        return cpu_time(*consumer, stdin=feeder.stdout)


def streams() -> Figures:
    results = {}
    for workload in ("cxx", "python"):
        say(f"Streaming {workload}")
        with recorded_and_stopped(workload):
            cpu_time(program("to-sysprof"), DATA, output=STREAM)
            results[workload] = best_times({"floor": partial(fed, "cat"),
                                            "tool": partial(fed, TOOL),
                                            "stock": partial(fed, STOCK_TOOL)})
    return results
