"""Copies a whole workspace into one zip file while it is in use, and restores one from that."""

import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import func, select

from rlgui.errors import InputError, WorkspaceError
from rlgui.files import LOG_NAME, TOKENS_NAME, draft_for, new_folder, replacing
from rlgui.jobs import Job, Progress
from rlgui.protocol.records import REWRITES
from rlgui.store.audit import pending
from rlgui.store.encryption import check_passphrase, decrypt, encrypt, is_encrypted
from rlgui.store.schema import events
from rlgui.store.workspace import COPIES, LIVE, OWN_FOLDERS, SPOOL, Workspace

_BLOCK = 1 << 22
_FILES, _FOLDERS = (LOG_NAME, TOKENS_NAME), (*OWN_FOLDERS, "demo", pending.FOLDER)
# Of hidden folders with work under way. Other hidden files belong to what is finished.
_UNFINISHED = ".draft", ".resume", SPOOL
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, UnicodeError


def back_up(folder: Path, out: Path, passphrase: str | None = None) -> Job[int]:
    """Returns the number of events in the copy."""
    check_passphrase(passphrase)
    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(out, "is inside the workspace, and would be lost with it")
    with replacing(out) as draft:
        if not passphrase:
            return (yield from _archive(folder, draft, out))
        # Nothing plain may touch the other disk, even for a moment.
        with draft_for(folder / "backup") as plain:
            total = yield from _archive(folder, plain, folder / LOG_NAME)
            yield Progress("Encrypting")
            with plain.open("rb") as file:
                encrypt(file, draft, passphrase)
            return total


def _archive(folder: Path, draft: Path, beside: Path) -> Job[int]:
    with draft_for(beside) as log:
        while True:
            before = _counts(folder)[1]
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                # The models first, since those from beyond the log's end would be of no use.
                first = [folder / TOKENS_NAME, *_whole_files(folder, _FOLDERS)]
                yield from _add_files(archive, folder, first)
                yield Progress("Copying the log")
                total, after = _copy_log(folder, log)
                # Otherwise the models still know someone whom the log has lost meanwhile.
                if after == before:
                    # The log may have sightings that cameras have made since the first files.
                    later = set(_whole_files(folder, (LIVE, *COPIES))) - set(first)
                    yield from _add_files(archive, folder, sorted(later))
                    yield from _add(archive, log / LOG_NAME, LOG_NAME)
                    return total


def restore(backup: Path, folder: Path, passphrase: str | None = None) -> Job[int]:
    """Restores into a new or empty folder. Returns the number of events."""
    if not backup.is_file():
        raise InputError(backup, "there is no such file")
    with new_folder(folder) as draft, draft_for(folder.resolve()) as plain:
        if locked := is_encrypted(backup):
            yield Progress("Decrypting")
            with plain.open("wb") as file:
                decrypt(backup, file, passphrase)
        try:
            with zipfile.ZipFile(plain if locked else backup) as archive:
                members = _members(archive, backup, shutil.disk_usage(draft).free)
                for done, member in enumerate(members):
                    yield Progress("Restoring", done / len(members))
                    Path(archive.extract(member, draft)).chmod(0o600)
            with closing(sqlite3.connect(draft / LOG_NAME)) as log:
                if log.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("its log fails SQLite's check")
        except (*_DAMAGE, sqlite3.Error) as error:
            raise InputError(backup, f"is damaged, or is not a backup: {error}") from error
        try:
            return _counts(draft)[0]
        except WorkspaceError as error:
            raise InputError(
                backup, f"cannot be restored. {str(error).replace(str(draft), 'the backup')}"
            ) from error


def _whole_files(folder: Path, within: Iterable[str]) -> list[Path]:
    """Folders can vanish as it goes, which `os.walk` does not mind."""
    walks = (step for name in within for step in os.walk(folder / name))
    held = (Path(parent, name) for parent, _, names in walks for name in names)
    return sorted(path for path in held if not _is_unfinished(path.relative_to(folder)))


def _add_files(archive: zipfile.ZipFile, folder: Path, paths: list[Path]) -> Job[None]:
    for path in paths:
        with suppress(FileNotFoundError):
            yield from _add(archive, path, path.relative_to(folder).as_posix())


def _is_unfinished(path: Path) -> bool:
    return any(part.startswith(".") and part.endswith(_UNFINISHED) for part in path.parts)


def _add(archive: zipfile.ZipFile, path: Path, name: str) -> Job[None]:
    with path.open("rb") as file, archive.open(name, "w", force_zip64=True) as member:
        while block := file.read(_BLOCK):
            member.write(block)
            yield Progress("Backing up")


def _copy_log(folder: Path, to: Path) -> tuple[int, int]:
    """As of one moment, with what its write-ahead log holds. Returns its `_counts`."""
    to.mkdir(0o700, exist_ok=True)
    try:
        with (
            closing(sqlite3.connect(folder / LOG_NAME)) as log,
            closing(sqlite3.connect(to / LOG_NAME)) as copy,
        ):
            log.backup(copy)
    except sqlite3.Error as error:
        raise InputError(folder / LOG_NAME, f"cannot be copied: {error}") from error
    return _counts(to)


def _counts(folder: Path) -> tuple[int, int]:
    """Counts all events, and those that rewrote the log."""
    with Workspace(folder, writable=False) as workspace:
        rewrites = func.count().filter(events.c.kind.in_(REWRITES))
        total, rewritten = workspace.read(select(func.count(), rewrites))[0]
        return total, rewritten


def _members(archive: zipfile.ZipFile, backup: Path, free: int) -> list[zipfile.ZipInfo]:
    members = [each for each in archive.infolist() if not each.filename.endswith("/")]
    names = [each.filename for each in members]
    if LOG_NAME not in names or not all(map(_is_ours, names)):
        raise InputError(backup, "is not a backup that rlgui made")
    if (size := sum(each.file_size for each in members)) > free:
        raise InputError(backup, f"needs {size / 1e9:.1f} GB, and the disk has {free / 1e9:.1f}")
    return members


def _is_ours(name: str) -> bool:
    top, *within = name.split("/")
    if not within:
        return top in _FILES
    return top in _FOLDERS and not {"", ".", ".."} & set(within)
