"""Raw keys and readings as claims and enrolments, and the example login. All of it is simulated."""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager

import numpy as np
import pytest
import uvicorn
from helpers import ROOT
from typists import prose, typed

PHRASE = "quiet harbour"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def open_with(service, opening, **people):
    session = service.must("chief", "POST /sessions", name="raw", **opening)["id"]
    service.must("chief", f"POST /sessions/{session}/people", **people)
    return session


def decide(service, session, **raw):
    return service.must("door", f"POST /sessions/{session}/claims", claimed="p0", **raw)["decision"]


def test_any_text_is_verified_and_its_order_is_kept_nowhere(service, rng):
    secret = "my vault code is xylophone quagmire "
    keys = {f"p{at}": [typed(at, secret + prose(500, rng), rng)] for at in range(6)}
    session = open_with(service, {"raw": "text"}, keys=keys)
    said = [decide(service, session, keys=typed(at, prose(70, rng) + secret, rng)) for at in (0, 9)]
    assert said == ["accept", "reject"]
    short = service.ask(
        "door", f"POST /sessions/{session}/claims", claimed="p0", keys=typed(0, secret, rng)
    )
    assert (short.is_client_error, "50 released keys" in short.text) == (True, True)
    kept = service.ask("chief", f"POST /sessions/{session}/export", format="csv").content
    kept += b"".join(path.read_bytes() for path in service.path.rglob("*") if path.is_file())
    letters = bytes(byte for byte in kept.replace(b"key", b"") if chr(byte).isalpha())
    assert b"textholdp" in letters
    assert not [word for word in (b"vault", b"xyloph", b"quagm", b"zebra") if word in letters]


def walk(person, seconds, rng):
    habit, times = np.random.default_rng(person), np.arange(0, seconds, 0.01)
    phase = 2 * np.pi * habit.uniform(0.8, 1.1) * (times + rng.random())
    waves = np.sin(phase[:, None] * np.arange(1, 6) + habit.uniform(0, 6, 5))
    moving = waves @ habit.normal(0, 1.5, (5, 3)) + rng.normal(0, 0.6, (len(times), 3))
    return np.c_[times, moving + np.array([0, 0, 9.81])].round(3).tolist()


def test_raw_readings_are_verified(service, rng):
    motion = {f"p{at}": [walk(at, 35, rng)] for at in range(5)}
    session = open_with(service, {"raw": "gait"}, motion=motion)
    assert [decide(service, session, motion=walk(at, 6, rng)) for at in (0, 9)] == [
        "accept",
        "reject",
    ]
    route = f"POST /sessions/{session}/claims"
    for wrong, cause in (
        ({"motion": walk(0, 3, rng)}, "5 s of movement"),
        ({"keys": typed(0, PHRASE, rng)}, "takes `motion`"),
        ({}, "exactly one of"),
    ):
        assert cause in service.ask("door", route, claimed="p0", **wrong).text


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

    def log_in(self, keys):
        self.run("who.value = 'p0'; phrase.focus()")
        events = [(key[side], side, key["key"]) for key in keys for side in ("down", "up")]
        for at, side, key in sorted(events):
            text = {"text": key} if side == "down" else {}
            kind, stamp = f"key{side.capitalize()}", self.began + at / 1000
            self.call(
                "Input.dispatchKeyEvent",
                type=kind,
                key=key,
                code=self.code(key),
                timestamp=stamp,
                **text,
            )
        return self.run(
            "new Promise(done => { document.forms[0].requestSubmit();"
            "setInterval(() => said.textContent && done(said.textContent), 10) })"
        )

    def open(self, url):
        self.call("Page.navigate", url=url)
        self.wait(lambda told: told.get("method") == "Page.loadEventFired")
        self.began = self.run("Date.now()") / 1000

    def code(self, key):
        return "Space" if key == " " else f"Key{key.upper()}"

    def close(self):
        with self.process:
            self.process.terminate()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_example_login_in_chromium(service, rng, tmp_path):
    keys = {f"p{at}": [typed(at, PHRASE, rng) for _ in range(15)] for at in range(6)}
    session = open_with(service, {"phrase": PHRASE}, keys=keys)
    spec = importlib.util.spec_from_file_location("backend", ROOT / "examples/login/backend.py")
    spec.loader.exec_module(backend := importlib.util.module_from_spec(spec))
    app = backend.login_app(service.url, session, service.tokens["door"])
    with serving(app) as url, closing(Browser(tmp_path / "browser")) as browser:
        browser.open(url)
        assert "straight through" in browser.log_in(typed(0, "quite harbour", rng))
        for person, outcome in ((0, "Welcome."), (9, "You were not recognised.")):
            while (said := browser.log_in(typed(person, PHRASE, rng))) == "Once more, please.":
                pass
            assert said == outcome
        assert service.tokens["door"] not in browser.run("document.documentElement.outerHTML")
