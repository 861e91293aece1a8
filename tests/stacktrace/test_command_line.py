# SPDX-License-Identifier: GPL-3.0-or-later
"""Options, the output file, and signals."""
import os
import pty
import resource
import signal
import time
from pathlib import Path

import feeder
from harness import (FOLDED, PATIENCE, TestCase, changed, events, samples,
                     stacks_of, start, total, unread, wait_until)


class WithStream(TestCase):
    def setUp(self):
        self.stream = feeder.stream(events())
        self.count = len(samples(events()))


class Options(WithStream):
    def test_help(self):
        opening = self.tool(b'', '--help').decode().split('\n\n')[0]
        self.assertEqual(opening.count('  eu-stacktrace -'), 3)

    def test_not_upstream(self):
        self.assertNotIn(b'sourceware', self.tool(b'', '--help'))
        self.assertRegex(self.tool(b'', '--version').decode(),
                         r'^\S+ \(elfutils\) [\d.]+-tracker\n')

    def test_usage(self):
        for wrong in ('-mfast', '-fhtml', '--output-format=svg', '--no-such',
                      '--max-frames=0', '--max-frames=9x', '--only-pid=1,',
                      '--sysroot=input'):
            self.tool(self.stream, wrong, status=64)

    def test_abbreviations_of_old_options(self):
        self.tool(self.stream, '--in=input', '--out=short', '--m=passthru',
                  '--f=sysprof', '--d')
        self.assertEqual(Path('short').read_bytes(), self.stream)

    def test_format_by_ending(self):
        for name, opening in (('x.folded', b'a;'), ('x.pprof', b'\x1f\x8b'),
                              ('x.pb.gz', b'\x1f\x8b'), ('x.html', b'<!'),
                              ('x', feeder.header())):
            self.tool(self.stream, '-o', name)
            self.assertTrue(Path(name).read_bytes().startswith(opening), name)

    def test_report_on_terminal(self):
        report = self.tool(self.stream, '--output-format=report')
        for flags in ([], ['--output-format=pprof']):
            ours, theirs = pty.openpty()
            with start('-i', 'input', *flags, stdout=theirs) as tool:
                shown = b''
                while shown.count(b'\n') < report.count(b'\n'):
                    shown += os.read(ours, 4096)
                tool.communicate(timeout=PATIENCE)
            os.close(ours)
            os.close(theirs)
            self.assertEqual(shown.replace(b'\r', b''), report)

    def test_progress_bar(self):
        Path('big').write_bytes(
            self.stream + feeder.frame(10, 1, 1, bytes(60000)) * 100)
        ours, theirs = pty.openpty()
        with start('-i', 'big', '-mpassthru', stderr=theirs) as tool:
            # A slow reader makes it a long run.
            tool.stdout.read(1)
            time.sleep(0.6)
            tool.communicate(timeout=PATIENCE)
        os.close(theirs)
        # On a busy machine the bar is due before much has been read.
        self.assertRegex(os.read(ours, 4096), rb'^(\r\[ +\] +\d% of 6 MB)*'
                         rb'\r\[#+ *\] +\d+% of 6 MB')
        os.close(ours)

    def test_max_frames(self):
        stacks = self.fold(self.stream, '--max-frames=2')
        self.assertGreater(stacks['a;[too deep];middle;leaf_a'], 10)
        self.assertIn('raise --max-frames', self.said)

    def test_filters(self):
        other = [changed(e, pid=4_000_001, tid=4_000_001) for e in events()]
        other = [changed(e, name=b'twin') if getattr(e, 'name', 0) == b'a'
                 else e for e in other]
        both = feeder.stream(events() + other)
        self.assertEqual(total(self.fold(both)), 2 * self.count)
        for flag in ('--only-pid=7,4000001', '--only-comm=tw*'):
            stacks = self.fold(both, flag)
            self.assertEqual(total(stacks), self.count)
            self.assertEqual(total(stacks, '^twin;'), self.count)

    def test_verbosity(self):
        for flags, value, level in (([], '0', 0), (['-v'], '', 1),
                                    (['--debug'], 'false', 2), ([], '2', 2),
                                    ([], 'verbose', 1), ([], 'loud', 0)):
            self.tool(self.stream, *flags, env={
                **os.environ, 'ELFUTILS_STACKTRACE_VERBOSE': value})
            self.assertEqual(self.said.count(': unwound '),
                             self.count if level else 0)
            self.assertEqual('frame 0:' in self.said, level == 2)
        self.assertIn("unknown value 'loud'", self.said)


class Output(WithStream):
    def test_old_file_survives_failure(self):
        for name in ('old', 'old.folded'):
            Path(name).write_bytes(b'precious')
            for data in (b'', self.stream[:260]):
                self.tool(data, '-o', name, status=2)
                self.assertEqual(Path(name).read_bytes(), b'precious')
        self.tool(b'', '-o', 'new', status=2)
        self.assertFalse(Path('new').exists())

    def test_no_stale_tail(self):
        Path('long').write_bytes(bytes(1 << 20))
        self.tool(self.stream, '-o', 'long')
        self.assertEqual(Path('long').read_bytes(), self.tool(self.stream))

    def test_atomic_replacement(self):
        target = Path('target')
        target.write_bytes(b'old')
        target.chmod(0o604)
        os.symlink('target', 'link.html')

        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.tool(self.stream, '-olink.html', status=2, preexec_fn=small_disk)
        self.assertEqual(target.read_bytes(), b'old')
        with target.open('rb') as reader:
            self.tool(self.stream, '-olink.html')
            self.assertEqual(reader.read(), b'old')
        self.assertIn(b'leaf_a', target.read_bytes())
        self.assertEqual(target.stat().st_mode & 0o777, 0o604)
        self.assertEqual(list(Path().glob('.eu-stacktrace*')), [])

    def test_input_is_never_overwritten(self):
        os.symlink('input', 'alias.folded')
        for name in ('input', 'alias.folded'):
            self.tool(self.stream, '-o', name, status=2)
            self.assertEqual(Path('input').read_bytes(), self.stream)

    def test_write_errors(self):
        self.tool(self.stream, '-o/dev/full', status=2)
        self.assertIn('No space left', self.said)
        self.tool(self.stream, '-onone/x.folded', status=2)
        reader, writer = os.pipe()
        os.close(reader)
        self.tool(self.stream, stdout=writer, status=2)
        os.close(writer)
        self.assertIn('Broken pipe', self.said)

    def test_closed_standard_descriptors(self):
        expected = self.tool(self.stream)
        with start('-v', '-oquiet', preexec_fn=lambda: os.close(2)) as tool:
            tool.communicate(self.stream, PATIENCE)
        self.assertEqual(Path('quiet').read_bytes(), expected)
        self.tool(None, status=2, preexec_fn=lambda: os.close(1))
        self.assertIn('cannot write to standard output', self.said)

    def test_short_writes(self):
        data = self.stream + feeder.frame(10, 1, 1, b'x' * 60000) * 20
        expected = self.tool(data)
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        with start('-i', 'input', stdout=writer) as tool:
            os.close(writer)
            got = b''.join(iter(lambda: os.read(reader, 5000), b''))
            tool.communicate(timeout=PATIENCE)
        os.close(reader)
        self.assertEqual((tool.returncode, got), (0, expected))

    def test_fifos(self):
        os.mkfifo('in.fifo')
        os.mkfifo('out.fifo')
        with start('-i', 'in.fifo', '-o', 'out.fifo') as tool:
            with open('in.fifo', 'wb') as feed, open('out.fifo', 'rb') as out:
                feed.write(self.stream)
                feed.close()
                self.assertEqual(out.read(), self.tool(self.stream))
            tool.communicate(timeout=PATIENCE)


class Signals(WithStream):
    def signalled(self, *numbers):
        """Return the tool, which has had the stream and then these."""
        tool = start(FOLDED)
        tool.stdin.write(self.stream)
        tool.stdin.flush()
        wait_until(lambda: unread(tool.stdin) == 0)
        status = Path(f'/proc/{tool.pid}/status')
        for number in numbers:
            # Two that are pending would count as one.
            wait_until(lambda: f'ShdPnd:\t{0:016}' in status.read_text())
            tool.send_signal(number)
        return tool

    def test_input_is_drained_after_two_interrupts(self):
        with self.signalled(signal.SIGINT, signal.SIGINT) as tool:
            out, said = tool.communicate(self.stream[256:], PATIENCE)
        self.assertEqual(tool.returncode, 0, said)
        self.assertEqual(total(stacks_of(out)), 2 * self.count)

    def test_stopping_with_stuck_output(self):
        Path('big').write_bytes(
            self.stream + feeder.frame(10, 1, 1, bytes(60000)) * 20)
        with start('-i', 'big') as tool:
            wait_until(lambda: unread(tool.stdout) != 0)
            tool.terminate()
            self.assertEqual(tool.wait(PATIENCE), 2)

    def test_stopping_keeps_what_was_read(self):
        for numbers in ([signal.SIGINT] * 3, [signal.SIGTERM]):
            with self.signalled(*numbers) as tool:
                self.assertEqual(tool.wait(PATIENCE), 1)
                stacks = stacks_of(tool.stdout.read())
            self.assertEqual(total(stacks), self.count)
