"""Snapshots of a session's models: one safetensors file each, with JSON in its header.

They only save time. Any of them can be deleted, and the log rebuilds what it held.
"""

import json
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rlgui.arrays import State
from rlgui.errors import InputError, WorkspaceError
from rlgui.files import replacing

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
        arrays: dict[str, Any] = {}

        def set_aside(array: np.ndarray[Any, Any]) -> dict[str, str]:
            name = str(len(arrays))
            arrays[name] = np.ascontiguousarray(array)
            return {"$array": name}

        header = {"format": FORMAT, "state": json.dumps(state, default=set_aside)}
        try:
            with replacing(self._path(checkpoint)) as draft:
                draft.write_bytes(save(arrays, header))
        except InputError as error:
            raise WorkspaceError(f"{error}.") from error

    def load(self, checkpoint: Checkpoint) -> State | None:
        """None if the file is damaged or in another format."""
        try:
            with safe_open(self._path(checkpoint), "numpy") as file:

                def take_back(node: State) -> Any:
                    return np.array(file.get_tensor(node["$array"])) if "$array" in node else node

                header = file.metadata() or {}
                if header.get("format") != FORMAT:
                    return None
                state: State = json.loads(header["state"], object_hook=take_back)
                return state
        except (OSError, SafetensorError, ValueError, KeyError):
            return None

    def delete(self, checkpoint: Checkpoint) -> None:
        self._path(checkpoint).unlink(missing_ok=True)

    def delete_all(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def _path(self, checkpoint: Checkpoint) -> Path:
        return self._folder / f"{checkpoint.position}-{checkpoint.written}.safetensors"
