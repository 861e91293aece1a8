# SPDX-License-Identifier: GPL-3.0-or-later
"""Which lines of which JIT map name the code of a recording."""
import os
import time
from pathlib import Path

import perfdata as p
from harness import TestCase, changed, events, samples
from perfdata import Writer

WRITER = Writer(fields=p.IP | p.TID | p.TIME | p.CHAIN)
# No process has these IDs, nor does another run of this test.
PARENT = 5_000_000 + 2 * os.getpid()
CHILD = PARENT + 1
CODE, MORE = 0x10ab0000, 0x20000000


def event(pid, **fields):
    return changed(samples(events())[0], pid=pid, tid=pid, **fields)


def fork(parent, pid):
    return event(pid, kind=p.FORK, misc=0, parent=parent, parent_tid=parent)


def mapping(pid, start):
    return event(pid, kind=p.MMAP2, start=start, size=4096, offset=0,
                 identity=(0, 0, 0, 0), prot=7, name=b'//anon')


def sample(pid, *chain):
    return event(pid, ip=chain[0], chain=[p.USER, *chain])


class Maps(TestCase):
    def setUp(self):
        self.start = [fork(1, PARENT), mapping(PARENT, CODE)]

    def write_map(self, text, pid=PARENT):
        path = Path(f'/tmp/perf-{pid}.map')
        path.write_text(text)
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def names(self, *run):
        stacks = self.fold(WRITER.file(WRITER.events([*self.start, *run])))
        return sorted(stack.split(';', 2)[2] for stack in stacks)

    def test_spellings(self):
        for text in ('10ab0000 20 good', '0X10AB0000 0X2F good\n',
                     '10ab0000 20 old\r\n10ab0000 20 good\r'):
            self.write_map(text)
            self.assertEqual(self.names(sample(PARENT, CODE)), ['good'], text)

    def test_line_that_a_buffer_has_cut(self):
        self.write_map('\n10ab0000 20 goo'.rjust(4096))
        self.assertEqual(self.names(sample(PARENT, CODE)), ['[anon]'])

    def test_long_names(self):
        self.write_map(f'10ab0000 8 {"a" * 8000}\n10ab0008 8 {"b" * 9000}\n')
        whole, cut = self.names(sample(PARENT, CODE), sample(PARENT, CODE + 8))
        self.assertEqual(whole, 'a' * 8000)
        self.assertRegex(cut, r'^b{8100,}\.\.\.$')

    def test_map_of_earlier_process(self):
        path = self.write_map('10ab0000 20 stale\n')
        # The program was built just before it was recorded.
        slept = time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
        earlier = os.stat('a').st_mtime - slept - 1
        os.utime(path, (earlier, earlier))
        self.assertEqual(self.names(sample(PARENT, CODE)), ['[anon]'])
        self.assertIn('older than its process', self.said)

    def test_forked_child(self):
        """Its parent's map names only the code that it was born with."""
        self.write_map('10ab0000 20 shared\n20000000 20 later\n')
        self.write_map('10ab0010 10 own\n', CHILD)
        ended = changed(fork(1, PARENT), kind=p.EXIT)
        life = [fork(PARENT, CHILD), mapping(PARENT, MORE), ended,
                mapping(CHILD, MORE)]
        self.assertEqual(
            self.names(*life, sample(CHILD, MORE, CODE + 0x11, CODE + 1)),
            ['shared;own;[anon]'])
        other = event(CHILD, kind=p.COMM, misc=1 << 13, name=b'other')
        self.assertEqual(
            self.names(*life, other, mapping(CHILD, CODE),
                       sample(CHILD, CODE)), ['[anon]'])

    def test_our_capture_keeps_generated_code(self):
        self.write_map('10ab0000 10 inner\n10ab0010 10 outer\n')
        self.assertEqual(self.names(sample(PARENT, CODE, CODE + 0x11)),
                         ['outer;inner'])
        self.assertEqual(self.fold(self.tool(None), path='capture'),
                         self.fold(None))
