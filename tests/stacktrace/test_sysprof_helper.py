# SPDX-License-Identifier: GPL-3.0-or-later
"""sysprof-live-unwinder, under a stand-in for Sysprof's daemon."""
import os
import shutil
import signal
import socket
import subprocess
import unittest
from pathlib import Path

import sysprofd
from feeder import frames
from harness import PATIENCE, TestCase, build, read_capture, total, wait_until

HELPER = os.environ['HELPER']
USER, KERNEL = 2**64 - 512, 2**64 - 128
ROOT = os.geteuid() == 0
FLAGS = sysprofd.FLAGS | (0 if ROOT else sysprofd.EXCLUDE_KERNEL)
CPUS = sorted(os.sched_getaffinity(0))
needs_root = unittest.skipUnless(ROOT, 'needs root')


def setUpModule():
    # These two have their code at the same addresses.
    build('a', '-no-pie')
    build('b', '-no-pie', '-DLEAF=leaf_b')
    build('known', '-O2', source='../live/known.c')


def recording(command, *arguments, flags=FLAGS, **options):
    return sysprofd.Recording([HELPER, *arguments], ['sh', '-c', command],
                              flags=flags, **options)


def lines(capture, kind):
    return [line[1:] for line in read_capture(capture) if line[0] == kind]


class Helper(TestCase):
    def finish(self, running):
        running.stop()
        self.assertEqual(running.helper.wait(PATIENCE), 0)
        running.reader.join()
        capture = bytes(running.capture)
        self.assertEqual(len(read_capture(capture)), len(frames(capture)))
        return capture

    def record(self, *arguments, **options):
        with recording(*arguments, **options) as running:
            running.run()
            return self.finish(running)

    def record_unseen(self, command):
        """The samples of COMMAND must fit in the rings."""
        with recording(command) as running:
            running.helper.send_signal(signal.SIGSTOP)
            running.run()
            running.helper.send_signal(signal.SIGCONT)
            return self.finish(running)

    def test_life_of_a_process(self):
        capture = self.record('./a spin fork spin exec ./b spin thread')
        stacks = self.fold(capture)
        self.assert_whole(stacks, 'leaf_a', '^a;_start;.*;main')
        self.assert_whole(stacks, 'leaf_b', r'^b;(?!\[[a-z ]*\]).*')

        pids = {name: pid for pid, name in lines(capture, 'process')[::-1]}
        self.assertIn([pids['a'], pids['b']], lines(capture, 'fork'))
        for name in 'ab':
            self.assertEqual(lines(capture, 'exit').count([pids[name]]), 1)
        a, b = ((int(x[1]), int(x[2])) for x in lines(capture, 'map')
                if x[0] == pids['b'] and Path(x[4]).name in ('a', 'b'))
        self.assertLessEqual(a[1], b[0])

    @needs_root
    def test_short_processes_on_two_cpus(self):
        """They have all ended before the helper hears of them."""
        capture = self.record_unseen(
            f'for cpu in {CPUS[0]} {CPUS[-1]}; do (for i in 1 2 3 4 5 6; do '
            'taskset -c $cpu ./known 10 0 1; done) & done; wait')
        stacks = self.fold(capture)
        self.assertGreater(total(stacks, ';descend'), 20)
        self.assertEqual(total(stacks, '^known;_start;.*;outer_a;descend'),
                         total(stacks, ';descend'), stacks)
        self.assertEqual(len({pid for pid, name in lines(capture, 'process')
                              if name == 'known'}), 12)
        samples = [f for f in frames(capture) if f[16] == 2]
        times = [int.from_bytes(f[8:16], 'little') for f in samples]
        self.assertEqual(times, sorted(times))
        self.assertLessEqual({CPUS[0], CPUS[-1]}, {
            int.from_bytes(f[2:4], 'little') for f in samples})

    def test_process_that_is_older(self):
        with sysprofd.Recording(
                [HELPER], ['eval', 'while [ ! -e seen ]; do :; done'],
                flags=FLAGS) as running:
            running.start()
            # The capture comes while the recording goes on.
            mounts = len(Path('/proc/mounts').read_bytes())
            wait_until(lambda: len(running.capture) > mounts + 20000)
            Path('seen').touch()
            running.wait()
            capture = self.finish(running)
        pid, shell = str(running.shell.pid), os.path.realpath('/bin/sh')
        self.assertIn([pid, 'sh'], lines(capture, 'process'))
        self.assertIn([pid, shell],
                      [[x[0], x[4]] for x in lines(capture, 'map')])
        self.assertGreater(total(self.fold(capture), ';__libc_start_main'), 10)

    def test_deep_stacks(self):
        stacks = self.fold(self.record('./known 300 0 100'))
        whole = total(stacks, '^known;_start;.*;outer_a(;descend){100};leaf_a')
        self.assertGreater(whole, 20, stacks)
        self.assertEqual(total(stacks, ';_start;.*;leaf_a'), whole)

    def test_stacks_too_deep_for_sysprof(self):
        Path('deep.c').write_text(
            'volatile int n; void f (int i) { if (i) f (i - 1);'
            'else while (n++ < 30000000); n++; } int main () { f (1500); }')
        build('deep', '-O0', source=Path('deep.c').absolute())
        capture = self.record('./deep', stack_size=61440)
        self.assertEqual(max(len(x) - 1 for x in lines(capture, 'sample')),
                         1024)

    @needs_root
    def test_kernel_frames(self):
        symbols = b''.join(b'%016x T f%d\n' % (2**63 + i, i)
                           for i in range(9000))
        Path('kallsyms').write_bytes(symbols)
        with open('kallsyms') as file:
            capture = self.record(
                'dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none',
                f'--kallsyms={file.fileno()}', pass_fds=[file.fileno()])
        chains = [[int(word) for word in x[1:]]
                  for x in lines(capture, 'sample')]
        self.assertGreater(sum(x[0] == KERNEL and USER in x[2:-3]
                               for x in chains if x), 5)
        self.assertEqual(b''.join(
            f[284:284 + int.from_bytes(f[26:28], 'little')]
            for f in frames(capture)
            if f[16] == 13 and f[28:].startswith(b'/proc/kallsyms')), symbols)

    @needs_root
    def test_container(self):
        if subprocess.call(['unshare', '-m', 'true']) != 0:
            self.skipTest('needs mount namespaces')
        Path('private').mkdir()
        with recording('unshare -m sh -c "mount -t tmpfs none private && '
                       'cp a private && private/a spin pause"') as running:
            running.start()
            wait_until(lambda: b'private/a' in running.capture)
            running.shell.stdin.write(b'\n')
            running.wait()
            capture = self.finish(running)
        pid = {name: pid for pid, name in lines(capture, 'process')}['a']
        self.assertIn(['1', '/proc/mounts'], lines(capture, 'file'))
        self.assertIn(['1', f'/proc/{pid}/mountinfo'], lines(capture, 'file'))
        self.assertNotIn(['1', f'/proc/{running.shell.pid}/mountinfo'],
                         lines(capture, 'file'))

    def test_losses(self):
        with recording(f'taskset -pc {CPUS[0]} $$; ./known 400 0 1; '
                       'kill -CONT $(cat helper); '
                       'while [ ! -e told ]; do :; done') as running:
            Path('helper').write_text(str(running.helper.pid))
            running.helper.send_signal(signal.SIGSTOP)
            running.start()
            wait_until(lambda: b'Lost ' in running.capture)
            Path('told').touch()
            running.wait()
            domain, _, count, _ = lines(self.finish(running), 'log')[0]
        self.assertEqual(domain, 'Sampler')
        self.assertGreater(int(count), 0)

    def test_events_without_mmap2(self):
        stacks = self.fold(self.record('./a spin',
                                       flags=FLAGS & ~sysprofd.MMAP2))
        self.assert_whole(stacks, 'leaf_a')

    def test_events_without_cpus(self):
        stacks = self.fold(self.record('./a spin', name_cpus=False))
        self.assert_whole(stacks, 'leaf_a')

    def test_sysprof_hangs_up(self):
        """It does so at each end, and if it crashes, without a word."""
        for stop in True, False:
            with recording('./a spin', stderr=subprocess.PIPE) as running:
                running.run()
                if stop:
                    running.stop()
                running.hang_up()
                self.assertEqual(running.helper.communicate(timeout=PATIENCE),
                                 (None, b''))
                self.assertEqual(running.helper.returncode, 0)

    def test_environment_is_ignored(self):
        """A stripped program without CFI makes a tracker look everywhere."""
        build('bare', '-s', '-fno-asynchronous-unwind-tables')
        Path('home').mkdir()
        with socket.create_server(('127.0.0.1', 0)) as server:
            self.record('./bare spin', env={
                **os.environ, 'HOME': os.path.abspath('home'),
                'DEBUGINFOD_URLS': 'http://%s:%d' % server.getsockname(),
                'DEBUGINFOD_TIMEOUT': '1'})
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
        self.assertEqual(os.listdir('home'), [])

    def test_program_replaced_by_a_fifo(self):
        shutil.copy('a', 'gone')
        capture = self.record_unseen('./gone spin && rm gone && mkfifo gone')
        self.assertGreater(len(lines(capture, 'sample')), 0)

    def test_bad_arguments(self):
        for arguments, status, message in (
                ('--capture-fd=1', 64, '--perf-fd and --capture-fd'),
                ('--capture-fd=1 --perf-fd=99:0', 64, '99 is not open'),
                ('--capture-fd=1 --perf-fd=0:x', 64, "'x' is not a number"),
                ('--capture-fd=1 --perf-fd=0:0 -s 8192', 2, 'descriptor 0')):
            done = subprocess.run([HELPER, *arguments.split()], input='',
                                  capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stdout), (status, ''))
            self.assertIn(message, done.stderr)
