"""Where files go, and saving one so that a failure leaves the old one whole."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from rlgui.drafts import draft_for
from rlgui.errors import InputError

# In a workspace: the log, the writer's lock, and where its engine listens.
LOG_NAME, LOCK_NAME, ADDRESS_NAME = "log.sqlite", "writer.lock", "engine.json"
TOKENS_NAME = "tokens.json"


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
