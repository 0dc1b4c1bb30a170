"""What the commands and the API say about other units, copies, thin enrolments and operators."""

import numpy as np
import pytest
from helpers import ENROL, STREAM, Crowd, read_rows, write_rows

from rlgui.api import Verifier

FEATURES = [f"f{n}" for n in range(12)]


def scaled(tmp_path, factor, columns=("hold", "flight")):
    rows = [
        {
            name: float(cell) * factor if name.startswith(columns) else cell
            for name, cell in row.items()
        }
        for row in read_rows(STREAM)[:30]
    ]
    return write_rows(tmp_path / "scaled.csv", rows)


@pytest.mark.parametrize("command", [("check",), ("verify", "--out", "out.csv")])
@pytest.mark.parametrize(
    ("factor", "columns", "said"),
    [
        (1000, ("hold", "flight"), "roughly 1,000 times too large in 'flight a→m'"),
        (0.001, ("hold", "flight"), "roughly 1,000 times too small in 'flight a→m'"),
        (1000, "hold m", "too large in 'hold m'."),
    ],
)
def test_a_stream_in_other_units_is_warned_of_once(rlgui, tmp_path, command, factor, columns, said):
    code, printed = rlgui(command[0], ENROL, scaled(tmp_path, factor, columns), *command[1:])
    assert (code, printed.count("other units than"), said in printed) == (0, 1, True)


@pytest.mark.parametrize("command", [("check",), ("verify", "--out", "out.csv")])
def test_sound_files_bring_no_warning(rlgui, tmp_path, command):
    assert "warning" not in rlgui(command[0], ENROL, scaled(tmp_path, 1), *command[1:])[1]


def test_nonsense_is_rejected_with_its_cause_and_never_asked_about(rlgui, tmp_path):
    rlgui("verify", ENROL, scaled(tmp_path, 0), "--out", "out.csv", "--budget", 1)
    rows = read_rows(tmp_path / "out.csv")
    assert {(row["decision"], row["asked"], row["note"][:28]) for row in rows} == {
        ("reject", "0", "unlike every enrolled person")
    }


@pytest.mark.parametrize(("flags", "decision"), [((), "reject"), (("--copies", "flag"), "accept")])
def test_a_copy_is_flagged_and_by_default_rejected(rlgui, tmp_path, flags, decision):
    row = [row for row in read_rows(STREAM) if row["claimed"] == row["subject"]][2]
    stream = write_rows(tmp_path / "twice.csv", [row, row])
    printed = rlgui("verify", ENROL, stream, "--out", "out.csv", *flags)[1]
    first, second = read_rows(tmp_path / "out.csv")
    assert (first["decision"], first["note"], second["decision"]) == ("accept", "", decision)
    assert "possible replay" in second["note"]
    assert f"A claim to be '{row['claimed']}' is a copy" in printed


@pytest.mark.parametrize("command", [("check",), ("verify", "--out", "out.csv")])
def test_an_enrolment_padded_with_copies_is_too_thin(rlgui, tmp_path, command):
    rows = read_rows(ENROL)
    padded = [row for row in rows if row["subject"] != "sim-02"]
    padded += 10 * [row for row in rows if row["subject"] == "sim-02"][:3]
    enrol = write_rows(tmp_path / "padded.csv", padded)
    printed = rlgui(command[0], enrol, scaled(tmp_path, 1), *command[1:])[1]
    assert "enrolment of 'sim-02' is too thin: as few as 3 distinct samples" in printed


def test_the_api_warns_of_a_thin_enrolment_and_keeps_rejecting_copies(tmp_path):
    crowd = Crowd()
    with Verifier(FEATURES, tmp_path / "w", copies="reject") as verifier:
        with pytest.warns(UserWarning, match="too thin.*at least 15"):
            verifier.enrol({"a": crowd.samples(0, 5)})
        assert verifier.score("a", crowd.centres[0]).accepted
    with Verifier(FEATURES, tmp_path / "w") as verifier:
        with pytest.warns(UserWarning, match="possible replay"):
            again = verifier.score("a", crowd.centres[0])
        assert (again.accepted, again.flag) == (False, "copy")


def test_not_even_a_yes_teaches_nonsense():
    crowd = Crowd()
    with Verifier(FEATURES) as verifier, Verifier(FEATURES) as untouched:
        people = {name: crowd.samples(at, 20) for at, name in enumerate("abcd")}
        for each in (verifier, untouched):
            each.enrol(people)
        verifier.answer(verifier.score("a", np.full(12, 9999)), True)
        assert not verifier.score("a", np.full(12, 9999)).accepted
        untouched.score("a", np.full(12, 9999))
        scores = {each.score("a", crowd.centres[0]).score for each in (verifier, untouched)}
        assert len(scores) == 1


def test_an_operator_who_guesses_is_named(rlgui):
    printed = rlgui(
        *("verify", ENROL, STREAM, "--out", "out.csv", "--budget", 1),
        *("--simulate-operator", "--operator-error", 0.5),
    )[1]
    assert printed.count("The operator 'simulated' seems to guess") == 1
