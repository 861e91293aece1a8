#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn real samples into the stream that a patched Sysprof would send.

usage: feeder.py [--no-maps] <perf.data >stream

The input is what 'perf record --call-graph dwarf' writes for one event, in
file or pipe form.  It is converted as it arrives and keeps its order, so the
CPUs come one at a time, as from Sysprof.  With --no-maps there are only
samples, and the reader needs the processes to be running.
"""
import struct
import sys

import perfdata

SAMPLE, MAP, PROCESS, FORK, EXIT, STACK = 2, 3, 4, 5, 6, 18
MASK = 0xff01ff
MAX_STACK = 65344


def header(order='<'):
    return struct.pack(order + 'IBB2x64s184x', 0xfdca975e, 1, order == '<',
                       b'2024-10-18T00:00:00Z')


def frame(kind, pid, time, body=b'', order='<'):
    body += bytes(-len(body) % 8)
    return struct.pack(order + 'HhiqB7x', 24 + len(body), 0, pid, time,
                       kind) + body


def frames(capture, order='<'):
    """Return the frames of a whole capture."""
    result, at = [], 256
    while at < len(capture):
        size, = struct.unpack_from(order + 'H', capture, at)
        assert 24 <= size <= len(capture) - at
        result.append(capture[at:at + size])
        at += size
    return result


def convert(event, maps=True, order='<'):
    """Return the frame for a perf event, which may be empty."""
    def make(kind, pid, layout='', *values, text=b''):
        body = struct.pack(order + layout, *values) + text
        return frame(kind, pid, event.time, body, order)

    if event.kind == perfdata.SAMPLE and event.abi:
        stack = event.stack[:min(len(event.stack), MAX_STACK) & ~7]
        regs = [value for n, value in event.regs.items() if MASK >> n & 1]
        return make(STACK, event.pid, f'Qi4x{len(stack)}sII{len(regs)}Q',
                    len(stack), event.tid, stack, len(regs), event.abi, *regs)
    if not maps:
        return b''
    if event.kind == perfdata.MMAP2 and event.prot & 4:
        return make(MAP, event.pid, '4Q', event.start,
                    event.start + event.size, event.offset, event.identity[2],
                    text=event.name + b'\0')
    if event.kind == perfdata.COMM and event.pid == event.tid:
        return make(PROCESS, event.pid, text=event.name + b'\0')
    if event.kind == perfdata.FORK:
        return make(FORK, event.parent_tid, 'i', event.tid)
    if event.kind == perfdata.EXIT and event.pid == event.tid:
        return make(EXIT, event.pid)
    return b''


def stream(events, maps=True, order='<'):
    return header(order) + b''.join(convert(e, maps, order) for e in events)


def main():
    if sys.argv[1:] not in ([], ['--no-maps']):
        sys.exit(__doc__)
    out = sys.stdout.buffer
    out.write(header())
    for event in perfdata.parse(sys.stdin.buffer):
        out.write(convert(event, maps=not sys.argv[1:]))
        if event.kind == perfdata.ROUND:
            out.flush()


if __name__ == '__main__':
    main()
