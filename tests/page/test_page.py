# SPDX-License-Identifier: GPL-3.0-or-later
"""Use the pages that run-page.sh has written, in each browser."""

import base64
import json
import os
import unittest
from collections import Counter
from pathlib import Path

import browser
import user
from figures import Folded, as_folded, folded
from user import CONTRAST, number

WHOLE = ["parse=25", "parse=6 parse=40 reply=15 work=25",
         "work=6 serve=65 work=25", "[truncated]=6 main=65 start=25",
         "server=75 worker=25", "all=100"]
SERVE = ["parse=62 reply=23", "serve=100", "main=100", "server=100", "all=100"]
# Folded stacks in nanoseconds, with inlined calls.
REAL = "perf.data", "--inline", "--weight=events"
SPEEDSCOPE = Path(os.environ["SPEEDSCOPE"])


class Both:
    """What browsers may do differently."""

    def assertFigures(self, shown, wanted, unit=1e6):
        """Times have three digits.  Folded stacks join functions that have
        one name or none, so those cannot be compared."""
        rows = Counter(as_folded(name) for name, _ in shown)
        figures = {as_folded(name): number(text) for name, text in shown}
        for name in {*figures, *wanted}:
            if rows[name] <= 1:
                figure = figures.get(name, 0)
                self.assertAlmostEqual(figure, wanted[name] / unit, None, name,
                                       0.02 + abs(figure) / 199)

    def ranking(self, table="#ranking"):
        while self.texts(table + " .more"):
            self.click(table + " .more")
        return self.table(table)

    def assertRanking(self, wanted, unit=1e6):
        rows = self.ranking()
        self.assertFigures([(row[2], row[0]) for row in rows],
                           wanted.selves(), unit)
        self.assertFigures([(row[2], row[1]) for row in rows],
                           wanted.totals(), unit)

    def assertLegible(self):
        for view in "graph", "functions":
            self.click(f"#{view}-tab")
            for theme in self.browser.themes():
                ratio, text = self.browser.evaluate(CONTRAST)
                self.assertGreaterEqual(ratio, 4.5, (theme, text))

    def test_plain_figures(self):
        self.open("plain")
        self.assertEqual(self.rows(), WHOLE)
        self.assertEqual(
            self.text("#summary"),
            "100 samples (100 ms) of cpu-clock 10.0% of the profile has "
            "incomplete stacks, 5.0% inferred ones")
        serve = ("serve generated code \xb7 [jit] 65 samples (65 ms), 65.0% "
                 "of the profile Self: 10 samples (10 ms)")
        self.browser.pointer(self.frame("serve"))
        self.assertEqual(self.text("#tooltip"), serve)

        self.browser.press("Up", "Up", "Up")
        self.assertEqual(self.text("#details").replace("serve", "serve ", 1),
                         serve)
        self.browser.press("Enter")
        self.assertEqual(self.rows(), SERVE)
        self.browser.press("Up", "Right")
        self.assertIn("15.0% of the profile, 23.1% of the zoomed frame",
                      self.text("#details"))
        self.browser.press("Escape")
        self.assertEqual(self.rows(), WHOLE)

        self.browser.click(self.frame("start"), kind="touch")
        self.assertIn("25 samples (25 ms), 25.0% of the profile Inferred: "
                      "20.0% of this frame", self.text("#details"))
        colors = self.colors("start")
        self.assertEqual([len(set(part)) for part in (
            colors[:len(colors) * 3 // 4], colors[-20:])], [1, 2])
        self.assertIn("inferred", self.texts("#legend span"))

    def test_plain_zoom(self):
        self.open("plain")
        # After one click, the middle of "reply" is that of "parse".
        self.browser.click(self.frame("serve"), times=2)
        self.assertEqual(self.rows(), SERVE)
        self.browser.send("Back")
        self.assertEqual(self.rows(), WHOLE)
        self.browser.send("Forward")

        self.click("#invert")
        self.assertEqual(self.rows()[:3], [
            "all=100", "parse=62 reply=23 serve=15",
            "serve=62 serve=23 main=15"])
        self.assertEqual(self.text("#within"), "Only stacks through serve")
        self.click("#invert")
        self.assertEqual(self.rows(), SERVE)
        self.click("#reset")
        self.click("#invert")
        self.assertEqual(self.rows()[:3], [
            "all=100", "parse=71 reply=17 serve=10",
            "serve=40 work=31 serve=15 main=10"])

    def test_plain_search(self):
        self.open("plain")
        before = self.colors("serve"), self.colors("main")
        self.assertEqual(self.search("^(serve|start)$"), "90.0% of the "
                         "profile matches the pattern \xb7 2 found")
        self.assertNotEqual(self.colors("serve"), before[0])
        self.assertEqual(self.colors("main"), before[1])
        self.assertRegex(self.search("[truncated]"), r"^6\.0% .* 1 found")
        self.assertRegex(self.search("("), "invalid pattern: unterminated")

        self.assertRegex(self.search("PARSE"), r"^71\.0% .* 3 found")
        for key, place, samples in (("Enter", 1, 40), ("Enter", 2, 25),
                                    ("Shift Enter", 1, 40),
                                    ("Shift Enter", 3, 6)):
            self.browser.press(key)
            self.assertIn(f"{place} of 3 found", self.text("#matched"))
            self.assertEqual(number(self.text("#details .figures")), samples)

    def test_plain_history(self):
        self.open("plain")
        screens = [self.screen()]
        for step in (lambda: self.click(".pick", "server"),
                     lambda: self.drag(0.2, 0.7),
                     lambda: self.click("#magnify"),
                     lambda: self.browser.click(self.frame("serve")),
                     lambda: self.click("#invert"),
                     lambda: self.search("pa"),
                     lambda: self.click("#functions-tab"),
                     lambda: self.click("td button", "parse")):
            step()
            screens.append(self.screen())
            self.assertNotEqual(screens[-1], screens[-2])
        self.browser.load("Refresh")
        self.assertEqual(self.screen(), screens[-1])
        for way, wanted in (("Back", screens[-2::-1]),
                            ("Forward", screens[1:4])):
            for screen in wanted:
                self.browser.send(way)
                self.assertEqual(self.screen(), screen)

    def test_plain_contrast(self):
        self.open("plain")
        self.browser.click(self.frame("serve"))
        self.assertLegible()

    def test_deep_nothing_jumps(self):
        def heights():
            (_, _, bottom, _), = self.boxes("#frame")
            return {name: round(bottom - y) for name, _, y, _ in self.boxes()}

        self.open("deep")
        x, y = self.frame("f5")
        self.browser.act(dict(type="wheel", id="wheel", actions=[dict(
            type="scroll", x=int(x), y=int(y), deltaX=0, deltaY=-600)]))
        browser.await_true(lambda: "f5" not in (
            now := heights()) and now == heights() == heights())
        before = heights()
        self.browser.click((4, y))
        self.assertEqual(heights(), before)
        self.browser.resize(1300, 650)
        self.assertLessEqual(heights().items(), before.items())
        self.browser.resize(1300, 800)
        self.assertEqual(heights(), before)

    def test_deep_patterns(self):
        self.open("deep")
        self.assertRegex(self.search("[truncated]"), r"^0\.0% .* 0 found")
        self.assertRegex(self.search("(a|a+)+b"), "takes too long")
        self.assertRegex(self.search("f99"), r"^100\.0% ")
        self.click("#next")
        self.assertIn("f99=100", self.rows())

    def test_hostile_names(self):
        names = ("</script><script>window.hacked=1</script>", "<!--<script>",
                 '<img src=x onerror="window.hacked=1">', "one;two",
                 'caf\xe9 \U0001f525 "\\', "__proto__")
        self.open("hostile")
        self.assertEqual(self.text("#title"), "</title><b>\\x0a")
        self.assertIn("#</script>", self.text("#tracks"))
        self.browser.click(self.frame(names[2]))
        self.assertEqual(self.text("#details b"), names[2])
        self.click("#links button", "Source")
        self.assertEqual(self.text("h2"), names[2])
        self.click("#functions-tab")
        self.assertLessEqual(set(names), set(self.texts("td.function")))
        self.assertEqual(self.browser.evaluate(
            "[window.hacked, document.images.length]"), [None, 0])

    def test_real_functions(self):
        stacks = folded(*REAL)
        self.open("real")
        self.click("#functions-tab")
        self.assertRanking(stacks)
        self.assertEqual(self.table("#ranking")[0][2:], ["count", "phases"])
        self.click("th button", "Function")
        names = self.texts("td.function")
        self.assertEqual(names, sorted(names))
        self.click("th button", "Total")
        self.click("th button", "Total")
        totals = [number(row[1]) for row in self.table("#ranking")]
        self.assertEqual(totals, sorted(totals))

        for table, name in ("#ranking", "descend"), ("#callees", "burn"):
            self.click(table + " td button", name)
            self.assertEqual(self.text("h2"), name)
            for side, wanted in (("#callers", stacks.callers(name)),
                                 ("#callees", stacks.callees(name))):
                self.assertFigures([row[::-1] for row in self.ranking(side)],
                                   wanted)
        self.click(".about button", "Find in graph")
        self.assertAlmostEqual(number(self.text("#matched")), 100 * stacks
                               .totals()["burn"] / stacks.all, delta=0.06)

    def test_real_timeline(self):
        self.open("real", "view=functions")
        part = folded(*REAL, "--time", self.drag(0.1, 0.9))
        self.assertLess(part.all, folded(*REAL).all)
        self.assertRanking(part)

        self.click("#everything")
        self.click(".pick", "worker")
        self.click(".pick", "child", holding="Control")
        child, = (name.split()[1] for name in self.texts(".pick span")
                  if name.startswith("child"))
        self.assertRanking(Folded(
            folded(*REAL).only(lambda frames: frames[0] == "worker").stacks
            + folded(*REAL, "--only-pid", child).stacks))
        self.assertIn("share of the selection", self.text("#ranking caption"))
        self.click(".track:nth-child(2) .fold")
        self.assertEqual(len(self.texts(".pick")), 2)


class Firefox(Both, user.User):
    program = browser.Firefox


class Chromium(Both, user.User):
    program = browser.Chromium

    def test_narrow_frames(self):
        self.open("wide")
        x, y = self.frame("main")
        self.browser.click((x, y - 18))
        self.assertIn(" f2500=3 ", self.rows()[0])
        zoomed = self.rows()
        self.browser.load("Refresh")
        self.assertEqual(self.rows(), zoomed)
        self.search("f0007")
        self.browser.press("Enter")
        self.assertIn("f0007=100", self.rows())

    def test_other_weights(self):
        self.open("weighted")
        self.assertEqual(self.text("#amount"),
                         "4 samples (100 events) of faults")
        self.assertEqual(self.rows()[0], "much=85 often=15")
        self.open("empty", "zoom=9.x&tracks=7&range=3,1&function=8&sort=y")
        for view in "functions", "source", "graph":
            self.click(f"#{view}-tab")
            self.assertRegex(self.text("#amount"), "^0 samples")

    def test_stop_reasons(self):
        self.open("cut")
        self.assertEqual(self.text("#amount"),
                         f"{folded('perf.data').all} samples of cpu-clock")
        self.browser.pointer(self.frame("[too deep]"))
        self.assertRegex(self.text("#tooltip p"),
                         "more frames than the limit.*raise --max-frames")
        self.click("#gaps")
        self.assertRegex(self.text("#notes"), r"\[too deep\] [\d.]+% of the "
                         "profile. The stack had more frames")

    def test_many_processes(self):
        self.open("crowd")
        self.assertLess(len(self.texts(".track")), 20)
        self.click(".pick", "p3")
        self.assertEqual(self.rows(), ["main=100", "p3=100", "all=100"])

    def test_waiting(self):
        self.open("wall")
        self.assertIn("waiting", self.texts("#legend span"))
        self.search("^nap$")
        self.browser.press("Enter", "Escape")
        red, _, blue = self.colors("nap")[-1]
        self.assertGreater(blue, red)
        self.click("#functions-tab")
        self.assertRanking(folded("wall.pb.gz"), 1e3)
        # A wait counts only as far as it lies in the range.
        part = self.drag(0.3, 0.7, kind="touch")
        self.assertRanking(folded("wall.pb.gz", "--time", part), 1e3)

    def test_real_with_source(self):
        lines = Path("moved/phases.c").read_text().splitlines()
        line = lines.index("  burn (45); /* </script><b>most</b> */") + 1
        callees = folded(*REAL).callees("first")
        for name, code in ("real", ""), ("source", lines[line - 1]):
            self.open(name)
            self.browser.click(self.frame("first"))
            self.click("#links button", "Source")
            self.assertRegex(self.text("#source caption b"), "/phases.c$")
            rows = {int(row[2]): row for row in self.table("#source")}
            self.assertEqual(rows[line][3], code)
            self.assertFigures(
                [("burn", rows[line][1]), ("descend", rows[line + 1][1])],
                Counter({key: callees[key] for key in ("burn", "descend")}))
        self.assertEqual(rows[line - 2][3], "first (void)")

    def test_differences(self):
        now, base = (folded(name, "--weight=events").totals()
                     for name in ("changed.data", "perf.data"))
        self.open("diff")
        self.assertEqual(self.texts("#legend span")[:3],
                         ["grew", "unchanged", "shrank"])
        self.assertIn("first gone", self.texts("#labels div"))
        # They differ on the axis of blue and yellow, not of red and green.
        for name, sign in ("second", 1), ("first", -1):
            red, green, blue = self.colors(name)[0]
            self.assertGreater(sign * ((red + green) / 2 - blue), 30)

        self.click("#functions-tab")
        now.subtract(base)
        self.assertFigures([(row[4], row[3]) for row in self.ranking()], now)
        self.click("#scaled")
        self.assertRegex(self.text("#amount"), r"\((.*)\) .* base: \1 in")
        self.assertLegible()

    def speedscope(self, path):
        """Return the stacks that speedscope saves once it has read PATH."""
        # This is what its command does.
        script = Path(path + ".js").absolute()
        script.write_text('speedscope.loadFileFromBase64("%s", "%s")' % (
            path, base64.b64encode(Path(path).read_bytes()).decode()))
        self.browser.open(
            f"{SPEEDSCOPE.as_uri()}?{path}#localProfilePath={script}")
        browser.await_true(lambda: " - " in self.browser.evaluate(
            "document.title"))
        self.browser.evaluate("""void (URL.createObjectURL = blob => {
            window.saved = blob;
            HTMLAnchorElement.prototype.click = () => {}; })""")
        self.browser.press("Control s")
        saved = json.loads(self.browser.evaluate("window.saved.text()"))

        stacks = []
        for profile in saved["profiles"]:
            frames, last = [], 0
            for event in profile["events"]:
                stacks.append((frames, event["at"] - last))
                name = saved["shared"]["frames"][event["frame"]]["name"]
                opens = event["type"] == "O"
                frames = frames + [name] if opens else frames[:-1]
                last = event["at"]
        return Folded(stacks), [each["name"] for each in saved["profiles"]]

    @unittest.skipUnless(SPEEDSCOPE.exists(), "needs speedscope")
    def test_speedscope(self):
        stacks = folded("perf.data")
        read, _ = self.speedscope("real.folded")
        for name in "burn", "descend", "main", "work":
            self.assertEqual(read.callers(name), stacks.callers(name))
        self.assertEqual(read.all, stacks.all)

        # It weighs these by the time between samples.
        read, threads = self.speedscope("real.script")
        self.assertLessEqual({"phases", "worker", "child"},
                             {name.split()[0] for name in threads})
        self.assertEqual(set(+read.callers("burn")),
                         set(stacks.callers("burn")))
