# SPDX-License-Identifier: GPL-3.0-or-later
"""The summary's advice fits the case."""
import os
import subprocess
import time
from pathlib import Path

import perfdata as p
from harness import (FOLDED, TOOL, TestCase, build, changed, events, record,
                     samples, total)
from perfdata import Writer

X86_FP, X86_IP = 6, 8
GENERATED = 0x10000


def in_generated_code(*files):
    """Return a recording of a process that has mapped FILES, and is always in
    generated code with no frame pointer."""
    text = next(e for e in events() if e.kind == p.MMAP2 and e.prot & 4)
    run = [e for e in events() if e.kind not in (p.SAMPLE, p.ROUND)]
    run += [changed(text, name=name, start=GENERATED * number, size=4096)
            for number, name in enumerate((b'//anon', *files), 1)]
    run += [changed(e, ip=GENERATED, stack=bytes(512),
                    regs={**e.regs, X86_FP: 0, X86_IP: GENERATED})
            for e in samples(events())]
    return Writer().file(Writer().events(run))


class Advice(TestCase):
    def test_runtimes(self):
        words = ('PreserveFramePointer', 'perfmap', '--perf-basic-prof',
                 'PYTHONPERFSUPPORT', 'DOTNET_', 'keep frame pointers')
        for files, expected in (
                ([b'/x/libjvm.so'], words[:2]),
                ([b'/x/node'], words[2:3]),
                ([b'/x/libnode.so.108'], words[2:3]),
                ([b'/x/python3.13'], words[3:4]),
                ([b'/x/libpython3.12.so.1.0'], words[3:4]),
                ([b'/x/python3', b'/x/libjvm.so'], words[:2]),
                ([b'/x/libcoreclr.so'], words[4:5]),
                ([b'/python3/node_exporter'], words[5:])):
            self.fold(in_generated_code(*files))
            self.assertIn('100% of stacks end in generated code', self.said)
            self.assertEqual(tuple(w for w in words if w in self.said),
                             expected, self.said)

    def test_user_only(self):
        events()
        for event, said in ('cpu-clock:u', True), ('page-faults:u', False):
            subprocess.run(f'env -u LD_LIBRARY_PATH perf record -qN -e {event}'
                           ' -o user.data ./a spin', shell=True, check=True)
            self.fold(Path('user.data').read_bytes())
            self.assertEqual('in the kernel was not' in self.said, said)

    def test_changed_status(self):
        events()
        build('app')
        data = record('./app spin', output='-')
        time.sleep(0.05)
        os.chmod('app', 0o700)
        self.assertEqual(total(self.fold(data), 'leaf_'), 0)
        self.assertIn('--sysroot=/ ', self.said)
        self.assertGreater(total(self.fold(data, '--sysroot=/'), 'leaf_'), 0)

    def test_few_descriptors(self):
        """Each limit gives the whole profile, an error, or the advice."""
        Path('input').write_bytes(Writer().file(Writer().events(events())))
        runs = [subprocess.run(
            ['sh', '-c', f'ulimit -n {limit}; exec "$0" {FOLDED} -i input',
             TOOL], capture_output=True) for limit in (64, *range(4, 12))]
        short = [run for run in runs
                 if run.returncode == 0 and run.stdout != runs[0].stdout]
        self.assertTrue(short)
        for run in short:
            self.assertIn(b"raise 'ulimit -n'", run.stderr)

    def test_stripped_library(self):
        events()
        build('lib.so', '-shared', '-fPIC')
        data = record('./a dlopen ./lib.so',
                      '--call-graph dwarf --buildid-mmap')
        self.fold(data)
        self.assertNotIn('lib.so', self.said)

        subprocess.run('objcopy --only-keep-debug lib.so kept && strip lib.so',
                       shell=True, check=True)
        nameless = total(self.fold(data), r'\[lib.so\]')
        self.assertGreater(nameless, 10)
        for name in ('folded', 'script', 'pprof', 'html', 'report'):
            self.tool(data, f'--output-format={name}')
            self.assertRegex(self.said, r'(?s)-dbgsym.*DEBUGINFOD_URLS.*'
                             rf' {nameless}  \S*/lib.so\n')

        # Doing as it says is enough.
        Path('symbols').mkdir()
        Path('kept').rename('symbols/lib.so.debug')
        self.assert_whole(self.fold(data, '--search-path=symbols'), 'leaf_a',
                          'call_library')
        self.assertNotIn('lib.so', self.said)

    def test_endings(self):
        data = Writer().file(Writer().events(events()))
        for name, opening in (('x.txt', b'Profile of'), ('X.HTM', b'<!'),
                              ('x.collapsed', b'a;'),
                              ('x.syscap', b'\x5e\x97'),
                              ('x.pprof.gz', b'\x1f\x8b'),
                              ('x.out', b'\x5e\x97')):
            self.tool(data, '-o', name)
            self.assertTrue(Path(name).read_bytes().startswith(opening), name)
        for name, words in (('x.svg', 'flamegraph.pl'),
                            ('x.cpuprofile', 'script'),
                            ('x.folded.gz', 'compressed')):
            self.tool(data, '-o', name, status=64)
            self.assertIn(words, self.said)
            self.assertFalse(Path(name).exists())
            self.tool(data, '-o', name, '--output-format=folded')
