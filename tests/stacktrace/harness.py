# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tests of eu-stacktrace share.  They run in a scratch directory."""
import array
import copy
import fcntl
import functools
import io
import os
import re
import shlex
import subprocess
import termios
import time
import unittest
from collections import Counter
from pathlib import Path
from subprocess import PIPE

import perfdata

HERE = Path(__file__).parent
TOOL = os.environ['STACKTRACE']
X86_SP = 7
FOLDED = '--output-format=folded'
ZSTD = 'WITHOUT_ZSTD' not in os.environ
needs_zstd = unittest.skipUnless(ZSTD, 'built without zstd')
# Only a test that is failing waits this long.
PATIENCE = 120
# perf cannot load the tool's libdw when that is built with a sanitizer.
RECORD = ('env -u LD_LIBRARY_PATH perf record -q -N --no-bpf-event '
          '-e cpu-clock:u -c 1000000 -m 512')


def build(name, *flags, source='prog.c'):
    subprocess.run([*shlex.split(os.environ.get('CC', 'cc')), '-O1',
                    '-fomit-frame-pointer', '-o', name, HERE / source, *flags,
                    '-pthread', '-ldl'], check=True)


def record(command, flags='--call-graph dwarf', output='perf.data'):
    """Return the bytes of a recording."""
    result = subprocess.run(
        f'{RECORD} {flags} -o {output} -- {command}', shell=True, check=True,
        stdout=PIPE, timeout=PATIENCE)
    return result.stdout or Path(output).read_bytes()


def parse(recording):
    return list(perfdata.parse(io.BytesIO(recording)))


@functools.cache
def events():
    """Return the events of a real run of one process, with just the samples
    in leaf_a itself.  Tests change and count those, and one from start-up or
    exit would not behave like the rest."""
    def whereabouts(sample):
        return sample.regs[X86_SP], sample.ip // 4096

    build('a')
    run = parse(record('./a spin', output='-'))
    (leaf, _), = Counter(map(whereabouts, samples(run))).most_common(1)
    return [e for e in run
            if e.kind != perfdata.SAMPLE or whereabouts(e) == leaf]


@functools.cache
def capture_reader():
    flags = subprocess.check_output(
        ['pkg-config', '--cflags', '--libs', 'sysprof-capture-4'], text=True)
    build('read-capture', *flags.split(), source='read-capture.c')
    return './read-capture'


def read_capture(capture):
    """Return the words of each frame, as libsysprof-capture reads it."""
    Path('capture').write_bytes(capture)
    text = subprocess.check_output([capture_reader(), 'capture'], text=True)
    return [line.split() for line in text.splitlines()]


def samples(some_events):
    """In time order, which a recording has only within each CPU."""
    return sorted((e for e in some_events if e.kind == perfdata.SAMPLE),
                  key=lambda e: e.time)


def changed(event, **changes):
    event = copy.copy(event)
    vars(event).update(changes)
    return event


def start(*arguments, **options):
    options = {'stdin': PIPE, 'stdout': PIPE, 'stderr': PIPE, **options}
    return subprocess.Popen([TOOL, *arguments], **options)


def unread(pipe):
    count = array.array('i', [0])
    fcntl.ioctl(pipe, termios.FIONREAD, count)
    return count[0]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def stacks_of(folded):
    lines = (line.rpartition(' ') for line in folded.decode().splitlines())
    return Counter({stack: int(count) for stack, _, count in lines})


def total(stacks, pattern=''):
    return sum(n for stack, n in stacks.items() if re.search(pattern, stack))


class TestCase(unittest.TestCase):
    def tool(self, data, *arguments, status=0, pipe=False, path='input',
             **options):
        """Return the output for DATA, or for what is at PATH if that is
        None.  Keep the messages in self.said."""
        if not pipe:
            if data is not None:
                Path(path).write_bytes(data)
            arguments += ('-i', path)
        result = subprocess.run(
            [TOOL, *arguments], input=data if pipe else b'', stderr=PIPE,
            timeout=PATIENCE, **{'stdout': PIPE, **options})
        self.said = result.stderr.decode()
        self.assertEqual(result.returncode, status, self.said)
        self.assertNotRegex(self.said, 'Sanitizer|runtime error')
        return result.stdout

    def fold(self, data, *arguments, **options):
        return stacks_of(self.tool(data, FOLDED, *arguments, **options))

    def assert_whole(self, stacks, leaf, callers=r'^\w+;_start;.*;main'):
        """LEAF has been sampled, and always with its true callers."""
        self.assertGreaterEqual(total(stacks, leaf), 10, stacks)
        self.assertEqual(total(stacks, f'{callers};outer;middle;{leaf}'),
                         total(stacks, leaf), stacks)
