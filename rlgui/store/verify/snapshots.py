"""Keeps people's records in the log when the samples that they were learned from are deleted.

A checkpoint cannot outlast a deletion, since its trees and its space know something of everyone. A
snapshot holds only the records and a few figures, so that what is deleted can be cut out of it.
The models are then derived from it, and no history has to be replayed.
"""

from collections.abc import Collection, Iterable

import numpy as np
from sqlalchemy import delete, exists, func, insert, select, update

from rlgui.arrays import Bools, State
from rlgui.protocol.verify.settings import MODEL_VERSION
from rlgui.store.checkpoints import Checkpoints
from rlgui.store.conditions import id_list
from rlgui.store.packing import pack, unpack
from rlgui.store.schema import answers, payloads, people, records, samples, snapshots
from rlgui.store.sessions import get_gallery, get_session, sessions_of
from rlgui.store.verify.history import History
from rlgui.store.verify.saved_models import Saved, latest_checkpoint
from rlgui.store.workspace import Workspace
from rlgui.verify.records import Record, Role, digest_of

_DERIVED = "matcher", "ranges", "records"


def take(workspace: Workspace, session_ids: Iterable[int]) -> None:
    """Call it before deleting anything of these sessions. It goes by their latest checkpoints.

    Models that learn by edits alone do not follow from records, and are relearned from the log.
    """
    sessions = (get_session(workspace, each, deleted_too=True) for each in session_ids)
    for gallery_id in filter(None, {each.gallery_id for each in sessions}):
        if (gallery := get_gallery(workspace, gallery_id)).settings.whole_default:
            history = History(workspace, gallery)
            checkpoints = Checkpoints(workspace.models_folder(gallery_id), workspace.notices.add)
            if saved := latest_checkpoint(checkpoints, history, gallery):
                _write(workspace, gallery_id, saved, written=history.span()[1])


def prune(workspace: Workspace, gallery: int) -> None:
    """Call it after a deletion, in the same transaction, to cut out what that took."""
    if not (found := workspace.read(select(snapshots).where(snapshots.c.gallery_id == gallery))):
        return
    erased = select(people.c.id).where(people.c.name.is_(None))
    workspace.write(delete(records).where(records.c.person_id.in_(erased)))
    theirs = select(records.c.person_id).where(records.c.gallery_id == gallery)
    for (person,) in workspace.read(theirs):
        record = _read(workspace, person)
        assert record
        gone, expired = _deleted_rows(workspace, record)
        # References are the person's enrolment, and stay for as long as they are enrolled.
        if (dropped := gone | (expired & ~record.is_reference)).any():
            digests = [digest_of(values) for values in record.values[gone]]
            record.digests = record.digests[~np.isin(record.digests, digests)]
            record.keep(~dropped)
            _replace(workspace, person, record)
    state, sessions = unpack(found[0].state), sessions_of(workspace, gallery)
    reliability = state["verifier"]["reliability"]
    for part in ("operators", "agreeing"):
        reliability[part] = [
            (name, figures)
            for name, figures in reliability[part]
            if _has_answered(workspace, name, sessions)
        ]
    mine = update(snapshots).where(snapshots.c.gallery_id == gallery)
    workspace.write(mine.values(state=pack(state)))


def join(workspace: Workspace, gallery: int, first: int, second: int) -> None:
    """Make one record of two people's, as the first's."""
    kept, other = _read(workspace, first), _read(workspace, second)
    if other is None:
        return
    state = other.state()
    if kept:
        state = {name: np.concatenate([held, state[name]]) for name, held in kept.state().items()}
    record = Record.restored(state)
    record.keep(record.samples.argsort(kind="stable"))
    workspace.write(delete(records).where(records.c.person_id.in_([first, second])))
    workspace.write(insert(records), [_row(gallery, first, record.state())])


def load(workspace: Workspace, gallery: int, history: History, without: int | None) -> Saved | None:
    """Without the answers that were undone since, or that is about to be."""
    if not (found := workspace.read(select(snapshots).where(snapshots.c.gallery_id == gallery))):
        return None
    snapshot, state = found[0], unpack(found[0].state)
    undone = history.samples_of_undone(snapshot.written, snapshot.position, without)
    theirs = select(records).where(records.c.gallery_id == gallery).order_by(records.c.person_id)
    state["verifier"]["records"] = []
    for row in workspace.read(theirs):
        record = Record.restored(unpack(row.state))
        answered = record.is_trusted | (record.roles == Role.IMPOSTOR)
        withdrawn = record.rows_of(undone) & answered
        record.roles[withdrawn], record.unknown[withdrawn] = Role.SEEN, False
        if record.is_trusted.any():  # or else the undone answer had enrolled them
            state["verifier"]["records"].append((row.person_id, record.state()))
    return Saved(snapshot.position, state)


def _write(workspace: Workspace, gallery: int, saved: Saved, written: int) -> None:
    verifier = saved.state["verifier"]
    bare = {name: part for name, part in verifier.items() if name not in _DERIVED}
    # The DQN's transitions describe people's trees.
    bare["learner"] = {name: part for name, part in bare["learner"].items() if name != "replay"}
    workspace.write(delete(records).where(records.c.gallery_id == gallery))
    row: dict[str, object] = {"gallery_id": gallery, "position": saved.position, "written": written}
    row |= {"version": MODEL_VERSION, "state": pack(saved.state | {"verifier": bare})}
    workspace.write(insert(snapshots).prefix_with("OR REPLACE"), [row])
    for person, state in verifier["records"]:
        workspace.write(insert(records), [_row(gallery, person, state)])


def _row(gallery: int, person: int, state: State) -> dict[str, object]:
    return {"person_id": person, "gallery_id": gallery, "state": pack(state)}


def _read(workspace: Workspace, person: int) -> Record | None:
    found = workspace.read(select(records.c.state).where(records.c.person_id == person))
    return Record.restored(unpack(found[0].state)) if found else None


def _replace(workspace: Workspace, person: int, record: Record) -> None:
    mine = records.c.person_id == person
    if record.is_trusted.any():
        workspace.write(update(records).where(mine).values(state=pack(record.state())))
    else:
        workspace.write(delete(records).where(mine))


def _deleted_rows(workspace: Workspace, record: Record) -> tuple[Bools, Bools]:
    """Those of a deleted session or an erased person, and those whose values the log has lost."""
    listed = id_list(record.samples.tolist())
    erased = select(people.c.id).where(people.c.name.is_(None))
    named = exists().where(answers.c.sample_id == samples.c.id, answers.c.named_id.in_(erased))
    stays = ~named & func.coalesce(samples.c.truth_id, 0).not_in(erased)
    held = exists().where(payloads.c.event_id == samples.c.id)
    rows = workspace.read(select(samples.c.id, held).where(samples.c.id.in_(listed), stays))
    gone = (record.samples > 0) & ~np.isin(record.samples, [sample for sample, _ in rows])
    return gone, ~np.isin(record.samples, [sample for sample, is_held in rows if is_held])


def _has_answered(workspace: Workspace, operator: str, sessions: Collection[int]) -> bool:
    theirs = answers.c.operator == operator, answers.c.session_id.in_(sessions)
    return bool(workspace.read(select(answers.c.id).where(*theirs).limit(1)))
