# SPDX-License-Identifier: GPL-3.0-or-later
"""Profiles that are saved and read back, and the pprof files of others."""
import gzip
import os
import re
import subprocess
from pathlib import Path

import feeder
import perfdata as p
import pprof
from harness import (FOLDED, HERE, TestCase, build, changed, events, record,
                     samples, stacks_of, total)
from pprof import field, message

ENDINGS = 'txt', 'html', 'folded', 'pb.gz', 'json'


def outputs(stem):
    return [f'-o{stem}.{ending}' for ending in ENDINGS]


class Ours(TestCase):
    def assert_read_back(self):
        advice = self.said[re.search(r'(?m)^(?! |\S+: )', self.said).start():]
        self.tool(None, *outputs('second'), path='first.pb.gz')
        for ending in ENDINGS:
            self.assertEqual(Path(f'first.{ending}').read_bytes(),
                             Path(f'second.{ending}').read_bytes(), ending)
        return advice

    def test_without_the_binaries(self):
        build('parent', '-g')
        build('child', '-s')
        record('./parent spin fork exec ./child spin')
        for options in (['--inline'], ['--weight=samples', '--max-frames=4'],
                        []):
            self.tool(None, *outputs('first'), *options, path='perf.data')
            if not options:
                # Several outputs are what each would be alone.
                for name, ending in ('folded', 'folded'), ('report', 'txt'):
                    self.assertEqual(
                        self.tool(None, f'--output-format={name}',
                                  path='perf.data'),
                        Path(f'first.{ending}').read_bytes())
                os.remove('parent')
                os.remove('child')
            self.assertIn(self.assert_read_back(), self.said)
        self.assertRegex(self.said, r'stripped files(.*\n)+.*/child\n')

        report = Path('second.txt').read_text()
        self.assertRegex(report, r'\d\.\d+s +0\.\d+s +\d+  \./parent spin f')
        self.assertRegex(report, r'leaf_a  \(parent\)\n +[\d.]+%  .*prog.c:4')
        self.assertRegex(report, r'child\+0x\w+\n +[\d.]+%  <- child\+0x\w+\n')
        stacks = stacks_of(Path('second.folded').read_bytes())
        self.assertGreater(total(stacks, r'(;\[child\]){4}$'), 10)
        self.assertEqual(
            self.fold(None, '--only-comm=par*', path='first.pb.gz'),
            {s: n for s, n in stacks.items() if s.startswith('parent;')})
        self.assertNotIn(b'source line', self.tool(
            None, '--output-format=report', '--no-lines', path='perf.data'))

    def test_unnamed_functions_have_their_starts(self):
        build('named', '-no-pie')
        subprocess.check_call(['strip', '-o', 'bare', 'named'])
        symbols = subprocess.check_output(['nm', 'named'], text=True)
        leaf, middle = (int(re.search(f'(.*) t {name}\n', symbols)[1], 16)
                        for name in ('leaf_a', 'middle'))
        report = self.tool(record('./bare spin'), '--output-format=report')
        self.assertRegex(report.decode(),
                         rf'  bare\+{leaf:#x}\n.*<- bare\+{middle:#x}\n')
        # Its stacks count once as nameless, however many formats name them.
        said = self.said
        self.tool(None, '-o-', '-ox.txt', '--output-format=script')
        self.assertEqual(self.said, said)

    def test_waits(self):
        subprocess.run([os.environ['STACKTRACE'], '--wall', *outputs('first'),
                        '--', 'sleep', '0.3'], check=True)
        self.said = ''
        self.assert_read_back()
        stacks = stacks_of(Path('first.folded').read_bytes())
        waited = total(stacks, r'^sleep;.*;\[waiting\]$')
        self.assertGreater(waited, 250_000)
        self.assertRegex(Path('first.txt').read_text(),
                         r'Preempted.*\n(.*\n)*( +[\d.]+s){3} +1  sleep\n'
                         r'(.*\n)*Where sleep waits')
        flat, _ = pprof.top('-unit=us', '-tagfocus=comm=sleep',
                            'first.pb.gz')['[waiting]']
        self.assertAlmostEqual(float(flat[:-2]), waited, delta=len(stacks))

    def test_options_of_the_run(self):
        data = p.Writer().file(p.Writer().events(events()))
        self.tool(data, '--weight=events', *outputs('first'))
        self.said = ''
        self.assert_read_back()
        self.tool(None, '--wall', path='first.pb.gz', status=2)
        self.assertIn('saved without --wall', self.said)

    def test_command_line_from_sysprof(self):
        command = b'/usr/bin/server --port 80'
        stream = feeder.stream(
            changed(e, name=command) if e.kind == p.COMM else e
            for e in events())
        report = self.tool(stream, '--output-format=report')
        self.assertIn(b'100.00%  server\n', report)
        self.assertIn(b'  ' + command + b'\n', report)

    def test_cpu_time_of_cycles(self):
        frequency = 1 << 10
        for flags, seconds in (frequency, rb'0\.010s'), (0, b'-'):
            writer = p.Writer(pmu=0, flags=flags)
            saved = self.tool(writer.file(writer.events(
                samples(events())[:10])), '--output-format=pprof')
            self.assertRegex(self.tool(saved), rb'%% +\S+s +%s ' % seconds)

    def test_several_outputs(self):
        data = p.Writer().file(p.Writer().events(events()))
        script = self.tool(data, '--output-format=script')
        self.assertEqual(self.tool(data, '-o-', '-ox.folded', '-ox.syscap.gz',
                                   '--output-format=script'), script)
        self.assertEqual(total(stacks_of(Path('x.folded').read_bytes())),
                         len(samples(events())))
        self.tool(data, '-oy.txt', '-oy.txt', status=64)
        self.tool(data, '-oy.txt', '-onone/y.html', status=2)
        self.assertFalse(Path('y.txt').exists())


class Others(TestCase):
    def assert_as_pprof(self, path, *arguments):
        stacks = self.fold(None, '--weight=samples', *arguments, path=path)
        for name, (flat, cum) in pprof.top('-sample_index=0', path).items():
            frame = ';' + re.escape(name) + r'(_\[[ik]\])?'
            self.assertEqual(total(stacks, frame + '$'), int(flat), name)
            self.assertEqual(total(stacks, frame + '(;|$)'), int(cum), name)
        return stacks

    def test_first_release(self):
        path = HERE / 'released/app.pb.gz'
        self.assertEqual(total(self.assert_as_pprof(path), ';leaf_a$'), 38)
        self.assertRegex(self.tool(None, path=path).decode(),
                         r'^Profile of .*\n38 samples(.*\n)+Processes')
        self.tool(None, '--time=1,', path=path, status=2)
        self.assertIn('has no times', self.said)
        self.tool(None, '-ox.syscap', path=path, status=2)
        self.assertIn('needs a recording', self.said)

    def test_go(self):
        pprof.go('run', HERE / 'profiled.go')
        stacks = self.assert_as_pprof('cpu.pprof')
        self.assertGreater(total(stacks, '^profiled;.*main.main;main.spin'), 0)
        self.assertRegex(self.tool(None, path='cpu.pprof').decode(),
                         r'profiled.go:\d+\n')
        for arguments, amount in (([], 2**20),
                                  (['--only-event=alloc_objects'], 1)):
            stacks = self.fold(None, *arguments, path='heap.pprof')
            self.assertEqual(total(stacks, 'main.hoard$'), amount)
        self.tool(None, '--only-event=cpu', path='heap.pprof', status=2)
        self.assertIn('4. inuse_space (bytes)', self.said)

    def test_forms(self):
        plain = pprof.profile({'main;a': 3, '[truncated];b\x1b': 1})
        halves = gzip.compress(plain[:20]) + gzip.compress(plain[20:])
        for data in plain, gzip.compress(plain), halves:
            for pipe in False, True:
                self.assertEqual(self.tool(data, FOLDED, pipe=pipe),
                                 b'app;[truncated];b\\x1b 1\napp;main;a 3\n')
        self.assertIn(b'25.00% with incomplete', self.tool(plain, '-fpprof'))

    def test_damage(self):
        good = pprof.profile({'main;a': 3})
        packed = gzip.compress(good)
        lines = b''.join([field(4, message(1))] * 1000)
        Path('kept.txt').write_text('old')
        for data, words in (
                (packed[:-9], 'gzip file is cut short'),
                (packed[:-8] + bytes(8), 'gzip file is damaged'),
                (gzip.compress(b'PERFILE2' * 9), "only pprof's are read"),
                (gzip.compress(bytes(20 << 20)), 'expands more than'),
                (good[:-1], 'field is cut short'),
                (good + field(2, message(9, b'\1\1')), 'function is missing'),
                (good + field(2, message(1, 1)), 'one value for each type'),
                (good + field(5, message(1)), 'used twice'),
                (good + field(13, 99), 'string is missing'),
                (pprof.profile({'a': -1}), 'negative values'),
                (good + field(4, message(3) + lines)
                 + field(2, message(b'\3' * 2000, b'\1\1')), 'more frames')):
            self.tool(data, '-okept.txt', status=2)
            self.assertIn(words, self.said)
            self.assertEqual(Path('kept.txt').read_text(), 'old')
