"""Notices to receivers on the loopback address, metrics, health and the service's log."""

import base64
import hmac
import json
import logging
import queue
import shutil
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families
from service import Service


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.taken, self.tried, self.awake = queue.Queue(), threading.Event(), threading.Event()
        self.address, self.status = f"127.0.0.1:{self.server_port}", 200
        self.awake.set()

    def next(self):
        return self.taken.get(timeout=120)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["content-length"])), self.server.status
        self.server.tried.set()
        self.server.awake.wait()
        if status == 200:
            self.server.taken.put((self.headers, body))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.awake.set()
        server.shutdown()


def add(rlgui, service, url):
    return rlgui("notify", "add", "desk", url, "--workspace", service.path)


def test_a_webhook_is_signed_and_carries_no_sample(service, receiver, rlgui):
    service.claim()
    secret = add(rlgui, service, f"http://{receiver.address}/hook")[1].strip()
    claim = service.claim(context={"badge": "sim-badge"})
    headers, body = receiver.next()
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    told = json.loads(body)
    assert (told["type"], told["claim"], told["name"]) == ("prompt", claim["id"], "sim-0")
    assert set(told) == {"id", "type", "time", "session", "session_title", "name", "claim", "text"}


def test_apprise_is_told_of_a_hold(service, receiver, rlgui):
    service.must("chief", "PATCH /sessions/1", controls={"budget": 0})
    assert add(rlgui, service, f"json://user:sim-secret@{receiver.address}/")[0] == 0
    for _ in range(3):
        service.claim(person=1, claimed="sim-0")
    assert "'sim-0' is held" in json.loads(receiver.next()[1])["message"]
    assert "sim-secret" not in rlgui("notify", "list", "--workspace", service.path)[1]


def test_a_target_that_hangs_delays_no_claim_and_loses_nothing_in_a_crash(
    service, receiver, rlgui, tmp_path
):
    receiver.status = 503
    receiver.awake.clear()
    add(rlgui, service, f"http://{receiver.address}/")
    sent = [service.claim()["id"]]
    assert receiver.tried.wait(120)
    sent += [service.claim()["id"] for _ in range(3)]
    # What a kill would leave: the files as they are while it runs.
    (crashed := tmp_path / "crashed").mkdir()
    for name in ("log.sqlite", "log.sqlite-wal", "tokens.json"):
        shutil.copy(service.path / name, crashed)
    service.close()
    receiver.awake.set()
    receiver.tried.clear()
    with closing(Service(crashed, tokens=service.tokens)):
        assert receiver.tried.wait(120)
        receiver.status = 200
        assert [json.loads(receiver.next()[1])["claim"] for _ in sent] == sent


@pytest.mark.parametrize("url", ["http://hooks.invalid/x", "nonsense", "https://"])
def test_a_target_that_is_unsafe_or_unusable_is_refused(service, rlgui, url):
    assert add(rlgui, service, url)[0] == 1
    assert service.log("select * from targets") == []


def test_metrics_count_claims_and_name_nobody(service):
    service.claim(), service.claim(person=1, claimed="sim-0")
    reply = service.ask("day", "GET /metrics")
    families = text_string_to_metric_families(reply.text)
    found = {(s.name, s.labels.get("decision")): s.value for each in families for s in each.samples}
    assert found["rlgui_claims_total", "accept"] == found["rlgui_claims_total", "reject"] == 1
    assert found["rlgui_open_prompts", None] == 2
    assert reply.headers["content-type"].startswith("text/plain") and "sim-" not in reply.text


def test_health_tells_of_relearning_and_of_a_full_disk(service, monkeypatch):
    def health():
        return (reply := service.ask(None, "GET /health")).status_code, reply.json()["status"]

    service.host.worker.engine.sessions.galleries[1].rebuilding = ("Relearning", 0.5)
    assert health() == (200, "relearning")
    monkeypatch.setattr("rlgui.engine.engine.LEAST_FREE_BYTES", 2**70)
    assert health() == (503, "disk_full")


def test_a_refused_token_is_logged_but_not_shown(service, caplog, monkeypatch):
    monkeypatch.setattr("rlgui.server.guard._quiet_until", {})
    with caplog.at_level(logging.INFO, "rlgui"):
        service.ask("sim-guess", "GET /sessions"), service.ask("door", "GET /metrics")
    assert "it is unknown" in caplog.text and "the token 'door'" in caplog.text
    assert "sim-guess" not in caplog.text
