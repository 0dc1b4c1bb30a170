"""A folder with one SQLite log and the checkpoints of its sessions."""

import hmac
import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from datetime import datetime
from functools import cache, cached_property, partial
from importlib.resources import files
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import (
    JSON,
    URL,
    Boolean,
    Connection,
    Executable,
    NullPool,
    Row,
    Table,
    create_engine,
    delete,
    event,
    func,
    insert,
    select,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.engine.interfaces import DBAPICursor

from rlgui.errors import Conflict, WorkspaceError, WorkspaceInUse
from rlgui.files import ADDRESS_NAME, LOCK_NAME, LOG_NAME, clear_drafts, draft_for
from rlgui.names import fold
from rlgui.notices import Notices
from rlgui.store.checkpoints import WAY_ON
from rlgui.store.schema import REPLACED, metadata, properties

COPIES = "sets", "footage"  # the folders of tracklets that rlgui made
# Live cameras' recordings; and among each case's, the tracklets that the log is yet to get.
LIVE, SPOOL, READY = "live", ".spool", "ready"
OWN_FOLDERS = "models", LIVE, *COPIES
# How long an erasure waits for a reader, which keeps the deleted rows on disk.
PATIENCE_SECONDS = 10
_BUSY_SECONDS = 5
_SCRUB_OWED = "scrub_owed"
_MOST_APPENDED = 2000
_TABLE_ORDER = {table: at for at, table in enumerate(metadata.sorted_tables)}
_MIGRATIONS = str(files("rlgui.store.migrations"))
_SAVED = "models/*/*-*-*.safetensors*"
_PRAGMAS = (
    # On macOS a plain fsync leaves the data in the drive's cache.
    "fullfsync=ON",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    # Sorts and the journals of statements would spill rows into the system's temporary folder.
    "temp_store=MEMORY",
)
_DAMAGED = (
    "It is damaged, and was left as it is. Put back a copy of the folder, salvage it with the "
    "sqlite3 program's .recover, or choose another workspace."
)


class StillOnDisk(Conflict):
    """Rows are deleted, but a reader keeps their bytes in the files."""


class Workspace:
    """One process at a time may open it for writing; any number may read meanwhile.

    It has one connection, for one thread at a time. A read sees all that has been appended or
    written; the disk has it only after `commit`.
    """

    def __init__(self, path: Path | None, writable: bool = True) -> None:
        """Without a path the log is in memory, and no file can be made under `self.path`."""
        self.on_disk = path is not None
        self.path = path.absolute() if path else Path(os.devnull)
        self.notices = Notices()
        self._appended: list[tuple[Table, dict[str, Any]]] = []  # and not yet written
        self._mark = 0  # how many of those came before `mark`
        self._savepoint = False  # whether anything has been written since `mark`
        self._last_ids: dict[Table, int] = {}
        self.expired_on: datetime | None = None  # when the retention period was last applied
        with ExitStack() as opened:
            if path and writable:
                opened.callback(self._claim().release)
            elif path and not (self.path / LOG_NAME).is_file():
                raise WorkspaceError(f"{self.path} is not a workspace: it has no {LOG_NAME}.")
            url = URL.create("sqlite", database=str(self.path / LOG_NAME) if path else None)
            if path and not writable and not os.access(self.path, os.W_OK):
                url = self._read_only_url()
            self._connection = opened.enter_context(self._connect(url))
            if self._is_outdated(writable):
                if not writable:
                    self._connection = opened.enter_context(self._copy_in_memory())
                self._migrate(self.path if writable and path else None)
            self.commit()
            if writable:
                self.clear_drafts()
            self._opened = opened.pop_all()

    def _connect(self, url: URL) -> Connection:
        options = {"check_same_thread": False, "timeout": _BUSY_SECONDS}
        engine = create_engine(url, poolclass=NullPool, connect_args=options)
        event.listen(engine, "connect", _configure)
        event.listen(engine, "begin", _begin)
        # SQLAlchemy holds its listeners, so a method would keep a dropped workspace locked.
        event.listen(engine, "handle_error", partial(_on_database_error, self.path))
        return engine.connect()

    def _copy_in_memory(self) -> Connection:
        """A reader leaves an older log as it is, and puts nothing of it in a temporary folder."""
        copy = self._connect(URL.create("sqlite"))
        log: Any = self._connection.connection.driver_connection
        log.backup(copy.connection.driver_connection)
        self._connection.close()
        return copy

    def _read_only_url(self) -> URL:
        """SQLite cannot make its side files here. Without them, nothing is writing."""
        log = self.path / LOG_NAME
        how = {"mode": "ro"} if Path(f"{log}-wal").exists() else {"immutable": "1"}
        return URL.create("sqlite", database=log.as_uri(), query={"uri": "true", **how})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def read(self, query: Executable, **parameters: Any) -> Sequence[Row[*tuple[Any, ...]]]:
        self.flush()
        return self.read_written(query, **parameters)

    def read_written(self, query: Executable, **parameters: Any) -> Sequence[Row[*tuple[Any, ...]]]:
        """As `read`, without the rows that are `appended`. It lets claims be written in bulk."""
        return self._connection.execute(query, parameters).all()

    def write(self, statement: Executable, rows: list[dict[str, Any]] | None = None) -> None:
        self.flush()
        self._set_savepoint()
        self._connection.execute(statement, rows)

    def append(self, table: Table, row: dict[str, Any]) -> None:
        """Adds a row. It is written with others, before the next read or commit."""
        self._appended.append((table, row))
        if len(self._appended) >= _MOST_APPENDED:
            self.flush()

    def appended(self, table: Table) -> list[dict[str, Any]]:
        return [row for its, row in self._appended if its is table]

    def flush(self) -> None:
        if self._appended:
            earlier, later = self._appended[: self._mark], self._appended[self._mark :]
            self._appended, self._mark = [], 0
            self._insert(earlier)
            if later:
                self._set_savepoint()
                self._insert(later)

    def commit(self) -> None:
        self.mark()
        self.flush()
        self._connection.commit()

    def mark(self) -> None:
        """Notes the place to which `roll_back_to_mark` goes. A commit does so too."""
        self._mark = len(self._appended)
        if self._savepoint:
            self._savepoint = False
            self._connection.exec_driver_sql("RELEASE mark")

    def roll_back_to_mark(self) -> bool:
        """Returns whether there was anything to take back."""
        changed = self._savepoint or len(self._appended) > self._mark
        del self._appended[self._mark :]
        if self._savepoint:
            self._connection.exec_driver_sql("ROLLBACK TO mark")
        return changed

    def roll_back(self) -> None:
        self._appended, self._mark, self._savepoint = [], 0, False
        self._last_ids.clear()
        self._connection.rollback()

    def _set_savepoint(self) -> None:
        if not self._savepoint:
            self._connection.exec_driver_sql("SAVEPOINT mark")
            self._savepoint = True

    def _insert(self, appended: list[tuple[Table, dict[str, Any]]]) -> None:
        """Rows with like keys go in one statement, at twice the speed of `write`."""
        batches = defaultdict(list)
        for table, row in appended:
            batches[table, tuple(row)].append(row)
        for table, keys in sorted(batches, key=lambda batch: _TABLE_ORDER[batch[0]]):
            statement, names, converters = _insertion(table, keys)
            columns: list[Any] = list(
                zip(*map(itemgetter(*names), batches[table, keys]), strict=True)
            )
            for at, convert in converters:
                columns[at] = map(convert, columns[at])
            self._connection.exec_driver_sql(statement, list(zip(*columns, strict=True)))

    def next_id(self, table: Table) -> int:
        """The journals of all sessions number their rows before they write them."""
        if (last := self._last_ids.get(table)) is None:
            last = self.read(select(func.max(table.c.id)))[0][0] or 0
        self._last_ids[table] = last + 1
        return last + 1

    def get(self, key: str) -> str | None:
        found = self.read(select(properties.c.value).where(properties.c.key == key))
        return found[0].value if found else None

    def set(self, key: str, value: str) -> None:
        self.write(insert(properties).prefix_with("OR REPLACE"), [{"key": key, "value": value}])
        self.commit()

    def digest(self, text: str) -> str:
        """Returns the same throughout one workspace, and not to be worked out without it."""
        return hmac.digest(self._secret, text.encode(errors="replace"), "sha256").hex()

    @cached_property
    def _secret(self) -> bytes:
        return (self.get("pseudonym_key") or "").encode()

    def stored(self, path: Path) -> str:
        """One within the workspace is kept relative, and so outlasts a move or a restore."""
        inside = path.is_relative_to(self._root)
        return path.relative_to(self._root).as_posix() if inside else str(path)

    def located(self, stored: str) -> Path:
        return self._root / stored if stored else Path()

    @cached_property
    def _root(self) -> Path:
        return self.path.resolve()

    def models_folder(self, session_id: int) -> Path:
        return self.path / "models" / str(session_id)

    def live_folder(self, session_id: int) -> Path:
        return self.path / LIVE / str(session_id)

    def clear_drafts(self) -> None:
        for pattern in ("sets", "footage/*", "models/[0-9]*"):
            for folder in self.path.glob(pattern):
                clear_drafts(folder)
        clear_drafts(self.path)

    @property
    def owes_scrub(self) -> bool:
        return self.get(_SCRUB_OWED) is not None

    def commit_deletion(self) -> None:
        """The need to scrub goes in the same transaction, so that no crash can lose it."""
        self.set(_SCRUB_OWED, "yes")

    def scrub(self, wait: bool = True) -> None:
        """Rewrite the database and empty its write-ahead log, if deleted bytes may be in them."""
        if not self.owes_scrub:
            return
        self.commit()
        # Past SQLAlchemy, because these cannot run inside a transaction.
        cursor = self._connection.connection.cursor()
        try:
            cursor.execute(f"PRAGMA busy_timeout={1000 * PATIENCE_SECONDS * wait}")
            # Beside a reader, each rewrite would only add a copy to the write-ahead log.
            self._empty_write_ahead_log(cursor)
            self._rewrite(cursor)
            self._empty_write_ahead_log(cursor)
        except (sqlite3.Error, OSError) as error:
            raise _unusable(self.path, error) from error
        finally:
            cursor.execute(f"PRAGMA busy_timeout={1000 * _BUSY_SECONDS}")
            cursor.close()
        self.write(delete(properties).where(properties.c.key == _SCRUB_OWED))
        self.commit()

    def _rewrite(self, cursor: DBAPICursor) -> None:
        """`secure_delete` is not enough: it misses the copies left where rows moved between pages.

        A plain VACUUM would do the same by way of the system's temporary folder, or of memory.
        """
        if not self.on_disk:
            return
        log = self._connection.connection.driver_connection
        assert log
        with draft_for(self.path / LOG_NAME) as draft:
            draft.touch(0o600)
            # The draft need not outlast a crash, since the scrub is then still owed.
            cursor.execute("PRAGMA synchronous=OFF")
            try:
                cursor.execute("VACUUM INTO ?", (str(draft),))
            finally:
                cursor.execute("PRAGMA synchronous=FULL")
            with closing(sqlite3.connect(draft)) as clean:
                clean.backup(log)

    def _empty_write_ahead_log(self, cursor: DBAPICursor) -> None:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(busy, *_)] = cursor.fetchall()
        if busy:
            raise StillOnDisk(
                f"What was deleted is still in the files of {self.path}, because another program, "
                "such as an export, is reading them. Once that has ended, rlgui removes it within "
                "a minute if the workspace is open. Otherwise open it, or run the command again."
            )

    def _claim(self) -> BaseFileLock:
        lock = FileLock(self.path / LOCK_NAME, mode=0o600, thread_local=False)
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            if not (self.path / LOG_NAME).exists():
                (self.path / LOG_NAME).touch(0o600)
            # A folder that the user made beforehand is open to others; what goes in it is not.
            for name in OWN_FOLDERS:
                (self.path / name).mkdir(0o700, exist_ok=True)
            lock.acquire(blocking=False)
            # That of an engine which was killed names a port that anyone may have by now.
            (self.path / ADDRESS_NAME).unlink(missing_ok=True)
        except Timeout:
            raise WorkspaceInUse(
                f"The workspace {self.path} is open in another rlgui. "
                "Close that one, or choose another workspace."
            ) from None
        except OSError as error:
            cause = "it is a file" if self.path.is_file() else error.strerror
            raise WorkspaceError(
                f"The workspace {self.path} cannot be written: {cause}. Choose another folder."
            ) from error
        return lock

    def _is_outdated(self, writable: bool) -> bool:
        known = [each.revision for each in ScriptDirectory(_MIGRATIONS).walk_revisions()]
        current = MigrationContext.configure(self._connection).get_current_revision()
        if current not in (None, *known):
            raise WorkspaceError(
                f"The workspace {self.path} was saved by a newer rlgui. Upgrade to open it."
            )
        if current is None and any(self.path.glob(_SAVED)):
            raise WorkspaceError(f"The log in {self.path} is empty, beside its models. {_DAMAGED}")
        if current is None and not writable:
            raise WorkspaceError(f"The log in {self.path} is empty, or rlgui did not make it.")
        return bool(current != known[0])

    def _migrate(self, folder: Path | None) -> None:
        """`folder` is the workspace's, where its files may be changed too."""
        given = {"connection": self._connection, "folder": folder, "warn": self.notices.add}
        config = Config(attributes=given)
        config.set_main_option("script_location", _MIGRATIONS.replace("%", "%%"))
        command.upgrade(config, "head")


def _on_database_error(path: Path, context: ExceptionContext) -> None:
    # These two are the state of the disk or the file; their subclasses are faults of ours.
    if type(context.original_exception) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        raise _unusable(path, context.original_exception)


def _unusable(path: Path, error: BaseException) -> WorkspaceError:
    way_on = _DAMAGED if type(error) is sqlite3.DatabaseError else WAY_ON
    return WorkspaceError(f"The log in {path} cannot be used: {error}. {way_on}")


@cache
def _insertion(table: Table, keys: tuple[str, ...]) -> tuple[str, list[str], list[tuple[int, Any]]]:
    """The SQL, the order of its values, and the columns whose values the driver cannot take."""
    dialect = sqlite.dialect()
    statement = insert(table).prefix_with("OR REPLACE") if table in REPLACED else insert(table)
    compiled = statement.compile(dialect=dialect, column_keys=list(keys))
    names = list(compiled.positiontup or ())
    types = enumerate(table.c[name].type for name in names)
    typed: list[Any] = [(at, kind) for at, kind in types if isinstance(kind, JSON | Boolean)]
    return str(compiled), names, [(at, kind.bind_processor(dialect)) for at, kind in typed]


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    # sqlite3 would not put schema changes in a transaction, so `_begin` takes over from it.
    connection.isolation_level = None
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own knows only ASCII.
    connection.create_function("fold", 1, lambda text: text and fold(text), deterministic=True)


def _begin(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN")
