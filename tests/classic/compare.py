# SPDX-License-Identifier: GPL-3.0-or-later
"""usage: compare.py STOCK-LIBDIR ANSWERS COMMAND...

Run ANSWERS on our libdw and on the unpatched one, and fail at the first
difference that docs/classic-api.md does not list.  Prints the first of our
lines, and then how often each listed difference occurred.
"""

import collections
import contextlib
import functools
import itertools
import os
import re
import subprocess
import sys

STOCK, ANSWERS, *COMMANDS = sys.argv[1:]
LIVE = "process" in COMMANDS
SIGNATURE = int(dict(zip(COMMANDS, COMMANDS[1:])).get("signature", "0"), 0)
SHOWN = 200000
RAX, RBX = "0", "3"
FRAME = re.compile(r"frame (\d+) (\w+) (\w+) (.*)\+(\w+)(.*)")
REGISTER = re.compile(r" (\d+)=(\S+)")
ERROR = re.compile(r" \(1:.*?\)")
LOADING = re.compile(r"find_|found |module ")
X86_64 = re.compile(r" 16=\S+ \(-1:[^)]*\)$")

allowed = collections.Counter()


def start(**environment):
    return subprocess.Popen([ANSWERS, *COMMANDS], stdout=subprocess.PIPE,
                            env={**os.environ, **environment},
                            encoding="latin-1")


def pieces(lines):
    """Cut after each stack, and each symbol that is not part of one."""
    piece = []
    for line in lines:
        piece.append(line[:-1])
        if line.startswith("result") or piece[0].startswith("addr"):
            yield piece
            piece = []
    yield piece


@functools.cache
def inputs(path, offset):
    """Return the registers, and "memory", that a row of CFI reads."""
    text = subprocess.run([ANSWERS, "inputs", path, str(offset)],
                          capture_output=True, text=True).stdout
    return set(re.findall(r"^input (\w+)", text, re.M))


@functools.cache
def machine(path):
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return {62: "x86_64", 3: "i386"}.get(file.read(20)[18])


def only_rax_and_rbx(stock, ours, stock_callee, our_callee):
    """Does stock keep the callee's %rax, and lose its %rbx, and that alone?"""
    def parts(line):
        frame = FRAME.fullmatch(line or "")
        return frame and (frame.groups()[:5], dict(REGISTER.findall(frame[6])),
                          set(ERROR.findall(frame[6])))

    if not (X86_64.search(stock) and X86_64.search(ours)):
        return False
    (head, theirs, errors), (our_head, mine, our_errors) = map(parts,
                                                               (stock, ours))
    if (head != our_head or head[2] == "initial"
            or len(errors | our_errors) > 1):
        return False
    for number, loser, keeper, callee in ((RAX, mine, theirs, stock_callee),
                                          (RBX, theirs, mine, our_callee)):
        lost, kept = loser.pop(number), keeper.pop(number)
        if lost != kept and (lost != "?"
                             or parts(callee)[1].get(number, kept) != kept):
            return False
    return theirs == mine


def why_stacks_part(stock, ours, callee):
    """Name the fix by which two stacks may differ after the frame CALLEE."""
    theirs, mine = FRAME.fullmatch(stock), FRAME.fullmatch(ours)
    if theirs and mine and theirs[3] == mine[3] == "ebl":
        their_pc, pc = int(theirs[2], 16), int(mine[2], 16)
        if their_pc != pc == their_pc & ~SIGNATURE:
            return "fix-aarch64-pauth"
        if their_pc != pc == their_pc % 2**32 and LIVE:
            return "fix-pid-read-32"
    if callee is None:
        return None
    number, _, _, path, offset, _ = FRAME.fullmatch(callee).groups()
    offsets = {int(offset, 16), int(offset, 16) - (number != "0")}
    kind = machine(path)
    read = set().union(*(inputs(path, at) for at in offsets)) if kind else ()
    if kind == "x86_64" and number != "0" and read & {RAX, RBX}:
        return "fix-x86_64-rbx, stacks"
    if kind == "i386" and LIVE and "memory" in read:
        return "fix-pid-read-32"
    return None


def compare(stock_piece, our_piece):
    """Return the first pair of lines that may not differ."""
    callees = None, None
    if allowed["fix-pid-read-32"]:
        # Stock has been in modules that the stack does not go through.
        stock_piece, our_piece = (
            [line for line in piece if not LOADING.match(line)]
            for piece in (stock_piece, our_piece))
    for stock, ours in itertools.zip_longest(stock_piece, our_piece,
                                             fillvalue=""):
        if stock != ours:
            if only_rax_and_rbx(stock, ours, *callees):
                allowed["fix-x86_64-rbx, registers"] += 1
            elif fix := why_stacks_part(stock, ours, callees[1]):
                allowed[fix] += 1
                return None
            else:
                return stock, ours
        if ours.startswith("frame"):
            callees = stock, ours
    return None


def main():
    total = 0
    with contextlib.ExitStack() as processes:
        stock = processes.enter_context(start(LD_LIBRARY_PATH=STOCK))
        # A process has one tracer at a time.
        stock_lines = list(stock.stdout) if LIVE else stock.stdout
        ours = processes.enter_context(start())
        for theirs, mine in itertools.zip_longest(
                pieces(stock_lines), pieces(ours.stdout), fillvalue=[]):
            if total < SHOWN:
                print(*mine, sep="\n")
            total += len(mine)
            if theirs != mine and (lines := compare(theirs, mine)):
                print("Stock:", *theirs[:12], "Ours:", *mine[:12],
                      "These differ:", *lines, sep="\n")
                return 1
    print(f"{total} lines; corrected: {dict(allowed) or 'none'}")
    return stock.returncode or ours.returncode


sys.stdout.reconfigure(encoding="latin-1")
sys.exit(main())
