# SPDX-License-Identifier: GPL-3.0-or-later
"""Headless Chromium and Firefox, through WebDriver's commands.

Neither may look up a name, update itself or report anything."""

import base64
import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE = 120
KEYS = dict(Enter="\ue007", Shift="\ue008", Control="\ue009", Escape="\ue00c",
            Tab="\ue004", Left="\ue012", Up="\ue013", Right="\ue014",
            Down="\ue015")

CHROMIUM_FLAGS = [
    *"""--headless --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync
    --disable-breakpad --disable-domain-reliability --metrics-recording-only
    --disable-extensions --disable-dev-shm-usage --no-proxy-server
    --remote-debugging-pipe --process-per-site
    --disable-site-isolation-trials""".split(),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "InitialWebUI,SpareRendererForSitePerProcess,BackForwardCache,"
    "RenderDocument"]

FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "telemetry.fog.test.localhost_port": -1,
    "dom.push.connection.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "general.smoothScroll": False,
    "ui.prefersReducedMotion": 1,
    "ui.caretBlinkTime": 0,
    "places.history.enabled": False,
    "browser.sessionstore.max_serialize_back": 0,
    "layout.css.prefers-color-scheme.content-override": 0,
}


def await_true(question):
    deadline = time.monotonic() + PATIENCE
    while not (answer := question()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return answer


class Browser:
    """What a user can do.  A subclass starts the program, and has send()."""

    def __init__(self):
        self.home = Path(tempfile.mkdtemp())
        self.process = None
        try:
            self.start()
            self.send("SetTimeouts", script=1000 * PATIENCE)
        except BaseException:
            self.close()
            raise

    def launch(self, *command, stdout=subprocess.DEVNULL, **variables):
        variables.update(HOME=self.home, TMPDIR=self.home)
        self.process = subprocess.Popen(
            command, env={**os.environ, **variables}, stdout=stdout,
            stderr=subprocess.DEVNULL, text=True)

    def close(self):
        try:
            self.quit()
        finally:
            self.process.terminate()
            self.process.communicate()
            shutil.rmtree(self.home, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def evaluate(self, expression, *args):
        """Return the value, once the page has drawn what came before."""
        return self.send("ExecuteScript", args=args, script=f"""
            const args = arguments;
            return new Promise(done => requestAnimationFrame(
              () => setTimeout(done))).then(() => {expression});""")

    def document(self):
        """Return what tells a loaded document from others, or None."""
        with contextlib.suppress(AssertionError):
            return self.send("ExecuteScript", args=[], script="""return (
                document.readyState === "complete" && performance.timeOrigin)
                """)

    def load(self, command, **parameters):
        """Firefox may answer before the document has been replaced."""
        old = self.document()
        self.send(command, **parameters)
        await_true(lambda: self.document() not in (old, None, False))

    def open(self, url):
        self.load("Navigate", url=url)

    def resize(self, width, height):
        self.send("SetWindowRect", width=width, height=height)
        await_true(lambda: self.evaluate("innerWidth") == width)

    def act(self, *sources):
        self.send("PerformActions", actions=sources)

    def pointer(self, *steps, kind="mouse", holding=None):
        """Each step is a point to move to, "Down" or "Up"."""
        actions = [
            dict(type="pointer" + step, button=0) if isinstance(step, str)
            else dict(type="pointerMove", x=round(step[0]), y=round(step[1]),
                      duration=0) for step in steps]
        if holding:
            self.keyboard(("Down", holding))
        self.act(dict(type="pointer", id=kind, actions=actions,
                      parameters=dict(pointerType=kind)))
        if holding:
            self.keyboard(("Up", holding))

    def click(self, point, times=1, **how):
        self.pointer(point, *["Down", "Up"] * times, **how)
        # Or the next click would count as a further one of these.
        self.send("ReleaseActions")

    def keyboard(self, *steps):
        self.act(dict(type="key", id="keyboard", actions=[
            dict(type="key" + way, value=KEYS.get(key, key))
            for way, key in steps]))

    def press(self, *keys):
        """Each is a character, a name of KEYS, or as in "Shift Enter"."""
        chords = [key.split() or [key] for key in keys]
        self.keyboard(*(step for chord in chords for step in [
            *(("Down", key) for key in chord),
            *(("Up", key) for key in reversed(chord))]))

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(
            self.send("TakeScreenshot", full=False)))


class Chromium(Browser):
    ROUTES = dict(
        Navigate="url", Back="back", Forward="forward", Refresh="refresh",
        ExecuteScript="execute/sync", PerformActions="actions",
        ReleaseActions="DELETE actions", SetWindowRect="window/rect",
        SetTimeouts="timeouts", TakeScreenshot="GET screenshot",
        DevTools="goog/cdp/execute", Log="se/log")
    session = None

    def start(self):
        self.launch("chromedriver", "--port=0", stdout=subprocess.PIPE)
        self.port = next(
            int(found[1]) for line in self.process.stdout
            if (found := re.search(r"successfully on port (\d+)", line)))
        flags = CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.session = "/session/" + self.request(
            "POST", "/session", capabilities={"alwaysMatch": {
                "goog:loggingPrefs": {"browser": "SEVERE"},
                "goog:chromeOptions": {"binary": shutil.which("chromium"),
                                       "args": flags}}})["sessionId"]

    def request(self, method, path, **parameters):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, json.dumps(parameters).encode()
                           if method == "POST" else None)
        reply = connection.getresponse()
        value = json.load(reply)["value"]
        connection.close()
        assert reply.status == 200, value["message"]
        return value

    def send(self, command, **parameters):
        method, path = ["POST", *self.ROUTES[command].split()][-2:]
        return self.request(method, f"{self.session}/{path}", **parameters)

    def quit(self):
        if self.session:
            self.request("DELETE", self.session)

    def themes(self):
        for theme in "dark", "light":
            features = [dict(name="prefers-color-scheme", value=theme)]
            self.send("DevTools", cmd="Emulation.setEmulatedMedia",
                      params=dict(features=features))
            yield theme

    def errors(self):
        return self.send("Log", type="browser")


class Firefox(Browser):
    """It has the same commands, on a socket of its own called Marionette."""

    stream = None

    def start(self):
        (self.home / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in FIREFOX_PREFERENCES.items()))
        self.launch(shutil.which("firefox-esr") or "firefox", "--headless",
                    "--marionette", "--no-remote", "--profile", self.home,
                    MOZ_DISABLE_NONLOCAL_CONNECTIONS="1",
                    MOZ_CRASHREPORTER_DISABLE="1")
        port = self.home / "MarionetteActivePort"
        await_true(lambda: port.exists() and port.read_text())
        with socket.create_connection(
                ("127.0.0.1", int(port.read_text()))) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.send("NewSession")

    def receive(self):
        size = b""
        while (byte := self.stream.read(1)) not in b":":
            size += byte
        return json.loads(self.stream.read(int(size)))

    def send(self, command, family="WebDriver", **parameters):
        text = json.dumps([0, 0, f"{family}:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(text), text))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error["message"]
        return result.get("value")

    def quit(self):
        if self.stream:
            self.send("Quit", "Marionette")
            self.stream.close()
            self.process.wait(PATIENCE)

    def themes(self):
        yield "dark"

    def errors(self):
        """Only Chromium tells."""
        return []
