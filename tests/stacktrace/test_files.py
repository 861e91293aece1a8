# SPDX-License-Identifier: GPL-3.0-or-later
"""Finding the files of a recording, and never taking a wrong one."""
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import perfdata as p
from harness import TestCase, build, changed, events, record, samples, total
from perfdata import Writer

WRITER = Writer()
MISSING = r'^a;\[missing file\];\[app\]$'
# The linker's own build ID does not depend on the names of functions.
OTHER_ID = '-Wl,--build-id=0x' + 'b' * 40


def build_id(path):
    notes = subprocess.check_output(['readelf', '-n', path], text=True)
    return bytes.fromhex(re.search(r'Build ID: (\w+)', notes)[1])


def run_of(path, inode, pid=None):
    """Return the real run as if its program had been this other file."""
    result = []
    for event in events():
        if event.kind == p.MMAP2 and event.name.endswith(b'/a'):
            event = changed(event, name=os.fsencode(path),
                            identity=(8, 1, inode, 0))
        if pid is not None:
            event = changed(event, pid=pid, tid=pid)
        # A file that is newer than the run cannot have been mapped in it.
        if event.kind != p.ROUND:
            result.append(changed(event, time=event.time + 3600 * 10**9))
    return result


class Files(TestCase):
    def setUp(self):
        events()
        self.id = build_id('a')
        self.folder = Path(self._testMethodName).resolve()
        self.folder.mkdir()

    def place(self, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2('a', path)
        return path

    def recording(self, run, path, host=None):
        features = {2: WRITER.build_id(path, self.id),
                    p.ARCH: WRITER.string('x86_64')}
        if host is not None:
            features[p.HOSTNAME] = WRITER.string(host)
        return WRITER.file(WRITER.events(run), features)

    def assert_found(self, stacks):
        self.assert_whole(stacks, 'leaf_a', ';main')

    def assert_missing(self, stacks):
        self.assertGreater(total(stacks, MISSING), 10, stacks)
        self.assertEqual(total(stacks, 'leaf_'), 0)

    def test_other_machine(self):
        data = self.recording(run_of('/opt/x/app', 5), '/opt/x/app', 'other')
        self.assert_missing(self.fold(data))
        self.assertRegex(self.said, r'(?s)another machine.* /opt/x/app\n')

        self.place('root/opt/x/app')
        self.assert_found(self.fold(data, f'--sysroot={self.folder}/root'))
        self.place('flat/app')
        self.assert_found(
            self.fold(data, f'--search-path=/none:{self.folder}/flat'))
        self.place(f'.debug/.build-id/{self.id[:1].hex()}/'
                   f'{self.id[1:].hex()}/elf')
        self.assert_found(
            self.fold(data, env={**os.environ, 'HOME': str(self.folder)}))

    def test_same_inode_on_other_machine(self):
        path = self.place('app')
        run = run_of(path, path.stat().st_ino)
        self.assert_missing(self.fold(self.recording(run, '/none', 'other')))
        self.assert_found(self.fold(self.recording(run, path, 'other')))

    def test_container_with_own_host_name(self):
        """The very inode needs no build ID, if a generation shows it."""
        def fold(device, generation):
            run = [changed(e, identity=(major, minor + device, inode,
                                        recorded and recorded ^ generation))
                   if e is program else e for e in events()]
            return self.fold(self.recording(run, '/none', 'other'))

        program = next(e for e in events() if e.kind == p.MMAP2
                       and e.name.endswith(b'/a') and e.prot & 4)
        major, minor, inode, recorded = program.identity
        shown = subprocess.run(['lsattr', '-v', 'a'], capture_output=True)
        provable = (recorded != 0 and shown.returncode == 0
                    and os.stat('a').st_dev == os.makedev(major, minor))
        self.assertEqual(total(fold(0, 0), 'main;outer;middle;leaf_a') > 10,
                         provable)
        for stacks in fold(1, 0), fold(0, 1):
            self.assertGreater(total(stacks, r'missing file\];\[a\]$'), 10)
            self.assertEqual(total(stacks, 'leaf_'), 0)

    def test_other_build_under_search_path(self):
        build(self.folder / 'app', '-O2')
        data = self.recording(run_of('/opt/x/app', 5), '/opt/x/app')
        self.assert_missing(self.fold(data, f'--search-path={self.folder}'))

    def test_path_with_two_files(self):
        """The listed build ID is that of only one of them."""
        path = self.place('app')
        first = run_of(path, path.stat().st_ino + 1, pid=4_000_001)
        second = run_of(path, path.stat().st_ino, pid=4_000_002)
        data = self.recording(first + second, path)
        self.assert_missing(self.fold(data, '--only-pid=4000001'))
        self.assert_found(self.fold(data, '--only-pid=4000002'))

        # Nothing tells which, once the path is gone.
        self.place('flat/app')
        path.unlink()
        stacks = self.fold(data, f'--sysroot={self.folder}')
        self.assert_missing(stacks)
        self.assertEqual(total(stacks), 2 * len(samples(first)))

    def test_overwritten_after_recording(self):
        path = self.place('app')
        data = self.recording(run_of(path, path.stat().st_ino), '/none')
        self.assert_found(self.fold(data))
        earlier = path.stat().st_mtime - 60
        os.utime('input', (earlier, earlier))
        self.assert_missing(self.fold(None))

    def test_copy_of_recording_after_rebuild(self):
        """The date of the copy does not tell when perf read the build ID."""
        path = self.place('app')
        data = record(f'{path} spin')
        time.sleep(0.7)
        path.unlink()
        shutil.copy('a', path)
        self.assert_found(self.fold(data, pipe=True))
        self.assert_found(self.fold(data))
        os.utime('input', (time.time() + 3600,) * 2)
        self.assert_found(self.fold(None))

    def test_copy_of_recording_after_overwrite(self):
        path = self.place('app')
        data = record(f'{path} spin', output='-')
        build(self.folder / 'new', '-DLEAF=leaf_b', OTHER_ID)
        path.write_bytes((self.folder / 'new').read_bytes())
        Path('input').write_bytes(data)
        os.utime('input', (time.time() + 3600,) * 2)
        self.assertEqual(total(self.fold(None), 'leaf_'), 0)

    def overwrite_with_old_time(self, path):
        build(self.folder / 'new', '-DLEAF=leaf_b', OTHER_ID)
        os.utime(self.folder / 'new', (1, 1))
        shutil.copy2(self.folder / 'new', path)

    def test_overwritten_with_old_time(self):
        """As by 'cp -p'.  A link from perf's cache is no such change."""
        path = self.place('app')
        self.assert_found(self.fold(record(f'{path} spin', output='-')))
        cached = (self.folder / '.debug/.build-id' / self.id[:1].hex()
                  / self.id[1:].hex())
        cached.mkdir(parents=True)
        time.sleep(0.05)
        os.link(path, cached / 'elf')
        home = {**os.environ, 'HOME': str(self.folder)}
        self.assert_found(self.fold(None, env=home))

        self.overwrite_with_old_time(path)
        self.assertEqual(total(self.fold(None, env=home), 'leaf_'), 0)
        (cached / 'elf').unlink()
        self.assertEqual(total(self.fold(None, env=home), 'leaf_'), 0)

    def test_overwritten_with_old_time_while_recording(self):
        """The listed build ID is then that of the second program."""
        self.place('app')
        self.overwrite_with_old_time(self.folder / 'next')
        stacks = self.fold(record(
            f"sh -c 'cd {self.folder}; ./app spin; cp -p next app; "
            "./app spin; exit'"))
        first = re.search(r'pid (\d+) tid \d+ \(app\)',
                          self.tool(None, '-v') and self.said)[1]
        self.assert_whole(stacks, 'leaf_b', ';main')
        self.assertEqual(
            total(self.fold(None, f'--only-pid={first}'), 'leaf_'), 0)
