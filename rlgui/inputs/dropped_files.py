"""Tells what the files that were dropped on the window are."""

from pathlib import Path

from rlgui.errors import InputError, RlguiError
from rlgui.inputs.datasets.camera_sets import find_camera_set
from rlgui.inputs.gait.modality import is_walk
from rlgui.inputs.gait.motion import exported_file
from rlgui.inputs.samples.origins import read_layout
from rlgui.inputs.tables.text import read_text, unreadable
from rlgui.names import natural
from rlgui.protocol.file_options import FEED_SUFFIXES, VIDEO_SUFFIXES
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage, Source
from rlgui.protocol.sources import SourceSpec, Walk

MAX_RECORDINGS = 2_000


def recognise(paths: list[Path]) -> SourceSpec | Cameras | Footage | Benchmark:
    if videos := [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]:
        return _footage(videos, [path for path in paths if path not in videos])
    if len(paths) == 1 and paths[0].is_dir() and find_camera_set(paths[0]):
        return Benchmark(paths[0])
    try:
        files = [file for path in paths for file in _files(path, depth=2)]
    except OSError as error:
        raise unreadable(str(error.filename), error) from error
    if files and _is_walk(files[0]):
        return walks_origin(files)
    folders = [path for path in paths if path.is_dir()]
    if len(paths) > 2 and folders == paths:
        return _footage(folders, [])
    if len(paths) > 2:
        raise RlguiError("Drop one table, an enrolment with its stream, cameras, or recordings.")
    first, second = [*sorted(paths, key=_is_stream), None][:2]
    assert first is not None
    return Cameras(first, second) if folders == paths else SourceSpec.of(first, second)


def _footage(paths: list[Path], rest: list[Path]) -> Footage:
    """Another file is the tracks of the video whose name it has, or of the only one."""
    from rlgui.inputs.video.reading import Video

    sources, tracks = [], {path.stem: path for path in rest if path.is_file()}
    for path in [*paths, *(path for path in rest if path.is_dir())]:
        began, only = None, next(iter(tracks.values()), None) if len(paths) == 1 else None
        if path.is_file():
            with Video(path) as video:
                began = video.began
        theirs = tracks.get(path.stem, only) if path.is_file() else None
        sources.append(Source(path, path.name if path.is_dir() else path.stem, began, theirs))
    if unused := set(tracks.values()) - {each.tracks for each in sources}:
        raise InputError(
            min(unused), "is no video, and has not the name of one whose tracks it holds"
        )
    return Footage(tuple(sources))


def walks_origin(files: list[Path]) -> SourceSpec:
    """The person is taken from the files' names or their folders', whichever repeats."""
    if len(files) > MAX_RECORDINGS:
        raise InputError(files[0].parent, f"has over {MAX_RECORDINGS:,} files, which is the limit")
    stems, folders = [file.stem for file in files], [file.parent.name for file in files]
    by_folder = len(set(folders)) > 1 and not 1 < len(set(stems)) < len(files)
    # With a name in each, the folders are people; with sub_1 in each, they are trials.
    by_folder |= len(set(folders)) > len(set(stems))
    names = folders if by_folder else stems
    return SourceSpec("walks", "Phone recordings", walks=tuple(map(Walk, map(str, files), names)))


def _files(path: Path, depth: int) -> list[Path]:
    if not path.is_dir() or exported_file(path):
        return [path]
    held = (each for each in path.iterdir() if each.name[0] != "." and depth)
    wanted = (
        each for each in held if each.is_dir() or each.suffix.lower() in (*FEED_SUFFIXES, ".zip")
    )
    in_order = sorted(wanted, key=lambda each: natural(each.name))
    return [file for each in in_order for file in _files(each, depth - 1)]


def _is_walk(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip" or is_walk(read_text(path))


def _is_stream(path: Path) -> bool:
    return path.is_dir() or read_layout(path, {})[0].claim is not None
