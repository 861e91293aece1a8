# SPDX-License-Identifier: GPL-3.0-or-later
"""Drive a headless Chromium through the DevTools protocol on a pipe."""

import base64
import contextlib
import fcntl
import json
import os
import pathlib
import subprocess

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync
    --disable-dev-shm-usage --no-proxy-server
    --remote-debugging-pipe""".split()


class Browser:
    def __init__(self, width=1200, height=600):
        theirs_in, ours_out = os.pipe()
        ours_in, theirs_out = os.pipe()

        def connect():
            ends = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 5)
                    for fd in (theirs_in, theirs_out)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        command = ["chromium", *FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--user-data-dir=" + os.path.abspath("chromium")]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        self.process = subprocess.Popen(command, preexec_fn=connect,
                                        close_fds=False,
                                        stderr=subprocess.DEVNULL)
        os.close(theirs_in)
        os.close(theirs_out)
        self.commands = open(ours_out, "wb", buffering=0)
        self.replies = open(ours_in, "rb", buffering=0)
        self.unread = b""
        self.events = []
        self.session = {}

        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True,
                                 **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(domain + ".enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width,
                  height=height, deviceScaleFactor=1, mobile=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session = {}
        with contextlib.suppress(EOFError, BrokenPipeError):
            self.call("Browser.close")
        self.process.wait()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.replies.read(1 << 20)
            if not more:
                raise EOFError("chromium has quit")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        message = dict(id=1, method=method, params=params, **self.session)
        self.commands.write(json.dumps(message).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        assert "result" in reply, reply
        return reply["result"]

    def seen(self, method):
        return [e["params"] for e in self.events if e.get("method") == method]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=pathlib.Path(path).absolute().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression,
                          returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def settle(self):
        self.evaluate("new Promise(requestAnimationFrame)")

    def point(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x, y):
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y,
                      button="left", clickCount=1)
        self.settle()

    def press(self, key):
        self.call("Input.dispatchKeyEvent", type="rawKeyDown", key=key)
        self.settle()

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self, path):
        data = self.call("Page.captureScreenshot")["data"]
        pathlib.Path(path).write_bytes(base64.b64decode(data))
