"""Hidden places for unfinished files, and clearing those that killed runs have left.

A draft lies in a folder of its own, with a lock that ends with its writer's process. Scratch files
that a library makes beside the draft go with that folder.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_DRAFT, _LOCK = "rlgui-draft", "rlgui-draft.lock"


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
