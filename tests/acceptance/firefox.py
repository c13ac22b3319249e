"""The system's own Firefox, driven over WebDriver BiDi. Playwright needs a build of its own."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from functools import partial

import pytest
from websockets.sync.client import connect

from tests.studies.ratings.tabs import SIZES, Tab, wait_for

_KEYS = {"Enter": "\ue006", "Space": " ", "Delete": "\ue017", "ArrowLeft": "\ue012"}
_KEYS |= {"ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}
# With no names and no proxy, none of its background services can reach anything.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class FirefoxTab(Tab):
    """Each has a browser and a profile to itself."""

    def __init__(self, program, size, folder, forced_colours):
        self._saved, profile = folder / "saved", folder / "profile"
        self._saved.mkdir(parents=True)
        profile.mkdir()
        preferences = _OFFLINE | {
            "browser.download.folderList": 2,
            "browser.download.dir": str(self._saved),
            "browser.download.alwaysOpenPanel": False,
            "pdfjs.disabled": True,  # or a saved PDF would open in a tab, and take the keys
            "browser.display.document_color_use": 2 if forced_colours else 1,
        }
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        with ExitStack() as stack:
            process = subprocess.Popen(
                [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            stack.callback(process.wait)
            stack.callback(process.terminate)
            address = profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_for(lambda: address.exists() and address.read_text()))["ws_port"]
            self._socket = stack.enter_context(
                connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None)
            )
            capabilities = {"alwaysMatch": {"unhandledPromptBehavior": {"default": "accept"}}}
            self._send("session.new", capabilities=capabilities)
            self._tab = self._send("browsingContext.create", type="tab")["context"]
            self._send("browsingContext.setViewport", context=self._tab, viewport=SIZES[size])
            self.close = stack.pop_all().close

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def _evaluate(self, expression):
        target = {"context": self._tab}
        reply = self._send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def _act(self, actions, **source):
        self._send(
            "input.performActions", context=self._tab, actions=[source | {"actions": actions}]
        )

    def open(self, path):
        self._send(
            "browsingContext.navigate", context=self._tab, url=path.as_uri(), wait="complete"
        )

    def before_each_page(self, script):
        self._send("script.addPreloadScript", functionDeclaration=f"() => {{ {script} }}")

    def js(self, expression):
        return json.loads(self._evaluate(f"JSON.stringify(({expression}) ?? null)")["value"])

    def tap_at(self, x, y, times=1):
        taps = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")] * times
        self._act([{"type": "pointerMove", "x": x, "y": y}, *taps], type="pointer", id="mouse")

    def key_down(self, key):
        self._act([{"type": "keyDown", "value": _KEYS.get(key, key)}], type="key", id="keys")

    def key_up(self, key):
        self._act([{"type": "keyUp", "value": _KEYS.get(key, key)}], type="key", id="keys")

    def upload(self, path):
        element = {"sharedId": self._evaluate("document.getElementById('file')")["sharedId"]}
        self._send("input.setFiles", context=self._tab, element=element, files=[str(path)])

    def downloads(self):
        whole = (path for path in self._saved.iterdir() if path.suffix != ".part")
        return [path for path in whole if path.stat().st_size]


def firefox_tabs():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        assert not os.environ.get("CI"), "CI must have Firefox"
        pytest.skip("needs Firefox")
    return partial(FirefoxTab, program)
