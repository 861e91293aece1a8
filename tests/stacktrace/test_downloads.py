# SPDX-License-Identifier: GPL-3.0-or-later
"""Servers that are slow or silent cost no samples, no other server's files,
and no control of the run."""
import functools
import os
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

import perfdata as p
from harness import (FOLDED, PATIENCE, TestCase, build, parse, record,
                     samples, stacks_of, start, total, wait_until)


@functools.cache
def recording():
    """Return a run of three stripped programs.  The servers know only b."""
    for name in 'abc':
        build(name, f'-DLEAF=leaf_{name}', f'-Wl,--build-id=0x{name * 40}')
    shutil.copy('b', 'b' * 40)
    subprocess.run(['strip', 'a', 'b', 'c'], check=True)
    return record('./a spin exec ./b spin exec ./c spin', output='-')


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, _, identity, kind, *_ = self.path.split('/')
        self.server.questions.append((identity, kind))
        if self.server.trickles:
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n\x7fELF')
        self.server.gate.wait()
        if kind == 'debuginfo' and Path(identity).exists():
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n'
                             + Path(identity).read_bytes())
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass


class Server(ThreadingTCPServer):
    """It answers once its gate is set."""

    def __init__(self, trickles):
        super().__init__(('127.0.0.1', 0), Handler)
        self.url = f'http://127.0.0.1:{self.server_address[1]}'
        self.trickles = trickles
        self.questions = []
        self.gate = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def handle_error(self, *_):
        """The client has given up."""


class Downloads(TestCase):
    def setUp(self):
        recording()
        self.cache = Path(self._testMethodName).resolve()

    def serve(self, trickles=False):
        server = Server(trickles)
        for step in server.server_close, server.shutdown, server.gate.set:
            self.addCleanup(step)
        return server

    def using(self, *servers, timeout=10 * PATIENCE):
        return {**os.environ, 'no_proxy': '127.0.0.1',
                'DEBUGINFOD_URLS': ' '.join(s.url for s in servers),
                'DEBUGINFOD_CACHE_PATH': str(self.cache),
                'DEBUGINFOD_TIMEOUT': str(timeout),
                'DEBUGINFOD_RETRY_LIMIT': '0'}

    def test_silent_server(self):
        good, silent = self.serve(), self.serve()
        good.gate.set()
        # The good one has to make it in this time too, however busy we are.
        stacks = self.fold(recording(),
                           env=self.using(silent, good, timeout=5))
        self.assert_whole(stacks, 'leaf_b')
        self.assertIn(f'{silent.url} does not answer', self.said)
        self.assertNotIn(good.url, self.said)
        wait_until(lambda: len(silent.questions) >= 2)
        self.assertEqual([kind for _, kind in silent.questions],
                         ['debuginfo', 'source'])
        self.assertIn(('c' * 40, 'debuginfo'), good.questions)

        # What is in the cache needs no server.
        stacks = self.fold(recording(), env=self.using(silent, timeout=1))
        self.assert_whole(stacks, 'leaf_b')
        self.assertIn('were given up', self.said)

    def test_signals(self):
        Path('input').write_bytes(recording())
        runs = []
        for number, arguments, trickles, status in (
                (signal.SIGINT, ['-iinput'], False, 0),
                (signal.SIGTERM, ['-iinput'], True, 1),
                (signal.SIGINT, ['--', './a', 'spin', 'pause'], True, 130),
                (signal.SIGHUP, ['--', './a', 'spin', 'pause'], False, 129)):
            server = self.serve(trickles)
            tool = start(FOLDED, *arguments, env=self.using(server),
                         preexec_fn=lambda: signal.signal(number,
                                                          signal.SIG_DFL))
            wait_until(lambda: server.questions)
            tool.send_signal(number)
            runs.append((tool, status))
        for tool, status in runs:
            with tool:
                # A short file may have been read to its end by then.
                self.assertIn(tool.wait(PATIENCE),
                              (0, 1) if status == 1 else (status,))
                self.assertGreater(total(stacks_of(tool.stdout.read())), 0)
                self.assertIn(b'given up: a signal', tool.stderr.read())
        self.assertEqual(list(self.cache.glob('*/debuginfo*')), [])

    def test_recorder_is_not_held_up(self):
        run = parse(recording())
        writer = p.Writer()
        ended = [e for e in run if e.kind not in (p.EXIT, p.ROUND)]
        more = writer.event(samples(run)[-20]) + writer.record(p.ROUND)
        server = self.serve()
        with start(FOLDED, env=self.using(server)) as tool:
            # This is far more than the pipe holds.
            tool.stdin.write(writer.pipe(writer.events(ended)) + more * 2000)
            tool.stdin.flush()
            wait_until(lambda: server.questions)
            server.gate.set()
            out, said = tool.communicate(more * 500, PATIENCE)
        self.assertEqual(tool.returncode, 0, said)
        self.assertEqual(total(stacks_of(out)), len(samples(run)) + 2500)
        self.assert_whole(stacks_of(out), 'leaf_b')

    def test_live_sampling_is_not_held_up(self):
        """The stacks are by then more than the backlog and rings hold."""
        server = self.serve()
        with start(FOLDED, '-F2000', '-ecpu-clock', '--', 'sh', '-c',
                   f'./b spin pause {"noise " * 25}; echo ended >&2',
                   env=self.using(server), bufsize=0) as tool:
            wait_until(lambda: server.questions)
            tool.stdin.write(b'\n')
            self.assertIn(b'ended\n', iter(tool.stderr.readline, b''))
            server.gate.set()
            out, said = tool.communicate(timeout=PATIENCE)
        self.assertEqual(tool.returncode, 0, said)
        self.assertNotRegex(said, b'lost|given up')
        self.assert_whole(stacks_of(out), 'leaf_b')
        self.assertGreater(total(stacks_of(out), ';main;make_noise'), 1500)
