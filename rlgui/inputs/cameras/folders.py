"""Reads folders of tracklets. Every file is used, or is named in a warning."""

from dataclasses import dataclass, field
from pathlib import Path

from rlgui.errors import InputError
from rlgui.inputs.cameras.frames import read_array, read_frame
from rlgui.jobs import Job, Progress, reported_as
from rlgui.names import natural
from rlgui.protocol.reid.cameras import Tracklet

SIMULATED_MARKER = "SIMULATED"
MAX_TRACKLETS = 50_000
MAX_FRAMES = 10_000

# What file managers leave behind, besides names that start with a dot.
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", SIMULATED_MARKER.casefold()}


@dataclass
class Scan:
    """Gathers what is left out of the folders that it reads."""

    left_out: list[str] = field(default_factory=list)
    simulated: bool = False

    def warnings(self) -> list[str]:
        return [f"{problem}; left out" for problem in self.left_out]

    def camera(self, folder: Path) -> Job[list[Tracklet]]:
        """Reads `<tracklet>/<frames>` and `<tracklet>.npy`."""
        before = len(self.left_out)
        if tracklets := (yield from self._tracklets(folder, f"Reading {folder.name}")):
            return tracklets
        raise self._nothing_in(folder, "a folder of frames for each tracklet", before)

    def people(self, folder: Path) -> Job[list[list[Tracklet]]]:
        """Reads `<person>/<tracklet>/<frames>` and `<person>/<tracklet>.npy`."""
        entries, people = self._entries(folder), []
        for done, entry in enumerate(entries):
            if not entry.is_dir():
                self.left_out.append(f"{entry}: is not a person's folder")
                continue
            before, job = len(self.left_out), self._tracklets(entry, "")
            progress = Progress(f"Reading {folder.name}", done / len(entries))
            if tracklets := (yield from reported_as(progress, job)):
                people.append(tracklets)
            elif len(self.left_out) == before:
                self.left_out.append(f"{entry}: is empty")
        if not people:
            raise self._nothing_in(folder, "<person>/<tracklet>/<frames>", 0)
        return people

    def _tracklets(self, folder: Path, task: str) -> Job[list[Tracklet]]:
        names: dict[str, None] = {}
        for entry in self._entries(folder):
            if entry.is_dir() or entry.suffix == ".npy":
                names[entry.name if entry.is_dir() else entry.stem] = None
            else:
                self.left_out.append(f"{entry}: is not in a tracklet's folder")
        tracklets = []
        for done, name in enumerate(sorted(names, key=natural)):
            job = self.tracklet(folder.resolve(), name, Progress(task, done / len(names)))
            try:
                tracklets.append((yield from job))
            except _Unusable as error:
                self.left_out.append(str(error))
        return tracklets

    def tracklet(self, folder: Path, name: str, progress: Progress) -> Job[Tracklet]:
        yield progress
        named = Tracklet(str(folder), name, 0)
        if str(named.path).encode(errors="replace").decode() != str(named.path):
            raise _Unusable(ascii(str(named.path)), "the name is not valid Unicode; rename it")
        digests = {}
        for path in self._entries(named.path, MAX_FRAMES) if named.path.is_dir() else []:
            yield progress
            try:
                if not path.is_file():
                    raise InputError(path, "is not a file, where a frame was expected")
                digests[path.name] = read_frame(path)[1]
            except InputError as error:
                self.left_out.append(str(error))
        frames = tuple(digests), tuple(digests.values())
        if not named.array_path.is_file():
            if not digests:
                raise _Unusable(named.path, "has no frames")
            return Tracklet(named.folder, name, len(digests), *frames)
        features, digest = read_array(named.array_path)
        if len(features) > MAX_FRAMES:
            raise InputError(named.array_path, f"has over {MAX_FRAMES:,} rows, which is the limit")
        if digests and len(digests) != len(features):
            counts = f"has {len(features):,} rows, but {named.path} has {len(digests):,} frames"
            raise InputError(named.array_path, counts)
        return Tracklet(named.folder, name, len(features), *frames, digest, features.shape[1])

    def _entries(self, folder: Path, most: int = MAX_TRACKLETS) -> list[Path]:
        try:
            entries = list(folder.iterdir())
        except FileNotFoundError:
            raise InputError(folder, "there is no such folder") from None
        except NotADirectoryError:
            raise InputError(folder, "is a file, where a folder is needed") from None
        except OSError as error:
            raise InputError(folder, f"cannot be read: {error.strerror}") from error
        self.simulated |= any(entry.name == SIMULATED_MARKER for entry in entries)
        entries = [entry for entry in entries if not is_clutter(entry.name)]
        if len(entries) > most:
            raise InputError(folder, f"has {len(entries):,} entries; the limit is {most:,}")
        return sorted(entries, key=lambda entry: (natural(entry.stem), entry.name))

    def _nothing_in(self, folder: Path, layout: str, since: int) -> InputError:
        found = f" {self.left_out[since]}." if self.left_out[since:] else ""
        return InputError(folder, f"has no tracklets. It needs {layout}.{found}")


def is_clutter(name: str) -> bool:
    return name[0] == "." or name.casefold() in _CLUTTER


class _Unusable(InputError):
    """One tracklet is left out, and the others are read."""
