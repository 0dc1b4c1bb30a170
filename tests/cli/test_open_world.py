"""`rlgui identify`, operators who err, and exports of a selection."""

import re

import pytest
import torch
from footage import draw
from helpers import ENROL, STREAM, read_rows, renamed, write_rows


@pytest.fixture
def unclaimed(tmp_path):
    """An enrolment without sim-05, and a stream with no claims."""
    enrol = [row for row in read_rows(ENROL) if row["subject"] != "sim-05"]
    stream = [{k: v for k, v in row.items() if k != "claimed"} for row in read_rows(STREAM)]
    return write_rows(tmp_path / "enrol.csv", enrol), write_rows(tmp_path / "stream.csv", stream)


def test_identify_names_people_and_enrols_a_stranger_only_when_told(rlgui, unclaimed, tmp_path):
    code, _ = rlgui(
        "identify", *unclaimed, "--simulate-operator", "--budget", 0.3, "--out", "o.csv"
    )
    rows, truth = read_rows(tmp_path / "o.csv"), [row["subject"] for row in read_rows(STREAM)]
    assert (code, list(rows[0])[:4]) == (0, ["predicted", "score", "asked", "answer"])
    assert [r["answer"] for r in rows] == [
        t * int(r["asked"]) for r, t in zip(rows, truth, strict=True)
    ]
    predicted = [row["predicted"] for row in rows]
    assert predicted.index("sim-05") > [row["answer"] for row in rows].index("sim-05")
    # It would rather name nobody than the wrong person.
    right = [p == t for p, t in zip(predicted, truth, strict=True) if p]
    assert sum(right) > max(0.5 * len(rows), 0.85 * len(right))
    assert "" in predicted


def test_identify_needs_no_column_of_names_and_never_reads_one(rlgui, unclaimed, tmp_path):
    bare = [{k: v for k, v in row.items() if k != "subject"} for row in read_rows(unclaimed[1])]
    rlgui("identify", unclaimed[0], write_rows(tmp_path / "bare.csv", bare), "--out", "a.csv")
    rlgui("identify", unclaimed[0], STREAM, "--out", "b.csv")
    assert read_rows(tmp_path / "a.csv") == read_rows(tmp_path / "b.csv")


def test_the_answer_column_shows_what_an_erring_operator_said(rlgui, tmp_path):
    options = "--simulate-operator", "--budget", 1, "--operator-error", 0.3
    rlgui("verify", ENROL, STREAM, *options, "--out", "o.csv")
    pairs = zip(read_rows(tmp_path / "o.csv"), read_rows(STREAM), strict=True)
    wrong = [(o["answer"] == "yes") != (s["claimed"] == s["subject"]) for o, s in pairs]
    assert sum(wrong) / len(wrong) == pytest.approx(0.3, abs=0.08)
    rlgui("export", "--table", "answers", "--out", "answers.csv")
    last = read_rows(tmp_path / "answers.csv")[-60:]
    assert max(float(row["weight"]) for row in last) < 1
    assert any(row["suspicious"] == "1" for row in last)


def test_a_persistent_impostor_is_reported(rlgui, tmp_path):
    theirs = [
        row | {"claimed": "sim-01"} for row in read_rows(STREAM) if row["subject"] == "sim-02"
    ]
    _, said = rlgui("verify", ENROL, write_rows(tmp_path / "s.csv", theirs), "--out", "o.csv")
    assert said.count("One source keeps failing as 'sim-01'") == 1


def test_exports_filter_by_time_person_and_outcome(rlgui, tmp_path):
    def exported(*options):
        assert rlgui("export", "--out", "e.csv", *options)[0] == 0
        return read_rows(tmp_path / "e.csv")

    rlgui("verify", ENROL, STREAM, "--simulate-operator", "--budget", 0.4, "--out", "o.csv")
    rows = exported()
    middle = rows[100]["time"]
    for options, keeps in (
        (("--since", middle), lambda row: row["time"] >= middle),
        (("--until", middle), lambda row: row["time"] < middle),
        (("--person", "sim-02"), lambda row: "sim-02" in (row["claimed"], row["truth"])),
        (("--outcome", "reject"), lambda row: row["final"] == "reject"),
        (("--outcome", "corrected"), lambda row: row["final"] != row["decision"]),
    ):
        assert [] != exported(*options) == list(filter(keeps, rows))
    assert rlgui("export", "--out", "e.csv", "--since", "last week")[0] == 2


def test_pseudonyms_hide_every_name_and_hold_across_tables(rlgui, tmp_path):
    rlgui("verify", ENROL, STREAM, "--simulate-operator", "--out", "o.csv")
    source = draw(tmp_path, names="walker{}")
    rlgui("reid", "match", source.query, source.gallery, "--encoder", "colour", "--out", "m.csv")
    for table in ("samples", "answers", "matches", "episodes"):
        rlgui("export", "--table", table, "--pseudonymise", "--out", f"{table}.csv")
        assert not re.search(r"sim-0|walker|frame\d|door", (tmp_path / f"{table}.csv").read_text())
    samples, answers = (read_rows(tmp_path / f"{name}.csv") for name in ("samples", "answers"))
    assert len({row["claimed"] for row in samples}) == 5
    assert all(samples[int(row["sample"]) - 1]["claimed"] == row["claimed"] for row in answers)
    for session in (1, 2):
        rlgui("export", "--session", session, "--pseudonymise", "--out", "r.html")
        page = (tmp_path / "r.html").read_text()
        assert "<td>id-" in page
        assert not re.search("sim-0|walker", page)


def test_a_report_stands_alone_and_keeps_names_as_text(rlgui, tmp_path):
    files = (renamed(each, tmp_path / each.name, {"sim-01": "<b>&"}) for each in (ENROL, STREAM))
    rlgui("verify", *files, "--simulate-operator", "--out", "o.csv")
    assert rlgui("export", "--out", "r.html")[0] == 0
    page = (tmp_path / "r.html").read_text()
    assert ("&lt;b&gt;&amp;" in page, "<b>" in page, "Simulated data" in page) == (
        True,
        False,
        True,
    )
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_erase_and_retention_commands(rlgui, tmp_path):
    rlgui("verify", ENROL, STREAM, "--out", "o.csv")
    assert "has no person or tracklet 'nobody'" in rlgui("erase", "nobody", "--yes")[1]
    assert rlgui("erase", "sim-01", "--yes")[0] == 0
    rlgui("export", "--out", "e.csv")
    assert "sim-01" not in (tmp_path / "e.csv").read_text()
    rlgui("retention", 30)
    assert "kept for 30 days" in rlgui("retention")[1]


def test_a_gpu_out_of_memory_names_the_way_on(rlgui, monkeypatch, tmp_path):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr("rlgui.dqn.learner.Learner.update", fail)
    (tmp_path / "o.csv").write_text("earlier")
    code, said = rlgui("verify", ENROL, STREAM, "--simulate-operator", "--out", "o.csv")
    assert (code, "choose the device cpu" in said) == (1, True)
    assert (tmp_path / "o.csv").read_text() == "earlier"
