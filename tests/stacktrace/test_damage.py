# SPDX-License-Identifier: GPL-3.0-or-later
"""Input that is empty, foreign, cut, damaged or slow to arrive."""
import os
import random
from pathlib import Path

import feeder
import perfdata as p
from harness import (FOLDED, PATIENCE, TestCase, events, needs_zstd, samples,
                     stacks_of, start, total, unread, wait_until)
from perfdata import Writer

WRITER = Writer(room=1024)


def forms():
    """Yield each form of input, and its records' offsets and events."""
    data = WRITER.events(events())
    for whole, encode in ((feeder.stream(events()), feeder.convert),
                          (WRITER.pipe(data), WRITER.event),
                          (WRITER.file(data), WRITER.event)):
        at = len(whole) - sum(len(encode(event)) for event in events())
        places = []
        for event in events():
            places.append((at, event))
            at += len(encode(event))
        yield whole, places


class Damage(TestCase):
    def test_useless(self):
        for data, words in ((b'', 'is empty'), (b'\x7fELF' * 99, 'neither'),
                            (b'PERF', 'neither'),
                            (feeder.header()[:100], 'header is cut'),
                            (b'PERFILE2', 'header is cut'),
                            (WRITER.file(b'')[:150], 'list of events'),
                            (WRITER.pipe(b'')[:16], 'ends after its header')):
            for pipe in (False, True):
                self.assertEqual(self.tool(data, status=2, pipe=pipe), b'')
                self.assertIn(words, self.said)

    def test_wrong_format(self):
        self.tool(feeder.header(), '-f', 'perf', status=2)
        self.tool(WRITER.pipe(b''), '-f', 'sysprof', status=2)

    def test_no_samples(self):
        self.assertEqual(self.tool(feeder.header()), feeder.header())
        self.assertIn('no samples', self.said)

    def check_from_tenth_sample(self, damage):
        for whole, places in forms():
            at = [at for at, event in places if event.kind == p.SAMPLE][10]
            for pipe in (False, True):
                stacks = self.fold(damage(whole, at), status=1, pipe=pipe)
                self.assertEqual(total(stacks), 10)
                self.assertIn(f'at offset {at}:', self.said)

    def test_cut(self):
        self.check_from_tenth_sample(lambda data, at: data[:at + 3])
        self.check_from_tenth_sample(lambda data, at: data[:at + 100])

    def test_impossible_size(self):
        self.check_from_tenth_sample(
            lambda data, at: data[:at] + bytes(8) + data[at + 8:])

    def test_sample_overruns_its_record(self):
        body = WRITER.sample(samples(events())[0])[:-8] + WRITER.words(2**40)
        data = WRITER.events(events()) + WRITER.record(p.SAMPLE, body)
        stacks = self.fold(WRITER.pipe(data), status=1)
        self.assertEqual(total(stacks), len(samples(events())))
        self.assertIn('too short for its fields', self.said)

    def test_features_cut(self):
        data = WRITER.file(WRITER.events(events()),
                           {p.ARCH: WRITER.string('x86_64')})
        self.assertEqual(self.fold(data[:-9], status=1), self.fold(data))

    @needs_zstd
    def test_decompression_bomb(self):
        """Endless records that mean nothing, from a few kilobytes."""
        block = (0x5858 * 5 << 3 | 2).to_bytes(3, 'little') + b'\x58'
        bomb = WRITER.record(81, p.ZSTD_START + block * 16000)
        self.fold(WRITER.pipe(WRITER.events(events()) + bomb), status=1)
        self.assertIn('unpacks to over', self.said)

    def test_file_shrinks_while_read(self):
        data = WRITER.events(events())
        Path('shrinking').write_bytes(WRITER.pipe(data * 200))
        with start('-i', 'shrinking', '--output-format=script') as tool:
            # It now waits for us, with most of its samples still to unwind.
            tool.stdout.read(1)
            os.truncate('shrinking', len(data))
            _, said = tool.communicate(timeout=PATIENCE)
        self.assertEqual(tool.returncode, 1, said)
        self.assertIn(b'cut while it was being read', said)

    def test_pieces_of_any_size(self):
        generator = random.Random(1)
        for whole, _ in forms():
            expected = self.fold(whole)
            with start(FOLDED, bufsize=0) as tool:
                at = 0
                while at < len(whole):
                    # The pieces start small, so that headers are split too.
                    size = generator.randint(1, min(3 + at // 4, 4096))
                    tool.stdin.write(whole[at:at + size])
                    at += size
                    wait_until(lambda: unread(tool.stdin) == 0)
                out, said = tool.communicate(timeout=PATIENCE)
            self.assertEqual(tool.returncode, 0, said)
            self.assertEqual(stacks_of(out), expected)
