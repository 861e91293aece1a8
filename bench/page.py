#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure how soon the page answers in Chromium, on large profiles.

usage: page.py [EU_STACKTRACE]

docs/page.md gives the method.  Exits with 1 if a target is missed.
"""

import contextlib
import importlib
import random
import statistics
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from live_cost import Row, find_tool, print_rows

TOP = Path(__file__).resolve().parent.parent
LIBRARY = (TOP / "build/root/lib/libdw.so").resolve()
SAMPLES, STACKS, THREADS, DEPTH = 1_000_000, 200_000, 16, 40
PROCESSES = 200_000
REDRAW_MS, LOAD_MS = 200, 2000
VIEWS = {"flame graph": "", "inverted": "inverted=1",
         "functions": "view=functions&function=9",
         "source": "view=source&function=9"}

Times = tuple[float, float]  # Elapsed, and of CPU.

MMAP, COMM, FORK, SAMPLE, ATTR, ROUND = 1, 3, 7, 9, 64, 68
IP_TID_TIME_CHAIN, SAMPLE_ID_ALL, USER_CONTEXT = 0x27, 1 << 18, 2**64 - 512
START, PID, PERIOD = 0x7f0000000000, 1000, 1_000_000

# Each gives the milliseconds until the page has been drawn.
SINCE_LOADING = "performance.now()"
SINCE_RELEASE = """void (window.redrawn = new Promise(done => addEventListener(
  "pointerup", event => requestAnimationFrame(() => setTimeout(
    () => done(performance.now() - event.timeStamp))), { once: true })))"""


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def task_record(kind: int, body: bytes, pid: int, time: int) -> bytes:
    return record(kind, body + bytes(8 - len(body) % 8) * (kind != FORK)
                  + struct.pack("<iiQ", pid, pid, time))


def name(pid: int, time: int, text: str) -> bytes:
    return task_record(COMM, struct.pack("<ii", pid, pid) + text.encode(),
                       pid, time)


def opening() -> bytes:
    """Start a perf stream with one process, which has mapped LIBRARY."""
    attr = struct.pack("<II5Q", 1, 128, 0, PERIOD, IP_TID_TIME_CHAIN, 0,
                       SAMPLE_ID_ALL).ljust(136, b"\0")
    mapping = struct.pack("<ii3Q", PID, PID, START, 1 << 24, 0)
    return (b"PERFILE2" + struct.pack("<Q", 16) + record(ATTR, attr)
            + name(PID, 1, "main")
            + task_record(MMAP, mapping + bytes(LIBRARY), PID, 2))


def sample(pid: int, tid: int, time: int, chain: bytes) -> bytes:
    return record(SAMPLE, chain[:8] + struct.pack(
        "<iiQQQ", pid, tid, time, len(chain) // 8 + 1, USER_CONTEXT) + chain)


def chains(count: int) -> list[bytes]:
    """Return distinct stacks.  Each branches off an earlier one."""
    symbols = subprocess.check_output(["nm", "-S", LIBRARY], text=True)
    places = [struct.pack("<Q", START + int(words[0], 16) + offset)
              for words in map(str.split, symbols.splitlines())
              if len(words) == 4 and words[2] in "tT"
              for offset in range(8, int(words[1], 16), 64)]
    made = [b"".join(random.choices(places, k=DEPTH))]
    while len(made) < count:
        own = min(DEPTH - 1, 1 + int(random.expovariate(1 / 6)))
        made.append(b"".join(random.choices(places, k=own))
                    + random.choice(made)[8 * own:])
    return made


def many_samples() -> Iterator[bytes]:
    stacks = chains(STACKS)
    for i in range(SAMPLES):
        yield sample(PID, PID + i % THREADS, PERIOD + i * PERIOD // THREADS,
                     random.choice(stacks))


def many_processes() -> Iterator[bytes]:
    stacks = chains(1000)
    for i in range(1, PROCESSES + 1):
        pid, time = PID + i, i * PERIOD
        yield (task_record(FORK, struct.pack("<4iQ", pid, PID, pid, PID, time),
                           pid, time)
               + name(pid, time + 1, f"job{i}")
               + sample(pid, pid, time + 2, random.choice(stacks)))


def make_page(tool: str, path: str, records: Iterator[bytes]) -> str:
    with open("perf.data", "wb") as out:
        out.write(opening())
        for i, data in enumerate(records):
            out.write(data + record(ROUND, b"") * (i % 1000 == 0))
    subprocess.run([tool, "-i", "perf.data", "-o", path], check=True,
                   stderr=subprocess.DEVNULL)
    return Path(path).absolute().as_uri()


def main_thread(browser: Any) -> float:
    """Return the milliseconds of CPU time that the page's thread has used."""
    reply = browser.send("DevTools", cmd="Performance.getMetrics", params={})
    return float(next(1000 * metric["value"] for metric in reply["metrics"]
                      if metric["name"] == "ThreadTime"))


@contextlib.contextmanager
def new_browser() -> Iterator[Any]:
    """An earlier page's garbage would be collected in the next one's time."""
    with importlib.import_module("browser").Chromium() as browser:
        browser.resize(1920, 1080)
        browser.send("DevTools", cmd="Performance.enable", params={})
        yield browser


def load(browser: Any, url: str, samples: int) -> Times:
    browser.open(url)
    time: float = browser.evaluate(SINCE_LOADING)
    shown = browser.evaluate("document.getElementById('amount').innerText")
    if not shown.startswith(f"{samples:,} samples"):
        sys.exit(f"{url} shows {shown}")
    return time, main_thread(browser)


def redraw(browser: Any, step: int) -> Times:
    """Select most of the samples, which leaves the most to draw."""
    browser.evaluate(SINCE_RELEASE)
    left, y = browser.evaluate("""(({ x, y }) => [x, y + 5])(
        document.getElementById("axis").getBoundingClientRect())""")
    before = main_thread(browser)
    browser.pointer((left + 20 + 10 * step, y), "Down", (1850, y), "Up")
    time: float = browser.evaluate("window.redrawn")
    if "range=" not in browser.evaluate("location.hash"):
        sys.exit("No range was selected.")
    return time, main_thread(browser) - before


def row(title: str, times: list[Times], bound: int) -> Row:
    elapsed = statistics.median(each[0] for each in times)
    cpu = statistics.median(each[1] for each in times)
    return Row(title, f"<= {bound}", f"{elapsed:.0f} ms ({cpu:.0f} of CPU)",
               elapsed <= bound)


def main() -> int:
    tool = find_tool()
    sys.path.append(str(TOP / "tests/page"))
    random.seed(1)
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        samples = make_page(tool, "samples.html", many_samples())
        processes = make_page(tool, "processes.html", many_processes())
        loads = []
        for _ in range(3):
            with new_browser() as browser:
                loads.append(load(browser, processes, PROCESSES))
        rows = [row(f"loading {PROCESSES:,} processes", loads, LOAD_MS)]
        for view, state in VIEWS.items():
            with new_browser() as browser:
                load(browser, f"{samples}#{state}", SAMPLES)
                rows.append(row(f"range of {SAMPLES:,} samples, {view}",
                                [redraw(browser, step) for step in range(5)],
                                REDRAW_MS))
    return print_rows(rows)


if __name__ == "__main__":
    sys.exit(main())
