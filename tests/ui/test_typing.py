"""Live typing, with key events that carry their own times."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from typists import prose, typed

from rlgui.protocol.sources import SourceSpec
from rlgui.ui.verify.typing_field import TypingField
from rlgui.ui.verify.typing_panel import ENTRIES

PHRASE = "sunny sky."
Key, Modifier = Qt.Key, Qt.KeyboardModifier


def send(field, down, text, at, key=None, repeat=False, scan=0, modifiers=Modifier.NoModifier):
    kind = QEvent.Type.KeyPress if down else QEvent.Type.KeyRelease
    event = QKeyEvent(kind, key or ord(text.upper()), modifiers, scan, 0, 0, text, repeat)
    event.setTimestamp(round(at))
    QApplication.sendEvent(field, event)


def type_phrase(field, holds, flights, rng):
    now, events = 10_000, []
    for character, hold, flight in zip(PHRASE, holds, flights, strict=True):
        up = now + hold * rng.lognormal(0, 0.1)
        events += [(now, True, character), (up, False, character)]
        now = up + flight * rng.lognormal(0, 0.15)
    for at, down, character in sorted(events):
        send(field, down, character, at)


def test_one_rhythm_is_enrolled_and_accepted_and_another_is_not(open_console):
    console, rng = open_console(None), np.random.default_rng(0)
    console.window.start.typing.click()
    console.window.intake.phrase.phrase.setText(PHRASE)
    QTest.keyClick(console.window.intake.phrase.phrase, Key.Key_Return)
    console.window.activateWindow()
    panel = console.page.typing
    console.until(lambda: console.status)
    own, other = ((rng.uniform(60, 130, 10), rng.uniform(20, 220, 10)) for _ in range(2))
    QTest.keyClicks(panel.name, "=p1")
    console.press(Key.Key_Return)
    assert panel.field.hasFocus()
    for done in range(ENTRIES):
        assert panel.progress.value() == done
        type_phrase(panel.field, *own, rng)
    console.until(lambda: "is enrolled" in panel.advice.text())
    decisions = []
    for rhythm in (own, other) * 3:
        for _ in range(5):
            type_phrase(panel.field, *rhythm, rng)
            console.settle()
            if "once more, please" not in panel.advice.text():
                break
        decisions.append(console.card.inspection.sample.decision)
    assert decisions == ["accept", "reject"] * 3
    assert console.card.question.text() == "Is this really =p1?"
    assert console.page.q_panel.if_no.values is not None

    console.until(lambda: console.card.ready)
    for letter in "sunny":
        console.press(letter)
    console.press("n", Modifier.AltModifier)
    console.settle()
    assert (panel.field.text(), console.log("select answer from answers")) == ("sunny", [("no",)])

    console.close()
    again = open_console(SourceSpec("typing", PHRASE))
    again.until(lambda: again.page.typing.name.count() == 1)
    assert again.log("select count(*) from sessions") == [(1,)]


def type_text(field, person, text, rng):
    keys = typed(person, text, rng)
    for at, side, key in sorted((k[side], side, k["key"]) for k in keys for side in ("down", "up")):
        send(field, side == "down", key, at)


def test_any_text_enrols_and_a_change_of_hands_is_shown_step_by_step(open_console):
    console, rng = open_console(None), np.random.default_rng(0)
    console.window.start.anything.click()
    console.until(lambda: console.status)
    panel = console.page.typing
    panel.name.setCurrentText("p0")
    type_text(panel.free_field, 0, "xylophone" + prose(141, rng), rng)
    QTest.keyClick(panel.free_field, Key.Key_Backspace)
    assert 140 < panel.progress.value() <= 151
    type_text(panel.free_field, 0, prose(275, rng), rng)
    console.until(lambda: "is enrolled" in panel.advice.text())
    for person, verdict in ((0, "Accepted"), (3, "Rejected")):
        for _ in range(7):
            type_text(panel.free_field, person, prose(100, rng), rng)
            console.settle()
            if verdict in panel.advice.text():
                break
        assert verdict in panel.advice.text()
    assert "hands" in console.log("select detail from events where kind = 'alert'")[0][0]
    console.page.model_view.steps.click()
    viewer = console.page.model_view.episode.viewer
    assert (viewer.isVisible(), viewer.bars.title) == (True, "Q-values: says reject")
    assert viewer.bars.values[1] > viewer.bars.values[0]
    console.close()
    assert not [
        p for p in console.workspace.rglob("*") if p.is_file() and b"xyloph" in p.read_bytes()
    ]


@pytest.fixture
def field(qtbot):
    field = TypingField()
    qtbot.addWidget(field)
    field.phrase, field.entries, field.problems = "A!b", [], []
    field.typed.connect(field.entries.append)
    field.spoiled.connect(field.problems.append)
    return field


def test_shift_overlap_and_auto_repeat(field):
    send(field, True, "", 900, Key.Key_Shift, scan=50)
    send(field, True, "A", 1000, scan=38, modifiers=Modifier.ShiftModifier)
    for down in (False, True):
        send(field, down, "A", 1500, scan=38, repeat=True)
    send(field, True, "!", 1580, scan=10, modifiers=Modifier.ShiftModifier)
    send(field, False, "A", 1600, scan=38)
    send(field, False, "", 1610, Key.Key_Shift, scan=50)
    send(field, True, "b", 1650, scan=56)
    send(field, False, "b", 1700, scan=56)
    assert not field.entries
    send(field, False, "1", 1720, scan=10)
    assert (field.entries, field.problems) == ([(0.6, 0.14, 0.05, -0.02, -0.07)], [])


@pytest.mark.parametrize("fault", ["Backspace", "Pasted", "lost the keyboard", "typo", "pause"])
def test_a_disturbed_entry_is_not_kept(field, fault):
    for down in (True, False):
        send(field, down, "A", 1000)
    if fault == "Backspace":
        QTest.keyClick(field, Key.Key_Backspace)
    elif fault == "Pasted":
        QApplication.clipboard().setText("!b")
        QTest.keyClick(field, "v", Modifier.ControlModifier)
    elif fault == "typo":
        send(field, True, "x", 1050)
    elif fault != "pause":
        QApplication.sendEvent(field, QFocusEvent(QEvent.Type.FocusOut))
    for at, character in enumerate("!b", 100 if fault == "pause" else 11):
        for down in (True, False):
            send(field, down, character, 100 * at)
    assert not field.entries
    assert fault.replace("Backspace", "Cleared") in field.problems[0]
