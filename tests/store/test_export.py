import json
from datetime import datetime

import openpyxl
import pytest
from helpers import ENROL, STREAM, read_rows, renamed, start

from rlgui.errors import RlguiError
from rlgui.jobs import finish
from rlgui.protocol.exports import LogTable
from rlgui.protocol.records import Answer
from rlgui.store.export.tables import export_log

NAMES = {
    "sim-01": "=1+1",
    "sim-02": "007",
    "sim-03": 'Zoë "王", <b>',
    "sim-04": "1e5",
    "sim-05": "MAR1",
}


@pytest.fixture
def session(workspace, tmp_path):
    files = (renamed(source, tmp_path / source.name, NAMES) for source in (ENROL, STREAM))
    session = start(workspace, *files, budget=1)
    ids = [session.step().sample_id for _ in range(40)]
    for sample_id, answer in zip(
        ids, (Answer.YES, Answer.NO, Answer.SKIP, Answer.YES), strict=False
    ):
        finish(session.answer(sample_id, answer, "test"))
    finish(session.undo("test"))
    return session


def export(session, path, table=LogTable.SAMPLES):
    list(export_log(session.workspace, path, table))
    return path


def test_csv_keeps_names_as_text_for_a_spreadsheet(session, tmp_path):
    path = export(session, tmp_path / "log.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfsession,simulated,")
    rows = read_rows(path)
    assert {row["claimed"] for row in rows} == {
        "\t=1+1",
        "\t007",
        'Zoë "王", <b>',
        "\t1e5",
        "\tMAR1",
    }
    assert [row["answer"] for row in rows[:5]] == ["yes", "no", "skip", "", ""]
    assert [row["final"] for row in rows[:2]] == ["accept", "reject"]
    assert [float(row["score"]) for row in rows] == [s.score for s in session.log.oldest(99, 0)]
    assert datetime.fromisoformat(rows[0]["time"]).tzinfo is not None
    assert (rows[0]["simulated"], rows[0]["context.door"]) == ("1", read_rows(STREAM)[0]["door"])


def test_xlsx_holds_text_cells_and_spills_onto_more_sheets(session, tmp_path, monkeypatch):
    monkeypatch.setattr("rlgui.store.export.writers.SHEET_ROWS", 26)
    book = openpyxl.load_workbook(export(session, tmp_path / "log.XLSX"))
    assert [(sheet["E1"].value, sheet.max_row) for sheet in book] == [
        ("claimed", 26),
        ("claimed", 16),
    ]
    cells = [cell for sheet in book for cell in sheet["E"][1:]]
    assert {(cell.value, cell.data_type) for cell in cells} == {
        (name, "s") for name in NAMES.values()
    }
    assert book.active["F2"].value == pytest.approx(session.log.oldest(1, 0)[0].score)


def test_json_lines_are_exact(session, tmp_path):
    rows = [
        json.loads(line)
        for line in export(session, tmp_path / "log.jsonl").read_text().splitlines()
    ]
    assert {row["claimed"] for row in rows} == set(NAMES.values())
    assert rows[0]["model_was_right"] is (rows[0]["decision"] == "accept")
    assert (rows[0]["asked"], rows[0]["simulated"]) == (True, True)
    for row in rows:
        genuine = row["truth"] == row["claimed"]
        assert row["model_was_right"] is ((row["decision"] == "accept") == genuine)


def test_answers_and_edits_include_what_was_undone(session, tmp_path):
    answers = read_rows(export(session, tmp_path / "answers.csv", LogTable.ANSWERS))
    assert [(row["answer"], bool(row["undone_time"])) for row in answers] == [
        *(("yes", False), ("no", False), ("skip", False), ("yes", True))
    ]
    edits = read_rows(export(session, tmp_path / "edits.csv", LogTable.EDITS))
    update = session.log.update_by(int(edits[0]["answer_id"]))
    assert len(edits) == 90
    assert [float(row["q_increase"]) for row in edits[:30]] == update.q_values[:, 1].tolist()


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_unfinished_export_leaves_the_old_file(session, tmp_path, suffix):
    path = tmp_path / f"out/log.{suffix}"
    path.parent.mkdir()
    path.write_text("old")
    job = export_log(session.workspace, path, LogTable.SAMPLES)
    next(job)
    job.close()
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_refusals(session, tmp_path):
    with pytest.raises(RlguiError, match=r"must end in \.csv"):
        export(session, tmp_path / "log.pdf")
    with pytest.raises(RlguiError, match="no session 7"):
        list(export_log(session.workspace, tmp_path / "log.csv", LogTable.SAMPLES, 7))
