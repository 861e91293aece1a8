#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Run the benchmarks.  docs/performance.md gives the method.

usage: run.py [record] [PART...] [docs]

The parts are clients, library, sharing, calls, folded, large, whole, sysprof,
inline, growth, helper, page, live, wall, stitch and long; "all", or no
argument, runs each.  "record" first throws away the recordings, and "docs"
writes the latest figures into docs/performance.md and README.md.  Exits with 1
if a target of targets.py is missed, or if a client's output differs.
"""

import json
import os
import platform
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import clients
import large
import library
import sysprof
import sysprof_helper
import tool
import whole_cost
from common import TOP, WORK, Figures, run
from publish import publish
from tables import markdown, tables
from targets import verdicts

PARTS = {"clients": clients.clients,
         "library": library.unwinding, "sharing": library.sharing,
         "calls": library.calls, "folded": tool.folded,
         "large": large.large, "whole": whole_cost.whole_cost,
         "sysprof": sysprof.streams, "inline": tool.inline,
         "growth": tool.growth, "helper": sysprof_helper.helpers}
# These print their own tables.
SCRIPTS = {"page": "page.py",
           "live": "live_cost.py", "wall": "wall_cost.py",
           "stitch": "whole_stacks.py",
           "long": "long_runs.py"}
RESULTS = WORK / "results.json"


def machine() -> str:
    model = re.findall(r"model name\s*: (.*)",
                       Path("/proc/cpuinfo").read_text())[0]
    versions = [f"gcc {run('gcc', '-dumpfullversion').stdout.strip()}",
                "perf " + run("perf", "--version").stdout.split()[-1],
                *(path.name.replace("-", " ") for path in WORK.glob(
                    "crates/usr/share/cargo/registry/framehop-*"))]
    samply = WORK / "samply/bin/samply"
    if samply.exists():
        versions.append(run(samply, "--version").stdout.strip())
    return textwrap.fill(
        f"Measured on {len(os.sched_getaffinity(0))} CPUs ({model}) under "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, with "
        f"{', '.join(versions)}.", 79)


def main(wanted: set[str]) -> int:
    if not wanted <= {*PARTS, *SCRIPTS, "all", "record", "docs"}:
        sys.exit(__doc__)
    if platform.machine() != "x86_64":
        sys.exit("The benchmarks are for x86_64.")
    if "all" in wanted or wanted <= {"record"}:
        wanted |= {*PARTS, *SCRIPTS}
    for name in ("DEBUGINFOD_URLS", "ELFUTILS_NO_CACHE", "MAKEFLAGS",
                 "MAKELEVEL"):
        os.environ.pop(name, None)
    os.environ["CCACHE_DISABLE"] = "1"
    WORK.mkdir(parents=True, exist_ok=True)
    if "record" in wanted:
        for path in WORK.glob("*.data"):
            path.unlink()

    latest = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results: Figures = {}
    for name, part in PARTS.items():
        if name in wanted:
            results[name] = part()
            latest.setdefault(name, {}).update(results[name])
            latest["machine"] = machine()
            RESULTS.write_text(json.dumps(latest, indent=1))

    text = "\n".join(markdown(table) for table in
                     [*tables(results).values(), *verdicts(results)]
                     if len(table) > 1)
    print(text, flush=True)
    missed = "MISSED" in text or "DIFFERS" in text
    for name, script in SCRIPTS.items():
        if name in wanted:
            missed |= subprocess.call([sys.executable,
                                       TOP / "bench" / script]) != 0
    if "docs" in wanted:
        if not latest:
            sys.exit("Nothing has been measured yet.")
        publish(latest)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(set(sys.argv[1:])))
