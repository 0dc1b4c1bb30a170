import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from helpers import ROOT
from sqlalchemy import create_engine, text

from rlgui.errors import InputError, WorkspaceError
from rlgui.files import replacing
from rlgui.store.schema import metadata
from rlgui.store.workspace import Workspace


def test_the_migrations_build_the_schema(workspace):
    engine = create_engine(f"sqlite:///{workspace.path}/log.sqlite")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    engine.dispose()


def test_the_log_is_durable_and_checks_its_keys(workspace):
    names = ("journal_mode", "synchronous", "foreign_keys", "fullfsync")
    assert [workspace.read(text(f"PRAGMA {name}"))[0][0] for name in names] == ["wal", 2, 1, 1]


def test_one_writer_at_a_time(tmp_path):
    path = tmp_path / "100% ü?#"
    with Workspace(path):
        with pytest.raises(WorkspaceError, match="open in another rlgui"):
            Workspace(path)
        Workspace(path, writable=False).close()
    Workspace(path).close()


def test_a_workspace_that_cannot_be_written(tmp_path):
    (tmp_path / "file").write_text("mine")
    for path in (tmp_path / "file", tmp_path / "file/inside"):
        with pytest.raises(WorkspaceError, match="cannot be written"):
            Workspace(path)
    assert (tmp_path / "file").read_text() == "mine"


def test_a_damaged_log_is_left_as_it_is(tmp_path):
    (tmp_path / "log.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(WorkspaceError, match="not a database"):
        Workspace(tmp_path)
    assert (tmp_path / "log.sqlite").read_bytes() == b"not a database" * 100


def test_a_newer_workspace_is_refused(tmp_path):
    Workspace(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "log.sqlite")) as database, database:
        database.execute("update alembic_version set version_num = '9999'")
    with pytest.raises(WorkspaceError, match="newer rlgui"):
        Workspace(tmp_path)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(InputError, match="No space"), replacing(tmp_path / "out") as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


KILLED_WHILE_WRITING = """
import os, sys
from pathlib import Path
from rlgui.files import new_folder
from rlgui.store.export.writers import EXPORT_FORMATS, writing
folder = Path(sys.argv[1])
with writing(folder / "old.xlsx", ["name"], EXPORT_FORMATS[".xlsx"]) as write:
    with new_folder(folder / "set") as draft:
        write(["sim-01"])
        (draft / "frame.png").write_text("frame")
        os._exit(9)
"""


def kill_a_writer_in(folder):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, folder])
    assert len(list(folder.glob(".*.draft"))) >= 2


def test_a_killed_runs_drafts_go_with_the_next_write_and_no_others_do(tmp_path):
    mine = [tmp_path / ".out.mybackup.draft", tmp_path / ".notes.chapter1.draft/text"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    with replacing(tmp_path / "slow") as live:
        live.write_text("whole")
        kill_a_writer_in(tmp_path)
        with replacing(tmp_path / "out") as draft:
            draft.write_text("new")
    left = {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert left == dict.fromkeys(mine, "mine") | {
        tmp_path / "slow": "whole",
        tmp_path / "out": "new",
    }


def test_opening_clears_the_drafts_in_a_workspace(tmp_path):
    shutil.unpack_archive(ROOT / "tests/formats/simulated-format-1.zip", tmp_path)
    tmp_path /= "workspace"
    kill_a_writer_in(tmp_path / "sets")
    (tmp_path / "models/1/.9-9-1.safetensors.k3_x9abc.draft").write_text("from before the locks")
    Workspace(tmp_path, writable=False).close()
    assert len(list(tmp_path.rglob("*.draft"))) == 3
    Workspace(tmp_path).close()
    assert not list(tmp_path.rglob("*draft*"))
