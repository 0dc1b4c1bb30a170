"""Commands and programs on a workspace that is open, and a service that is killed."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import numpy as np
import pytest
from footage import draw
from helpers import ENROL, ROOT, STREAM, Crowd, read_rows, write_rows
from privacy import held_in, look_often, pass_days
from service import FEATURES

from rlgui.api import RlguiError, Verifier
from rlgui.client.command import run_session
from rlgui.client.workspace import WorkspaceClient
from rlgui.engine.verify.recovery import Recovery
from rlgui.errors import NotFound
from rlgui.jobs import Waiting, finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.requests.consoles import Join
from rlgui.protocol.requests.privacy import Erase, SetRetention
from rlgui.protocol.requests.sessions import DeleteSession, StartSession, WatchSession
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings

KILLS = int(os.environ.get("RLGUI_KILLS", "20")) // 10


def until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def test_commands_go_through_the_open_engine_with_the_same_results(service, rlgui, tmp_path):
    draw(tmp_path, people=4, frames=3)
    for command in (
        ("verify", ENROL, STREAM, "--simulate-operator"),
        ("reid", "match", "a", "b", "--encoder", "colour"),
    ):
        for workspace in (service.path, tmp_path / "own"):
            assert (
                rlgui(*command, "--workspace", workspace, "--out", f"{workspace.name}.csv")[0] == 0
            )
        assert read_rows(tmp_path / "served.csv") == read_rows(tmp_path / "own.csv") != []
    where = "--workspace", service.path
    assert rlgui("retention", 30, *where) == (0, "Data is kept for 30 days.\n")
    assert rlgui("erase", "sim-0", "--yes", *where)[0] == 0
    assert service.claim()["decision"] == "not_enrolled"
    assert (
        "cannot read this standard input"
        in rlgui("verify", ENROL, "-", "--out", "o.csv", *where)[1]
    )


def test_a_verifier_shares_an_open_workspace_and_takes_it_over(service):
    samples = service.crowd.samples(0, 2)
    with Verifier(FEATURES, service.path, name="doors") as verifier:
        result = verifier.score("sim-0", samples[0], context={"door": 2})
        prompt = service.must("day", "POST /sessions/1/prompts/next")
        assert (prompt["id"], prompt["score"], prompt["context"]) == (
            result.id,
            result.score,
            {"door": "2"},
        )
        service.close()
        assert verifier.score("sim-0", samples[1]).accepted
        assert len(verifier.waiting) == 2


def test_a_verifier_with_a_doors_token_hears_the_operator(service):
    address = {"url": service.url, "token": service.tokens["door"]}
    with Verifier(FEATURES[::-1], name="doors", **address) as door:
        result = door.score("sim-0", service.crowd.samples(0, 1)[0][::-1])
        assert (result.accepted, result.score, door.wait(result, 0)) == (True, None, True)
        service.answer("day", {"id": result.id}, "no")
        assert not door.wait(result)
        with pytest.raises(RlguiError, match="role admin or operator"):
            door.answer(result, True)
    with pytest.raises(RlguiError, match="only an admin"):
        Verifier(FEATURES, name="other", **address)


@pytest.fixture
def often(monkeypatch):
    look_often(monkeypatch)


def follow(client, feed, identify=False):
    console = client.call(Join()).console
    client.call(
        StartSession(SourceSpec.of(ENROL, feed, None, True, identify), Settings(trees=3)),
        console,
    )
    return console


def test_a_feed_goes_on_when_its_console_opens_another_session_and_is_kept_to_the_period(
    often, service, tmp_path, monkeypatch
):
    rows, count = read_rows(STREAM), "select count(*) from samples where session_id = 2"
    feed = write_rows(tmp_path / "door.csv", rows[:3])
    with closing(WorkspaceClient(service.path, Device.CPU)) as client:
        client.call(WatchSession(1), follow(client, feed))
        write_rows(feed, rows[:5])
        until(lambda: service.log(count) == [(5,)])
        client.call(SetRetention(1))
    [(old,)] = service.log("select features from payloads order by id desc limit 1")
    pass_days(monkeypatch, 3)
    until(lambda: service.log("select count(*) from payloads") == [(0,)])
    write_rows(feed, rows[:7])
    until(lambda: service.log(count) == [(7,)])
    until(lambda: old not in held_in(service.path))


def test_a_command_ends_when_its_session_is_deleted(service, tmp_path):
    feed = write_rows(tmp_path / "door.csv", read_rows(STREAM)[:3])
    start = StartSession(SourceSpec.of(ENROL, feed, {}, True), Settings(trees=3))
    with closing(WorkspaceClient(service.path, Device.CPU)) as client:

        def delete(rows):
            if rows:
                with suppress(NotFound):
                    client.call(DeleteSession(2), client.call(Join()).console)

        with pytest.raises(RlguiError, match="session was deleted"):
            finish(run_session(client, start, delete, print, threading.Event()))


def test_a_feed_that_a_kill_cut_off_goes_on_with_the_next_engine(service, tmp_path):
    rows = read_rows(STREAM)
    with closing(WorkspaceClient(service.path, Device.CPU)) as client:
        follow(client, feed := write_rows(tmp_path / "door.csv", rows[:3]))
    until(lambda: service.log("select value from properties where key = 'following'") == [("[2]",)])
    until(lambda: service.log("select count(*) from samples") == [(3,)])
    served, service.path = service.path, tmp_path / "killed"
    shutil.copytree(served, service.path, ignore=shutil.ignore_patterns("*-shm", "models"))
    write_rows(feed, rows[:6])
    with closing(WorkspaceClient(service.path, Device.CPU, one_core=False)):
        until(lambda: service.log("select count(*) from samples") == [(6,)])
    assert service.log("select value from properties where key = 'following'") == [("[]",)]


def test_a_killed_service_loses_nothing_that_it_acknowledged(service):
    service.host.close()
    port, rng = service.url.rpartition(":")[2], np.random.default_rng(0)
    command = [sys.executable, "-m", "rlgui", "serve", "--workspace", service.path, "--port", port]
    claims, answers, stop = {}, {}, threading.Event()

    def insist(who, route, **body):
        while True:
            with suppress(httpx.TransportError):
                if (reply := service.ask(who, route, **body)).status_code != 503:
                    return reply.raise_for_status().json()
            time.sleep(0.05)

    def door(name):
        while not stop.is_set():
            key = f"{name} {len(claims)}"
            claims[key] = insist("door", "POST /sessions/1/claims", **service.sample(key=key))["id"]
            path = f"PUT /sessions/1/claims/{claims[key]}/answer"
            answers[claims[key]] = insist("day", path, answer="yes")["answer"]

    with ThreadPoolExecutor(3) as pool:
        doors = pool.map(door, "abc")
        for kill in range(KILLS + 1):
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                try:
                    wanted = len(answers) + rng.integers(5, 30)
                    until(lambda wanted=wanted: len(answers) >= wanted)
                    if kill == KILLS:
                        stop.set()
                        list(doors)
                finally:
                    process.kill()
    assert dict(service.log("select key, id from claims")) == claims
    assert service.log("select sample_id, answer from answers order by 1") == sorted(
        answers.items()
    )


@pytest.mark.parametrize("language", ["python", "sh"])
def test_the_manuals_door_works_as_printed(service, language):
    if language == "sh" and not shutil.which("curl"):
        pytest.skip("curl is not installed")
    page = (ROOT / "docs/service.md").read_text()
    setup, door = (
        re.search(rf"## {title}.*?```{kind}\n(.*?)```", page, re.DOTALL)[1]
        for title, kind in (("Enrolling", "python"), ("A door", language))
    )
    names = {"RLGUI_URL": service.url, "ADMIN_TOKEN": service.tokens["chief"], "SESSION": "2"}
    environment = os.environ | names | {"DOOR_TOKEN": service.tokens["door"], "NO_PROXY": "*"}
    printed = [
        subprocess.run(
            [program, "-c", code], env=environment, capture_output=True, check=True
        ).stdout
        for program, code in (
            (sys.executable, setup),
            ("sh" if language == "sh" else sys.executable, door),
        )
    ]
    assert (printed[0].split()[-1], b"accept" in printed[1]) == (b"2", True)


def test_no_sample_is_put_down_to_someone_who_is_being_erased(service, tmp_path, monkeypatch):
    rows = [row for row in read_rows(STREAM) if row["subject"] == "sim-01"]
    feed, go_on, rebuild = (
        write_rows(tmp_path / "door.csv", rows[:3]),
        threading.Event(),
        Recovery.rebuild,
    )
    count = "select count(*) from samples where session_id = 2"

    def held_up(*given):
        while not go_on.is_set():
            yield Waiting("")
        return (yield from rebuild(*given))

    with closing(WorkspaceClient(service.path, Device.CPU)) as client, ThreadPoolExecutor() as pool:
        follow(client, feed, identify=True)
        until(lambda: service.log(count) == [(3,)])
        monkeypatch.setattr(Recovery, "rebuild", held_up)
        pool.submit(client.call, Erase("sim-01", confirmed=True))
        until(lambda: service.log("select * from people where name is null"))
        write_rows(feed, rows[:9])
        time.sleep(0.5)
        go_on.set()
        until(lambda: service.log(count) == [(9,)])
    assert not service.log(
        "select * from payloads join people p on person_id = p.id where name is null"
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("on_disk", [False, True])
def test_a_verifier_works_in_a_forked_process(tmp_path, on_disk):
    crowd = Crowd(drift=0)
    with Verifier(FEATURES, tmp_path / "w" if on_disk else None) as verifier:
        verifier.enrol({str(at): crowd.samples(at, 20) for at in range(4)})
        verifier.score("0", crowd.centres[1])
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(not verifier.score("0", crowd.centres[0]).accepted), daemon=True
        )
        child.start()
        child.join(60)
        assert (child.exitcode, verifier.people) == (0, list("0123"))
