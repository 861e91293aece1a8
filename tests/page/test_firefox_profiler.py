# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask profiler-cli about the files that run-firefox-profiler.sh has written.
"""

import json
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from browser import await_true
from figures import as_folded, folded


class Reader(unittest.TestCase):
    def run_reader(self, *words):
        return subprocess.run(
            ["profiler-cli", *words], capture_output=True, text=True,
            env=dict(os.environ, PROFILER_CLI_SESSION_DIR=self.sessions))

    def ask(self, *words):
        done = self.run_reader(*words, "--json")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def load(self, path):
        """Return the threads by name."""
        # The path of its socket must be short.
        self.sessions = self.enterContext(tempfile.TemporaryDirectory())
        self.addCleanup(self.run_reader, "stop", "--all")
        done = self.run_reader("load", path)
        # It waits only half a second for its daemon, which starts regardless.
        if "most likely still starting" in done.stderr:
            await_true(lambda: self.run_reader("status").returncode == 0)
        else:
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return {thread["name"]: thread
                for thread in self.ask("thread", "list")["threads"]}

    def functions(self, thread):
        self.ask("thread", "select", thread["threadHandle"])
        return self.ask("thread", "functions")["functions"]

    def assertTotals(self, functions, stacks, unit):
        """Only the main thread runs these.  Folded stacks are rounded."""
        totals = Counter({f["name"]: f["totalSamples"] for f in functions})
        for name in "first", "descend", "nap":
            self.assertAlmostEqual(totals[name], stacks.totals()[name] / unit,
                                   None, name, 0.1)

    def test_recording(self):
        real = "perf.data", "--inline", "--weight=events"
        threads = self.load("real.json")
        self.assertEqual(
            {name: (thread["processName"], thread["tid"] == thread["pid"])
             for name, thread in threads.items()},
            dict(phases=("phases", True), worker=("phases", False),
                 child=("child", True)))

        child = folded(*real, "--only-pid", threads["child"]["pid"])
        self.assertAlmostEqual(threads["child"]["cpuMs"], child.all / 1e6,
                               delta=1)
        selves = Counter()
        for function in self.functions(threads["child"]):
            selves[as_folded(function["name"])] += round(
                function["selfSamples"] * 1e6)
        self.assertEqual(selves, child.selves())

        functions = self.functions(threads["phases"])
        self.assertTotals(functions, folded(*real), 1e6)
        self.assertIn("phases!count (inl)", self.run_reader(
            "thread", "samples-top-down").stdout)

        first, = (f for f in functions if f["name"] == "first")
        source = self.ask("function", "annotate", first["functionHandle"])
        line, = (line for line in source["srcAnnotation"]["lines"]
                 if "most" in line["sourceText"])
        self.assertEqual(line["sourceText"], Path("phases.c").read_text()
                         .splitlines()[line["lineNumber"] - 1])
        self.assertGreaterEqual(line["totalSamples"] + 1e-3,
                                folded(*real).callees("first")["burn"] / 1e6)

        self.ask("zoom", "push", "0.02,0.06")
        self.assertTotals(self.ask("thread", "functions")["functions"],
                          folded(*real, "--time=0.02,0.06"), 1e6)

    def test_waiting(self):
        functions = self.functions(self.load("wall.json.gz")["phases"])
        self.assertTotals(functions, folded("wall.pb.gz"), 1e3)
        categories = self.ask("thread", "samples")["categoryBreakdown"]
        sums = {c["name"]: c["samples"] for c in categories["categories"]}
        waiting, = (f for f in functions if f["name"] == "[waiting]")
        self.assertGreater(sums["User"], 0)
        self.assertAlmostEqual(sums["Waiting"], waiting["selfSamples"])

    def test_counts_and_names(self):
        threads = json.loads(Path("counts.json").read_text())["threads"]
        self.assertEqual(sum(sum(t["samples"]["weight"]) for t in threads),
                         folded("perf.data").all)
        hostile = json.loads(Path("hostile.json").read_bytes())
        self.assertLessEqual({'caf\xe9 \U0001f525 "\\', "one;two"},
                             set(hostile["shared"]["stringArray"]))
