# SPDX-License-Identifier: GPL-3.0-or-later
"""The figures that a viewer should show, from the tool's folded stacks."""

import functools
import re
import subprocess
from collections import Counter


def as_folded(name):
    """Folded stacks join the functions of a file that have no name."""
    return re.sub(r"(.*)\+0x\w+$", r"[\1]", name)


class Folded:
    def __init__(self, stacks):
        """Each stack is its frames, from the thread's name on, and a sum."""
        self.stacks = stacks
        self.all = sum(weight for _, weight in stacks)

    def only(self, test):
        return Folded([stack for stack in self.stacks if test(stack[0])])

    def tally(self, keys):
        sums = Counter()
        for frames, weight in self.stacks:
            sums.update(dict.fromkeys(keys(frames), weight))
        return sums

    def selves(self):
        return self.tally(lambda frames: frames[1:][-1:])

    def totals(self):
        return self.tally(lambda frames: frames[1:])

    def callers(self, name):
        return self.tally(lambda frames: [
            a for a, b in zip(frames, frames[1:]) if b == name])

    def callees(self, name):
        return self.tally(lambda frames: [
            b for a, b in zip(frames, frames[1:]) if a == name])


@functools.cache
def folded(path, *options):
    text = subprocess.check_output(
        ["./stacktrace", "-i", path, "--output-format=folded", *options],
        text=True, stderr=subprocess.DEVNULL)
    lines = (line.rsplit(" ", 1) for line in text.splitlines())
    return Folded([(re.sub(r"_\[[ik]\]", "", stack).split(";"), int(weight))
                   for stack, weight in lines])
