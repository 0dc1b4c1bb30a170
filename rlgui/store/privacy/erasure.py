"""Deletes people and tracklets from the workspace. Scores and decisions stay, without the name."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from secrets import token_hex

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Executable,
    Select,
    delete,
    exists,
    func,
    select,
    union,
    update,
)

from rlgui.errors import WorkspaceError
from rlgui.protocol.records import ERASED_NAME, EventKind
from rlgui.protocol.reid.settings import ERASED
from rlgui.store.checkpoints import WAY_ON
from rlgui.store.conditions import id_list
from rlgui.store.journal import Journal
from rlgui.store.privacy.copies import (
    delete_unused_features,
    delete_unused_tracklets,
    forget_erased,
)
from rlgui.store.privacy.recordings import delete_segments, segments_showing
from rlgui.store.reid.constraints import STAND_IN, key_of
from rlgui.store.schema import (
    actions,
    answers,
    calibrations,
    claims,
    directory,
    identities,
    payloads,
    people,
    regroupings,
    samples,
    sessions,
    tracklets,
    undos,
)
from rlgui.store.sessions import clear_unused_galleries, get_session, sessions_of
from rlgui.store.verify import snapshots
from rlgui.store.workspace import Workspace

IN_NO_ROSTER = ~exists().where(people.c.entry_id == directory.c.id) & ~exists().where(
    identities.c.entry_id == directory.c.id
)


@dataclass
class Erasure:
    people: list[int] = field(default_factory=list)
    entries: list[int] = field(default_factory=list)
    operators: list[tuple[int, str]] = field(default_factory=list)  # a session, and a name in it
    tracklets: list[tuple[int, int]] = field(default_factory=list)  # a session, and a number in it
    blanks: list[Executable] = field(default_factory=list)  # these take names out of free text


def erase(workspace: Workspace, erasure: Erasure) -> set[int]:
    """Returns the sessions that must relearn. The bytes are gone after `workspace.scrub`."""
    galleries = workspace.read(select(people.c.gallery_id).where(people.c.id.in_(erasure.people)))
    snapshots.take(workspace, {session for session, *_ in (*galleries, *erasure.operators)})
    for blank in erasure.blanks:
        workspace.write(blank)
    changed = erase_people(workspace, people.c.id.in_(erasure.people))
    changed |= erase_operators(workspace, erasure.operators)
    changed |= erase_tracklets(workspace, erasure.tracklets)
    delete_unused_features(workspace)
    remove_entries(workspace, directory.c.id.in_(erasure.entries))
    clear_unused_galleries(workspace)
    changed = log_deletion(workspace, changed, EventKind.ERASE)
    workspace.clear_drafts()
    workspace.commit_deletion()
    return changed


def log_deletion(
    workspace: Workspace, changed: Iterable[int], kind: EventKind, **detail: int
) -> set[int]:
    """The sessions' models learned from what has gone, so they go too, but for pruned records.

    That is before the commit: after a crash in between, they could bring someone back. Returns
    these sessions, with those that share their models.
    """
    sharing = set(changed := list(changed))
    for session_id in changed:
        if gallery := get_session(workspace, session_id, deleted_too=True).gallery_id:
            with _deleting_files():
                if (checkpoints := workspace.models_folder(gallery)).exists():
                    shutil.rmtree(checkpoints)
            snapshots.prune(workspace, gallery)
            sharing.update(sessions_of(workspace, gallery))
        Journal(workspace, session_id).event(kind, **detail)
    return sharing


def samples_of(persons: list[int] | Select[int]) -> CompoundSelect[int]:
    """Returns the claims in their name, and those that the stream or an answer said were theirs."""
    return union(
        select(samples.c.id).where(samples.c.claimed_id.in_(persons)),
        select(samples.c.id).where(samples.c.truth_id.in_(persons)),
        select(answers.c.sample_id).where(answers.c.named_id.in_(persons)),
    )


def erase_people(workspace: Workspace, which: ColumnElement[bool]) -> set[int]:
    """Returns the sessions that knew them."""
    found = workspace.read(select(people.c.gallery_id).where(which, people.c.name.is_not(None)))
    if found:
        ids = select(people.c.id).where(which)
        erase_samples(workspace, [row[0] for row in workspace.read(samples_of(ids))])
        workspace.write(delete(payloads).where(payloads.c.person_id.in_(ids)))
        nothing = dict.fromkeys(column.name for column in people.c if column.nullable)
        workspace.write(update(people).where(which).values(**nothing, enrolled=0))
    return {row.gallery_id for row in found}


def remove_entries(workspace: Workspace, which: ColumnElement[bool]) -> None:
    """Removes people, with what was noted about them.

    The row stays, so that its number is never used again.
    """
    about = actions.c.entry_id.in_(select(directory.c.id).where(which))
    workspace.write(update(actions).where(about).values(text=None))
    for table in (identities, regroupings):
        tied = table.c.entry_id.in_(select(directory.c.id).where(which))
        workspace.write(update(table).where(tied).values(entry_id=None))
    nothing = dict.fromkeys(column.name for column in directory.c if column.nullable)
    workspace.write(update(directory).where(which).values(nothing))


def erase_samples(workspace: Workspace, ids: list[int]) -> None:
    listed = id_list(ids)
    workspace.write(delete(payloads).where(payloads.c.event_id.in_(listed)))
    workspace.write(delete(claims).where(claims.c.id.in_(listed)))
    # A bad row's cause quotes its cells.
    noted = samples.c.id.in_(listed), samples.c.problem.is_not(None)
    workspace.write(update(samples).where(*noted).values(problem=None))


def erase_tracklets(workspace: Workspace, places: list[tuple[int, int]]) -> set[int]:
    """Returns their sessions, whose metrics were fitted to them and go too."""
    stand_ins: dict[str, str] = defaultdict(token_hex)
    copies = []
    for session_id, number in places:
        which = tracklets.c.session_id == session_id, tracklets.c.number == number
        [row] = workspace.read(select(tracklets).where(*which))
        copies.append((row.folder, row.name))
        nobody = {"camera": ERASED, "folder": "", "name": ERASED_NAME}
        blank = {"files": [], "digests": [], STAND_IN: stand_ins[key_of(row.content)]}
        workspace.write(update(tracklets).where(*which).values(**nobody, content=blank))
    with _deleting_files():
        delete_unused_tracklets(workspace, copies)
        delete_segments(segments_showing(workspace, places))
    changed = {session_id for session_id, _ in places}
    forget_erased(workspace, changed)
    for session_id in changed:
        workspace.write(delete(calibrations).where(calibrations.c.session_id == session_id))
        # They name files, by whatever path the user gave, and are of use only at the start.
        without = func.json_remove(sessions.c.source, "$.warnings")
        workspace.write(update(sessions).where(sessions.c.id == session_id).values(source=without))
    return changed


def erase_operators(workspace: Workspace, operators: list[tuple[int, str]]) -> set[int]:
    """Each gets a code of their own, so that their answers are still weighed as one operator's."""
    for session_id, name in operators:
        theirs = answers.c.session_id == session_id, answers.c.operator == name
        first = workspace.read(select(func.min(answers.c.id)).where(*theirs))[0][0]
        code, here = f"(erased {first})", select(answers.c.id).where(theirs[0])
        workspace.write(update(answers).where(*theirs).values(operator=code))
        undone = undos.c.answer_id.in_(here), undos.c.operator == name
        workspace.write(update(undos).where(*undone).values(operator=code))
        sent = claims.c.session_id == session_id, claims.c.source == name
        workspace.write(update(claims).where(*sent).values(source=code))
    return {session_id for session_id, _ in operators}


@contextmanager
def _deleting_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{error.filename} cannot be deleted: {error.strerror}"
        raise WorkspaceError(f"{cause}. Nothing has left the log. {WAY_ON}") from error
