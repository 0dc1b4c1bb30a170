"""The card's outside evidence, alerts, shifts, and the window's finish."""

import pytest
from helpers import ENROL, STREAM, read_rows, write_rows
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QPushButton

from rlgui.protocol import events
from rlgui.protocol.controls import Lockout
from rlgui.protocol.sources import KEYSTROKE_DEMO, SourceSpec
from rlgui.ui.help import HelpDialog
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.table import RecordTable


def test_practice_shows_photos_and_tells_the_truth_only_after_the_answer(open_console):
    console = open_console(SourceSpec("demo", KEYSTROKE_DEMO), budget=0.5)
    console.pause_at(waiting=3, seen=15)
    console.page.controls.practice.setChecked(True)
    card, right = console.card, 0
    for given in range(1, 4):
        console.until(lambda: card.ready)
        assert card.inspection.outside.photo and card.inspection.outside.reference
        assert "truth" not in card.outside.facts.text().lower()
        sample = console.answer("y")
        right += sample.truth == sample.claimed
        assert f"it was {sample.truth}" in card.practice.text()
        assert f"You have {right} of {given} right" in card.practice.text()


def test_an_attack_is_worked_from_its_alert_to_the_handover(open_console, tmp_path, monkeypatch):
    rows = read_rows(STREAM)
    attack = [r | {"claimed": "sim-01", "door": "North"} for r in rows if r["subject"] == "sim-03"]
    stream = write_rows(tmp_path / "attack.csv", rows[:10] + attack[20:26])
    console = open_console(SourceSpec.of(ENROL, stream), hold=Lockout(3))
    console.pause_at(seen=16)
    window, alerts = console.window, console.window.inbox.alert
    window.show_page(window.inbox)
    console.until(lambda: alerts.title.text() == "sim-01, North")

    console.click(alerts.open_attempts)
    console.settle()
    listed = console.page.incoming.model.records
    assert window.pages.currentWidget() is console.page
    assert (
        {each.claimed for each in listed} == {console.card.inspection.sample.claimed} == {"sim-01"}
    )

    window.show_page(window.inbox)
    console.settle()
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    alerts.note.setText("Not her: she is on leave")
    for control in (alerts.suspend, alerts.clear_hold, alerts.close_alert):
        console.until(control.isEnabled)
        console.click(control)
        console.settle()
    assert console.log("select kind from actions") == [("suspend",), ("clear",), ("close",)]

    window.show_page(shift := window.shift)
    console.click(shift.hand_over)
    shift.form.successor.setText("night")
    shift.form.note.setPlainText("Watch the north door")
    shift.form.accept()
    console.until(lambda: "Watch the north door" in shift.report.toPlainText())
    assert "she is on leave" in shift.report.toPlainText()
    assert window.on_duty.text() == "night"


def test_incoming_is_narrowed_by_place_and_by_words(console):
    incoming = console.page.incoming
    place = incoming.model.records[0].place
    incoming.place.setCurrentText(place)
    incoming.place.activated.emit(incoming.place.currentIndex())
    console.settle()
    assert {each.place for each in incoming.model.records} == {place}
    name = incoming.model.records[0].claimed
    console.qtbot.keyClicks(incoming.search, name.upper())
    console.until(lambda: {each.claimed for each in incoming.model.records} == {name})


def test_two_sessions_are_compared_side_by_side(open_console):
    (first := open_console(budget=0.5)).pause_at(seen=30)
    first.close()
    console = open_console(budget=0.1, fresh=True)
    console.pause_at(seen=30)
    console.window.show_page(page := console.window.sessions)
    console.until(lambda: len(page.table.records) == 2)
    page.table.selectAll()
    console.until(lambda: "Setting: budget" in shown_in(page.comparison))


def shown_in(widget):
    return str([table.records for table in widget.findChildren(RecordTable)])


def test_a_notice_covers_no_button_and_ends_with_its_session(console):
    window, notices = console.window, console.window.notices
    window.resize(1280, 720)
    notices.add(events.Notice("A long warning. " * 60, "warning"))
    console.settle()

    def area(widget):
        return QRect(widget.mapTo(window, QPoint()), widget.size())

    buttons = [each for each in window.pages.findChildren(QPushButton) if each.isVisible()]
    assert buttons and not [each for each in buttons if area(each).intersects(area(notices))]
    window.bridge.announce(events.SessionChanged(None))
    assert not notices.isVisible()


@pytest.mark.parametrize(
    ("letter", "held"),
    [("н", Qt.KeyboardModifier.NoModifier), ("¥", Qt.KeyboardModifier.AltModifier)],
    ids=["Russian", "Option"],
)
def test_the_key_for_yes_works_under_other_layouts(console, letter, held):
    pressed = QKeySequence(
        QKeyEvent(QKeyEvent.Type.KeyPress, ord(letter.upper()), held).keyCombination()
    )
    [found] = [s for s in console.card.findChildren(QShortcut) if pressed in [*s.keys()]]
    console.until(lambda: console.card.ready)
    found.activated.emit()
    console.settle()
    assert console.log("select answer from answers") == [("yes",)]


def test_f1_opens_help_and_the_window_remembers_its_size(open_console):
    console = open_console(None)
    console.press(Qt.Key.Key_F1)
    assert console.window.findChild(HelpDialog).isVisible()
    console.window.showNormal()
    console.window.resize(size := console.window.minimumSizeHint().expandedTo(QSize(700, 700)))
    QApplication.processEvents()
    console.close()
    assert open_console(None).window.height() == size.height()
