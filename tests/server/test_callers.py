"""One caller cannot hurt another."""

import base64
import io
import os
import random
import resource
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import torch
from helpers import fingerprint, resume
from PIL import Image
from service import Service

from rlgui.client.console import ConsoleLink, Replied
from rlgui.client.workspace import LocalClient, WorkspaceClient
from rlgui.dqn.device import choose_device
from rlgui.engine.tasks import EVERYTHING, Turns
from rlgui.engine.verify.recovery import Recovery
from rlgui.errors import RlguiError
from rlgui.inputs.photos import sent_photo
from rlgui.jobs import Progress, Waiting
from rlgui.protocol.dqn import Device
from rlgui.protocol.requests.claims import GetPeople
from rlgui.protocol.requests.privacy import SetRetention
from rlgui.protocol.requests.sessions import ListSessions
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace

CLAIMS = "POST /sessions/1/claims"


def until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def test_a_fault_fails_its_own_request_and_leaves_no_trace(service, monkeypatch):
    other, write = service.enrol("other"), VerificationJournal.sample
    engine, first = service.host.worker.engine, service.claim()
    sessions, others_models = dict(engine.sessions.open), engine.sessions.galleries[other].pipelines

    def faulty(journal, event, position, arrival, *rest):
        write(journal, event, position, arrival, *rest)
        if arrival.context:
            raise KeyError("a fault of ours")

    monkeypatch.setattr(VerificationJournal, "sample", faulty)
    bodies = [service.sample(context={"bad": "yes"} if at % 4 == 1 else {}) for at in range(12)]
    with ThreadPoolExecutor(6) as doors:
        waiting = doors.submit(
            service.must, "door", f"GET /sessions/1/claims/{first['id']}?wait=60"
        )
        replies = list(doors.map(lambda body: service.ask("door", CLAIMS, **body), bodies))
        service.answer("day", first, "no")
        assert waiting.result()["final"] == "reject"
    assert [reply.status_code for reply in replies] == [200, 500, 200, 200] * 3
    taken = sorted((reply.json()["id"],) for reply in replies if reply.is_success)
    assert service.log("select id from events where kind = 'sample'")[1:] == taken
    assert service.log("select position from samples") == [(at,) for at in range(1, 11)]
    assert (engine.sessions.open, engine.sessions.galleries[other].pipelines) == (
        sessions,
        others_models,
    )
    service.close()
    with Workspace(service.path) as workspace:
        for path in workspace.models_folder(1).iterdir():
            path.unlink()
        replayed = resume(workspace).models.verifier
    assert fingerprint(replayed) == fingerprint(sessions[1].models.verifier)


@pytest.mark.parametrize("steps", [[1e5] * 5, [1e9] * 5, [1e-9] * 5000 + [0.19] * 40])
def test_readings_that_are_too_sparse_are_refused(service, steps):
    session = service.must("chief", "POST /sessions", name="walks", raw="gait")["id"]
    motion = [[sum(steps[:at]), (-1) ** at / 2, at / 10, 1] for at in range(len(steps))]
    reply = service.ask("door", f"POST /sessions/{session}/claims", claimed="a", motion=motion)
    assert reply.status_code == 422


def test_a_damaged_photo_is_never_a_fault():
    exif, file, rng = Image.Exif(), io.BytesIO(), random.Random(1)
    exif.update({274: 6, 271: "maker", 282: 72.0, 283: 72.0, 296: 2, 306: "2026:03:01 09:30:00"})
    Image.new("RGB", (8, 8)).save(file, "JPEG", exif=exif)
    refused = 0
    for _ in range(400):
        content = bytearray(file.getvalue())
        for _ in range(2):
            content[content.index(b"Exif") + 14 + rng.randrange(74)] = rng.randrange(16)
        try:
            sent_photo(base64.b64encode(content).decode())
        except RlguiError:
            refused += 1
    assert 0 < refused < 200


def test_each_token_has_its_own_names_of_context(service):
    service.claim(context={f"field {at}": "x" for at in range(50)})
    assert service.ask("door", CLAIMS, **service.sample(context={"more": ""})).status_code == 422
    service.claim(time="2026-03-01T09:30Z")
    service.claim("gate", context={"door": "north"})
    service.claim(context={"door": "south"})


def test_abandoned_polls_are_dropped(service):
    claim, tasks = service.claim(), service.host.worker.engine.tasks
    poll = f"GET /v1/sessions/1/claims/{claim['id']}?wait=60 HTTP/1.1\r\nHost: localhost\r\n"
    poll += f"Authorization: Bearer {service.tokens['door']}\r\n\r\n"
    with ExitStack() as lines:
        for _ in range(20):
            address = "127.0.0.1", int(service.url.rpartition(":")[2])
            lines.enter_context(socket.create_connection(address)).sendall(poll.encode())
        until(lambda: len(tasks.waiting) == 20)
    give_up = time.monotonic() + 50  # before the polls' own minute is over
    until(lambda: not tasks.waiting or time.monotonic() > give_up)
    assert not tasks.waiting


def test_a_closed_session_takes_claims_during_an_erasure(service, monkeypatch):
    other, go_on, rebuild = service.enrol("other"), threading.Event(), Recovery.rebuild
    service.close()
    service = Service(service.path, tokens=service.tokens)

    def held_up(recovery, device, task, *rest):
        while task.startswith("Relearning") and not go_on.is_set():
            yield Waiting("")
        return (yield from rebuild(recovery, device, task, *rest))

    with closing(service), ThreadPoolExecutor() as pool:
        service.claim()
        monkeypatch.setattr(Recovery, "rebuild", held_up)
        erasure = {"name": "sim-1", "session": 1, "confirmed": True}
        erasing = pool.submit(service.must, "chief", "POST /erasures", **erasure)
        try:
            until(lambda: service.log("select * from people where name is null"))
            assert service.claim(session=other)["decision"] == "accept"
            assert not erasing.done()
        finally:
            go_on.set()


def test_overlapping_jobs_cannot_keep_an_erasure_waiting():
    turns, ended = Turns(), []

    def job(name, steps, inner=None):
        yield from [Progress("")] * steps
        if inner:
            yield from turns.alone(inner, job("inner", 1))
        ended.append(name)

    running = [turns.alone("a", job("first", 3, "b")), turns.alone(EVERYTHING, job("erasure", 1))]
    for at in range(30):
        running = [each for each in running if next(each, None)]
        running.append(turns.alone(object(), job(at, 3)))
    assert ended[:4] == ["inner", "first", "erasure", 0]


def test_an_empty_session_lists_no_samples_and_consoles_are_limited_for_each_token(service):
    page = service.must("day", "POST /consoles/list-samples", session=1, only={}, before=9)
    assert page["samples"] == []
    statuses = [service.ask("day", "POST /consoles", command=False).status_code for _ in range(21)]
    assert statuses == [200] * 20 + [409]
    service.must("chief", "POST /consoles", command=False)


def test_a_reply_that_never_comes_does_not_stop_a_console(service, monkeypatch):
    monkeypatch.setattr("rlgui.client.console.PATIENCE_SECONDS", 0.05)
    over, delivered = threading.Event(), []

    class Dropping(WorkspaceClient):
        def call(self, request, console=None):
            if isinstance(request, ListSessions):
                over.wait()
            return super().call(request, console)

    link = ConsoleLink(lambda: Dropping(service.path, Device.CPU), delivered.extend)
    for request in (ListSessions(), GetPeople(1)):
        link.send(request, print)
    try:
        until(lambda: any(isinstance(each, Replied) for each in delivered))
        assert len(next(each for each in delivered if isinstance(each, Replied)).reply.names) == 5
    finally:
        over.set()
        link.close()


def test_an_emptied_cache_of_compiled_code_is_made_again(tmp_path):
    script = tmp_path / "double.py"
    script.write_text(
        "from rlgui.verify.compiled import compiled\nprint(compiled(lambda x: 2 * x)(2))"
    )
    for _ in range(2):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        assert subprocess.check_output([sys.executable, script], env=environment) == b"4\n"
        [index] = tmp_path.rglob("*.nbi")
        index.write_bytes(b"")


def test_a_program_with_many_open_files_still_shares_its_workspace(tmp_path):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < hard < 1500:
        pytest.skip("this system allows too few open files")
    with ExitStack() as opened:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 1500), hard))
        opened.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        for _ in range(1100):
            opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        opened.enter_context(closing(LocalClient(tmp_path, Device.CPU, False)))
        second = opened.enter_context(closing(WorkspaceClient(tmp_path, Device.CPU)))
        assert (second.in_process, second.call(SetRetention(3)).days) == (False, 3)


def test_a_gpu_that_does_not_work_is_passed_over_or_named(monkeypatch):
    ones = torch.ones

    def no_code(*size, device):
        if device != "cpu":
            raise RuntimeError("CUDA error: no kernel image is available\nmore")
        return ones(*size)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_code)
    assert choose_device(Device.AUTO).type == "cpu"
    with pytest.raises(RlguiError, match=r"no kernel image is available. Choose cpu"):
        choose_device(Device.CUDA)
