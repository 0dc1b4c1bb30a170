"""Windows on a real engine over HTTP: a child, and a service that two operators share."""

import os
import signal
import socket

import httpx
import psutil
import pytest
from footage import draw
from helpers import read_rows
from PySide6.QtCore import Qt

from rlgui.protocol.exports import LogTable
from rlgui.ui import bridge
from rlgui.ui.launch import Remote
from rlgui.ui.widgets import dialogs

CONNECT = bridge.connect


@pytest.fixture
def over_http(open_console, monkeypatch):
    monkeypatch.setattr(bridge, "connect", CONNECT)
    return open_console


def join(over_http, service, who):
    console = over_http(origin=None, remote=Remote(service.url, service.tokens[who]))
    console.until(lambda: console.status)
    return console


def press(console, card, answer):
    console.until(lambda: card.ready)
    console.click(card.buttons[answer])


def test_two_consoles_share_the_prompts_and_see_each_others_answers(over_http, service):
    day, night = (join(over_http, service, who) for who in ("day", "night"))
    ids = [service.claim()["id"] for _ in range(3)]
    day.until(lambda: day.card.inspection and night.card.inspection)
    held = day.card.inspection.item
    assert {held, night.card.inspection.item} == set(ids[:2])
    press(day, day.card, "no")
    night.until(lambda: {s.id: s.operator for s in night.page.incoming.model.records}.get(held))
    day.until(lambda: day.card.inspection.item == ids[2])
    assert "from door" in day.card.outside.facts.text()
    night.click(night.card.undo)
    night.until(lambda: "You have no answer to undo." in night.window.notices.texts)
    left = night.card.inspection.item
    night.close()
    press(day, day.card, "yes")
    day.until(lambda: day.card.inspection and day.card.inspection.item == left)
    assert service.log("select operator, answer from answers") == [("day", "no"), ("day", "yes")]
    assert not (day.page.controls.budget.isEnabled() or day.window.start.tables.isEnabled())


def test_remote_consoles_share_cameras_with_pictures_and_an_admin_exports(
    over_http, service, rlgui, tmp_path, monkeypatch
):
    draw(tmp_path, people=4, frames=3)
    options = "--encoder", "colour", "--budget", 1, "--out", "o.csv", "--workspace", service.path
    assert rlgui("reid", "match", "a", "b", *options)[0] == 0
    day, chief = (join(over_http, service, who) for who in ("day", "chief"))
    cards = [each.window.reid.card for each in (day, chief)]
    day.until(lambda: all(card.match for card in cards))
    assert cards[0].match.item != cards[1].match.item
    assert all(film.images for film in cards[0].match.view.films)
    press(day, cards[0], "yes")
    chief.until(lambda: any(query.confirmed for query in chief.window.reid.queries.view.records))
    monkeypatch.setattr(dialogs, "choose_export_path", lambda *_: tmp_path / "reviews.csv")
    chief.window.reid.controls.export.export(LogTable.REVIEWS)
    chief.until((tmp_path / "reviews.csv").exists)
    assert [row["operator"] for row in read_rows(tmp_path / "reviews.csv")] == ["day"]


def test_a_wrong_token_is_reported(over_http, service):
    console = over_http(origin=None, remote=Remote(service.url, "wrong"))
    console.until(lambda: console.window.notices.texts)
    assert "known token" in console.window.notices.texts[0]


def test_a_killed_engine_is_reported_and_restarted_and_none_is_left_behind(over_http):
    console = over_http(budget=1)
    console.until(lambda: console.status and console.status.tally.waiting >= 2)
    console.until(lambda: console.card.ready)
    answered = console.card.inspection.item
    console.press("y")
    console.until(lambda: console.card.inspection.item != answered)
    client, shown = console.window.bridge.link.client, console.card.inspection
    os.kill(killed := client.child.process.pid, signal.SIGKILL)
    console.until(
        lambda: any("engine has stopped" in text for text in console.window.notices.texts)
    )
    console.until(
        lambda: console.card.inspection is not shown and console.status.stream == "paused"
    )
    assert console.card.inspection.item == shown.item
    assert console.log("select sample_id from answers") == [(answered,)]
    console.press("z", Qt.KeyboardModifier.ControlModifier)
    console.until(lambda: console.card.inspection.item == answered)
    second = client.child.process.pid
    console.close()
    assert not (psutil.pid_exists(killed) or psutil.pid_exists(second))
    assert not (console.workspace / "engine.json").exists()


def test_settings_let_doors_in_beside_the_window(open_console):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    console = open_console()
    console.settle()

    def serve(wanted):
        dialog = console.window.open_settings()
        dialog.serve.setChecked(wanted)
        dialog.port.setValue(port)
        dialog.accept()
        console.settle()
        return httpx.get(f"http://127.0.0.1:{port}/v1/health", trust_env=False, timeout=60)

    assert serve(True).json() == {"status": "ready"}
    with pytest.raises(httpx.ConnectError):
        serve(False)
