# SPDX-License-Identifier: GPL-3.0-or-later
"""Write small pprof files, and run pprof."""
import os
import subprocess


def numbers(*values):
    result = bytearray()
    for value in values:
        value %= 2**64
        while value >= 0x80:
            result.append(value & 0x7f | 0x80)
            value >>= 7
        result.append(value)
    return bytes(result)


def field(number, value):
    if isinstance(value, int):
        return numbers(number << 3, value)
    return numbers(number << 3 | 2, len(value)) + value


def message(*values):
    """The fields are numbered from 1."""
    return b''.join(field(1 + i, value) for i, value in enumerate(values))


def profile(stacks, sample=b'', start=0x1000):
    """Return a CPU profile of /bin/app, which is mapped at START.  STACKS has
    the count of each "root;...;leaf".  Each sample also has SAMPLE."""
    strings, ids = {'': 0}, {}

    def string(text):
        return strings.setdefault(text, len(strings))

    parts = [field(1, message(string(name), string(unit))) for name, unit
             in (('samples', 'count'), ('cpu', 'nanoseconds'))]
    for stack, count in stacks.items():
        frames = [ids.setdefault(name, 1 + len(ids))
                  for name in reversed(stack.split(';'))]
        parts.append(field(2, sample + message(
            numbers(*frames), numbers(count, count * 10**6))))
    parts.append(field(3, message(1, start, start + 0x1000, 0,
                                  string('/bin/app'))))
    for name, id in ids.items():
        mapping = int(name[0] != '[')
        parts += [field(4, message(id, mapping, start + id, message(id, 10))),
                  field(5, message(id, string(name), 0, string('app.c')))]
    return b''.join(parts + [field(6, text.encode()) for text in strings])


def go(*arguments):
    environment = {**os.environ, 'GOCACHE': os.path.abspath('go-cache')}
    environment.pop('LD_LIBRARY_PATH', None)
    return subprocess.check_output(['go', *arguments], text=True,
                                   env=environment)


def top(*arguments):
    """Return the flat and the cumulative value of each function."""
    text = go('tool', 'pprof', '-top', '-symbolize=none', '-nodefraction=0',
              *arguments)
    rows = [line.split(None, 5)
            for line in text.partition('cum%\n')[2].splitlines()]
    return {row[5].removesuffix(' (inline)'): (row[0], row[3]) for row in rows}
