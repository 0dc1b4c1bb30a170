import threading

import pytest
from helpers import fingerprint, resume
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rlgui.dqn.learner import Learner
from rlgui.errors import WorkspaceError
from rlgui.protocol.records import Answer
from rlgui.store.journal import Journal
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace

CONTROL = Qt.KeyboardModifier.ControlModifier


def model(console):
    """The worker's own model; safe to read while the stream is paused."""
    return fingerprint(console.worker.engine.sessions.open[1].models.verifier)


@pytest.mark.parametrize(("key", "answer", "direction"), [("y", "yes", -1), ("n", "no", 1)])
def test_an_answer_changes_the_model_and_the_log(console, key, answer, direction):
    before, waiting = model(console), console.status.tally.waiting
    panel = console.page.q_panel
    promised = (panel.if_yes if answer == "yes" else panel.if_no).values
    sample = console.answer(key)
    [(sample_id, logged, change)] = console.log(
        "select sample_id, answer, score_after - score_before from answers"
    )
    assert (sample_id, logged) == (sample.id, answer)
    assert change * direction > 0
    assert model(console) != before
    assert (console.status.tally.waiting, console.status.updates) == (waiting - 1, 1)
    assert console.card.inspection.sample.id > sample.id
    assert panel.done.values == pytest.approx(promised, abs=1e-5)
    assert "→" in panel.update_caption.text()


def test_the_buttons_answer_too(console):
    for button in console.card.buttons.values():
        console.until(lambda: console.card.ready)
        console.click(button)
        console.settle()
    assert console.log("select answer from answers order by id") == [("yes",), ("no",), ("skip",)]


def test_undo_takes_back_what_was_learned_and_asks_again(console):
    models, samples = [], []
    for key in "yn":
        models.append(model(console))
        samples.append(console.answer(key))
    for _ in "yn":
        console.press("z", CONTROL)
        console.settle()
        assert console.card.inspection.sample == samples.pop()
        assert model(console) == models.pop()
    assert console.log("select count(*) from answers join undos on answer_id = answers.id") == [
        (2,)
    ]


def test_a_reopened_workspace_resumes(console, open_console):
    console.answer("y")
    before, card, tally = model(console), console.card.inspection.sample, console.status.tally
    console.close()
    again = open_console(origin=None, workspace=None)
    again.until(lambda: again.status and again.card.inspection)
    assert (model(again), again.card.inspection.sample, again.status.tally) == (before, card, tally)
    assert again.window.pages.currentWidget() is again.page
    again.press(".")
    again.settle()
    assert [sample.row for sample in again.page.incoming.model.records] == list(
        range(tally.seen + 2, 1, -1)
    )


def test_a_held_key_answers_one_prompt(console):
    console.until(lambda: console.card.ready)
    QTest.keyPress(console.window.windowHandle(), "y")
    for _ in range(2):
        console.settle()
        console.until(lambda: console.card.ready)
        repeat = QKeyEvent(
            QEvent.Type.KeyPress, Qt.Key.Key_Y, Qt.KeyboardModifier.NoModifier, "y", True
        )
        QTest.simulateEvent(
            console.window, True, Qt.Key.Key_Y, Qt.KeyboardModifier.NoModifier, "y", True
        )
        QApplication.sendEvent(QApplication.focusWidget(), repeat)
    QTest.keyRelease(console.window.windowHandle(), "y")
    console.settle()
    assert console.log("select count(*) from answers") == [(1,)]


@pytest.mark.parametrize("pace", ["quick", "slow"])
def test_a_double_click_answers_one_prompt(console, pace):
    yes = console.card.buttons[Answer.YES]
    console.until(lambda: console.card.ready)
    console.click(yes)
    if pace == "quick":
        console.click(yes)
    else:
        console.settle()
        console.until(lambda: console.card.ready)
        QTest.mouseDClick(yes, Qt.MouseButton.LeftButton)
        QTest.mouseRelease(yes, Qt.MouseButton.LeftButton)
    console.settle()
    assert console.log("select count(*) from answers") == [(1,)]


def test_a_press_meant_for_the_previous_card_is_ignored(console, monkeypatch):
    console.answer("y")
    monkeypatch.setattr("rlgui.ui.widgets.answer_buttons.READING_SECONDS", 1000)
    console.press("n")
    console.settle()
    assert console.log("select answer from answers") == [("yes",)]


def test_the_card_stays_while_the_stream_runs_on(console):
    shown, waiting = console.card.inspection, console.status.tally.waiting
    console.press("p")
    console.until(lambda: console.status.tally.waiting > waiting + 2)
    assert console.card.inspection is shown


def test_any_row_can_be_corrected_and_corrected_again(console):
    console.until(lambda: len(console.page.incoming.model.records) == console.status.tally.seen)
    samples = console.page.incoming.model.records
    row = next(index for index, sample in enumerate(samples) if not sample.asked)
    for key, final in (("n", "reject"), ("y", "accept")):
        console.page.incoming.view.selectRow(row)
        console.settle()
        assert console.answer(key).id == samples[row].id
        assert samples[row].final == final
    assert console.log("select count(*) from undos") == [(1,)]
    assert console.card.inspection.is_next_prompt


def test_closing_in_the_middle_of_an_update_is_clean(console, monkeypatch):
    updating, update = threading.Event(), Learner.update
    stopping = console.worker.stopping

    def slow_update(learner):
        updating.set()
        stopping.wait(1)
        return update(learner)

    monkeypatch.setattr(Learner, "update", slow_update)
    console.until(lambda: console.card.ready)
    console.press("y")
    # The window's events go on while the worker is busy.
    console.until(updating.is_set)
    console.close()
    assert console.log("select answer from answers") == [("yes",)]
    with Workspace(console.workspace) as workspace:
        assert resume(workspace).models.verifier.learner.updates == 1


def test_closing_in_the_middle_of_an_undo_keeps_the_undo(console, monkeypatch):
    before, undone, undo = model(console), threading.Event(), Journal.undo
    stopping = console.worker.stopping
    console.answer("y")
    monkeypatch.setattr(
        Journal, "undo", lambda *given: (undo(*given), undone.set(), stopping.wait(1))
    )
    console.press("z", CONTROL)
    console.until(undone.is_set)
    console.close()
    with Workspace(console.workspace) as workspace:
        assert fingerprint(resume(workspace).models.verifier) == before


def test_an_answer_that_cannot_be_saved_is_not_shown_as_taken(console, monkeypatch):
    before = model(console)

    def full_disk(*_):
        raise WorkspaceError("The disk is full.")

    monkeypatch.setattr(VerificationJournal, "answer", full_disk)
    console.answer("y")
    assert "The disk is full." in console.window.notices.texts[0]
    assert not console.page.q_panel.edits.marks
    console.press("5", CONTROL)
    console.settle()
    console.click(console.window.sessions.reopen)
    console.settle()
    assert (model(console), console.log("select * from answers")) == (before, [])
