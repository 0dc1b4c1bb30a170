"""Where files go, and saving one so that a failure leaves the old one whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from rlgui.errors import InputError


def data_folder() -> Path:
    return user_data_path("rlgui", appauthor=False)


def default_workspace() -> Path:
    return data_folder() / "workspace"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft, readable by its owner only, that takes the place of `path` on success."""
    draft = None
    try:
        if path.exists() and not path.is_file():
            raise InputError(path, "cannot be written: it is not a plain file")
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(".draft", f".{path.name[:40]}.", path.parent)
        os.close(handle)
        draft = Path(name)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error
    finally:
        if draft:
            draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden draft that becomes the folder `path` on success. Nothing is overwritten."""
    draft = None
    try:
        if path.exists() and (path.is_file() or any(path.iterdir())):
            raise InputError(path, "is there already; choose a new or empty folder")
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(".draft", f".{path.name[:40]}.", path.parent))
        yield draft
        if path.exists():
            path.rmdir()
        draft.rename(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error
    finally:
        if draft:
            shutil.rmtree(draft, ignore_errors=True)


def refuse_to_overwrite(out: Path, *inputs: Path) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(out, "is also an input; choose another name for --out")
