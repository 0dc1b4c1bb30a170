"""Gives each tracklet of a camera's folder once it has been written whole."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import MAX_TRACKLETS, SIMULATED_MARKER, Scan, is_clutter
from rlgui.inputs.quiet_period import QuietPeriod
from rlgui.jobs import Job, Progress
from rlgui.names import natural
from rlgui.protocol.reid.cameras import Tracklet

# A frame that cannot be read may be half written, so its tracklet waits this many times as long.
_PATIENCE = 8


class WatchedCamera:
    def __init__(self, folder: Path, known: Iterable[str] = ()) -> None:
        self.folder = folder.resolve()
        self.warnings: list[str] = []  # for the session to take
        self._taken: dict[str, int | None] = dict.fromkeys(known)  # with its folder's time
        self._pending: dict[str, QuietPeriod] = defaultdict(QuietPeriod)
        self._flawed: dict[str, bool] = {}  # and whether it has been given up on

    @property
    def simulated(self) -> bool:
        return (self.folder / SIMULATED_MARKER).exists()

    def look(self) -> Job[list[Tracklet]]:
        """A dropped job loses nothing: a tracklet counts as taken only once it is returned."""
        found = []
        for name, changed_at in self._names().items():
            if name in self._taken:
                if self._taken[name] not in (None, changed_at):
                    self.warnings.append(
                        f"{self.folder / name}: changed after it was read; new frames are not used"
                    )
                self._taken[name] = changed_at
            elif tracklet := (yield from self._if_whole(name)):
                found.append(tracklet)
        self._taken |= dict.fromkeys(tracklet.name for tracklet in found)
        return found

    def _if_whole(self, name: str) -> Job[Tracklet | None]:
        settling = self._pending[name]
        if settling.note(self._state(name)):
            self._flawed.pop(name, None)
        if self._flawed.get(name) or not settling.settled(_PATIENCE if name in self._flawed else 1):
            return None
        scan, tracklet = Scan(), None
        try:
            tracklet = yield from scan.tracklet(self.folder, name, Progress(f"Reading {name}", 0))
        except InputError as error:
            scan.left_out.append(str(error))
        if scan.left_out:
            self._flawed[name] = name in self._flawed
            if not self._flawed[name]:
                return None
        self.warnings += scan.warnings()
        return tracklet

    def _names(self) -> dict[str, int]:
        try:
            found = {
                entry.name if entry.is_dir() else entry.name[:-4]: entry.stat().st_mtime_ns
                for entry in sorted(os.scandir(self.folder), key=lambda entry: natural(entry.name))
                if not is_clutter(entry.name) and (entry.is_dir() or entry.name.endswith(".npy"))
            }
        except OSError as error:
            # An entry may be renamed between the listing and the look at it.
            if self.folder.is_dir() and isinstance(error, FileNotFoundError):
                return {}
            raise InputError(self.folder, f"cannot be watched: {error.strerror}") from error
        if len(found) > MAX_TRACKLETS:
            raise InputError(self.folder, f"has over {MAX_TRACKLETS:,} entries, which is the limit")
        return found

    def _state(self, name: str) -> Hashable:
        paths = [*(self.folder / name).glob("*"), self.folder / f"{name}.npy"]
        try:
            return tuple(
                (p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in paths if p.exists()
            )
        except OSError:
            return object()
