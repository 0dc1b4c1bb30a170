"""Checkpoints of a gallery's models: one safetensors file each, compressed from version 2 on.

One of today's model version only saves time: the log rebuilds what it held. An older one cannot be
made again, so it is kept until an erasure or the retention period takes it.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import zstandard

from rlgui.arrays import State
from rlgui.errors import InputError, WorkspaceError
from rlgui.files import replacing
from rlgui.notices import Warn
from rlgui.protocol.verify.settings import MODEL_VERSION
from rlgui.store.packing import pack, unpack

WAY_ON = "Make room on the disk, or mend its permissions, and open the workspace again."
_NAME = re.compile(r"(\d+)-(\d+)-(\d+)(?:-v(\d+))?\.safetensors(?:\.zst)?")


class Checkpoint(NamedTuple):
    position: int  # the last event that the models have taken in
    written: int  # the last event in the log at the time; later than `position` during a rebuild
    checksum: int
    version: int = MODEL_VERSION


class Checkpoints:
    def __init__(self, folder: Path, warn: Warn) -> None:
        self._folder, self._warn = folder, warn

    def newest_first(self) -> list[Checkpoint]:
        names = (_NAME.fullmatch(path.name) for path in self._folder.glob("*.safetensors*"))
        return sorted(
            (Checkpoint(*map(int, name.groups("1"))) for name in names if name), reverse=True
        )

    def save(self, position: int, written: int, state: State) -> None:
        content = zstandard.compress(pack({"format": str(MODEL_VERSION), "state": state}), 1)
        try:
            with replacing(self._path(Checkpoint(position, written, zlib.crc32(content)))) as draft:
                draft.write_bytes(content)
        except InputError as error:
            raise WorkspaceError(f"{error}. {WAY_ON}") from error

    def load(self, checkpoint: Checkpoint) -> State | None:
        """A damaged one is set aside, with a warning."""
        path = self._path(checkpoint)
        with suppress(OSError, ValueError, zstandard.ZstdError):
            if zlib.crc32(content := path.read_bytes()) == checkpoint.checksum:
                packed = zstandard.decompress(content) if checkpoint.version > 1 else content
                state: State = unpack(packed)["state"]
                return state
        with suppress(OSError):
            path = path.rename(path.with_suffix(".damaged"))
        self._warn(f"{path} is damaged, so the models were rebuilt from the log")
        return None

    def retire(self, checkpoint: Checkpoint) -> None:
        path = self._path(checkpoint)
        if checkpoint.version == MODEL_VERSION:
            path.unlink(missing_ok=True)
        elif path.exists():
            path.replace(path.with_suffix(".kept"))

    def _path(self, checkpoint: Checkpoint) -> Path:
        version = checkpoint.version
        ending = f"-v{version}.safetensors.zst" if version > 1 else ".safetensors"
        return self._folder / f"{'-'.join(map(str, checkpoint[:3]))}{ending}"
