# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure the library, with the programs of bench/replay."""

import sys
from functools import partial

from common import Figures, best_figures, figures, have_peer, program, say
from recordings import WORKLOADS, recording

VARIANTS = ("getframes", "activation", "classic", "getpcs")


def unwinding() -> Figures:
    peers = {name: program("replay-tracker") for name in VARIANTS}
    peers["stock"] = program("replay-stock")
    for name in ("upstream", "framehop", "libunwind"):
        if have_peer(name, f"replay-{name}"):
            peers[name] = program(f"replay-{name}")

    results = {}
    for workload in WORKLOADS:
        path = recording(workload)
        say(f"Replaying {workload}")
        results[workload] = best_figures({
            name: partial(figures, driver, path, name, 2)
            for name, driver in peers.items()})
    return results


def sharing() -> Figures:
    return {workload: figures(program("sharing"), recording(workload))
            for workload in WORKLOADS}


def calls() -> Figures:
    results = best_figures({name: partial(figures, program(f"calls-{name}"))
                            for name in ("tracker", "stock")})
    for key in ("addrinfo_hash", "ptrace_hash"):
        if results["tracker"].pop(key) != results["stock"].pop(key):
            sys.exit(f"The answers differ from stock's: {key}")
    return results
