"""The Live page, from adding a camera to a prompt about a name. The people are simulated."""

import time
from dataclasses import replace

import pytest
from footage import SIZE, passing
from live import IN_A_URL, Feeder, wait_until_asked
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from rlgui.engine.cases.media import encoded
from rlgui.engine.live import alerts
from rlgui.engine.live.messages import Report
from rlgui.engine.live.supervisor import Supervisor
from rlgui.protocol.reid.live import DetectorChoices, Gap, Pulse
from rlgui.protocol.requests.identities import DescribeIdentity
from rlgui.protocol.requests.live import AddCamera
from rlgui.ui.live.forms import MaskForm
from rlgui.ui.widgets import dialogs

NOW, ADDRESS = round(time.time()) - 1000, f"rtsp://viewer:{IN_A_URL}@127.0.0.1:1/"


@pytest.fixture
def reports(monkeypatch):
    """What is put here stands in for the watcher's."""
    waiting = []
    monkeypatch.setattr("rlgui.engine.engine.INTAKE_SECONDS", 0.1)
    monkeypatch.setattr(Supervisor, "keep_running", lambda *_: None)
    monkeypatch.setattr(Supervisor, "reports", lambda _: [waiting.pop(0) for _ in waiting[:]])
    return waiting


@pytest.fixture
def console(open_console, reports, videos):
    opened = open_console(None)
    opened.settle()
    lobby = AddCamera("lobby", ADDRESS, DetectorChoices(str(videos[2])), encoder="colour")
    opened.window.bridge.send(lobby)
    opened.press("9", Qt.KeyboardModifier.ControlModifier)
    opened.until(lambda: opened.window.cameras.tiles)
    return opened


def feeder_of(console, name, detector):
    camera = console.window.cameras.tiles[name].state.camera
    return Feeder(camera, console.workspace / "live/1", detector)


def test_someone_named_on_one_camera_is_asked_about_on_another(console, videos, tmp_path):
    window, page = console.window, console.window.cameras
    console.click(page.add)
    for field, text in ((page.form.name, "yard"), (page.form.address, ADDRESS)):
        QTest.keyClicks(field, text)
    page.form.detector.field.setText(str(videos[2]))
    assert page.form.address.echoMode() == QLineEdit.EchoMode.Password
    console.click(page.form.go)
    console.until(lambda: "yard" in page.tiles and not page.form.address.text())
    lobby, yard = (feeder_of(console, name, videos[2]) for name in page.tiles)
    lobby.play(videos[0], NOW)
    lobby.play(videos[1], NOW + 20)
    console.until(lambda: page.viewer.view and page.viewer.isVisible())
    console.click(page.to_case)
    console.until(lambda: len(window.case.timeline.spans) == 13)
    first = min(window.case.timeline.spans, key=lambda span: span.start)
    window.bridge.send(DescribeIdentity(first.identity, "Sim One"))
    console.settle()
    window.show_page(page)
    yard.play(passing(tmp_path / "later.mp4", [0]), NOW + 100)
    console.until(lambda: page.viewer.view.episode.query_name.startswith("yard/"))
    wait_until_asked(console.worker)
    console.until(page.prompts.isVisible)
    console.click(page.prompts)
    console.until(lambda: window.reid.card.question.text() == "Is this Sim One too?")
    assert window.reid.card.match.sides[0].pictures[0][1][0] == "yard"


def test_health_masks_gaps_and_alerts_are_shown(console, reports, videos, monkeypatch):
    window, tile = console.window, console.window.cameras.tiles["lobby"]
    (feeder := feeder_of(console, "lobby", videos[2])).play(videos[0], NOW)
    live = Pulse(None, time.time(), 1.25, 90, 7, True, encoded(feeder.cutter.picture), SIZE[::-1])
    reports.append(Report({"lobby": live}, [Gap("lobby", NOW + 20, NOW + 50, "it hung up")]))
    console.until(lambda: tile.picture.still)
    assert tile.health.text() == "Live, 1.2 s behind, 7 dropped"

    tile.masks.trigger()
    form = window.findChild(MaskForm)
    for act, at in ((QTest.mousePress, (160, 64)), (QTest.mouseRelease, (400, -20))):
        place = form.picture.to_screen.map(QPointF(*at)).toPoint()
        act(form.picture, Qt.MouseButton.LeftButton, pos=place)
    console.click(form.go)
    console.until(lambda: tile.state.camera.masks)
    assert tile.state.camera.masks[0] == pytest.approx((0.5, 0, 1, 0.5), abs=0.01)

    monkeypatch.setattr(alerts, "DOWN_SECONDS", 0)
    reports.append(Report({"lobby": replace(live, problem="it hung up")}, []))
    console.until(lambda: tile.health.text().startswith("⚠ Down: it hung up"))
    assert tile.picture.still is None
    window.show_page(window.case)
    console.until(lambda: window.case.timeline.spans)
    bar, gap = window.case.timeline.gap_bars()[0]
    assert (gap.cause, bar.width() > 3) == ("it hung up", True)
    window.show_page(window.inbox)
    console.until(window.inbox.to_live.isVisible)
    console.click(window.inbox.to_live)

    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    tile.remove.trigger()
    console.until(lambda: not window.cameras.tiles)
