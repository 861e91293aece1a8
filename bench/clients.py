# SPDX-License-Identifier: GPL-3.0-or-later
"""Time unmodified programs on stock libdw and on ours, and compare outputs.

CLIENTS='NAME...' in the environment picks some of them.
"""

import contextlib
import os
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from common import (ROOT, ROUNDS, STOCK_ROOT, TOP, WORK, Figures, Word,
                    best_figures, best_times, cpu_time, figures, program, run,
                    say, words)
from recordings import SOURCES, WORKLOADS, recording, short_recording

LIBRARIES = {"stock": STOCK_ROOT, "ours": ROOT}
OUTPUT = WORK / "client.out"
THREADS, DEPTH = 48, 200
IMPORTS = ("import argparse, asyncio, decimal, email.parser, http.server, "
           "json, logging, sqlite3, unittest, xml.dom.minidom")


def on(library: str, *command: Word) -> list[Word]:
    return ["env", f"LD_LIBRARY_PATH={LIBRARIES[library]}/lib", *command]


def client(name: str) -> Path:
    run(TOP / "bench/get-client", name)
    return WORK / name / name


def verdict(command: list[Word],
            read: Callable[[], object] = OUTPUT.read_bytes,
            **outputs: object) -> str:
    """Say how COMMAND's output on our libdw compares with that on stock.

    What our fixes to the base change, they also change with the cache off.
    """
    def output(library: str, *settings: str) -> object:
        cpu_time(*on(library, *settings, *command), output=OUTPUT)
        return read()

    stock, ours = (outputs.get(name) or output(name) for name in LIBRARIES)
    if not stock:
        sys.exit(f"{command} printed nothing")
    if ours == stock:
        return "same"
    if ours == output("ours", "ELFUTILS_NO_CACHE=1"):
        return "corrected"
    return "DIFFERS"


def compare(*command: Word, read: Callable[[], object] = OUTPUT.read_bytes,
            rounds: int = ROUNDS) -> Figures:
    outputs = {}

    def measure(library: str) -> float:
        milliseconds = cpu_time(*on(library, *command), output=OUTPUT)
        outputs[library] = read()
        return milliseconds

    times = best_times({name: partial(measure, name) for name in LIBRARIES},
                       rounds)
    return {**times, "output": verdict(list(command), read, **outputs)}


def callbacks() -> Figures:
    results: Figures = {"cold": {}, "warm": {}}
    for workload in WORKLOADS:
        replay: list[Word] = [program("replay-stock"), recording(workload), ""]
        times = best_figures({name: partial(figures, *on(name, *replay, 1))
                              for name in LIBRARIES})
        output = verdict([*replay, 0])
        for when, row in results.items():
            row[workload] = {"output": output, **{
                name: figure[when] * figure["frames"] / 1e6
                for name, figure in times.items()}}
    return {f"callbacks-{when}": row for when, row in results.items()}


@contextlib.contextmanager
def waiting(threads: int, depth: int) -> Iterator[int]:
    """Give the PID of a process whose threads are all asleep."""
    with subprocess.Popen(words([program("threads"), threads, depth]),
                          stdout=subprocess.PIPE) as process:
        try:
            if process.stdout is None or not process.stdout.readline():
                sys.exit("The threads did not start")
            while any(") S " not in path.read_text() for path in
                      Path(f"/proc/{process.pid}/task").glob("*/stat")):
                time.sleep(0.01)
            yield process.pid
        finally:
            process.kill()


def core(threads: int, depth: int) -> list[Word]:
    """Return eu-stack's options for a core of that many threads."""
    path = WORK / f"threads-{threads}.core"
    with waiting(threads, depth) as pid:
        run("gdb", "-nx", "-batch", "--readnever", "-p", pid,
            "-ex", f"gcore {path}")
    return ["--core", path, "-e", program("threads")]


def eu_stack() -> Figures:
    stack: list[Word] = [STOCK_ROOT / "bin/eu-stack", "-n", 0]
    with waiting(THREADS, DEPTH) as pid:
        live = compare(*stack, "-p", pid)
    return {"eu-stack": {"live": live,
                         "core": compare(*stack, *core(THREADS, DEPTH))}}


def traced_stacks() -> object:
    """Return what does not depend on PIDs or on the order of processes."""
    return Counter(line for line in OUTPUT.read_bytes().splitlines()
                   if line.startswith(b" > "))


def strace() -> Figures:
    workloads: dict[str, list[Word]] = {
        "python": ["/usr/bin/python3", "-B", "-I", "-c", IMPORTS],
        "gcc": ["/usr/bin/gcc", "-c", "-o", os.devnull, SOURCES / "many.c"]}
    # The tracee must do the same each time, down to its calls of brk.
    return {"strace": {
        name: compare("setarch", "-R", client("strace"), "-f", "-k",
                      "-E", "LD_LIBRARY_PATH", "-E", "ELFUTILS_NO_CACHE",
                      "-o", OUTPUT, *command, read=traced_stacks)
        for name, command in workloads.items()}}


def perf() -> Figures:
    return {"perf": {
        workload: compare(client("perf"), "script", "--no-inline",
                          "-F", "comm,tid,ip,sym,dso",
                          "-i", short_recording(workload))
        for workload in WORKLOADS}}


def perfparser() -> Figures:
    parser = client("perfparser")
    return {"perfparser": {
        workload: compare("QT_HASH_SEED=0", parser.parent / "run", parser,
                          "--max-frames", 1024,
                          "--input", short_recording(workload))
        for workload in WORKLOADS}}


def one_question() -> Figures:
    """These take milliseconds, so their best time needs more rounds."""
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    brief = partial(compare, rounds=10 * ROUNDS)
    addr2line: list[Word] = [STOCK_ROOT / "bin/eu-addr2line", "-f", "-e"]
    return {"eu-addr2line": {
                "libc": brief(*addr2line, libc, "qsort_r+4"),
                "threads": brief(*addr2line, program("threads"), "main+4")},
            "small-core": {
                "core": brief(STOCK_ROOT / "bin/eu-stack", *core(1, 5))}}


# Each returns rows, by their keys in tables.CLIENTS, and in a row the figures
# for each input.
CLIENTS = {"callbacks": callbacks, "eu-stack": eu_stack, "strace": strace,
           "perf": perf, "perfparser": perfparser,
           "one-question": one_question}


def clients() -> Figures:
    names = os.environ.get("CLIENTS", "").split() or list(CLIENTS)
    if not set(names) <= set(CLIENTS):
        sys.exit(f"The clients are: {' '.join(CLIENTS)}")
    results = {}
    for name in names:
        say(f"Measuring {name}")
        results.update(CLIENTS[name]())
    return results
