"""Finds the tracklets that a name means, and all that are known to be the same person."""

from collections import defaultdict
from pathlib import Path

from sqlalchemy import select

from rlgui.names import listed, tidy_name
from rlgui.protocol.reid.cameras import label_of
from rlgui.protocol.reid.settings import ERASED
from rlgui.store.reid.constraints import LoggedConstraints, key_of
from rlgui.store.schema import tracklets
from rlgui.store.workspace import Workspace


def with_matches(workspace: Workspace, paths: set[str]) -> dict[str, list[tuple[int, int]]]:
    """Returns the places of these, of the same frames elsewhere, and of their confirmed matches."""
    query = select(*tracklets.c["session_id", "number", "folder", "name", "content"])
    rows = [
        (
            str(workspace.located(row.folder) / row.name),
            key_of(row.content),
            (row.session_id, row.number),
        )
        for row in workspace.read(query.where(tracklets.c.camera != ERASED))
    ]
    keys = {key for path, key, _ in rows if path in paths}
    for simulated in (False, True):
        keys |= LoggedConstraints(workspace, simulated).same_person(keys)
    found = defaultdict(list)
    for path, key, place in sorted(rows, key=lambda row: row[0] not in paths):
        if key in keys:
            found[path].append(place)
    return found


def places_by_path(workspace: Workspace) -> dict[str, list[tuple[int, int]]]:
    """For each tracklet's path, the sessions that hold it and its number in each."""
    query = select(*tracklets.c["session_id", "number", "folder", "name"])
    places = defaultdict(list)
    for session, number, folder, name in workspace.read(query.where(tracklets.c.camera != ERASED)):
        places[str(workspace.located(folder) / name)].append((session, number))
    return places


def paths_named(workspace: Workspace, name: str, session: int | None) -> list[str]:
    """`name` has at least the camera, so that a person called 7 is not taken for a track."""
    places = places_by_path(workspace)
    held = [path for path in places if session is None or session in dict(places[path])]
    if name in held:
        return [name]
    given = Path(name.strip())
    parts = _tidy_parts(given.resolve() if given.is_absolute() or ".." in given.parts else given)
    return [path for path in held if len(parts) > 1 and _tidy_parts(path)[-len(parts) :] == parts]


def tracklet_hint(workspace: Workspace, name: str) -> str:
    bare = [path for path in places_by_path(workspace) if _tidy_parts(path)[-1] == tidy_name(name)]
    labels = list(dict.fromkeys(map(label_of, bare)))
    return f" A tracklet is named with its camera: {listed(labels)}." if labels else ""


def _tidy_parts(path: Path | str) -> list[str]:
    return list(map(tidy_name, Path(path).parts))
