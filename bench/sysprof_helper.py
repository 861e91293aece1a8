# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure Sysprof's unwinding helper and ours, under a stand-in for sysprofd.

Sysprof's own reader then has to name the frames of our capture.
"""

import re
import struct
import sys
from collections import defaultdict
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Iterator

from common import (ROOT, STOCK_ROOT, TOP, WORK, Figures, Word, figures,
                    interleave, run, say)
from complete import is_root, percent
from recordings import SOURCES

SYSPROF = WORK / "sysprof-48"
CAPTURE = WORK / "helper.syscap"
RUNS = 60
SAMPLE, MAP = 2, 3


def frames() -> Iterator[tuple[int, int, bytes]]:
    """Give the type, PID and body of each frame of the capture."""
    capture = CAPTURE.read_bytes()
    at = 256
    while at < len(capture):
        size, pid, kind = struct.unpack_from("H2xi8xB", capture, at)
        yield kind, pid, capture[at + 24:at + size]
        at += size


def complete() -> float:
    """Return the percentage of all samples that end in entry code."""
    maps = defaultdict(list)
    roots = []
    for kind, pid, body in frames():
        if kind == MAP:
            maps[pid].append((*struct.unpack_from("QQQ", body),
                              body[32:].split(b"\0")[0].decode()))
        elif kind == SAMPLE:
            roots.append((pid, int.from_bytes(body[-8:], "little")))
    return percent([any(start <= address < end
                        and is_root(path, address - start + offset)
                        for start, end, offset, path in maps[pid])
                    for pid, address in roots])


def named() -> float:
    """Return the percentage of samples in which sysprof-cat names the root."""
    graph = run(SYSPROF / "run", SYSPROF / "usr/bin/sysprof-cat", CAPTURE)
    nodes = re.findall(r'symbol: "(.*)",\s+self: \d+,\s+total: (\d+)',
                       graph.stdout)
    if not any(name == "execute_one_pass(opt_pass*)" for name, _ in nodes):
        sys.exit(f"sysprof-cat names nothing of cc1 in {CAPTURE}")
    return 100 * sum(int(total) for name, total in nodes
                     if name == "__libc_start_main") / int(nodes[0][1])


def measure(*helper: Word) -> Figures:
    result = figures(
        sys.executable, "-B", TOP / "tests/stacktrace/sysprofd.py", CAPTURE,
        *helper, "--", "sh", "-c", f'for i in $(seq {RUNS}); do "$@"; done',
        "sh", "/usr/bin/gcc", "-c", "-o", "/dev/null", SOURCES / "many.c")
    return {"cpu": 100 * result["helper"] / result["workload"],
            "memory": result["memory"], "complete": complete(),
            "named": named()}


def theirs(root: Path) -> Figures:
    return measure("env", f"LD_LIBRARY_PATH={root}/lib", SYSPROF / "run",
                   SYSPROF / "usr/libexec/sysprof-live-unwinder")


def helpers() -> Figures:
    say("Measuring Sysprof's helper")
    run(TOP / "scripts/unpack", "trixie", SYSPROF, "sysprof",
        "libglib2.0-0t64+", "libdex-1-1+", "libstdc++6+")
    runs = interleave({
        "stock": partial(theirs, STOCK_ROOT),
        "libdw": partial(theirs, ROOT),
        "ours": partial(measure,
                        ROOT / "libexec/elfutils/sysprof-live-unwinder")})
    return {name: min(rounds, key=itemgetter("cpu"))
            for name, rounds in runs.items()}
