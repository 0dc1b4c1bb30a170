import pytest
from helpers import ENROL, STREAM, read_rows, renamed, write_rows
from PySide6.QtCore import QDateTime, Qt
from PySide6.QtWidgets import QLabel, QLineEdit

from rlgui.protocol.exports import LogTable
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import SampleFilter
from rlgui.protocol.sources import SourceSpec
from rlgui.ui import theme
from rlgui.ui.desk.person_forms import PersonForm
from rlgui.ui.preferences import Preferences
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.form import MinuteField, typed_roles
from rlgui.ui.widgets.table import RecordTable


def texts(table, column=0):
    return [table.rows.index(row, column).data() for row in range(len(table.records))]


@pytest.mark.parametrize("demo", ["keystroke_demo", "gait_demo"])
def test_a_demo_is_labelled_simulated_and_soon_asks(open_console, demo):
    console = open_console(origin=None)
    console.settle()
    assert console.window.pages.currentWidget() is console.window.start
    for _ in range(2):
        console.click(getattr(console.window.start, demo))
    console.pause_at(waiting=1)
    # The stream starts at five samples a second.
    assert console.card.inspection.sample.position <= 25
    assert console.page.controls.badge.isVisible()
    assert "simulated" in console.window.windowTitle()
    assert console.log("select simulated from sessions") == [(1,)]
    assert not console.window.notices.texts


def test_the_bars_follow_the_stream_while_nothing_waits(open_console):
    console = open_console(budget=0)
    bars = console.page.q_panel.if_yes
    console.until(lambda: bars.values is not None)
    first = bars.values.tolist()
    console.until(lambda: bars.values.tolist() != first)
    assert console.card.inspection is None


def test_pause_on_prompt_holds_the_stream_until_it_is_answered(open_console):
    Preferences(pause_on_prompt=True).save()
    console = open_console(budget=1)
    console.until(lambda: console.status and console.status.stream == "held")
    console.answer("y")
    console.until(lambda: console.status.tally.seen == 2)
    assert (console.status.stream, console.status.tally.waiting) == ("held", 1)


def test_settings_apply_and_are_kept(console):
    dialog = console.window.open_settings()
    dialog.budget.setValue(25)
    dialog.profile.setCurrentText("paper")
    dialog.theme.setCurrentText("dark")
    dialog.accept()
    console.settle()
    assert (console.status.budget, console.page.controls.budget.value()) == (0.25, 25)
    assert theme.colour("window").lightness() < 50
    assert Preferences.load()[0].profile == "paper"


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"budget": 7}', '{"theme": "plaid"}', '{"workspaces": [1]}']
)
def test_damaged_preferences_give_the_defaults(tmp_path, text):
    Preferences().save()
    (tmp_path / "home/rlgui/preferences.json").write_text(text)
    assert Preferences.load()[0] == Preferences()


def test_truth_shows_only_in_practice(console):
    assert "sim-" not in console.card.outside.facts.text()
    assert "door: " in console.card.outside.facts.text()
    assert not console.card.practice.isVisible()
    console.page.controls.practice.click()
    assert console.answer("y").truth in console.card.practice.text()
    assert console.card.practice.isVisible()


@pytest.mark.parametrize("profile", list(Profile))
def test_a_tree_opens_with_the_path_and_the_edit(open_console, profile):
    console = open_console(budget=1, profile=profile)
    console.pause_at(waiting=2)
    sample, inspector = console.answer("n"), console.page.inspector
    console.click(console.page.q_panel.edits)
    console.until(inspector.isVisible)
    [(edit,)] = console.log(f"select edit from edits where tree = {inspector.view.tree}")
    assert inspector.view.inspection.sample.id == sample.id
    assert f"After No: {edit}" in inspector.edit.text()
    assert texts(inspector.path, 1).count("◀ terminal node") == 1
    assert not inspector.grab().isNull()


def test_a_bad_row_is_shown_and_the_stream_goes_on(open_console, tmp_path):
    rows = read_rows(STREAM)[:5]
    rows[1]["hold a"] = "oops"
    console = open_console(SourceSpec.of(ENROL, write_rows(tmp_path / "bad.csv", rows)))
    console.pause_at(seen=5)
    assert "bad.csv, row 3: 'hold a' is 'oops', not a number" in console.window.notices.texts[0]
    incoming = console.page.incoming
    incoming.filter.setCurrentText(SampleFilter.PROBLEMS.value)
    incoming.filter.activated.emit(0)
    console.settle()
    assert [sample.row for sample in incoming.model.records] == [3]
    incoming.view.selectRow(0)
    console.settle()
    assert not any(button.isEnabled() for button in console.card.buttons.values())


def test_a_bad_file_is_reported_and_the_open_session_stays(console):
    console.window.intake.source_chosen.emit(SourceSpec.of(ENROL, ENROL))
    console.settle()
    assert "there is no column 'claimed'" in console.window.notices.texts[0]
    assert console.window.start.tables.isEnabled()
    console.answer("y")
    assert console.log("select session_id from answers") == [(1,)]


def test_a_workspace_that_cannot_be_written_is_reported(open_console):
    console = open_console(workspace=ENROL / "inside")
    console.until(lambda: console.window.notices.texts)
    assert "cannot be written" in console.window.notices.texts[0]


def test_older_rows_load_on_scrolling(open_console):
    console = open_console()
    console.page.controls.speed.setValue(9)
    console.until(lambda: console.status and console.status.stream == "ended")
    console.close()
    console = open_console(origin=None)
    incoming = console.page.incoming
    console.until(lambda: len(incoming.model.records) == 200)
    incoming.view.scrollToBottom()
    console.until(lambda: len(incoming.model.records) > 200)
    assert [sample.position for sample in incoming.model.records] == list(range(240, 0, -1))


def test_names_are_never_markup_and_cannot_widen_the_window(open_console, tmp_path):
    names = {f"sim-0{n}": f"<h1>{n}&amp;" + "x" * 300 for n in range(1, 6)}
    files = (renamed(source, tmp_path / source.name, names) for source in (ENROL, STREAM))
    console = open_console(SourceSpec.of(*files), budget=1)
    console.pause_at(waiting=2)
    console.answer("y")
    showing = [label for label in console.window.findChildren(QLabel) if "<h1>" in label.text()]
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    assert not [label for label in showing if "<h1>" in label.toolTip()]
    least = console.window.minimumSizeHint()
    assert least.width() <= 1366
    assert least.height() <= 700


def test_people_are_enrolled_renamed_and_erased_while_the_stream_runs(
    open_console, tmp_path, monkeypatch
):
    two = [row for row in read_rows(ENROL) if row["subject"] <= "sim-02"]
    three = [row for row in read_rows(ENROL) if row["subject"] <= "sim-03"]
    console = open_console(SourceSpec.of(write_rows(tmp_path / "two.csv", two), STREAM))
    console.pause_at(seen=50)
    console.press("p")
    people = console.window.people
    console.window.show_page(people)
    monkeypatch.setattr(
        dialogs, "choose_file", lambda *_: write_rows(tmp_path / "three.csv", three)
    )
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)

    def choose(menu_button, words):
        menu_button.menu().aboutToShow.emit()
        next(each for each in menu_button.menu().actions() if words in each.text()).trigger()
        console.settle()

    def select(name):
        people.table.selectRow(texts(people.table).index(name))
        console.until(lambda: people.person.isEnabled() and people.person.name.text() == name)

    console.until(lambda: people.people)
    choose(people.add, "Enrol people in this session")
    console.until(lambda: texts(people.table) == ["sim-01", "sim-02", "sim-03"])
    # A name that is only claimed is nobody, until it is given a record.
    choose(people.add, "One person")
    form = people.findChild(PersonForm)
    form.name.setText("sim-04")
    form.go.click()
    console.until(lambda: ["not" in each for each in texts(people.table, 1)] == [0, 0, 0, 1])
    select("sim-04")
    choose(people.person.enrol, "from their claims")
    console.until(lambda: "not" not in texts(people.table, 1)[3])
    select("sim-02")
    console.click(people.person.erase)
    console.until(lambda: sum("not" not in each for each in texts(people.table, 1)) == 3)
    select("sim-01")
    console.click(people.person.edit)
    [form] = [each for each in people.findChildren(PersonForm) if each.isVisible()]
    form.name.setText("a new name")
    form.go.click()
    console.settle()
    enrolled = console.log("select name from people where enrolled order by name")
    assert enrolled == [("a new name",), ("sim-03",), ("sim-04",)]
    assert texts(people.table)[0] == "a new name"


def test_sessions_are_listed_filtered_exported_and_reopened(console, tmp_path, monkeypatch):
    answered = console.answer("n")
    console.window.start.keystroke_demo.click()
    sessions = console.window.sessions
    console.settle()
    console.window.show_page(sessions)
    console.settle()
    assert texts(sessions.table) == ["2", "1"]
    sessions.filter.setText("STREAM.csv")
    assert texts(sessions.table, 2) == ["simulated-stream.csv (simulated)"]
    console.until(lambda: any(len(x) for x, _ in sessions.plots.reward.data))

    monkeypatch.setattr(dialogs, "choose_export_path", lambda *_: tmp_path / "log.csv")
    sessions.export.export(LogTable.SAMPLES)
    console.until(lambda: any("Exported" in text for text in console.window.notices.texts))
    rows = read_rows(tmp_path / "log.csv")
    assert [(row["sample"], row["answer"]) for row in rows if row["answer"]] == [
        (str(answered.position), "no")
    ]

    console.click(sessions.reopen)
    console.settle()
    assert console.window.pages.currentWidget() is console.page
    assert console.page.controls.title.text() == "simulated-stream.csv"


def test_sorting_a_table_keeps_all_of_its_selection(qtbot):
    qtbot.addWidget(table := RecordTable("Sessions", {"Name": ""}, wide=0))
    table.setSelectionMode(table.SelectionMode.ExtendedSelection)
    table.fill({1: ["c"], 2: ["a"], 3: ["b"]})
    table.selectAll()
    table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    assert table.selected_keys == [2, 3, 1]


def test_fields_give_what_they_show(qtbot):
    qtbot.addWidget(minute := MinuteField("From", 0))
    minute.setDateTime(QDateTime.fromSecsSinceEpoch(1_800_000_017))
    assert minute.moment.timestamp() == 1_800_000_000
    qtbot.addWidget(roles := QLineEdit("=x=4, time=stamp, y="))
    assert typed_roles(roles) == {"stamp": "time"}
