# SPDX-License-Identifier: GPL-3.0-or-later
"""Write the figures of a run into the README and the page on performance."""

import re
from pathlib import Path

from common import TOP, Figures
from tables import CLIENTS, TOOLS, Table, find, markdown, number, tables

PAGE = TOP / "docs/performance.md"
BLOCK = re.compile(r"(<!-- ([a-z-]+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)
BARS = {"getframes": "this libdwfl", "framehop": "framehop",
        "libunwind": "libunwind", "upstream": "0.196's dwflst_*",
        "stock": "stock libdwfl"}
WIDTH, LEFT, RIGHT, HEAD, ROW, GAP = 720, 170, 60, 44, 18, 14
STYLE = ("text{font:12px sans-serif;fill:#24292f}.b{font-weight:bold}"
         ".e{text-anchor:end}")
# The README's rows, with the keys that they have in a run's figures.
PROGRAMS = {
    "eu-stack": "eu-stack, on many deep threads",
    **{row: CLIENTS[row] for row in ("strace", "perf", "perfparser")},
    "callbacks-warm": "Any caller of `dwfl_getthread_frames`, once warm"}
RIVALS = {"stock": "stock libdwfl", "upstream": "0.196's `dwflst_*`",
          "libunwind": "libunwind", "framehop": "framehop"}


def chart(library: Figures) -> str:
    rates = {workload: {name: 1000 / peers[name]["warm"]
                        for name in BARS if name in peers}
             for workload, peers in library.items()}
    scale = (WIDTH - LEFT - RIGHT) / max(
        rate for group in rates.values() for rate in group.values())
    title = "Million frames unwound in a second of CPU time, warm"
    parts = [f'<text class="b" x="12" y="22">{title}</text>']
    y = HEAD
    for workload, group in rates.items():
        parts.append(f'<text class="b" x="12" y="{y + 11}">{workload}</text>')
        for name, rate in group.items():
            colour = "#0969da" if name == "getframes" else "#8c959f"
            parts += [
                f'<text class="e" x="{LEFT - 8}" y="{y + 11}">{BARS[name]}'
                '</text>',
                f'<rect x="{LEFT}" y="{y}" width="{rate * scale:.1f}" '
                f'height="{ROW - 4}" fill="{colour}"/>',
                f'<text x="{LEFT + rate * scale + 6:.1f}" y="{y + 11}">'
                f'{number(rate)}</text>']
            y += ROW
        y += GAP
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'height="{y}" viewBox="0 0 {WIDTH} {y}" role="img">',
        f"<title>{title}</title><style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def published(name: str) -> Table:
    """Return the rows that the page has in one of its tables."""
    text = next(found[3] for found in BLOCK.finditer(PAGE.read_text())
                if found[2] == name)
    return [[cell.strip() for cell in line.split("|")[1:-1]]
            for line in text.strip().splitlines()[2:]]


def span(ratios: list[float]) -> str:
    return " to ".join(dict.fromkeys(
        f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}"
        for ratio in (min(ratios), max(ratios))))


def programs() -> Table:
    """Sum up the page, which may have clients that this run has not."""
    helpers = [float(row[1].rstrip("%")) for row in published("helper")]
    return [["Program", "Times as fast as on stock libdw"],
            *([label, span([float(row[4].rstrip("x"))
                            for row in published("clients")
                            if row[0] == CLIENTS[key]])]
              for key, label in PROGRAMS.items()),
            ["Sysprof's own unwinding helper",
             span([helpers[0] / helpers[1]])]]


def gain(results: Figures, theirs: str, ours: str) -> str:
    return span([(find(results, theirs, workload) or 0)
                 / (find(results, ours, workload) or 1)
                 for workload in results[theirs.split()[0]]])


def headlines(results: Figures) -> dict[str, Table]:
    found = {"programs": programs()}
    if "library" in results:
        found["unwinders"] = [
            ["Times as fast as", "First pass", "Warm"],
            *([label, *(gain(results, f"library {{}} {peer} {when}",
                             f"library {{}} getframes {when}")
                        for when in ("cold", "warm"))]
              for peer, label in RIVALS.items()
              if peer in results["library"]["cxx"])]
    if "folded" in results:
        found["profilers"] = [
            ["Times as fast as", "From perf.data to stacks"],
            *([TOOLS[peer], gain(results, f"folded {{}} time {peer}",
                                 "folded {} time tool")]
              for peer in ("perf", "samply")
              if peer in results["folded"]["cxx"]["time"])]
    return found


def fill(page: Path, found: dict[str, Table], **texts: str) -> None:
    """Replace what lies between <!-- NAME --> and <!-- end --> comments."""
    texts.update((name, markdown(table)) for name, table in found.items()
                 if len(table) > 1)
    page.write_text(BLOCK.sub(
        lambda block: block[1] + (f"\n{texts[block[2]]}\n" if block[2] in texts
                                  else block[3]) + block[4],
        page.read_text()))


def publish(results: Figures) -> None:
    found = tables(results)
    # A run may have only some of the clients.
    head, *rows = found["clients"]
    merged = {(row[0], row[1]): row for row in published("clients") + rows}
    found["clients"] = [head, *merged.values()]
    fill(PAGE, found, machine=results["machine"] + "\n")
    fill(TOP / "README.md", headlines(results))
    if "library" in results:
        (TOP / "docs/performance.svg").write_text(chart(results["library"]))
