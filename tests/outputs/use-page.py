# SPDX-License-Identifier: GPL-3.0-or-later
"""Use the pages that run-html.sh has written, as a person would."""

import json

from browser import Browser


def expect(got, wanted):
    assert got == wanted, f"got {got!r}, not {wanted!r}"


def text(page, name):
    return page.evaluate(f"document.getElementById('{name}').innerText")


def boxes(page, selector="#labels div"):
    """Return the text, middle and width of each element."""
    return page.evaluate(f"""[...document.querySelectorAll('{selector}')].map(
        e => {{ const r = e.getBoundingClientRect();
                return [e.textContent, r.x + r.width / 2, r.y + r.height / 2,
                        r.width]; }})""")


def middle(page, name):
    return next(box[1:3] for box in boxes(page) if box[0] == name)


def rows(page):
    """Return the picture from the top, as names with their percent width."""
    found = boxes(page)
    whole = max(box[3] for box in found)
    return [" ".join(f"{name}={round(100 * (width + 1) / (whole + 1))}"
                     for name, _, y, width in found if y == top)
            for top in sorted({box[2] for box in found})]


def pixel(page, name):
    x, y = middle(page, name)
    return page.evaluate(f"""{{ const c = document.querySelector('canvas');
        const r = c.getBoundingClientRect();
        [...c.getContext('2d').getImageData({x} - r.x, {y} - r.y, 1, 1).data];
        }}""")


def choose(page, name, option):
    page.evaluate(f"""{{ const s = document.getElementById('{name}');
        s.value = {json.dumps(option)};
        s.dispatchEvent(new Event('change')); }}""")


def expect_quiet(page):
    """The page has loaded nothing else, and nothing has failed."""
    expect(len(page.seen("Network.requestWillBeSent")), 1)
    expect(page.seen("Runtime.exceptionThrown"), [])
    expect([e for e in page.seen("Log.entryAdded")
            if e["entry"]["level"] == "error"], [])


def zoom(page):
    whole = ["parse=25", "parse=6 parse=40 reply=15 work=25",
             "work=6 serve=65 work=25", "[truncated]=6 main=65 start=25",
             "server=75 worker=25", "all=100"]
    expect(rows(page), whole)
    page.click(*middle(page, "serve"))
    expect(rows(page), ["parse=62 reply=23", "serve=100", "main=100",
                        "server=100", "all=100"])
    page.press("ArrowUp")
    expect(rows(page)[0], "parse=100")
    page.press("ArrowRight")
    expect(rows(page)[0], "reply=100")
    page.click(*boxes(page, "#reset")[0][1:3])
    expect(rows(page), whole)


def search(page):
    before = pixel(page, "serve"), pixel(page, "main")
    expect(before[0][3], 255)
    for query, share in (("work", "32.0%"), ("^(serve|start)$", "90.0%"),
                         ("[truncated]", "6.0%"), ("(", "0.0%")):
        page.press("/")
        page.type(query)
        expect(text(page, "matched"), share + " matched")
        expect(pixel(page, "serve") != before[0], "serve" in query)
        expect(pixel(page, "main"), before[1])
        page.press("Escape")
        page.click(5, 5)


def plain(page):
    page.open("plain.html")
    expect(text(page, "summary"), "100 samples (100 ms) of cpu-clock \xb7 "
           "10.0% incomplete stacks \xb7 5.0% inferred")
    page.point(*middle(page, "serve"))
    expect(text(page, "tooltip").split("\n"),
           ["serve", "JIT code \xb7 [jit]", "65 samples (65 ms), 65.0% of all",
            "Self: 10 samples (10 ms)"])
    zoom(page)
    search(page)

    page.click(*boxes(page, "#invert")[0][1:3])
    expect(rows(page)[:3], ["all=100", "parse=71 reply=17 serve=10",
                            "serve=40 work=31 serve=15 main=10"])
    choose(page, "process", "server 10 (75.0%)")
    expect(rows(page)[1], "parse=87 serve=13")
    choose(page, "thread", "worker 11 (25.0%)")
    expect(rows(page)[1:3], ["parse=100", "work=100"])
    expect(text(page, "summary"), "25 samples (25 ms) of cpu-clock \xb7 "
           "0.0% incomplete stacks \xb7 20.0% inferred")
    expect_quiet(page)


def hostile(page):
    page.open("hostile.html")
    expect(text(page, "title"), "</title><b>\\x0a")
    for name in ("#</script>", "</script><script>window.hacked=1</script>",
                 "<!--<script>", '<img src=x onerror="window.hacked=1">',
                 "one;two", "\\xff\\xfe", 'caf\xe9 \U0001f525 "\\',
                 "__proto__"):
        page.point(*middle(page, name))
        expect(text(page, "tooltip").split("\n")[0], name)
    expect(page.evaluate("window.hacked"), None)
    expect(page.evaluate("abbreviations('a::b<c<d>, e::f>::operator<<')"),
           ["a::b<c<d>, e::f>::operator<<", "a::b::operator<<",
            "b::operator<<", "operator<<"])
    expect_quiet(page)


def weighted(page):
    page.open("weighted.html")
    assert text(page, "summary").startswith("4 samples (100 events) of faults")
    expect(rows(page)[0], "much=85 often=15")
    page.point(*middle(page, "often"))
    expect(text(page, "tooltip").split("\n")[2],
           "3 samples (15 events), 15.0% of all")
    expect_quiet(page)


def empty(page):
    page.open("empty.html")
    expect(text(page, "summary"), "0 samples \xb7 0.0% incomplete stacks")
    expect_quiet(page)


def large(page):
    """What is drawn is bounded by the window, and zooming reaches the rest."""
    page.open("large.html")
    assert text(page, "summary").startswith("100,000 samples")
    assert len(boxes(page)) < 100
    for name in "a3", "b1", "c4", "d1", "e5":
        page.click(*middle(page, name))
    page.point(*middle(page, "e5"))
    assert "1 sample (1 ms)" in text(page, "tooltip")
    page.press("/")
    page.type("e5")
    expect(text(page, "matched"), "10.0% matched")
    expect_quiet(page)


def wide(page):
    """No callee of main is as wide as a pixel."""
    page.open("wide.html")
    x, y = middle(page, "main")
    page.point(x, y - 18)
    assert "narrow frames" in text(page, "tooltip")
    page.click(x, y - 18)
    assert " f2500=3 " in rows(page)[0], rows(page)
    expect_quiet(page)


with Browser(width=1400) as browser:
    for check in plain, hostile, weighted, empty, large, wide:
        check(browser)
