"""A real browser, and a web server for it on the loopback address."""

import json
import os
import socket
import subprocess
import threading
from contextlib import contextmanager

import uvicorn


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


class Browser:
    """Chromium, driven over its debugging pipe. No name resolves, so it stays on this machine."""

    def __init__(self, folder):
        flags = "--headless --no-sandbox --disable-gpu --no-proxy-server --remote-debugging-pipe"
        flags += " --disable-background-networking --disable-component-update --no-first-run"
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        command = f'exec chromium {flags} "$@" 3<&0 4>&1 >/dev/null 2>&1'
        arguments = ["sh", "-c", command, "sh", only_here, f"--user-data-dir={folder}"]
        self.process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.calls, self.session, self.unread = 0, {}, b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.process.stdin.fileno(), json.dumps(message).encode() + b"\0")
        return self.wait(lambda told: told.get("id") == self.calls)["result"]

    def wait(self, wanted):
        while True:
            while b"\0" not in self.unread:
                more = self.process.stdout.read1()
                assert more, "Chromium ended"
                self.unread += more
            told, self.unread = self.unread.split(b"\0", 1)
            if wanted(told := json.loads(told)):
                return told

    def run(self, script):
        return self.call("Runtime.evaluate", expression=script, awaitPromise=True)["result"].get(
            "value"
        )

    def type(self, keys):
        """Each is sent at its own time, so that overlapping keys overlap in the page too."""
        events = [(key[side], side, key["key"]) for key in keys for side in ("down", "up")]
        for at, side, key in sorted(events):
            text = {"text": key} if side == "down" and len(key) == 1 else {}
            code = {"code": f"Key{key.upper()}"} if len(key) == 1 else {"code": key}
            code |= {"windowsVirtualKeyCode": {"Tab": 9, "Backspace": 8}.get(key, 0)}
            kind, stamp = f"key{side.capitalize()}", self.began + at / 1000
            self.call("Input.dispatchKeyEvent", type=kind, key=key, timestamp=stamp, **code, **text)

    def open(self, url):
        self.call("Page.navigate", url=url)
        self.wait(lambda told: told.get("method") == "Page.loadEventFired")
        self.began = self.run("Date.now()") / 1000

    def close(self):
        with self.process:
            self.process.terminate()
