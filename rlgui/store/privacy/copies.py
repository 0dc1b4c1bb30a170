"""Removes the workspace's copies of frames, and their features, once no tracklet has them.

Sessions share both, so neither can simply go with one session's tracklets.
"""

import shutil
from collections.abc import Collection
from math import inf
from pathlib import Path

from sqlalchemy import delete, func, select, true

from rlgui.store.schema import features, tracklets
from rlgui.store.workspace import COPIES, Workspace

_WHOLES = "sets/*", "footage/*/*"  # a public set that was laid out, and a video that was cut


def delete_unused_features(workspace: Workspace) -> bool:
    """A start that was cancelled leaves some too. Says whether there were any."""
    digests = func.json_each(tracklets.c.content, "$.digests").table_valued("value")
    unused = features.c.digest.not_in(select(digests.c.value).join_from(tracklets, digests, true()))
    if found := bool(workspace.read(select(features.c.digest).where(unused).limit(1))):
        workspace.write(delete(features).where(unused))
    return found


def delete_unused_tracklets(workspace: Workspace, among: Collection[tuple[str, str]]) -> None:
    """Each is a folder and a name, as the log has them. A user's own files are never touched."""
    held = workspace.read(select(*tracklets.c["folder", "name"]))
    for folder, name in set(among) - set(map(tuple, held)):
        path = workspace.located(folder) / name
        own = any(map(path.resolve().is_relative_to, map(workspace.located, COPIES)))
        if own and path.exists():
            shutil.rmtree(path)
    clear_unused_folders(workspace, among={folder for folder, _ in among})


def clear_unused_folders(
    workspace: Workspace, before: float = inf, among: Collection[str] | None = None
) -> None:
    """Whole sets and cuts that no session has, such as a stopped run's, if older than `before`."""

    def with_parents(folders: Collection[str]) -> set[Path]:
        paths = {workspace.located(folder) for folder in folders}
        return paths | {path.parent for path in paths}

    used = with_parents([row[0] for row in workspace.read(select(tracklets.c.folder).distinct())])
    wholes = {path for pattern in _WHOLES for path in workspace.located(".").glob(pattern)}
    for folder in (wholes if among is None else wholes & with_parents(among)) - used:
        if folder.stat().st_mtime < before:
            shutil.rmtree(folder, ignore_errors=True)
