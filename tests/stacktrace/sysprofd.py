# SPDX-License-Identifier: GPL-3.0-or-later
"""A stand-in for Sysprof 48 and its daemon, for x86_64.

usage: sysprofd.py CAPTURE HELPER [ARGUMENT...] -- COMMAND [ARGUMENT...]

It opens Sysprof's events, but on a child of its own and not on the whole
machine, and starts HELPER as the daemon does.  As a program, it prints what
the helper and the command cost.
"""
import ctypes
import fcntl
import json
import os
import re
import select
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE

SYS_PERF_EVENT_OPEN = 298
WAITING_CALLS = '7', '202', '271'  # poll, futex and ppoll.
ENABLE, DISABLE = 0x2400, 0x2401
# IP, TID, TIME, CALLCHAIN, REGS_USER, STACK_USER and IDENTIFIER.
SAMPLE_TYPE = sum(1 << bit for bit in (0, 1, 2, 5, 12, 13, 16))
# disabled, exclude_idle, mmap, comm, task, sample_id_all, mmap2, use_clockid.
FLAGS = sum(1 << bit for bit in (0, 7, 8, 9, 13, 18, 23, 25))
INHERIT, EXCLUDE_KERNEL, MMAP2 = 1 << 1, 1 << 5, 1 << 23
# Only a run that is failing waits this long.
PATIENCE = 120


def open_event(pid, cpu, stack_size, flags):
    """Sample on the CPU's clock, as Sysprof does where it cannot on cycles."""
    attr = struct.pack('IIQQQQQIIQQQQIi', 1, 96, 0, 1000000, SAMPLE_TYPE, 0,
                       flags | INHERIT, 149, 0, 0, 0, 0, 0xff01ff, stack_size,
                       time.CLOCK_MONOTONIC)
    fd = ctypes.CDLL(None, use_errno=True).syscall(
        SYS_PERF_EVENT_OPEN, attr, pid, cpu, -1, ctypes.c_long(0))
    if fd < 0:
        raise OSError(ctypes.get_errno(), 'perf_event_open')
    return fd


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def reap(process):
    """Return the CPU seconds of PROCESS and its descendants."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime


class Recording:
    """The shell that runs the command is older than the recording, and
    outlives it: Sysprof's own helper spins on an event that has hung up."""

    def __init__(self, helper, command, stack_size=16384, flags=FLAGS,
                 name_cpus=True, pass_fds=(), **options):
        self.shell = subprocess.Popen(
            ['sh', '-c', 'echo; read -r _ || exit; "$@" >&2; echo $?; '
             'read -r _', 'sh', *command], stdin=PIPE, stdout=PIPE, bufsize=0)
        self.shell.stdout.readline()
        self.events = {cpu: open_event(self.shell.pid, cpu, stack_size, flags)
                       for cpu in os.sched_getaffinity(0)}
        self.stop_fd = os.eventfd(0)
        self.pipe, capture_fd = os.pipe()
        self.helper = subprocess.Popen(
            [*helper, f'--stack-size={stack_size}',
             f'--event-fd={self.stop_fd}',
             *(f'--perf-fd={fd}' + f':{cpu}' * name_cpus
               for cpu, fd in self.events.items()),
             f'--capture-fd={capture_fd}'], **options,
            pass_fds=[self.stop_fd, *self.events.values(), capture_fd,
                      *pass_fds])
        os.close(capture_fd)
        self.capture = bytearray()
        self.listening = True
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        wait_until(self.is_ready)

    def is_ready(self):
        """Has the helper mapped its rings, and gone on to wait?"""
        assert self.helper.poll() is None, 'the helper has ended'
        return ('[perf_event]' in self.proc('maps')
                and self.proc('syscall').split()[0] in WAITING_CALLS)

    def proc(self, name):
        return Path(f'/proc/{self.helper.pid}/{name}').read_text()

    def read(self):
        while self.listening:
            if select.select([self.pipe], [], [], 0.05)[0]:
                data = os.read(self.pipe, 1 << 16)
                self.capture += data
                self.listening &= data != b''
        os.close(self.pipe)

    def toggle(self, request):
        for fd in self.events.values():
            fcntl.ioctl(fd, request)

    def start(self):
        self.toggle(ENABLE)
        self.shell.stdin.write(b'\n')

    def wait(self):
        status = self.shell.stdout.readline()
        assert status == b'0\n', f'the command gave {status}'

    def run(self):
        self.start()
        self.wait()

    def hang_up(self):
        """Close the pipe."""
        self.listening = False
        self.reader.join()

    def stop(self):
        os.eventfd_write(self.stop_fd, 1234)
        self.toggle(DISABLE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.helper.kill()
        self.helper.wait()
        self.hang_up()
        self.shell.communicate()
        for fd in self.stop_fd, *self.events.values():
            os.close(fd)


def main(capture, *words):
    cut = words.index('--')
    with Recording(words[:cut], words[cut + 1:]) as recording:
        recording.run()
        held = re.search(r'RssAnon:\s*(\d+)', recording.proc('status'))[1]
        recording.stop()
        helper = reap(recording.helper)
        recording.reader.join()
        recording.shell.stdin.write(b'\n')
        print(json.dumps({'helper': helper, 'workload': reap(recording.shell),
                          'memory': 1024 * int(held)}))
        Path(capture).write_bytes(recording.capture)
        return recording.helper.returncode


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]) if '--' in sys.argv[3:] else __doc__)
