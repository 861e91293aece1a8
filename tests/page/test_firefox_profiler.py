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

    def assertFunctions(self, thread, stacks, unit, delta=1e-3):
        stacks = stacks.only(lambda frames: frames[0] == thread["name"])
        self.assertGreater(stacks.all, 0)
        self.ask("thread", "select", thread["threadHandle"])
        functions = self.ask("thread", "functions")["functions"]
        selves = Counter()
        for function in functions:
            selves[as_folded(function["name"])] += function["selfSamples"]
        totals = {function["name"]: function["totalSamples"]
                  for function in functions}
        for name, weight in stacks.selves().items():
            self.assertAlmostEqual(selves[name], weight / unit, None, name,
                                   delta)
        for name in "main", "descend", "burn", "work":
            self.assertAlmostEqual(totals.get(name, 0),
                                   stacks.totals()[name] / unit, None, name,
                                   delta)
        return {function["name"]: function for function in functions}

    def test_recording(self):
        real = "perf.data", "--inline", "--weight=events"
        threads = self.load("real.json")
        self.assertEqual(
            {name: (thread["processName"], thread["tid"] == thread["pid"])
             for name, thread in threads.items()},
            dict(phases=("phases", True), worker=("phases", False),
                 child=("child", True)))
        self.assertAlmostEqual(
            threads["worker"]["cpuMs"],
            folded(*real).only(lambda frames: frames[0] == "worker").all / 1e6,
            delta=1)
        main = threads["phases"]
        first = self.assertFunctions(main, folded(*real), 1e6)["first"]
        self.assertEqual(first["nameWithLibrary"], "phases!first")
        self.assertIn("phases!count (inl)", self.run_reader(
            "thread", "samples-top-down").stdout)

        source = self.ask("function", "annotate", first["functionHandle"])
        line, = (line for line in source["srcAnnotation"]["lines"]
                 if "most" in line["sourceText"])
        self.assertEqual(line["sourceText"], Path("phases.c").read_text()
                         .splitlines()[line["lineNumber"] - 1])
        self.assertAlmostEqual(line["totalSamples"],
                               folded(*real).callees("first")["burn"] / 1e6)

        end = self.ask("thread", "list")["context"]["rootRange"]["end"] / 1000
        part = f"{end / 4:.4f},{end:.4f}"
        self.ask("zoom", "push", part)
        self.assertFunctions(main, folded(*real, "--time", part), 1e6)

    def test_counts(self):
        worker = self.load("counts.json")["worker"]
        self.assertFunctions(worker, folded("perf.data"), 1)

    def test_waiting(self):
        main = self.load("wall.json.gz")["phases"]
        # Each line of folded stacks is rounded.
        functions = self.assertFunctions(main, folded("wall.pb.gz"), 1e3, 0.5)
        categories = self.ask("thread", "samples")["categoryBreakdown"]
        sums = {c["name"]: c["samples"] for c in categories["categories"]}
        self.assertGreater(sums["User"], 0)
        self.assertAlmostEqual(sums["Waiting"],
                               functions["[waiting]"]["selfSamples"])

    def test_names(self):
        threads = self.load("hostile.json")
        self.assertIn("#</script>", threads)
        self.ask("thread", "select", ",".join(
            thread["threadHandle"] for thread in threads.values()))
        self.assertLessEqual(
            {'caf\xe9 \U0001f525 "\\', "one;two", "__proto__"},
            {f["name"] for f in self.ask("thread", "functions")["functions"]})
