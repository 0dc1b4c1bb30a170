"""The commands for people, sessions and backups."""

import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from helpers import ENROL, ROOT, STREAM, read_rows, write_rows
from PIL import Image

from rlgui.inputs.people import read_people
from rlgui.jobs import finish
from rlgui.store.workspace import Workspace


@pytest.fixture
def site(rlgui, tmp_path):
    """Runs a command that must work, in a workspace that has one session."""

    def run(*arguments, workspace="w"):
        code, printed = rlgui(*arguments, "--workspace", workspace)
        assert code == 0, printed
        return printed

    write_rows(tmp_path / "stream.csv", read_rows(STREAM)[:120])
    run("verify", ENROL, "stream.csv", "--out", "first.csv", "--simulate-operator")
    return run


def accuracy(path):
    rows = zip(read_rows(path), read_rows(STREAM)[120:], strict=True)
    return sum((r["decision"] == "accept") == (s["claimed"] == s["subject"]) for r, s in rows) / 120


def log(folder, query):
    with closing(sqlite3.connect(folder / "log.sqlite")) as database:
        return database.execute(query).fetchall()


def test_a_new_stream_needs_no_enrolment_file(site, tmp_path):
    rows = read_rows(STREAM)[120:240]
    site("verify", write_rows(tmp_path / "later.csv", rows), "--out", "later-out.csv")
    found = zip(read_rows(tmp_path / "later-out.csv"), rows, strict=True)
    assert (
        sum((r["decision"] == "accept") == (s["claimed"] == s["subject"]) for r, s in found) > 100
    )
    assert log(tmp_path / "w", "select count(*) from directory where name = 'sim-01'") == [(1,)]


def test_exported_people_work_in_another_workspace(site, tmp_path):
    site("people", "suspend", "sim-05")
    site("people", "export", "--out", "all.people")
    assert "Imported" in site("people", "import", "all.people", workspace="there")
    assert "suspended" in site("people", "list", "sim-05", workspace="there")
    site("people", "reinstate", "sim-05", workspace="there")
    write_rows(tmp_path / "later.csv", read_rows(STREAM)[120:])
    site("verify", "later.csv", "--out", "there.csv", workspace="there")
    site("verify", ENROL, "later.csv", "--out", "anew.csv", workspace="anew")
    assert accuracy(tmp_path / "there.csv") >= accuracy(tmp_path / "anew.csv") - 0.03 > 0.7
    assert "names are taken" in site("people", "import", "all.people", workspace="there")


@pytest.mark.parametrize(
    "text",
    [
        "name,photo,phone,status\nsim-01,a.png,4411,\nnew 1,,,suspended\n",
        "Staff list\r\n\r\nStatus;Phone;Photo;Name\r\n"
        ";4411;a.png; sim-01\r\n;;;\r\nSuspended;;;new 1\r\n",
    ],
)
def test_names_and_photos_come_from_a_table(site, tmp_path, text):
    Image.new("RGB", (900, 1200), "red").save(tmp_path / "a.png")
    (tmp_path / "staff.csv").write_bytes(text.encode())
    assert "Added 1 person, and updated 1" in site("people", "import", "staff.csv")
    held = "select name, contact, photo not null, suspended from directory"
    found = log(tmp_path / "w", f"{held} where contact not null or suspended")
    assert found == [("sim-01", "4411", 1, None), ("new 1", None, 0, 1)]


@pytest.mark.parametrize(
    "table",
    [
        "Name,Enabled\nsim one,True\nsim two,False",
        "User,Display Name,Account Disabled\ns1,sim one,0\ns2,sim two,1",
        "First Name [Required],Last Name,Status\nsim,one,Active\nsim,two,Terminated",
        "name,status,Termination Date\nsim one,active,\nsim two,active,2020-01-31",
        "name,isInactive\nsim one,no\nsim two,yes",
    ],
)
def test_whoever_is_disabled_or_has_left_comes_in_suspended(tmp_path, table):
    (tmp_path / "staff.csv").write_text(table)
    found, _ = finish(read_people(tmp_path / "staff.csv"))
    assert [(each.name, each.suspended) for each in found] == [
        ("sim one", False),
        ("sim two", True),
    ]


def test_a_bad_row_of_people_is_named_and_nothing_is_imported(site, rlgui, tmp_path):
    (tmp_path / "staff.csv").write_text("name,photo\nnew 1,\nnew 2,gone.jpg\n")
    code, printed = rlgui("people", "import", "staff.csv", "--workspace", "w")
    assert code and "row 3" in printed and "gone.jpg" in printed
    assert "new 1" not in site("people", "list")


def test_a_streams_photos_are_kept_and_a_missing_one_is_reported(site, tmp_path):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "a.jpg")
    rows = zip(read_rows(STREAM)[200:], ("a.jpg", "", "gone.jpg"), strict=False)
    stream = write_rows(tmp_path / "door.csv", [row | {"photo": name} for row, name in rows])
    assert "row 4: its photo is left out" in site("verify", stream, "--out", "out.csv")
    assert log(tmp_path / "w", "select count(photo) from payloads") == [(1,)]


def test_sessions_are_compared_renamed_and_deleted(site, tmp_path):
    site("verify", ENROL, "stream.csv", "--out", "second.csv", "--budget", "0")
    site("sessions", "rename", "2", "<b>alone")
    printed = site("sessions", "compare", "1", "2", "--out", "both.html")
    assert "EER" in printed and "Setting: budget" in printed and "seed" not in printed
    assert "&lt;b&gt;alone" in (tmp_path / "both.html").read_text()
    site("sessions", "delete", "1", "--yes")
    assert "stream.csv" not in site("sessions", "list")


def test_a_moved_stream_is_relinked_and_another_is_refused(site, rlgui, tmp_path):
    moved = (tmp_path / "stream.csv").rename(tmp_path / "moved.csv")
    code, printed = rlgui("sessions", "relink", "1", STREAM, "--workspace", "w")
    assert code and "is not the table" in printed
    assert "after its 120 samples" in site("sessions", "relink", "1", moved)


def test_a_backup_restores_whole_and_never_over_a_workspace(site, rlgui, tmp_path):
    site("backup", "copy.zip")
    site("restore", "copy.zip", workspace="back")
    for folder in ("w", "back"):
        site("export", "--out", f"{folder}.csv", workspace=folder)
    assert read_rows(tmp_path / "w.csv") == read_rows(tmp_path / "back.csv") != []
    assert rlgui("restore", "copy.zip", "--workspace", "w")[0]
    (tmp_path / "cut.zip").write_bytes((tmp_path / "copy.zip").read_bytes()[:5000])
    code, printed = rlgui("restore", "cut.zip", "--workspace", "other")
    assert code and "damaged" in printed and not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    "members",
    [
        {"log.sqlite": "empty"},
        {"log.sqlite": "foreign"},
        {"log.sqlite/inner": "whole"},
        *({"log.sqlite": "whole", name: "empty"} for name in (".", "models", "models/../other")),
    ],
    ids=str,
)
def test_a_zip_that_is_no_backup_is_refused_in_words(rlgui, tmp_path, members):
    Workspace(tmp_path / "w").close()
    with closing(sqlite3.connect(tmp_path / "foreign")) as database:
        database.execute("create table other (id)")
    (tmp_path / "empty").touch()
    shutil.copy(tmp_path / "w/log.sqlite", tmp_path / "whole")
    with zipfile.ZipFile(tmp_path / "copy.zip", "w") as archive:
        for name, source in members.items():
            archive.writestr(name, (tmp_path / source).read_bytes())
    code, printed = rlgui("restore", "copy.zip", "--workspace", "back")
    assert code and ("not a backup" in printed or "is empty" in printed)
    assert not (tmp_path / "back").exists()


def test_a_backup_has_hidden_files_and_no_unfinished_work(rlgui, tmp_path):
    Workspace(tmp_path / "w").close()
    kept = {"footage/1/a/0001/.scene.json", "footage/1/.a/0001/1.jpg", "demo/a/p1/1.jpg"}
    for name in (*kept, "footage/1/.a.resume/0", "models/1/.x.12345678.draft/rlgui-draft"):
        (tmp_path / "w" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "w" / name).touch()
    assert rlgui("backup", "copy.zip", "--workspace", "w")[0] == 0
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        assert set(archive.namelist()) == {"log.sqlite", *kept}
    assert rlgui("restore", "copy.zip", "--workspace", "back")[0] == 0


def test_a_name_that_two_sessions_enrolled_is_suspended_in_both(site):
    site("verify", ENROL, "stream.csv", "--out", "second.csv")
    site("people", "suspend", "sim-05")
    assert site("people", "list", "sim-05").count("suspended") == 2
    site("people", "reinstate", "sim-05")
    assert site("people", "list", "sim-05").count("active") == 2


def test_a_released_workspace_keeps_each_sessions_people_apart(rlgui, tmp_path):
    shutil.unpack_archive(ROOT / "tests/formats/simulated-format-1.zip", tmp_path)
    named = log(tmp_path / "workspace", "select count(name), count(distinct name) from people")
    assert rlgui("people", "list", "--workspace", "workspace")[0] == 0
    [(entries,)] = log(tmp_path / "workspace", "select count(distinct entry_id) from people")
    assert entries == named[0][0] > named[0][1]
