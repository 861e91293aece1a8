# SPDX-License-Identifier: GPL-3.0-or-later
"""Choosing a part of a run, and rotating its outputs."""
import os
import re
import signal
from collections import Counter
from pathlib import Path

import feeder
import perfdata as p
from harness import (PATIENCE, TestCase, changed, events, samples, stacks_of,
                     start, total, wait_until)
from perfdata import Writer

SECOND = 10**9


def ticking(times):
    """Return events with a sample at each of TIMES, in seconds.  A thread
    named for the whole second takes it."""
    one = samples(events())[0]
    result = [e for e in events() if e.kind in (p.COMM, p.MMAP2)]
    for time in times:
        at = {'tid': 1, 'time': one.time + round(time * SECOND)}
        result += [changed(one, kind=p.COMM, misc=0, name=b'%d' % time, **at),
                   changed(one, **at)]
    return result


def recording(times):
    writer = Writer(room=1024)
    return writer.file(writer.events(ticking(times)))


def seconds_of(stacks):
    return sorted(int(stack.partition(';')[0]) for stack in stacks.elements())


def folded_files(directory):
    return {path.name: stacks_of(path.read_bytes())
            for path in Path(directory).glob('*.folded')}


class Part(TestCase):
    def test_any_input(self):
        data = recording(range(11))
        saved = self.tool(data, '--output-format=pprof')
        for text, wanted in (('2,5', range(2, 5)), ('7.5,', range(8, 11)),
                             (',0.1', [0]), (',', range(11)),
                             ('25%,50%', [3, 4]), ('8,100%', [8, 9, 10])):
            for each in data, saved:
                for pipe in False, True:
                    stacks = self.fold(each, '--time', text, pipe=pipe)
                    self.assertEqual(seconds_of(stacks), [*wanted], text)
            self.assertEqual(total(self.fold(feeder.stream(ticking(range(11))),
                                             '--time', text)), len(wanted))
            script = self.tool(data, '--time', text, '--output-format=script')
            self.assertEqual(script.count(b'leaf_a'), len(wanted))
            self.assertIn(f': {len(wanted)} samples', self.said)

    def test_saved_part(self):
        data = recording(range(11))
        part = self.tool(data, '--time=4,', '--output-format=pprof')
        self.assertEqual(seconds_of(self.fold(part, '--time=1,3')), [5, 6])
        saved = self.tool(data, '--output-format=pprof')
        report = self.tool(data, '--time=2,5', '--output-format=report')
        self.assertRegex(report, rb'100.00% +3.000s ')
        self.assertEqual(self.tool(saved, '--time=2,5'), report)

    def test_bad_requests(self):
        data = recording(range(3))
        for text in '1', '2,1', '1,1', '-1,', 'a,', '1,101%', '1.2.3,', '1,2,':
            self.tool(data, '--time', text, status=64)
        for source in data, self.tool(data, '--output-format=pprof'):
            self.tool(source, '--time=9,', '-onothing.txt')
            self.assertIn('No sample is within --time', self.said)
            self.assertFalse(Path('nothing.txt').exists())
        self.tool(Writer().pipe(b''), '--time=50%,', pipe=True, status=2)
        self.assertIn('give --time in seconds', self.said)


class Rotation(TestCase):
    def test_each_sample_once(self):
        os.mkdir('many')
        data = recording([*(n / 2 for n in range(2000)), 10**6])
        self.tool(data, '--rotate=1', '-omany/%s.folded')
        files = folded_files('many')
        self.assertEqual(len(os.listdir('many')), 1001)
        self.assertEqual(sum(files.values(), Counter()), self.fold(data))
        first = min(int(Path(name).stem) for name in files)
        for name, stacks in files.items():
            self.assertEqual({*seconds_of(stacks)},
                             {int(Path(name).stem) - first})

    def test_no_file_is_replaced(self):
        os.mkdir('same')
        Path('same/x.pb.gz').write_text('old')
        self.tool(recording(range(9)), '--rotate=2', '--time=1,', '-osame/x',
                  '-osame/x.pb.gz', '--output-format=script')
        self.assertEqual(Path('same/x.pb.gz').read_text(), 'old')
        for n in range(1, 5):
            stacks = self.fold(None, path=f'same/x.{n}.pb.gz')
            self.assertEqual(seconds_of(stacks), [2 * n - 1, 2 * n])
        self.assertEqual(Path('same/x.3').read_text().count('leaf_a'), 2)
        self.assertEqual(len(os.listdir('same')), 9)

    def test_bad_requests(self):
        data = recording(range(3))
        self.tool(data, '--rotate=1', status=64)
        self.tool(data, '--rotate=soon', '-ox.txt', status=64)
        self.tool(data, '--rotate=1', '-onone/%s.txt', status=2)
        self.tool(feeder.stream(events()), '--rotate=1', '-o%s', status=2)
        self.assertIn('cannot be rotated', self.said)

    def live(self, directory, options, meanwhile):
        """Sample a program that works, waits until MEANWHILE has returned,
        and works again."""
        events()
        os.mkdir(directory)
        with start(*options, f'-o{directory}/%H%M.folded', '--', './a', 'spin',
                   'pause', 'spin') as tool:
            while b'paused' not in tool.stderr.readline():
                self.assertIsNone(tool.poll())
            meanwhile(tool)
            _, said = tool.communicate(b'x', PATIENCE)
        self.assertEqual(tool.returncode, 0, said)
        files = folded_files(directory)
        self.assertEqual(sorted(files), sorted(os.listdir(directory)))
        stacks = sum(files.values(), Counter())
        self.assertEqual(total(stacks), int(re.search(rb'(\d+) sam', said)[1]))
        self.assert_whole(stacks, 'leaf_a')
        return files

    def test_idle_program(self):
        self.live('idle', ['--rotate=0.1'],
                  lambda _: wait_until(lambda: len(folded_files('idle')) > 3))

    def test_signal(self):
        for directory, options in ('zero', ['--rotate=0']), ('dated', []):
            def ask(tool):
                tool.send_signal(signal.SIGUSR1)
                wait_until(lambda: folded_files(directory))

            files = self.live(directory, options, ask)
            self.assertEqual(len(files), 2)
            # What ran just before the signal is in the first.
            for stacks in files.values():
                self.assertGreaterEqual(total(stacks, 'leaf_a'), 10)
