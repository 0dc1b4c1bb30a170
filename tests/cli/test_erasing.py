import io

from helpers import ENROL, STREAM, read_rows, renamed, write_rows
from privacy import held_in, pass_days, reading

FOLDER = "--workspace", "w"


def verified(rlgui, tmp_path, names=None):
    short = write_rows(tmp_path / "short.csv", read_rows(STREAM)[:20])
    files = (renamed(each, tmp_path / each.name, names or {}) for each in (ENROL, short))
    assert rlgui("verify", *files, "--out", "o.csv", *FOLDER)[0] == 0
    return tmp_path / "w"


def test_an_erasure_is_listed_before_the_question(rlgui, tmp_path, monkeypatch):
    folder = verified(rlgui, tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    code, said = rlgui("erase", "sim-01", *FOLDER)
    listed = "Person 'sim-01' in session 1: 20 enrolment samples"
    assert said.index(listed) < said.index("Erase that?")
    assert (code, b"sim-01" in held_in(folder)) == (1, True)
    code, said = rlgui("erase", "sim-01", "--yes", *FOLDER)
    assert (code, listed in said, b"sim-01" in held_in(folder)) == (0, True, False)


def test_erasing_beside_a_reader_fails_and_erasing_again_finishes(rlgui, tmp_path, monkeypatch):
    folder = verified(rlgui, tmp_path)
    with reading(folder, monkeypatch):
        for name in ("sim-01", "sim-01", "sim-02"):
            code, said = rlgui("erase", name, "--yes", *FOLDER)
            assert (code, "still in the files" in said, "Erased" in said) == (1, True, False)
    code, said = rlgui("erase", "sim-01", "--yes", *FOLDER)
    assert (code, "finished now" in said) == (0, True)
    assert [name in held_in(folder) for name in (b"sim-01", b"sim-02", b"sim-03")] == [0, 0, 1]


def test_retention_beside_a_reader_fails_too(rlgui, tmp_path, monkeypatch):
    folder = verified(rlgui, tmp_path)
    pass_days(monkeypatch, 9)
    with reading(folder, monkeypatch):
        code, said = rlgui("retention", 2, *FOLDER)
    assert (code, "lay idle" in said, "still in the files" in said) == (1, True, True)
    assert rlgui("retention", *FOLDER) == (0, "Data is kept for 2 days.\n")
    assert b"sim-0" not in held_in(folder)


def test_a_decomposed_name_is_exported_and_erased(rlgui, tmp_path):
    folder = verified(rlgui, tmp_path, {"sim-01": "Zoé"})
    rlgui("export", "--out", "e.csv", "--person", " Zoe\u0301", *FOLDER)
    assert {"Zoé" in (row["claimed"], row["truth"]) for row in read_rows(tmp_path / "e.csv")} == {1}
    assert rlgui("erase", "Zoe\u0301", "--yes", *FOLDER)[0] == 0
    assert "Zoé".encode() not in held_in(folder)
