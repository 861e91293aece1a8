# SPDX-License-Identifier: GPL-3.0-or-later
"""Sysprof streams in, and Sysprof captures out."""
import functools
import os
import re
import struct
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from subprocess import PIPE

import feeder
import perfdata
from feeder import frame, frames
from harness import (HERE, PATIENCE, RECORD, TestCase, build, changed, events,
                     parse, read_capture, record, samples, start, total,
                     wait_until)

IN_LIBRARY = ';main;call_library'


@functools.cache
def life():
    """Return a recording of processes that fork, load, exec and end."""
    events()
    build('b', '-DLEAF=leaf_b', '-no-pie')
    build('c', '-DLEAF=leaf_c', '-m32')
    for name in 'xy':
        build(name + '.so', '-DLEAF=leaf_' + name, '-shared', '-fPIC',
              '-Wl,-Bsymbolic')
    return record('./a fork spin dlopen ./x.so dlopen ./y.so '
                  'exec ./c spin exec ./b thread', output='-')


def of_type(some_frames, *kinds):
    return [f for f in some_frames if f[16] in kinds]


class Saved(TestCase):
    def setUp(self):
        self.events = parse(life())
        self.stream = feeder.stream(self.events)

    def assert_life(self, stacks):
        self.assert_whole(stacks, 'leaf_a')
        self.assert_whole(stacks, 'leaf_x', IN_LIBRARY)
        self.assert_whole(stacks, 'leaf_y', IN_LIBRARY)
        self.assert_whole(stacks, 'leaf_c', '^c;_start;.*;main')
        self.assert_whole(stacks, 'leaf_b', r'^b;(?!\[[a-z ]*\]).*')

    def test_replay(self):
        self.assert_life(self.fold(self.stream))
        self.assert_life(self.fold(self.stream, pipe=True))

    def test_feeder_program(self):
        fed = subprocess.run([sys.executable, '-B', HERE / 'feeder.py'],
                             input=life(), stdout=PIPE, check=True)
        self.assertEqual(fed.stdout, self.stream)

    def test_samples_before_their_maps(self):
        self.assert_life(self.fold(feeder.stream(self.events[::-1])))

    def test_capture_is_read_by_sysprof(self):
        capture = self.tool(self.stream)
        read = read_capture(capture)
        self.assertEqual(len(read), len(frames(self.stream)))
        chains = [line[2:] for line in read if line[0] == 'sample']
        in_order = sorted(samples(self.events), key=lambda e: e.time)
        self.assertEqual([int(chain[0]) & 0xffffffff for chain in chains],
                         [e.regs[8] & 0xffffffff for e in in_order])
        # The chains in it are as good an input as the stacks were.
        self.assert_life(self.fold(capture))
        self.assertEqual(self.tool(capture), capture)

    def test_other_frames_pass_through(self):
        odd = [frame(200, 1, 2**62, b'unknown'), frame(1, -1, -1),
               frame(feeder.STACK, 1, 0, b'\xff' * 32), frame(3, 1, 0),
               frame(10, 1, 5, b'\1' * 65504)]
        given = frames(self.stream)
        for i, extra in enumerate(odd):
            given.insert(9 * i, extra)
        capture = self.tool(feeder.header() + b''.join(given))
        self.assertEqual(capture[:256], feeder.header())
        self.assertEqual([f for f in frames(capture) if f[16] != 2],
                         [f for f in given if f[16] != 18 or f in odd])
        self.assertIn('type 18', self.said)

    def test_other_byte_order(self):
        stream = feeder.stream(self.events, order='>')
        expected = self.fold(self.tool(self.stream))
        self.assertEqual(self.fold(self.tool(stream)), expected)

    def test_modes(self):
        self.assertEqual(self.tool(self.stream, '-m', 'passthru'), self.stream)
        self.assertEqual(self.tool(self.stream, '-m', 'none'), feeder.header())
        Path('old.folded').write_text('old 1\n')
        self.tool(self.stream, '-mnone', '-oold.folded')
        self.assertEqual(Path('old.folded').read_text(), 'old 1\n')
        self.assertEqual(self.tool(self.stream, '-mnaive', '-fsysprof'),
                         self.tool(self.stream))

    def test_new_process_with_old_id(self):
        last = max(events(), key=lambda e: getattr(e, 'time', 0))
        late = changed(samples(events())[-9], time=last.time + 1)
        stacks = self.fold(feeder.stream([*events(), late]))
        self.assertEqual(stacks - self.fold(feeder.stream(events())),
                         {f':{late.pid};[no unwind info];[unknown]': 1})

    def test_many_threads(self):
        """Their forks look like those of processes, and no exits follow."""
        first = samples(events())[0]
        forks = b''.join(frame(feeder.FORK, first.pid, first.time,
                               struct.pack('<i', 5_000_000 + i))
                         for i in range(20000))
        stacks = self.fold(feeder.stream(events()) + forks)
        self.assert_whole(stacks, 'leaf_a')

    def test_capture_of_perf_data(self):
        capture = self.tool(life())
        read = read_capture(capture)
        self.assertEqual(len(read), len(frames(capture)))
        self.assertEqual(Counter(line[0] for line in read)['sample'],
                         len(samples(self.events)))
        # The forked child has the map that it inherited.
        child = str(samples(self.events)[-1].pid)
        self.assertIn([child, str(os.stat('a').st_ino), os.path.abspath('a')],
                      [[x[1], *x[4:]] for x in read if x[0] == 'map'])
        self.assert_life(self.fold(capture))

    def test_files_do_not_overlap(self):
        """Sysprof would name the frames of x.so after y.so."""
        read = read_capture(self.tool(life()))
        maps = sorted({(x[1], int(x[2]), int(x[3]), x[5])
                       for x in read if x[0] == 'map'})
        self.assertLessEqual({'x.so', 'y.so'},
                             {Path(x[3]).name for x in maps})
        for one, other in zip(maps, maps[1:]):
            if one[0] == other[0]:
                self.assertLessEqual(one[2], other[1], maps)

    def test_losses_are_logged(self):
        lost = changed(samples(events())[3], kind=perfdata.LOST, count=77)
        writer = perfdata.Writer()
        capture = self.tool(writer.file(writer.events([*events(), lost])))
        self.assertIn('log Sampler Lost 77 samples'.split(),
                      read_capture(capture))

    def test_process_name_with_unsampled_main_thread(self):
        last = samples(events())[-1]
        later = [changed(last, kind=perfdata.COMM, name=b'renamed'),
                 changed(last, kind=perfdata.COMM, name=b'worker', tid=7),
                 changed(last, tid=7)]
        writer = perfdata.Writer()
        capture = self.tool(writer.file(writer.events(events() + later)))
        self.assertEqual(
            [x[2] for x in read_capture(capture) if x[0] == 'process'],
            ['a', 'renamed'])

    def test_kernel_markers(self):
        writer = perfdata.Writer()
        chain = [perfdata.KERNEL, 0xffffffff81000010]
        data = writer.events(changed(e, chain=chain) for e in events())
        for line in read_capture(self.tool(writer.file(data))):
            if line[0] == 'sample':
                self.assertEqual(list(map(int, line[2:5])),
                                 [*chain, perfdata.USER])

    def test_kernel_symbols(self):
        symbol = re.search(r'(?m)^(f\w+) T schedule$',
                           Path('/proc/kallsyms').read_text())
        if symbol is None:
            self.skipTest("the kernel's addresses are hidden")
        writer = perfdata.Writer()
        chain = [perfdata.KERNEL, int(symbol[1], 16) + 1]
        data = writer.events(changed(e, chain=chain) for e in events())
        capture = self.tool(writer.file(data))
        self.assertIn(['file', '1', '/proc/kallsyms'], read_capture(capture))
        self.assertIn(symbol[0].encode() + b'\n', frames(capture)[-1])


class Released(TestCase):
    def test_capture_of_first_release(self):
        """Its program is not here, but its addresses are."""
        data = (HERE / 'released/app.syscap').read_bytes()
        self.assertEqual(self.fold(data),
                         {'app;[missing file]' + ';[app]' * 7: 38})
        self.assertIn('38 samples, 2 processes', self.said)
        self.assertEqual(self.tool(data), data)


class Live(TestCase):
    def test_without_maps(self):
        """The maps come from /proc, again after each dlopen and exec."""
        life()
        steps = ('./a spin pause load ./x.so dlopen ./x.so pause '
                 'exec ./b spin pause')
        with open('live.data', 'wb') as data, open('live.out', 'wb') as out:
            perf = subprocess.Popen(
                f'{RECORD} --call-graph dwarf --no-buffering -k monotonic '
                f'-o - -- {steps}',
                shell=True, stdin=PIPE, stdout=data, stderr=PIPE, bufsize=0)
            tool = start(stdout=out, bufsize=0)
        with perf, tool:
            tool.stdin.write(feeder.header())
            sent = resumed = 0
            for _ in range(3):
                self.assertEqual(perf.stderr.readline(), b'paused\n')
                wait_until(lambda: len(self.samples_since(resumed)) >= 20)
                new = self.samples_since(resumed)
                tool.stdin.write(feeder.stream(new, maps=False)[256:])
                sent += len(new)
                wait_until(lambda: self.answered() == sent)
                resumed = time.monotonic_ns()
                perf.stdin.write(b'\n')
            tool.communicate(timeout=PATIENCE)
        self.assertEqual(tool.returncode, 0)

        # Add the maps, to get names for what was unwound without them.
        others = [e for e in parse(Path('live.data').read_bytes())
                  if e.kind != perfdata.SAMPLE]
        stacks = self.fold(feeder.stream(others)
                           + Path('live.out').read_bytes()[256:])
        for leaf in 'abx':
            whole = f';_start;.*;main;(call_library;)?outer;middle;leaf_{leaf}'
            self.assertGreaterEqual(total(stacks, whole), 10, stacks)

    def samples_since(self, since):
        """perf may be late with earlier ones, whose maps have gone."""
        def parsed():
            try:
                so_far.extend(parse(Path('live.data').read_bytes()))
            except struct.error:
                return False
            return True

        so_far = []
        wait_until(parsed)
        return [e for e in samples(so_far) if e.time > since]

    def answered(self):
        try:
            return len(of_type(frames(Path('live.out').read_bytes()), 2))
        except AssertionError:
            return None

    def test_output_keeps_up(self):
        """With maps too, frames come out while the input stays open."""
        stream = feeder.stream(events())
        with open('live.out', 'wb') as out, start(stdout=out) as tool:
            tool.stdin.write(stream)
            tool.stdin.flush()
            wait_until(lambda: self.answered() == len(samples(events())))
            tool.communicate(timeout=PATIENCE)
