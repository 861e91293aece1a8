# SPDX-License-Identifier: GPL-3.0-or-later
"""The profile survives a failed output, a lack of memory, and signals."""
import os
import random
import re
import resource
import signal
import subprocess
from pathlib import Path

import perfdata as p
from harness import (FOLDED, PATIENCE, TOOL, TestCase, changed, events,
                     samples, stacks_of, start, total, unread, wait_until)
from perfdata import Writer

# A sanitizer reserves far more memory than it uses, and keeps what is freed.
SANITIZED = re.search(b'__[at]san_init', Path(TOOL).read_bytes()) is not None


def shell(script, *wrapper):
    """Return the status and the messages of SCRIPT, in which $0 is the tool
    and rescued files go to the directory "spare"."""
    events()
    Path('spare').mkdir(exist_ok=True)
    Path('ran').unlink(missing_ok=True)
    done = subprocess.run([*wrapper, 'sh', '-c', script, TOOL], text=True,
                          env={**os.environ, 'TMPDIR': 'spare'},
                          stderr=subprocess.PIPE, timeout=PATIENCE)
    return done.returncode, done.stderr


class Output(TestCase):
    def on_small_disk(self, script):
        if subprocess.run(['unshare', '-m', 'true']).returncode != 0:
            self.skipTest('needs mount namespaces')
        Path('small').mkdir(exist_ok=True)
        return shell('mount -t tmpfs -o size=16k none small; ' + script,
                     'unshare', '-m')

    def rescued(self, outcome):
        status, said = outcome
        self.assertEqual(status, 2, said)
        return Path(re.search('the output is in (spare/.*)', said)[1])

    def test_refused_before_the_run(self):
        for output in ('-o small/x.html', '-o small/x', '>small/x',
                       '-o /dev/full', '1</dev/null'):
            status, said = self.on_small_disk(
                f'fallocate -l 16k small/fill; "$0" {output} -- touch ran')
            self.assertEqual(status, 2, said)
            self.assertIn('cannot write to', said)
            self.assertFalse(Path('ran').exists(), output)

    def test_disk_fills_part_way(self):
        data = Writer().file(Writer().events(events()) * 20)
        for name in ('html', 'script', 'sysprof'):
            flag = f'--output-format={name}'
            expected = self.tool(data, flag)
            self.assertGreater(len(expected), 16384)
            for output in ('-o small/x', '>>small/x'):
                path = self.rescued(self.on_small_disk(
                    f'echo old >small/x; "$0" -i input {flag} {output}'))
                self.assertEqual(path.read_bytes(), expected)

    def test_command_removes_the_directory(self):
        for flag, leaf in (('', b';leaf_a '),
                           ('--output-format=script', b' leaf_a+')):
            path = self.rescued(shell(
                f'mkdir gone; "$0" {flag} -o gone/x.folded -- '
                'sh -c "rm -r gone; ./a spin"'))
            self.assertEqual(path.suffix, '.folded')
            self.assertIn(leaf, path.read_bytes())


class Signals(TestCase):
    def test_live(self):
        for name, status in (('USR1', 0), ('USR2', 0), ('ALRM', 142)):
            rest = './a spin; touch ran' if status == 0 else 'exec sleep 600'
            outcome = shell('"$0" -o x.folded -- sh -c '
                            f'"./a spin; kill -{name} \\$PPID; {rest}"')
            self.assertEqual(outcome[0], status, outcome)
            self.assertEqual(Path('ran').exists(), status == 0)
            self.assert_whole(stacks_of(Path('x.folded').read_bytes()),
                              'leaf_a')

    def test_reading(self):
        data = Writer().pipe(Writer().events(events()))
        with start(FOLDED, bufsize=0) as tool:
            tool.stdin.write(data[:5000])
            wait_until(lambda: unread(tool.stdin) == 0)
            tool.send_signal(signal.SIGUSR1)
            out, said = tool.communicate(data[5000:], PATIENCE)
        self.assertEqual(tool.returncode, 0, said)
        self.assertEqual(stacks_of(out), self.fold(data))


class Memory(TestCase):
    def test_running_out(self):
        """Whatever the limit, the samples that are counted are written."""
        self.tool(Writer().file(Writer().events(events())), '--debug')
        trace = re.search(r'complete\n((?:  frame.*\n)+)', self.said)[1]
        pcs = [int(pc, 16) for pc in re.findall(r'pc (\w+)', trace)]
        writer = Writer(fields=p.IP | p.TID | p.TIME | p.CHAIN)
        one = samples(events())[0]
        choices = random.Random(1).choices
        Path('input').write_bytes(writer.file(
            writer.events(e for e in events() if e.kind in (p.COMM, p.MMAP2))
            + b''.join(writer.event(changed(one, chain=[
                p.USER, *choices(pcs[:4], k=24)])) + writer.record(p.ROUND)
                for _ in range(20000))))
        self.assertEqual(total(self.fold(None)), 20000)
        if SANITIZED:
            return

        for name in ('folded', 'pprof', 'html', 'report', 'firefox'):
            partial = 0
            for megabytes in range(6, 100, 4):
                with start('-iinput', f'--output-format={name}',
                           preexec_fn=lambda: resource.setrlimit(
                               resource.RLIMIT_DATA,
                               (megabytes << 20,) * 2)) as tool:
                    out, said = tool.communicate(timeout=PATIENCE)
                if tool.returncode == 0:
                    self.assertIn(b'20000 samples', said)
                    break
                self.assertIn(b'out of memory', said)
                if partial == 0 and tool.returncode == 2:
                    continue
                self.assertEqual(tool.returncode, 1, (name, megabytes, said))
                self.assertNotEqual(out, b'')
                if name == 'folded':
                    self.assertIn(b': %d samples' % total(stacks_of(out)),
                                  said)
                partial += 1
            self.assertEqual((tool.returncode, partial > 0), (0, True))

    def test_files_that_come_and_go(self):
        writer = Writer(room=256)
        one = samples(events())[0]
        text = next(e for e in events() if e.kind == p.MMAP2 and e.prot & 4
                    and e.start <= one.ip < e.start + e.size)
        pair = (writer.event(changed(text, name=b'/none/#####/lib.so',
                                     time=one.time))
                + writer.event(one) + writer.record(p.ROUND))
        files = [pair.replace(b'#####', b'%05d' % n) for n in range(30000)]

        def peak_after(data):
            tool.stdin.write(data)
            tool.stdin.flush()
            wait_until(lambda: unread(tool.stdin) == 0)
            status = Path(f'/proc/{tool.pid}/status').read_text()
            return int(re.search(r'VmHWM:\s*(\d+)', status)[1])

        for name in ('pprof', 'html', 'script', 'folded'):
            with start(f'--output-format={name}', f'-o{name}') as tool:
                early = peak_after(writer.pipe(b''.join(files[:10000])))
                late = peak_after(b''.join(files[10000:]))
                _, said = tool.communicate(timeout=PATIENCE)
            self.assertIn(b'30000 samples', said)
            self.assertEqual(b'[other files]' in said,
                             name in ('pprof', 'html'), said)
            self.assertTrue(SANITIZED or late - early < 1024, (early, late))
        self.assertEqual(total(stacks_of(Path('folded').read_bytes()),
                               r';\[lib.so\]$'), 30000)
        self.assertIn(b'(/none/29999/lib.so)', Path('script').read_bytes())
