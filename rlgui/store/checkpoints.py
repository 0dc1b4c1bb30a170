"""Snapshots of a session's models: one safetensors file each.

They only save time. Any of them can be deleted, and the log rebuilds what it held.
"""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from rlgui.arrays import State
from rlgui.errors import InputError, WorkspaceError
from rlgui.files import replacing
from rlgui.store.packing import pack, unpack

FORMAT = "1"

_NAME = re.compile(r"(\d+)-(\d+)\.safetensors")


class Checkpoint(NamedTuple):
    position: int  # the last event that the models have taken in
    written: int  # the last event in the log at the time; later than `position` during a rebuild


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def newest_first(self) -> list[Checkpoint]:
        names = (_NAME.fullmatch(path.name) for path in self._folder.glob("*.safetensors"))
        return sorted(
            (Checkpoint(*map(int, name.groups())) for name in names if name), reverse=True
        )

    def save(self, checkpoint: Checkpoint, state: State) -> None:
        try:
            with replacing(self._path(checkpoint)) as draft:
                draft.write_bytes(pack({"format": FORMAT, "state": state}))
        except InputError as error:
            raise WorkspaceError(f"{error}.") from error

    def load(self, checkpoint: Checkpoint) -> State | None:
        """None if the file is damaged or in another format."""
        try:
            saved = unpack(self._path(checkpoint).read_bytes())
        except (OSError, ValueError):
            return None
        return saved["state"] if saved.get("format") == FORMAT else None

    def delete(self, checkpoint: Checkpoint) -> None:
        self._path(checkpoint).unlink(missing_ok=True)

    def delete_all(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def _path(self, checkpoint: Checkpoint) -> Path:
        return self._folder / f"{checkpoint.position}-{checkpoint.written}.safetensors"
