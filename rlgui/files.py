"""Where files go, and saving one so that a failure leaves the old one whole."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock
import os
import sys

from platformdirs import user_data_path

from rlgui.errors import InputError

_DRAFT, _LOCK = "rlgui-draft", "rlgui-draft.lock"
# In a workspace: the log, the writer's lock, and where its engine listens.
LOG_NAME, LOCK_NAME, ADDRESS_NAME = "log.sqlite", "writer.lock", "engine.json"
TOKENS_NAME = "tokens.json"


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """Yield a free path, from which a file or folder can be renamed to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(path.parent)
    holder = Path(tempfile.mkdtemp(".draft", f".{path.name[:40]}.", path.parent))
    try:
        with _lock(holder):
            yield holder / _DRAFT
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def clear_drafts(folder: Path) -> None:
    """Delete those whose writer has gone."""
    # The draft is made under the lock, so a writer who has yet to take that is left alone.
    for draft in folder.glob(f".*.draft/{_DRAFT}"):
        # It is someone else's, or its writer holds the lock.
        with suppress(OSError):
            with _lock(draft.parent).acquire(blocking=False):
                pass
            shutil.rmtree(draft.parent)


def _lock(holder: Path) -> "BaseFileLock":
    # It is slow to import, and `--help` needs this module.
    from filelock import FileLock

    return FileLock(holder / _LOCK, mode=0o600, thread_local=False)


def data_folder() -> Path:
    return user_data_path("rlgui", appauthor=False)


def default_workspace() -> Path:
    return data_folder() / "workspace"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft, readable by its owner only, that takes the place of `path` on success."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(path, "cannot be written: it is not a plain file")
        with draft_for(path) as draft:
            draft.touch(0o600)
            yield draft
            with draft.open("r+b") as written:
                _sync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden draft that becomes the folder `path` on success. Nothing is overwritten."""
    try:
        if path.exists() and (path.is_file() or any(path.iterdir())):
            raise InputError(path, "is there already; choose a new or empty folder")
        path = path.resolve()
        with draft_for(path) as draft:
            draft.mkdir(0o700)
            yield draft
            if path.exists():
                path.rmdir()
            draft.rename(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error


def sha256_of(path: Path) -> str:
    """Digests a file; or a folder, by the lines that `sha256_lines` gives for it."""
    if path.is_dir():
        return hashlib.sha256(os.fsencode(sha256_lines(path))).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_lines(folder: Path) -> str:
    """Lists its files that are not hidden, in the order of their paths, as `sha256sum` would."""
    names = sorted(
        each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file()
    )
    shown = (name for name in names if "/." not in f"/{name}")
    return "".join(f"{sha256_of(folder / name)}  {name}\n" for name in shown)


def refuse_to_overwrite(out: Path, *inputs: Path) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(out, "is also an input; choose another name for --out")


def require_suffix(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise InputError(path, f"the name must end in {suffix}")


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's cache. Some file systems can do no more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
