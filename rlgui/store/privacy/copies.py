"""Removes what erased tracklets leave behind: sightings, copies of frames, and features."""

import shutil
from collections.abc import Collection
from math import inf
from pathlib import Path

from sqlalchemy import ColumnElement, delete, exists, func, select, true, update

from rlgui.protocol.reid.settings import ERASED
from rlgui.store.reid.site_log import OF_TRACKLET
from rlgui.store.schema import features, footage, identities, regroupings, sightings, tracklets
from rlgui.store.workspace import COPIES, Workspace

_NOBODY = dict.fromkeys(("anchor", "name", "note", "entry_id", "cover"))
NO_FOOTAGE = {c.name: None for c in footage.c if c.nullable} | {"source": ""}
_WHOLES = "sets/*", "footage/*/*"  # a public set that was laid out, and a video that was cut


def forget_erased(workspace: Workspace, sessions: Collection[int]) -> None:
    """An identity keeps its number and its name for as long as it has another sighting."""
    mine = sightings.c.session_id.in_(sessions)
    erased = exists().where(OF_TRACKLET, tracklets.c.camera == ERASED)
    gone = dict.fromkeys(("start", "end", "identity_id", "sureness"))
    workspace.write(update(sightings).where(mine, erased).values(gone))
    # The metric was fitted to those that went, and goes too.
    workspace.write(update(sightings).where(mine).values(point=None))
    lost = identities.c.session_id.in_(sessions) & _is_erased(
        identities.c.session_id, identities.c.anchor
    )
    other = select(func.min(sightings.c.number)).where(sightings.c.identity_id == identities.c.id)
    workspace.write(update(identities).where(lost).values(anchor=other.scalar_subquery()))
    empty = identities.c.session_id.in_(sessions) & identities.c.anchor.is_(None)
    workspace.write(update(identities).where(empty).values(_NOBODY))
    about = regroupings.c.identity_id.in_(select(identities.c.id).where(empty))
    workspace.write(update(regroupings).where(about).values(_NOBODY))
    now = select(identities.c.anchor).where(identities.c.id == regroupings.c.identity_id)
    stale = _is_erased(regroupings.c.session_id, regroupings.c.anchor)
    workspace.write(update(regroupings).where(stale).values(anchor=now.scalar_subquery()))
    held = exists().where(
        sightings.c.footage_id == footage.c.id, OF_TRACKLET, tracklets.c.camera != ERASED
    )
    had = exists().where(sightings.c.footage_id == footage.c.id)
    unused = update(footage).where(footage.c.session_id.in_(sessions), had, ~held)
    workspace.write(unused.values(NO_FOOTAGE))


def delete_site(workspace: Workspace, session: int) -> None:
    """Its identities' rows stay, so that their numbers are never used again."""
    for table in (regroupings, sightings, footage):
        workspace.write(delete(table).where(table.c.session_id == session))
    workspace.write(update(identities).where(identities.c.session_id == session).values(_NOBODY))


def _is_erased(session: ColumnElement[int], number: ColumnElement[int]) -> ColumnElement[bool]:
    which = tracklets.c.session_id == session, tracklets.c.number == number
    return exists().where(*which, tracklets.c.camera == ERASED)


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


def clear_empty_cuts(workspace: Workspace) -> None:
    """Their folders still bear the names of cameras. One that is being cut has a hidden draft."""
    for holder in workspace.located("footage").glob("*"):
        parts = [each for each in holder.glob("*") if each.is_dir()]
        if not any(each.name[0] == "." or any(each.iterdir()) for each in parts):
            shutil.rmtree(holder, ignore_errors=True)
