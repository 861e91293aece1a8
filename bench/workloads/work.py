#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Work for a Python interpreter: everyday use of its standard library.

usage: work.py [CPU_SECONDS]
"""

import argparse
import ast
import copy
import difflib
import inspect
import json
import pickle
import re
import sys
import time
from typing import Any


def tree(depth: int) -> dict[str, Any]:
    children = [tree(depth - 1) for _ in range(3 if depth else 0)]
    return {"name": f"node{depth}", "size": depth / 7, "children": children}


def serialize() -> None:
    data = copy.deepcopy(tree(7))
    json.loads(json.dumps(data))
    json.dumps(data, indent=1, sort_keys=True)
    pickle.loads(pickle.dumps(data))


def translate(source: str) -> None:
    module = ast.parse(source)
    compile(module, "source", "exec")
    ast.unparse(module)


def compare(source: str) -> None:
    words = re.findall(r"\w+", source)
    sorted(words, key=lambda word: (len(word), word.lower()))
    lines = source.splitlines()
    list(difflib.unified_diff(lines, [x.replace("self", "me") for x in lines]))


def main() -> None:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 5
    source = inspect.getsource(argparse)
    while time.process_time() < seconds:
        serialize()
        translate(source)
        compare(source)


if __name__ == "__main__":
    main()
