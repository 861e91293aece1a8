# SPDX-License-Identifier: GPL-3.0-or-later
"""Small inputs that use each part of a format, for the fuzzers to start from.

usage: seeds.py sysprof|perf-data|pprof
"""
import gzip
import os
import sys
from pathlib import Path

import feeder
import perfdata as p
import pprof
from perfdata import Event, Writer


def life():
    def event(kind, misc=2, pid=5_000_001, tid=5_000_001, **fields):
        return Event(kind=kind, misc=misc, pid=pid, tid=tid, **fields)

    def sample(**task):
        return event(p.SAMPLE, ip=0x1100, abi=2, stack=bytes(range(16)),
                     chain=[p.KERNEL, 2**63, p.USER, 0x1100, 0x1200],
                     regs=dict.fromkeys([*range(12), *range(16, 24)], 0x1100),
                     **task)

    parent = {'parent': 5_000_001, 'parent_tid': 5_000_001}
    events = [
        event(p.COMM, misc=0x2000, name=b'prog'),
        event(p.MMAP2, start=0x1000, size=0x1000, offset=0, prot=5,
              identity=(8, 1, 77, 0), name=b'/none/prog'),
        event(p.FORK, tid=5_000_002, **parent),
        event(p.FORK, pid=5_000_003, tid=5_000_003, **parent),
        sample(), event(p.ROUND), event(p.LOST, count=1),
        event(p.EXIT, **parent), sample(tid=5_000_002),
        sample(pid=5_000_003, tid=5_000_003)]
    for time, each in enumerate(events):
        each.time = time
    return events


def perf_data():
    for order in '<>':
        writer = Writer(fields=(1 << 17) - 1, order=order, room=16)
        other = Writer(fields=p.USUAL | p.IDENTIFIER, order=order, room=16,
                       number=2, config=1, old_mmap=True)
        name = writer.string('name')
        features = {
            2: writer.build_id('/none/prog', bytes(range(20))),
            p.HOSTNAME: name, p.RELEASE: name, p.ARCH: writer.string('x86_64'),
            11: writer.pack('I', 2) + writer.string('--') + name,
            12: writer.pack('IIQI', 1, 8, 0, 0) + name, 21: writer.words(1, 9)}
        data = writer.events(life())
        yield writer.file(data + other.events(life()), features, [other])
        if 'WITHOUT_ZSTD' not in os.environ:
            data = writer.compressed(data, 700)
        yield writer.pipe(data, features)
    # A build ID whose entry is shorter than its own header.
    yield writer.pipe(b'', {2: bytes(8)})


def sysprof():
    chain = feeder.frame(feeder.SAMPLE, 5_000_001, 3,
                         Writer().pack('HHi2Q', 2, 0, 1, p.KERNEL, 2**63))
    with_id = feeder.frame(feeder.MAP, 5_000_001, 1,
                           Writer().words(1, 2, 3, 4) + b'/none\0@abcd\0')
    yield feeder.stream(life()) + chain + with_id
    yield feeder.stream(life(), order='>')


def profiles():
    plain = pprof.profile({'main;a': 3, '[truncated];b': 2})
    yield plain
    yield gzip.compress(plain, mtime=0)
    # Our own fields: a heading, advice, two processes and a sample's times.
    field = pprof.field
    yield pprof.profile({'main;a': 3}, sample=(
        field(2000, 2) + field(2001, 1)
        + field(2002, pprof.numbers(5, 1, 10**6, 7, 2, 2 * 10**6))
    )) + b''.join([
        field(2000, pprof.message(1, 1, 1, 9, 1, 1, 2)), field(2002, b'\1'),
        field(2001, pprof.message(7, 0, 1, 2, 0, 9, 9)),
        field(2001, pprof.message(8, 1, 1, 2, 3, 9, 6))])


SEEDS = {'perf-data': perf_data, 'sysprof': sysprof, 'pprof': profiles}

if __name__ == '__main__':
    for number, seed in enumerate(SEEDS[sys.argv[1]]()):
        Path(f'seed-{number}').write_bytes(seed)
