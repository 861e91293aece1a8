# SPDX-License-Identifier: GPL-3.0-or-later
"""Comparing two profiles."""
import random
import re
from collections import Counter
from pathlib import Path

import pprof
from harness import FOLDED, HERE, TestCase, build, record, total

NO_CHANGE = 'No change is beyond sampling noise'
PROGRAM = {f'main;f{i % 7};g{i}': 1 / (1 + i) for i in range(200)}


def run(seed, length=5000, **factors):
    """Return the samples of PROGRAM with some functions slower."""
    weights = [weight * factors.get(stack.rpartition(';')[2], 1)
               for stack, weight in PROGRAM.items()]
    count = round(length * sum(weights) / sum(PROGRAM.values()))
    return Counter(random.Random(seed).choices([*PROGRAM], weights, k=count))


class Diff(TestCase):
    def diff(self, before, after, *arguments, **options):
        Path('base').write_bytes(pprof.profile(before))
        return self.tool(pprof.profile(after, start=0x7000), '--diff=base',
                         *arguments, **options).decode()

    def changes(self, before, after):
        """Return the functions whose own time is said to have changed."""
        report = self.diff(before, after)
        table = re.search(r'(?s)themselves\n(.*?)\n\n', report)
        self.assertEqual(NO_CHANGE in report, 'Largest' not in report)
        return re.findall(r'([-+]).*% +(\w+)  \(app\)',
                          table[1] if table else '')

    def test_same_program(self):
        for seed in range(20):
            length = (300, 5000, 5500, 20000)[seed % 4]
            self.assertIn(NO_CHANGE, self.diff(run(-1), run(seed, length)))

    def test_all_slower(self):
        report = self.diff({'a': 500}, {'a': 1000})
        self.assertIn('but for that of the whole', report)
        self.assertRegex(report, r'\+0.500s .* in all')

    def test_regressions(self):
        self.assertEqual(self.changes(run(1), run(2, g0=2)), [('+', 'g0')])
        self.assertEqual(self.changes(run(1), run(2, g9=4, g3=0)),
                         [('+', 'g9'), ('-', 'g3')])
        # In a run of another length, and where one function is nearly all.
        self.assertEqual(self.changes(run(1), run(2, 20000, g5=3))[0],
                         ('+', 'g5'))
        self.assertEqual(
            self.changes({'a': 950, 'b': 50}, {'a': 1900, 'b': 52}),
            [('+', 'a')])
        self.assertEqual(self.changes({'a': 500, 'b': 3}, {'a': 500, 'b': 9}),
                         [])

    def test_several_regressions(self):
        self.assertEqual(self.changes({'a': 4500, 'b': 4400, 'c': 1000},
                                      {'a': 9000, 'b': 8800, 'c': 1000}),
                         [('+', 'a'), ('+', 'b')])

    def test_unnamed(self):
        build('app', '-O2', '-s')
        self.tool(record('./app spin'), '-onew.pb.gz')
        page = self.tool(None, '--diff=new.pb.gz', '--output-format=html',
                         path='new.pb.gz')
        self.assertIn(b'app+0x', page)

    def test_folded(self):
        self.assertEqual(
            self.diff({'m;b': 2, 'm;a': 1, 'm': 7}, {'m;c': 4, 'm;b': 3},
                      FOLDED),
            'app;m 7 0\napp;m;a 1 0\napp;m;b 2 3\napp;m;c 0 4\n')

    def test_pprof(self):
        self.diff(run(1, 300), run(2, 300, g0=2), '-odiff.pb.gz')
        self.assertEqual(pprof.top('diff.pb.gz'),
                         pprof.top('-diff_base=base', 'input'))
        self.assertIn('of 300ms total', pprof.go('tool', 'pprof', '-top',
                                                 'diff.pb.gz'))

    def test_rebuilt(self):
        build('app', '-O2', '-no-pie')
        self.tool(record('./app spin'), '-obefore.pb.gz')
        build('app')
        after = record('./app spin noise noise noise')
        lines = self.tool(after, '--diff=before.pb.gz', FOLDED).decode()
        self.assertRegex(lines, r';middle;leaf_a [1-9]\d+ [1-9]\d+\n')
        self.assertRegex(lines, r';make_noise 0 [1-9]\d+\n')
        self.assertRegex(self.tool(after, '--diff=before.pb.gz').decode(),
                         r'themselves\n.*\n(.*\n)?.*\+.* make_noise ')
        self.assertIn(NO_CHANGE, self.tool(after, '--diff=perf.data').decode())

    def test_bad_requests(self):
        self.diff({'a': 1}, {'a': 1}, '--output-format=script', status=64)
        self.tool(None, '--diff=base', '-o./base', status=2)
        self.assertIn('would overwrite the base', self.said)
        self.tool(None, '--diff=absent', '-ono.txt', status=2)
        self.assertFalse(Path('no.txt').exists())
        # A capture knows no times, but its samples compare.
        self.assertIn(b' 1 0\n', self.tool(None, '--diff=base', FOLDED,
                                           path=HERE / 'released/app.syscap'))
        # The run is not lost for a base of another kind.
        Path('base').write_bytes(
            pprof.profile({'a': 1}).replace(b'cpu', b'i/o'))
        self.assertEqual(total(self.fold(None, '--diff=base', status=2)), 1)
        self.assertIn('cannot compare cpu with i/o', self.said)
