"""The Case page, from review to a pack. The people are simulated."""

import numpy as np
import pytest
from footage import PEOPLE
from helpers import write_rows
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from rlgui.protocol.requests.consoles import SetOperator
from rlgui.ui.case.case_time import FoldedAxis
from rlgui.ui.case.forms import CaseForm, FootageEditForm, IdentityForm, MoveForm, SavingForm
from rlgui.ui.case.pack_form import PackForm
from rlgui.ui.case.second_look import SecondLookForm
from rlgui.ui.widgets import dialogs

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def console(open_console, rlgui, videos, tmp_path):
    names = [("lobby", at) for at in range(1, 8)] + [("yard", at) for at in range(1, 7)]
    rows = [
        {"camera": camera, "tracklet": f"{at:04}", "person": person}
        for (camera, at), person in zip(names, PEOPLE, strict=True)
    ]
    code, printed = rlgui(
        *("reid", "link", *videos[:2], "--detector", videos[2], "--encoder", "colour"),
        *("--began", "2026-03-01T09:00:00", "--began", "2026-03-01T09:00:01", "--budget", 0.2),
        *("--simulate-operator", write_rows(tmp_path / "truth.csv", rows)),
        *("--out", "out.csv", "--workspace", "workspace"),
    )
    assert code == 0, printed
    opened = open_console(None)
    page = opened.window.case
    opened.until(lambda: page.people.identity.page and page.player.first.still)
    opened.until(lambda: page.timeline.spans)
    return opened


def form_of(console, kind):
    def shown():
        return [each for each in console.window.findChildren(kind) if each.isVisible()]

    console.until(shown)
    return shown()[0]


def select(grid, count):
    grid.select([each.key for each in grid.tiles[:count]], scroll=False)
    grid.chosen.emit()
    return grid.keys


def drag(screen, *corners):
    start, end = (screen.to_screen.map(QPointF(*at)).toPoint() for at in (corners[:2], corners[2:]))
    QTest.mousePress(screen, LEFT, pos=start)
    QTest.mouseRelease(screen, LEFT, pos=end)


def test_the_least_sure_come_first_and_a_confirmed_one_goes_last(console):
    page = console.window.case
    view = page.people.identity
    sureness = {each.number: each.sureness for each in view.page.sightings}
    assert [sureness[each.key] for each in view.grid.tiles] == sorted(sureness.values())
    [doubtful] = select(view.grid, 1)
    console.press("c")
    console.until(lambda: view.grid.tiles[-1].key == doubtful)
    assert "✓ Confirmed" in view.grid.tiles[-1].caption
    assert page.undo.accessibleName().startswith("Undo confirming 1 sighting of Identity")


def test_a_name_a_move_and_a_merge_are_undone_and_redone(console):
    page = console.window.case
    view, gallery = page.people.identity, page.people.gallery
    view.name.click()
    form = form_of(console, IdentityForm)
    form.name.setText("R&D <b>")
    form.accept()
    console.until(lambda: view.title.text() == "R&D <b>")
    select(view.grid, 1)
    view.move_to.click()
    form = form_of(console, MoveForm)
    console.until(lambda: len(form.grid.tiles) == 4)
    select(form.grid, 1)
    form.go.click()
    for control, count in ((None, 2), (page.undo, 3), (page.redo, 2), (page.undo, 3)):
        if control:
            control.click()
        console.until(lambda count=count: len(view.grid.tiles) == count and view.isEnabled())
        console.settle()
    assert page.undo.accessibleName() == "Undo the name and note of R&D <b>"
    select(gallery, 2)
    page.people.merge.click()
    console.until(lambda: len(gallery.tiles) == 4 and not page.redo.isEnabled())


def test_the_player_steps_plays_and_keeps_two_cameras_at_one_time(console):
    page = console.window.case
    player, span = page.player, page.timeline.spans[2]
    QTest.mouseClick(page.timeline, LEFT, pos=page.timeline.bar(span).center().toPoint())
    console.settle()
    seconds = player.first.still.seconds
    assert (player.first.footage.id, seconds) == (
        1,
        pytest.approx((span.start + span.end) / 2, abs=0.2),
    )
    [box] = [each for each in player.first.still.boxes if each.identity == span.identity]
    assert box.corners[0] == pytest.approx(30 + 75 * (seconds - span.start), abs=8)
    player.beside.setCurrentText("yard")
    player.beside.activated.emit(2)
    console.settle()
    for key, wanted in ((".", 0.04), (",", 0), (",", -0.04)):
        console.press(key)
        console.settle()
        shown = player.first.still.seconds, player.second.still.seconds + 1
        assert shown == pytest.approx((seconds + wanted,) * 2)
    console.press("p")
    console.until(lambda: player.second.still.seconds > seconds)
    assert player.first.still.seconds == pytest.approx(player.second.still.seconds + 1, abs=0.1)


def test_zooming_keeps_what_is_under_the_pointer(console):
    page = console.window.case
    screen, timeline, at = page.player.first.view, page.timeline, QPointF(200, 64)
    pointer = screen.to_screen.map(at)
    screen.zoom_by(4, pointer)
    assert (screen.to_screen.map(at) - pointer).manhattanLength() < 1 and screen.zoom == 4
    before = timeline.bar(timeline.spans[2])
    timeline.zoom(2, before.left())
    after = timeline.bar(timeline.spans[2])
    assert (after.left(), after.width()) == pytest.approx((before.left(), 2 * before.width()))


def test_empty_hours_are_folded():
    axis = FoldedAxis(np.array([0.0, 50, 20_000]), np.array([100.0, 60, 20_100]))
    [(since, until)] = axis.folds
    assert until - since < 0.05 and axis.share_of(100) - axis.share_of(0) > 0.45
    assert axis.moment_at(float(axis.share_of(20_050))) == pytest.approx(20_050)


def test_a_line_on_the_picture_finds_who_crossed_it_then(console):
    page = console.window.case
    search = page.search
    page.tabs.setCurrentWidget(search)
    search.since.setText("soon")
    search.go.click()
    assert "Write a time like" in search.summary.text()
    search.since.setText("9:00:03")
    search.until.setText("09:00:06")
    page.player.open(1)
    console.settle()
    search.line.click()
    drag(page.player.first.view, 160, 5, 160, 120)
    console.until(lambda: search.found)
    assert [hit.sighting.label for hit in search.found.best] == ["lobby/0002", "lobby/0003"]
    select(search.grid, 1)
    search.open.click()
    console.until(lambda: page.people.identity.page.identity == search.found.best[0].identity)


def test_a_photo_stands_beside_its_results(console, monkeypatch, tmp_path):
    search, crop = (
        console.window.case.search,
        next(tmp_path.glob("workspace/footage/*/yard/0001/*.jpg")),
    )
    console.window.case.tabs.setCurrentWidget(search)
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: crop)
    search.by_photo.click()
    console.until(lambda: search.found)
    assert search.photo.isVisible() and not search.photo.image.isNull()
    assert search.found.best[0].sighting.label in ("yard/0001", "yard/0006", "lobby/0004")
    assert "%" not in search.summary.text() + search.grid.tiles[0].caption


def test_footage_is_retimed_and_removed_and_the_case_named_and_deleted(console, monkeypatch):
    page = console.window.case
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    page.tabs.setCurrentWidget(page.footage)
    page.footage.table.selectRow(1)
    page.footage.edit.click()
    form = form_of(console, FootageEditForm)
    form.began.setText("later")
    assert not form.go.isEnabled()
    form.began.setText("2026-03-01 15:00")
    form.go.click()
    console.until(lambda: len(page.timeline.axis.folds) == 1)
    page.footage.remove.click()
    console.until(lambda: len(page.timeline.spans) == 7)
    page.rename.trigger()
    form = form_of(console, CaseForm)
    form.name.setText("Break-in")
    form.go.click()
    console.until(lambda: page.title.text() == "Break-in")
    page.delete.trigger()
    console.until(lambda: page.view is None)
    assert page.player.first.still is None and not page.people.identity.grid.tiles


def test_two_operators_confirm_and_a_pack_has_its_mask(console, monkeypatch, tmp_path):
    view, bridge = console.window.case.people.identity, console.window.bridge
    own = select(view.grid, 3)
    view.confirm.click()
    console.settle()
    bridge.send(SetOperator("analyst 2"))
    view.second_look.trigger()
    form = form_of(console, SecondLookForm)
    assert not form.grid.keys and not any(each.caption or each.tip for each in form.grid.tiles)
    form.grid.select(own, scroll=False)
    form.go.click()
    console.until(lambda: all(each.agrees for each in view.page.confirmations.values()))

    view.pack.trigger()
    form = form_of(console, PackForm)
    console.until(lambda: form.preview.still)
    form.rows.item(2).setCheckState(Qt.CheckState.Unchecked)
    before = form.preview.still
    drag(form.preview, 2, 98, 318, 126)
    console.until(lambda: form.preview.still != before)
    monkeypatch.setattr(dialogs, "choose_export_path", lambda *_: tmp_path / "pack")
    form.go.click()
    console.until((tmp_path / "pack").exists)
    page = (tmp_path / "pack/report.html").read_text()
    assert "Two people have confirmed" in page and "left out 1" in page and "hid 1 area" in page


def test_a_still_and_a_clip_are_saved(console, monkeypatch, tmp_path):
    page = console.window.case
    select(page.people.identity.grid, 1)
    for name, act in (
        ("a.mp4", page.people.identity.clip.trigger),
        ("a.jpg", page.player.save.click),
    ):
        monkeypatch.setattr(dialogs, "choose_export_path", lambda *_, name=name: tmp_path / name)
        console.until(lambda: page.player.first.still)
        act()
        form_of(console, SavingForm).go.click()
        console.until((tmp_path / name).exists)
    assert Image.open(tmp_path / "a.jpg").width == 320
