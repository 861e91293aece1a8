# SPDX-License-Identifier: GPL-3.0-or-later
"""Fold edits of base files into a patch.  scripts/refresh runs this.

usage: fold.py PATCHES NAME EDITED-TREE VERSION=PRISTINE-TREE... -- FILE...

The edits were made to the first VERSION, and are carried over to each other
one that they apply to exactly.  A VERSION with no tree is left as it is.
A file's diff is kept in PATCHES/NAME where all versions have the same, and
otherwise in each PATCHES/VERSION/NAME.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


class Rejected(Exception):
    pass


def read(path: Path) -> str:
    return path.read_bytes().decode("latin-1") if path.exists() else ""


def run(command: list[str], old: str, given: str) -> tuple[int, str]:
    """Run COMMAND with a file that holds OLD, and GIVEN as its input."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(old.encode("latin-1"))
        file.flush()
        done = subprocess.run([word or file.name for word in command],
                              input=given.encode("latin-1"),
                              capture_output=True)
    return done.returncode, done.stdout.decode("latin-1")


def diff(name: str, old: str, new: str) -> str:
    return run(["diff", "-up", f"-La/{name}", f"-Lb/{name}", "", "-"],
               old, new)[1]


def apply(old: str, change: str, fuzz: int = 0) -> str:
    if not change:
        return old
    status, new = run(["patch", "-sf", f"-F{fuzz}", "-r-", "-o-", ""],
                      old, change)
    if status != 0:
        raise Rejected
    return new


class Part:
    """A file in PATCHES: a header, which may be empty, and diffs by file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header, *diffs = re.split(r"(?m)^(?=--- a/)", read(path))
        self.diffs: dict[str, str] = {text.split()[1][2:]: text
                                      for text in diffs}

    def save(self) -> None:
        text = self.header + "".join(self.diffs[file]
                                     for file in sorted(self.diffs))
        if text == read(self.path):
            return
        print(f"Refreshed {self.path}")
        if text:
            self.path.parent.mkdir(exist_ok=True)
            self.path.write_bytes(text.encode("latin-1"))
        else:
            self.path.unlink()


class Patch:
    def __init__(self, folder: Path, name: str, versions: list[str]) -> None:
        self.name = name
        self.shared = Part(folder / name)
        self.own = {version: Part(folder / version / name)
                    for version in sorted(versions)}

    def get(self, version: str, file: str) -> str:
        return (self.shared.diffs | self.own[version].diffs).get(file, "")

    def put(self, version: str, file: str, change: str) -> None:
        changes = {each: self.get(each, file) for each in self.own}
        changes[version] = change
        for part in self.shared, *self.own.values():
            part.diffs.pop(file, None)
        if len({unnumbered(text) for text in changes.values()}) == 1:
            parts = [(self.shared, next(iter(changes.values())))]
        else:
            parts = [(self.own[each], changes[each]) for each in changes]
        for part, text in parts:
            if text:
                part.diffs[file] = text


def unnumbered(change: str) -> str:
    return re.sub(r"(?m)^@@.*", "@@", change)


def history(series: list[Patch], version: str, tree: Path,
            file: str) -> list[str]:
    """Return FILE as it is before the series, and after each patch."""
    states = [read(tree / file)]
    for patch in series:
        states.append(apply(states[-1], patch.get(version, file)))
    return states


def fold(series: list[Patch], first: int, version: str, file: str,
         states: list[str], edited: str) -> None:
    """Make the series end in EDITED, with the edit in series[FIRST]."""
    edit = diff(file, states[-1], edited)
    folded = {state: edited if state == states[-1] else apply(state, edit, 3)
              for state in set(states[first + 1:])}
    new = states[:first + 1] + [folded[state] for state in states[first + 1:]]
    for patch, before, after in zip(series, new, new[1:]):
        change = diff(file, before, after) if before != after else ""
        if unnumbered(change) != unnumbered(patch.get(version, file)):
            patch.put(version, file, change)


def main() -> None:
    folder, name, edited_tree, *rest = sys.argv[1:]
    end = rest.index("--")
    trees = dict(word.split("=", 1) for word in rest[:end])
    names = re.sub("#.*", "", read(Path(folder, "series"))).split()
    series = [Patch(Path(folder), each, list(trees)) for each in names]
    first = names.index(name)
    version, *others = (each for each in trees if trees[each])

    for file in rest[end + 1:]:
        states = history(series, version, Path(trees[version]), file)
        edited = read(Path(edited_tree, file))
        try:
            fold(series, first, version, file, states, edited)
        except Rejected:
            sys.exit(f"The edit of {file} does not apply after {name}.\n"
                     "Nothing was changed.  Move it, or name a later patch.")
        edit = diff(file, states[-1], edited)
        for other in others:
            try:
                states = history(series, other, Path(trees[other]), file)
                fold(series, first, other, file, states,
                     apply(states[-1], edit))
            except Rejected:
                print(f"The edit of {file} does not fit {other}.  If "
                      f"needed, make it there, with BASE={other}.")

    for patch in series:
        for part in patch.shared, *patch.own.values():
            part.save()


if __name__ == "__main__":
    main()
