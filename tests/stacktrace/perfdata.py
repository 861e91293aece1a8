# SPDX-License-Identifier: GPL-3.0-or-later
"""Take perf's recordings apart, and write the same events in other forms."""
import os
import struct
from types import SimpleNamespace as Event

MMAP, LOST, COMM, EXIT, FORK, SAMPLE, MMAP2 = 1, 2, 3, 4, 7, 9, 10
LOST_SAMPLES, DEFERRED, ATTR, ROUND, FEATURE = 13, 22, 64, 68, 80
(IP, TID, TIME, ADDR, READ, CHAIN, ID, CPU, PERIOD, STREAM, RAW, BRANCH, REGS,
 STACK, WEIGHT, SOURCE, IDENTIFIER) = (1 << bit for bit in range(17))
USUAL = IP | TID | TIME | CHAIN | REGS | STACK
KERNEL, USER, USER_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
HOSTNAME, RELEASE, ARCH, NAMES, DIR_FORMAT = 3, 4, 6, 12, 24
EXCLUDE_USER, EXCLUDE_KERNEL, NO_USER_CHAIN = 1 << 4, 1 << 5, 1 << 22
CALL_STACK = 1 << 11
ZSTD_START = b'\x28\xb5\x2f\xfd\0\x58'


def records(stream):
    """Yield the type, flags and body of each record as it arrives."""
    while len(header := stream.read(8)) == 8:
        kind, misc, size = struct.unpack('<IHH', header)
        yield kind, misc, stream.read(size - 8)


def parse_sample(event, body, fields, mask):
    at = 0

    def take(count=1):
        nonlocal at
        at += 8 * count
        return list(struct.unpack_from(f'<{count}Q', body, at - 8 * count))

    take(1 if fields & IDENTIFIER else 0)
    event.ip, task, event.time = take(3)
    event.pid, event.tid = task & 0xffffffff, task >> 32
    take(bin(fields & (ADDR | ID | STREAM | CPU | PERIOD)).count('1'))
    event.chain = take(*take())
    event.abi, = take()
    numbers = [n for n in range(64) if mask >> n & 1 and event.abi]
    event.regs = dict(zip(numbers, take(len(numbers))))
    room, = take()
    used = struct.unpack_from('<Q', body, at + room)[0] if room else 0
    event.stack = body[at:at + used]


def parse(stream):
    """Yield the events of a recording of one counter, made with
    --call-graph dwarf, in the order of the file."""
    _, size = struct.unpack('<8sQ', stream.read(16))
    left = float('inf')
    if size != 16:
        _, attrs, _, data, left = struct.unpack('<5Q', stream.read(40))
        attr = stream.read(data - 56)[attrs - 56:]
        fields, mask = struct.unpack_from('<24xQ48xQ', attr)
    for kind, misc, body in records(stream):
        left -= 8 + len(body)
        event = Event(kind=kind, misc=misc)
        if kind == ATTR:
            fields, mask = struct.unpack_from('<24xQ48xQ', body)
        elif kind == ROUND:
            yield event
        elif kind == SAMPLE:
            parse_sample(event, body, fields, mask)
            yield event
        elif kind in (COMM, EXIT, FORK, MMAP2):
            after = bin(fields & (ID | STREAM | CPU | IDENTIFIER)).count('1')
            event.time, = struct.unpack_from('<Q', body, -8 - 8 * after)
            event.pid, event.tid = struct.unpack_from('<ii', body)
            if kind == COMM:
                event.name = body[8:].split(b'\0')[0]
            elif kind == MMAP2:
                (event.start, event.size, event.offset, *event.identity,
                 event.prot) = struct.unpack_from('<8x3QIIQQI', body)
                event.name = body[64:].split(b'\0')[0]
            else:
                (event.pid, event.parent, event.tid,
                 event.parent_tid) = struct.unpack_from('<4i', body)
            yield event
        if left <= 0:
            return


def padded(text):
    return text + bytes(8 - len(text) % 8)


class Writer:
    """Writes the records of one counter with the given sample fields."""

    def __init__(self, fields=USUAL, mask=0xff0fff, order='<', number=1,
                 config=0, attr_size=128, room=8192, old_mmap=False,
                 inherit=False, pmu=1, flags=0, branch_type=0):
        vars(self).update(locals())

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, body=b'', misc=0):
        return self.pack('IHH', kind, misc, 8 + len(body)) + body

    def attr(self):
        sample_id_all = 1 << 18
        bits = f'{self.flags | sample_id_all | self.inherit << 1:064b}'[::-1]
        step = -1 if self.order == '<' else 1
        flags = [int(bits[at:at + 8][::step], 2) for at in range(0, 64, 8)]
        group_with_all, branch_index_and_counters = 0x1f, 0xa0000
        attr = self.pack('IIQQQQ8s24xQQ', self.pmu, self.attr_size,
                         self.config, 1000, self.fields, group_with_all,
                         bytes(flags),
                         branch_index_and_counters | self.branch_type,
                         self.mask)
        return attr.ljust(128, b'\0').ljust(self.attr_size, b'\x55')[
            :self.attr_size]

    def select(self, *pairs):
        return b''.join(data for bit, data in pairs if self.fields & bit)

    def words(self, *values):
        return self.pack(f'{len(values)}Q', *values)

    def sample(self, event):
        words = self.words
        regs = [value for n, value in event.regs.items() if self.mask >> n & 1]
        stack = event.stack[:self.room]
        group = getattr(event, 'group', [(55, 2), (66, 5)])
        calls = getattr(event, 'calls', [(1, 2), (3, 4), (5, 6)])
        branches = [word for call in calls for word in (*call, 0)]
        return self.select(
            (IDENTIFIER, words(self.number)), (IP, words(event.ip)),
            (TID, self.pack('ii', event.pid, event.tid)),
            (TIME, words(event.time)), (ADDR, words(7)),
            (ID, words(self.number)), (STREAM, words(8)),
            (CPU, self.pack('II', 1, 0)),
            (PERIOD, words(getattr(event, 'period', 1000))),
            (READ, words(len(group), 0, 1, *(word for id, count in group
                                             for word in (count, id, 0)))),
            (CHAIN, words(len(event.chain), *event.chain)),
            (RAW, self.pack('I12s', 12, b'raw')),
            (BRANCH, words(len(calls), 0, *branches, *range(len(calls)))),
            (REGS, words(event.abi, *regs)),
            (STACK, words(self.room) + stack.ljust(self.room, b'\xee')
             + words(len(stack))), (WEIGHT, words(9)), (SOURCE, words(10)))

    def event(self, event):
        if event.kind == ROUND:
            return self.record(ROUND)
        if event.kind == SAMPLE:
            return self.record(SAMPLE, self.sample(event), event.misc)
        kind, misc = event.kind, event.misc
        body = task = self.pack('ii', event.pid, event.tid)
        if kind == COMM:
            body += padded(event.name)
        elif kind == LOST:
            body = self.words(self.number, event.count)
        elif kind == LOST_SAMPLES:
            body = self.words(event.count)
        elif kind == DEFERRED:
            body = self.words(event.cookie, len(event.chain), *event.chain)
        elif kind == MMAP2:
            body += self.words(event.start, event.size, event.offset)
            if self.old_mmap:
                kind = MMAP
            else:
                body += self.pack('IIQQII', *event.identity, event.prot, 2)
            body += padded(event.name)
        else:
            body = self.pack('4iQ', event.pid, event.parent, event.tid,
                             event.parent_tid, event.time)
        body += self.select(
            (TID, task), (TIME, self.words(event.time)),
            *((bit, self.words(self.number))
              for bit in (ID, STREAM, CPU, IDENTIFIER)))
        return self.record(kind, body, misc)

    def events(self, events):
        return b''.join(map(self.event, events))

    def compressed(self, data, size):
        """Return DATA as a zstd stream of stored blocks of SIZE bytes, in
        records of both types."""
        result = self.record(81, ZSTD_START)
        for at in range(0, len(data), size):
            piece = data[at:at + size]
            block = (len(piece) << 3).to_bytes(3, 'little') + piece
            result += (self.record(81, block) if at // size % 2 else
                       self.record(83, self.words(len(block)) + padded(block)))
        return result

    def build_id(self, path, bits):
        body = self.pack('i20sB3x', -1, bits, len(bits))
        return self.record(0, body + padded(str(path).encode()), 0x8002)

    def string(self, text):
        return self.pack('I', 64) + text.encode().ljust(64, b'\0')

    def names(self, *names):
        """Return the feature that names the counters."""
        return self.pack('II', len(names), 0) + b''.join(
            self.pack('I', 0) + self.string(name) for name in names)

    def magic(self):
        return self.words(int.from_bytes(b'PERFILE2', 'little'))

    def pipe(self, data, features=(), others=()):
        """Return the pipe form.  FEATURES maps numbers to bytes, and OTHERS
        are the writers of further counters."""
        features = features or {RELEASE: self.string(os.uname().release)}
        return b''.join([
            self.magic(), self.words(16),
            *(w.record(ATTR, w.attr() + w.words(w.number))
              for w in (self, *others)),
            *(self.record(FEATURE, self.words(number) + features[number])
              for number in features), data])

    def file(self, data, features=(), others=()):
        """Likewise for the file form."""
        writers = (self, *others)
        ids = b''.join(w.words(w.number) for w in writers)
        attrs = b''.join(w.attr() + w.words(104 + 8 * i, 8)
                         for i, w in enumerate(writers))
        start = 104 + len(ids) + len(attrs)
        table = sections = b''
        for number in sorted(features):
            table += self.words(
                start + len(data) + 16 * len(features) + len(sections),
                len(features[number]))
            sections += features[number]
        return b''.join([
            self.magic(),
            self.words(104, self.attr_size + 16, 104 + len(ids), len(attrs),
                       start, len(data), 0, 0,
                       *(sum(1 << n % 64 for n in features if n // 64 == word)
                         for word in range(4))),
            ids, attrs, data, table, sections])
