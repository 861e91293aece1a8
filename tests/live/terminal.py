# SPDX-License-Identifier: GPL-3.0-or-later
"""Run a command on a terminal, and type ^C once it shows 100 samples.

What it wrote goes to standard error, and its exit status is ours.
"""

import os
import pty
import re
import signal
import sys

pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvpe(sys.argv[1], sys.argv[1:], dict(os.environ, TERM="xterm"))

shown = b""
typed = False
try:
    while chunk := os.read(terminal, 4096):
        shown += chunk
        if not typed and re.search(rb"\d{3} samples", shown):
            os.write(terminal, b"\x03")
            typed = True
except OSError:
    pass  # The other side has closed the terminal.
sys.stderr.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
