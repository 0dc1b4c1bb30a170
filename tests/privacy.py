"""For the tests of erasure and retention."""

import sqlite3
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

import zstandard

from rlgui.store.privacy import retention


def held_in(folder):
    """Every byte of every file, also unpacked, and the files' names."""
    while True:
        # A running engine may be saving a checkpoint meanwhile.
        with suppress(FileNotFoundError):
            files = [path for path in folder.rglob("*") if path.is_file()]
            return b"".join(bytes(path.relative_to(folder)) + _content(path) for path in files)


def _content(path):
    content = path.read_bytes()
    with suppress(zstandard.ZstdError):
        content += zstandard.decompress(content) if path.suffix == ".zst" else b""
    return content


@contextmanager
def reading(folder, monkeypatch):
    """As a running export does. Nobody waits for it."""
    monkeypatch.setattr("rlgui.store.workspace.PATIENCE_SECONDS", 0)
    with closing(sqlite3.connect(folder / "log.sqlite", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("select * from people").fetchall()
        yield


def look_often(monkeypatch):
    monkeypatch.setattr("rlgui.engine.engine.RETENTION_SECONDS", 0.001)


def pass_days(monkeypatch, days):
    later = retention.today() + timedelta(days)
    monkeypatch.setattr(retention, "today", lambda: later)
