# SPDX-License-Identifier: GPL-3.0-or-later
"""Write the figures of a run into docs/performance.md, and draw its chart."""

import re

from common import TOP, Figures
from tables import markdown, number, tables

BARS = {"getframes": "this libdwfl", "framehop": "framehop",
        "libunwind": "libunwind", "stock": "stock libdwfl"}
WIDTH, LEFT, RIGHT, HEAD, ROW, GAP = 720, 170, 60, 44, 18, 14
STYLE = ("text{font:12px sans-serif;fill:#24292f}.b{font-weight:bold}"
         ".e{text-anchor:end}")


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


def publish(results: Figures) -> None:
    """Replace what lies between <!-- NAME --> and <!-- end --> comments."""
    texts = {name: markdown(table) for name, table in tables(results).items()
             if len(table) > 1}
    texts["machine"] = results["machine"] + "\n"
    page = TOP / "docs/performance.md"
    page.write_text(re.sub(
        r"(<!-- ([a-z-]+) -->\n)(.*?)(<!-- end -->)",
        lambda found: found[1] + (f"\n{texts[found[2]]}\n" if found[2] in texts
                                  else found[3]) + found[4],
        page.read_text(), flags=re.DOTALL))
    if "library" in results:
        (TOP / "docs/performance.svg").write_text(chart(results["library"]))
