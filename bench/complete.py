# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the percentage of complete stacks in each tool's output.

As in the replay, a peer's stack is complete if it ends in the entry code of
a program or of the dynamic linker.  perf often stops in libc's start-up code,
just short of that, and is given the benefit.
"""

import functools
import json
import re
import struct
from pathlib import Path

ENTRY_SIZE = 64
PT_LOAD = 1
MARKERS = ("[truncated]", "[no unwind info]", "[missing file]", "[bad frame]",
           "[too deep]")


@functools.cache
def entries(path: str) -> list[int]:
    """Return a file's entry point, as an address and from its start."""
    if not Path(path).is_file():
        return []
    with open(path, "rb") as file:
        head = file.read(4096)
    entry, phoff = struct.unpack_from("QQ", head, 24)
    while struct.unpack_from("I", head, phoff)[0] != PT_LOAD:
        phoff += 56
    return [entry, entry - struct.unpack_from("Q", head, phoff + 16)[0]]


def is_root(path: str, address: int) -> bool:
    return any(0 <= address - entry < ENTRY_SIZE for entry in entries(path))


def percent(verdicts: list[bool]) -> float:
    return round(100 * sum(verdicts) / max(len(verdicts), 1), 2)


def of_folded(path: Path) -> float:
    verdicts = []
    for line in path.read_text(errors="replace").splitlines():
        stack, count = line.rsplit(" ", 1)
        verdicts += [stack.split(";")[1] not in MARKERS] * int(count)
    return percent(verdicts)


def of_perf_script(path: Path) -> float:
    verdicts = []
    for sample in path.read_text(errors="replace").strip().split("\n\n"):
        last = re.fullmatch(r"\s+([0-9a-f]+) (.*) \((.*)\)",
                            sample.rsplit("\n", 1)[-1])
        verdicts.append(last is not None
                        and (last[2].startswith("__libc_start_")
                             or is_root(last[3], int(last[1], 16))))
    return percent(verdicts)


def of_samply(path: Path) -> float:
    profile = json.loads(path.read_bytes())
    verdicts = []
    for thread in profile["threads"]:
        stacks, frames = thread["stackTable"], thread["frameTable"]
        rooted: list[bool] = []
        for prefix, frame in zip(stacks["prefix"], stacks["frame"]):
            if prefix is not None:
                rooted.append(rooted[prefix])
                continue
            resource = thread["funcTable"]["resource"][frames["func"][frame]]
            rooted.append(resource >= 0 and is_root(
                profile["libs"][thread["resourceTable"]["lib"][resource]]
                ["path"], frames["address"][frame]))
        verdicts += [stack is not None and rooted[stack]
                     for stack in thread["samples"]["stack"]]
    return percent(verdicts)
