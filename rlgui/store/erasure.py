"""Deletes what the workspace holds of a person. Scores and decisions stay, without the name."""

import shutil
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, or_, select, update

from rlgui.reid.settings import ERASED
from rlgui.sources.tracklet import label_of
from rlgui.store.checkpoints import Checkpoints
from rlgui.store.records import ERASED_NAME
from rlgui.store.reid.identities import read_identities
from rlgui.store.schema import (
    answers,
    calibrations,
    features,
    payloads,
    people,
    samples,
    tracklets,
)
from rlgui.store.workspace import Workspace

_AT_ONCE = 500


class Erased(NamedTuple):
    people: int  # once for each session that knew them
    tracklets: int


def erase(workspace: Workspace, name: str) -> Erased:
    """From every session: a person, or a tracklet with all that are confirmed to match it."""
    named = or_(people.c.name == name, people.c.alias == name)
    names = {
        each
        for row in workspace.read(select(*people.c["name", "alias"]).where(named))
        for each in row
    }
    erased = Erased(
        erase_people(workspace, people.c.name.in_(names) | people.c.alias.in_(names)),
        erase_tracklets(workspace, _identity_of(workspace, name)),
    )
    if any(erased):
        workspace.scrub()
    return erased


def erase_people(workspace: Workspace, which: ColumnElement[bool]) -> int:
    """Their samples go, with the claims in their name and those that an answer said were theirs."""
    found = workspace.read(select(people.c.session_id).where(which, people.c.name.is_not(None)))
    drop_checkpoints(workspace, {row.session_id for row in found})
    ids = select(people.c.id).where(which)
    told = select(answers.c.sample_id).where(answers.c.named_id.in_(ids))
    theirs = or_(samples.c.claimed_id.in_(ids), samples.c.truth_id.in_(ids), samples.c.id.in_(told))
    if found:
        erase_samples(workspace, theirs)
        workspace.write(delete(payloads).where(payloads.c.person_id.in_(ids)))
        workspace.write(update(people).where(which).values(name=None, alias=None, enrolled=0))
    return len(found)


def erase_samples(workspace: Workspace, which: ColumnElement[bool]) -> None:
    workspace.write(
        delete(payloads).where(payloads.c.event_id.in_(select(samples.c.id).where(which)))
    )
    # A bad row's cause quotes its cells.
    workspace.write(
        update(samples).where(which, samples.c.problem.is_not(None)).values(problem=None)
    )


def drop_checkpoints(workspace: Workspace, sessions: set[int]) -> None:
    """Before the log changes: after a crash in between, they could bring someone back."""
    for session_id in sessions:
        Checkpoints(workspace.models_folder(session_id)).delete_all()


def erase_tracklets(workspace: Workspace, places: list[tuple[int, int]]) -> int:
    """Each is a session and a number. The sessions' metrics were fitted to them, and go too."""
    for session_id, number in places:
        which = tracklets.c.session_id == session_id, tracklets.c.number == number
        [row] = workspace.read(select(tracklets).where(*which))
        for start in range(0, len(digests := row.content["digests"]), _AT_ONCE):
            some = features.c.digest.in_(digests[start : start + _AT_ONCE])
            workspace.write(delete(features).where(some))
        path = Path(row.folder, row.name).resolve()
        # Only rlgui's own copies, never the user's files.
        if path.is_relative_to(workspace.path.resolve() / "sets"):
            shutil.rmtree(path, ignore_errors=True)
        nobody = {"camera": ERASED, "folder": "", "name": ERASED_NAME}
        blank: dict[str, list[str]] = {"files": [], "digests": []}
        workspace.write(update(tracklets).where(*which).values(**nobody, content=blank))
        workspace.write(delete(calibrations).where(calibrations.c.session_id == session_id))
    return len(places)


def _identity_of(workspace: Workspace, name: str) -> list[tuple[int, int]]:
    """`name` is camera/tracklet, so that a person called 7 is not taken for a track."""
    query = select(*tracklets.c["session_id", "number", "folder", "name"])
    rows = workspace.read(query.where(tracklets.c.camera != ERASED))
    held = [((session, number), str(Path(*path))) for session, number, *path in rows]
    paths = {path for _, path in held if name == label_of(path)}
    for simulated in (False, True):
        groups = read_identities(workspace, simulated).groups
        paths.update(path for group in groups if paths.intersection(group) for path in group)
    return [place for place, path in held if path in paths]
