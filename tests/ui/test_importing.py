"""Files get from a drop on the window to a session."""

import warnings

import numpy as np
import pytest
from footage import film
from helpers import ENROL, REAL, ROOT, STREAM, needs_real_data, read_rows, write_rows
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from rlgui.inputs.samples.simulated import walk
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec


@pytest.fixture
def empty(open_console):
    return open_console(None)


def drop(console, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    # Newer releases deprecate the only form that PySide6 6.8 has.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        entering = QDragEnterEvent(QPoint(300, 300), *how)
    for event in (entering, QDropEvent(QPointF(300, 300), *how)):
        QApplication.sendEvent(console.window, event)


def test_a_drop_shows_roles_and_problems_before_the_run(empty, tmp_path):
    rows = [
        {"says" if k == "claimed" else k: v for k, v in row.items()} for row in read_rows(STREAM)
    ]
    rows[1]["hold a"] = "slow"
    drop(empty, ENROL, write_rows(tmp_path / "stream.csv", rows))
    dialog = empty.window.intake.tables
    empty.until(lambda: "there is no column 'claimed'" in dialog.report.toPlainText())
    roles = {column.name: column.role for column in dialog.columns}
    assert [roles[name] for name in ("subject", "door", "hold a")] == [
        "person",
        "context",
        "feature",
    ]
    assert dialog.isVisible() and not dialog.go.isEnabled()
    for name, role in (("says", "claim"), ("hold l", "ignore")):
        dialog.choices[list(roles).index(name)].textActivated.emit(role)
    empty.until(dialog.go.isEnabled)
    assert "Features: 18" in dialog.report.toPlainText()
    assert "row 3: 'hold a' is 'slow'" in dialog.report.toPlainText()
    assert empty.log("select count(*) from sessions") == [(0,)]
    dialog.go.click()
    empty.until(lambda: empty.status and empty.status.tally.seen)
    assert len(empty.worker.engine.sessions.open[1].features) == 18


def test_dropped_recordings_put_their_signal_on_the_card(empty, tmp_path):
    empty.window.preferences.budget = 1
    rng, paths = np.random.default_rng(0), []
    for name, style in zip("ab", rng.normal(size=(2, 3, 6, 2)), strict=True):
        (tmp_path / name).mkdir()
        for day in ("mon", "tue"):
            paths.append(tmp_path / name / f"{name}-{day}.csv")
            np.savetxt(paths[-1], walk(style, 30, rng), delimiter=",", header="x,y,z", comments="")
    drop(empty, tmp_path / "a", tmp_path / "b")
    dialog = empty.window.intake.walks
    empty.until(lambda: "give its rate" in dialog.report.toPlainText())
    assert [person.text() for person, _ in dialog.rows.values()] == list("aabb")
    dialog.rate.setValue(50)
    person, use = dialog.rows[str(paths[3])]
    person.setText("a")
    use.setCurrentIndex(1)
    empty.until(dialog.go.isEnabled)
    dialog.go.click()
    empty.until(lambda: empty.card.inspection)
    assert (empty.card.inspection.sample.claimed, empty.card.inspection.sample.decision) == (
        "a",
        "reject",
    )
    chart = empty.page.model_view.evidence.signal
    assert (chart.isVisible(), len(chart.signal)) == (True, 250)
    assert not chart.grab().isNull()


def test_a_growing_file_is_shown_live(open_console, tmp_path):
    header, *lines = STREAM.read_bytes().splitlines(keepends=True)
    feed = tmp_path / "feed.csv"
    for count in (5, 12):
        console = open_console(SourceSpec.of(ENROL, feed, follow=True))
        console.until(lambda console=console: console.status)
        feed.write_bytes(b"".join([header, *lines[:count], lines[count][:30]]))
        console.until(lambda console=console, count=count: console.status.tally.seen == count)
        assert console.page.controls.state.text() == "● Live"
        assert console.page.controls.badge.isVisible()
        console.close()
    assert console.log("select row from samples") == [(row,) for row in range(2, 14)]


def test_two_videos_with_tracks_lead_to_episodes_with_full_frames(empty, tmp_path):
    form = empty.window.intake.footage
    drop(empty, *film(tmp_path / "a.avi"), *film(tmp_path / "b.avi", frames=13))
    empty.until(form.isVisible)
    form.encoder.setText("colour")
    form.go.click()
    page = empty.window.reid
    empty.until(lambda: len(page.queries.view.records) == 12)
    empty.window.show_page(page)
    page.queries.view.selectRow(2)
    empty.until(lambda: page.card.match and page.card.match.item == 2)
    page.card.viewer.go_to(0)
    page.card.viewer.full_frame.click()
    scenes = page.card.viewer.scenes
    empty.until(lambda: scenes.scenes and all(scenes.scenes.values()))
    first, second = scenes.scenes.values()
    assert (first.caption, second.caption) == ("a.avi, frame 7", "b.avi, frame 7")
    assert (first.image.shape, first.box) == ((128, 320, 3), (103, 16, 32, 64))
    assert not scenes.grab().isNull()


def test_the_dialog_gives_roles_to_the_columns_of_tracks(empty, tmp_path):
    form, (video, tracks) = empty.window.intake.footage, film(tmp_path / "a.avi")
    drop(empty, video)
    empty.until(form.isVisible)
    assert not form.roles.isVisible()
    form.reject()
    rows = [line.split(",")[:6] for line in tracks.read_text().splitlines()]
    tracks.write_text("\n".join(["when,who,x,y,w,h", *map(",".join, rows)]))
    drop(empty, video, tracks)
    empty.until(form.roles.isVisible)
    form.roles.setText("frame=when, id=2")
    form.encoder.setText("colour")
    form.go.click()
    empty.until(empty.window.case.isVisible)
    assert empty.log("select count(*) from tracklets") == [(len({row[1] for row in rows}),)]


@needs_real_data
def test_a_public_set_opens_from_a_copy(empty):
    empty.window.start.public[0].click()
    form = empty.window.intake.public["cmu"]
    form.copy.setText(str(ROOT / "data"))
    form.go.click()
    empty.until(lambda: empty.window.notices.texts)
    assert "has 0 of the 1 files" in empty.window.notices.texts[0]
    form.copy.setText(str(REAL / "cmu"))
    form.go.click()
    empty.until(lambda: "DSL-Strong" in empty.window.windowTitle())


def test_dropped_videos_lead_to_their_identities(empty, videos):
    form, page = empty.window.intake.footage, empty.window.case
    drop(empty, *videos[:2])
    empty.until(form.isVisible)
    (_, _, began), (_, camera, unknown) = form.rows
    assert (began.text()[:7], unknown.text()) in (("2026-03", ""), ("2026-02", ""))
    camera.setText("Back yard")
    unknown.setText("soon")
    assert not form.go.isEnabled()
    unknown.setText(began.text())
    form.detector.field.setText(str(videos[2]))
    form.encoder.setText("colour")
    form.go.click()
    empty.until(lambda: page.isVisible() and page.people.identity.page)
    # Two pairs of people wear the same trousers, and the two prompts are about those.
    empty.window.bridge.adjust(Controls(budget=0.2))
    empty.window.show_page(empty.window.reid)
    card, no = empty.window.reid.card, "select count(*) from answers where answer = 'no'"
    for given in (1, 2):
        empty.until(lambda: card.ready and card.match.lent)
        empty.click(card.buttons[Answer.NO])
        empty.until(lambda given=given: empty.log(no) == [(given,)])
        empty.settle()
    empty.window.show_page(page)
    empty.until(lambda: len(page.people.gallery.tiles) == 5)
    assert page.view.cameras == ("lobby", "Back yard")
