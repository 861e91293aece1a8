# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure eu-stacktrace on programs that could be slow to profile.

Each is sampled at the default rate, so that its first pass is not spread over
more samples than a user would have.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable

from common import (TOOL, WORK, Figures, Word, best_times, cpu_time,
                    interleave, program, run, say, words)
from complete import of_folded
from recordings import SOURCES, command, record
from tool import FOLDED, fold

LIBRARIES = 3000


def chromium(scratch: Path) -> list[Word]:
    return ["chromium", "--headless", "--disable-gpu", "--disable-quic",
            "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            f"--user-data-dir={tempfile.mkdtemp(dir=scratch)}",
            "--dump-dom", (SOURCES / "page.html").as_uri()]


def libraries(_: Path) -> list[Word]:
    folder = WORK / "library-copies"
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.so" for number in range(LIBRARIES)]
    library = program("library.so")
    for path in paths:
        if not path.exists():
            shutil.copy(library, path)
    return [program("libraries"), *paths]


# Each gives a command, which may leave files in the folder that it is given.
PROGRAMS: dict[str, Callable[[Path], list[Word]]] = {
    "cxx": lambda _: command("cxx"),
    "chromium": chromium,
    "java": lambda _: ["java", SOURCES / "Work.java"],
    "rustc": lambda scratch: ["rustc", "-O", "--crate-type=lib", "--emit=obj",
                              "--out-dir", scratch, SOURCES / "generics.rs"],
    "libraries": libraries,
    "threads": lambda _: ["/usr/bin/python3", SOURCES / "crowd.py"],
}


def count(summary: str, what: str) -> int:
    found = re.search(rf"(\d+) {what}", summary)
    return int(found[1]) if found else 0


def live(name: str, scratch: Path) -> Figures:
    """Sample a program, and return the tool's own microseconds a sample."""
    log = WORK / "stderr.log"
    with open(log, "wb") as errors:
        tool = subprocess.Popen(
            words([TOOL, "-o", FOLDED, "--", *PROGRAMS[name](scratch)]),
            cwd=WORK, stdout=subprocess.DEVNULL, stderr=errors)
    # Until it is reaped, /proc has its own times and its children's apart.
    os.waitid(os.P_PID, tool.pid, os.WEXITED | os.WNOWAIT)
    stat = Path(f"/proc/{tool.pid}/stat").read_text().rsplit(")")[-1].split()
    seconds = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
    summary = log.read_text(errors="replace")
    if tool.wait() != 0:
        sys.exit(summary)
    return {"live": 1e6 * seconds / count(summary, "samples,"),
            "lost": count(summary, "records were lost"),
            "complete": of_folded(FOLDED)}


def measure(name: str, scratch: Path) -> Figures:
    path = record(f"large-{name}", PROGRAMS[name](scratch), 999, 16384)
    say(f"Profiling {name}")
    samples = count(run(*fold(path)).stderr, "samples,")
    times = best_times({
        "file": partial(cpu_time, *fold(path)),
        "inline": partial(cpu_time, *fold(path, "--inline"))})
    runs = interleave({name: partial(live, name, scratch)})[name]
    return {"samples": samples,
            **{key: 1000 * time / samples for key, time in times.items()},
            **min(runs, key=lambda figures: float(figures["live"])),
            "lost": sum(figures["lost"] for figures in runs)}


def large() -> Figures:
    results: Figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, argv in PROGRAMS.items():
            if shutil.which(words(argv(Path(scratch)))[0]):
                results[name] = measure(name, Path(scratch))
            else:
                say(f"{name} is not measured: it is not installed")
                results[name] = {}
    return results
