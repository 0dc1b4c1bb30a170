"""Identifying, second looks, keys, strictness and exports, in the real window."""

import numpy as np
import pytest
from footage import draw
from helpers import ENROL, STREAM, read_rows, write_rows
from privacy import look_often, pass_days, reading
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog

from rlgui.protocol.controls import Controls, Deadline, Lockout
from rlgui.protocol.records import Narrowing, SampleFilter
from rlgui.protocol.requests.claims import StepOnce, TradeOff
from rlgui.protocol.requests.privacy import SetRetention
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.ui import preferences
from rlgui.ui.widgets import dialogs

NAMED = (
    "select answer, name from answers left join people on people.id = named_id order by answers.id"
)


@pytest.fixture
def agreeing(monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)


def test_naming_a_candidate_or_a_newcomer_and_undoing_that(open_console, monkeypatch):
    def enrolled():
        console.window.people.ask()
        console.settle()
        return [p.name for p in console.window.people.people.values() if p.enrolments[0].samples]

    console = open_console(SourceSpec.of(ENROL, STREAM, identify=True), budget=0.5)
    console.pause_at(waiting=4)
    card = console.card
    assert card.question.text() == f"Is this {card.inspection.sample.claimed}?"
    runner_up = card.inspection.reasoning.closest[0][0]
    assert card.candidates[0].text() == f"{runner_up}   1"
    console.answer("1")
    console.answer("n")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: (" Visitor & co ", True))
    console.answer("e")
    assert console.log(NAMED) == [("no", runner_up), ("no", None), ("no", "Visitor & co")]
    assert "Visitor & co" in enrolled()
    console.click(card.undo)
    assert "Visitor & co" not in enrolled()


def test_a_suspicious_answer_is_listed_until_it_is_given_again(open_console):
    console = open_console(budget=1)
    console.pause_at(waiting=15)
    plain = min(console.page.incoming.model.records, key=lambda sample: sample.score)
    for doubted in ([plain.id], []):
        console.card.keeper.select(plain.id)
        console.settle()
        assert ("Look again" in console.card.advice.text()) == (not doubted)
        console.answer("n")
        console.page.incoming.narrow(Narrowing(SampleFilter.SUSPICIOUS))
        console.settle()
        assert [sample.id for sample in console.page.incoming.model.records] == doubted
    assert console.log("select second_look, weight from answers")[-1] == (1, 1)


def test_settings_name_the_operator_and_rebind_a_key(console, agreeing):
    dialog = console.window.open_settings()
    dialog.operator.setText("Night desk")
    dialog.retention.setValue(7)
    dialog.keys["Y"].setKeySequence(QKeySequence("N"))
    dialog.accept()
    assert "N is the key of two actions" in dialog.problem.text()
    dialog.keys["Y"].setKeySequence(QKeySequence("J"))
    dialog.accept()
    console.window.activateWindow()
    console.until(console.window.isActiveWindow)
    console.answer("y")
    console.answer("j")
    assert console.log("select answer, operator from answers") == [("yes", "Night desk")]
    assert console.card.buttons["yes"].text() == "Yes   J"
    assert preferences.Preferences.load()[0].keys == {"Y": "J"}
    assert ("retention_days", "7") in console.log("select * from properties")


def test_damaged_settings_are_kept_and_named(open_console):
    (path := preferences._path()).parent.mkdir(parents=True)
    path.write_text("{half")
    console = open_console()
    [kept] = path.parent.glob("*damaged*")
    assert kept.read_text() == "{half"
    assert str(kept) in console.window.notices.texts[0]


def test_strictness_shows_the_rates_that_can_be_told_and_moves_the_threshold(open_console):
    console = open_console(budget=0)
    console.pause_at(seen=10)
    console.click(console.page.controls.strictness)
    console.settle()
    dialog = console.page.controls.trade_off
    dialog.slider.setValue(dialog.slider.value() + 8)
    assert dialog.expected.text() == "Strictness +2.00: no rate can be told here."
    rates = np.array([[0.3, np.nan], [np.nan, 0.12]])
    dialog.show_trade_off(
        TradeOff(2, Copies.REJECT, Deadline(), Lockout(), np.array([-2.0, 2]), rates)
    )
    assert dialog.expected.text() == "Strictness +2.00: about 12% of genuine samples rejected."
    dialog.copies.setCurrentText("Flag it, and decide by its score")
    dialog.accept()
    console.window.bridge.send(StepOnce(1))
    console.settle()
    (newest,), (earlier,) = console.log("select threshold from samples order by id desc limit 2")
    assert newest < earlier - 0.1
    assert console.page.controls.strictness.text() == "Strictness +2…"
    assert console.log("select detail ->> 'copies' from events where kind = 'controls'") == [
        ("flag",)
    ]


def test_flagged_samples_say_why_and_thin_enrolments_are_marked(open_console, tmp_path):
    enrolled = [row for row in read_rows(ENROL) if row["subject"] == "sim-01"][:5]
    claim = read_rows(STREAM)[0] | {"claimed": "sim-01"}
    own = claim | {name: cell for name, cell in enrolled[0].items() if name in claim}
    zeros = own | {name: 0 for name in own if name.startswith(("hold", "flight"))}
    files = write_rows(tmp_path / "e.csv", enrolled), write_rows(tmp_path / "s.csv", [own, zeros])
    console = open_console(SourceSpec.of(*files))
    console.until(lambda: console.status and console.status.stream == "ended")
    console.page.incoming.narrow(Narrowing(SampleFilter.FLAGGED))
    console.settle()
    listed = console.page.incoming.model
    shown = [listed.data(listed.index(row, 4)) for row in range(listed.rowCount())]
    assert shown == ["⚠ reject, unlike anyone", "⚠ reject, a copy"]
    console.card.keeper.select(listed.records[1].id)
    console.settle()
    assert "possible replay" in console.card.advice.text()
    assert "No answer edits" in console.page.q_panel.outlook_title.text()
    assert any("too thin" in text for text in console.window.notices.texts)
    console.window.show_page(people := console.window.people)
    console.until(lambda: people.people)
    assert people.table.rows.index(0, 1).data() == "⚠ only typing 5"


def test_exporting_a_selection(console, monkeypatch, tmp_path):
    monkeypatch.setattr(dialogs, "choose_export_path", lambda *_: tmp_path / "some.csv")
    dialog = console.page.controls.export.choose()
    dialog.outcome.setCurrentText("accept")
    dialog.since[0].setChecked(True)
    dialog.pseudonymise.setChecked(True)
    dialog.accept()
    console.until((tmp_path / "some.csv").exists)
    rows = read_rows(tmp_path / "some.csv")
    assert {(row["final"], row["claimed"][:3]) for row in rows} == {("accept", "id-")}


def test_erasing_a_tracklet_from_the_list_of_queries(open_console, monkeypatch, tmp_path, agreeing):
    console = open_console(draw(tmp_path))
    console.until(lambda: console.window.pages.currentWidget() is console.window.reid)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("a/p2", True))
    console.window.reid.queries.erase.click()
    console.until(lambda: "Erased. Tracklets: 1." in console.window.notices.texts)
    assert console.log("select count(*) from tracklets where name = 'p2'") == [(1,)]


def test_the_tracklet_dialog_erases_no_person(console, monkeypatch, agreeing):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("sim-01", True))
    console.window.reid.queries.erase.click()
    console.settle()
    assert "has no tracklet 'sim-01'" in console.window.notices.texts[-1]
    assert console.log("select count(*) from people where name = 'sim-01'") == [(1,)]


def test_an_erasure_is_listed_and_never_called_done_beside_a_reader(console, monkeypatch):
    asked, people = [], console.window.people
    monkeypatch.setattr(
        dialogs, "confirm", lambda *given: asked.append(given[-1]) or len(asked) > 1
    )
    console.window.show_page(people)
    console.settle()
    people.table.selectRow(0)
    console.click(people.person.erase)
    console.until(lambda: asked)
    assert asked[0][0].startswith("Person 'sim-01' in session 1: 20 enrolment samples")
    assert len(people.table.records) == 5
    with reading(console.workspace, monkeypatch):
        console.click(people.person.erase)
        console.until(lambda: len(people.table.records) == 4)
    [notice] = console.window.notices.texts
    assert ("still in the files" in notice, len(people.table.records)) == (True, 4)


def test_retention_runs_while_the_console_stays_open(open_console, monkeypatch):
    look_often(monkeypatch)
    console = open_console(budget=0.5)
    console.pause_at(waiting=1)
    console.window.bridge.send(SetRetention(1))
    console.settle()
    pass_days(monkeypatch, 3)
    console.until(lambda: any("lay idle" in text for text in console.window.notices.texts))
    seen = console.status.tally.seen
    console.press(".")
    console.settle()
    assert (console.status.tally.seen, console.status.tally.waiting) == (seen + 1, 0)
    assert console.log("select count(*) from people where enrolled") == [(0,)]


def test_a_feed_that_goes_on_keeps_its_budget_unless_one_is_given(open_console):
    origin = SourceSpec.of(ENROL, STREAM, follow=True)
    console = open_console(origin, budget=0.3)
    for given, kept in ((None, 0.3), (0.5, 0.5)):
        console.window.bridge.send(StartSession(origin, Settings(), controls=Controls(given)))
        console.settle()
        assert console.status.budget == kept
        assert any(f"budget {kept:g};" in text for text in console.window.notices.texts)
