"""The trail, its seals, a person's report, and files that leave the machine encrypted."""

import sqlite3
from contextlib import closing

import pytest
from privacy import held_in


@pytest.fixture
def run(rlgui, service):
    return lambda *words: rlgui(*words, "--workspace", service.path)


@pytest.fixture
def worked(service, run):
    """Some work has been done, and the service has been stopped."""
    service.enrol("other")
    claims = [service.claim(person=at) for at in range(4)]
    service.claim(session=2)
    service.answer("day", claims[0], "no")
    for _ in range(3):
        service.must("night", "POST /consoles/show-claim", session=1, claim=claims[1]["id"])
    service.must("chief", "PATCH /sessions/1", controls={"strictness": 1})
    run("export", "--out", "log.csv")
    service.close()
    return service


def edit(service, statement):
    with closing(sqlite3.connect(service.path / "log.sqlite")) as log, log:
        assert log.execute(statement).rowcount


def test_acts_and_looks_are_in_the_trail_once(worked, run):
    lines = [" ".join(line.split()[3:]) for line in run("audit", "list")[1].splitlines()]
    assert sum(line.startswith("night show claim sim-1") for line in lines) == 1
    for wanted in (
        "add operator token night",
        "day put answer sim-0",
        'chief adjust session session 1, controls {"strictness": 1.0}',
        "chief enrol",
        " export",
    ):
        assert any(wanted in line for line in lines), wanted


@pytest.mark.parametrize(
    "statement",
    [
        "update samples set decision = 'reject' where position = 2",
        "update samples set claimed_id = 1 where position = 2",
        "update answers set answer = 'yes'",
        "update replies set told = 'reject'",
        "update events set at = '2020' where kind = 'answer'",
        "delete from answers",
        "update trail set actor = 'day' where actor = 'night'",
        "delete from trail where actor = 'night'",
        "update seals set at = '2020'",
    ],
)
def test_an_edit_shows(worked, run, statement):
    assert run("audit", "verify")[0] == 0
    edit(worked, statement)
    assert run("audit", "verify")[0] == 1


def test_the_seals_hold_through_every_rewrite_and_a_kept_head_shows_a_cut(worked, run):
    head = run("audit", "verify")[1].split()[-1]
    for words in (
        ("erase", "sim-1", "--yes"),
        ("erase", "night", "--yes"),
        ("people", "merge", "sim-2", "sim-3"),
        ("sessions", "delete", 2, "--yes"),
    ):
        assert run(*words)[0] == 0
        code, printed = run("audit", "verify", "--head", head)
        assert code == 0, printed
    assert "night" not in run("audit", "list")[1] and b"sim-1" not in held_in(worked.path)
    edit(worked, "delete from seals")
    assert run("audit", "verify", "--head", head)[0] == 1


def test_a_damaged_act_stops_nothing(worked, run):
    (worked.path / "acts/0.json").write_text('{"actor": 5}')
    (worked.path / "acts/1.json").mkdir()
    assert run("people", "suspend", "sim-0")[0] == run("audit", "verify")[0] == 0


def test_a_persons_report_has_their_claims_and_who_looked(worked, run, tmp_path):
    assert run("people", "report", "sim-1", "--out", "them.html")[0] == 0
    page = (tmp_path / "them.html").read_text()
    assert "<td>night</td><td>show claim</td>" in page and "<td>accept at " in page
    assert "sim-0" not in page


def test_an_encrypted_backup_opens_only_with_its_passphrase(
    worked, run, rlgui, monkeypatch, tmp_path
):
    monkeypatch.setenv("RLGUI_PASSPHRASE", "simulated words")
    assert run("backup", "copy.zip", "--encrypt")[0] == 0
    assert b"log.sqlite" not in (tmp_path / "copy.zip").read_bytes()
    assert rlgui("restore", "copy.zip", "--workspace", "there")[0] == 0
    assert rlgui("audit", "verify", "--workspace", "there")[0] == 0
    damaged = bytearray((tmp_path / "copy.zip").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "damaged.zip").write_bytes(damaged)
    assert "is damaged" in rlgui("restore", "damaged.zip", "--workspace", "nowhere")[1]
    monkeypatch.setenv("RLGUI_PASSPHRASE", "other words")
    assert (
        "does not open with this passphrase"
        in rlgui("restore", "copy.zip", "--workspace", "nowhere")[1]
    )
    assert not list(tmp_path.glob("*nowhere*"))


def test_an_encrypted_export_of_people_opens_only_with_its_passphrase(
    worked, run, rlgui, monkeypatch, tmp_path
):
    monkeypatch.setenv("RLGUI_PASSPHRASE", "simulated words")
    assert run("people", "export", "--out", "all.people", "--encrypt")[0] == 0
    assert b"sim-0" not in (tmp_path / "all.people").read_bytes()
    assert "Imported 5 people" in rlgui("people", "import", "all.people", "--workspace", "there")[1]
    monkeypatch.setenv("RLGUI_PASSPHRASE", "other words")
    assert "does not open" in rlgui("people", "import", "all.people", "--workspace", "other")[1]
