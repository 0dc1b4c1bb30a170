"""Deletes one session. Its row stays, so that its number is never used again."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Column, delete, select, union, update

from rlgui.protocol.records import EventKind
from rlgui.protocol.sessions import SessionRecord
from rlgui.protocol.sources import SourceSpec
from rlgui.store import schema
from rlgui.store.audit.trail import blank_searches
from rlgui.store.privacy import copies, erasure
from rlgui.store.privacy.copies import delete_site
from rlgui.store.privacy.recordings import delete_live_data
from rlgui.store.schema import answers, directory, events, payloads, people, samples, sessions
from rlgui.store.sessions import clear_unused_galleries, list_sessions
from rlgui.store.verify import snapshots
from rlgui.store.workspace import Workspace

# They belong to the gallery, and so do the marks by which an event's number is never used again.
_KEPT = EventKind.ENROL.value, EventKind.UPGRADE.value, EventKind.DELETE.value
_NO_SOURCE = {"origin": asdict(SourceSpec("program", "deleted"))}


def delete_session(workspace: Workspace, session: SessionRecord, with_people: bool) -> set[int]:
    """Returns the sessions that must relearn. The bytes are gone after `workspace.scrub`."""
    own = select(schema.tracklets.c.folder).where(schema.tracklets.c.session_id == session.id)
    folders = {row.folder for row in workspace.read(own.distinct())}
    snapshots.take(workspace, [session.id])
    changed = erasure.log_deletion(workspace, [session.id], EventKind.DELETE)
    delete_site(workspace, session.id)
    delete_live_data(workspace, session.id)
    blank_searches(workspace, session.id)
    _delete_rows(workspace, session.id)
    copies.clear_unused_folders(workspace, among=folders)
    copies.delete_unused_features(workspace)
    copies.clear_empty_cuts(workspace)
    left = update(sessions).where(sessions.c.id == session.id)
    workspace.write(left.values(deleted=True, title="deleted", source=_NO_SOURCE))
    if gallery := session.gallery_id:
        shared = any(each.gallery_id == gallery for each in list_sessions(workspace))
        _drop_people(workspace, gallery, enrolled_too=with_people and not shared)
        snapshots.prune(workspace, gallery)
    clear_unused_galleries(workspace)
    workspace.commit_deletion()
    return changed


def _delete_rows(workspace: Workspace, session_id: int) -> None:
    gone = select(events.c.id).where(events.c.session_id == session_id, events.c.kind.not_in(_KEPT))
    ranked = select(schema.rankings.c.id).where(schema.rankings.c.session_id == session_id)
    wanted: list[tuple[Column[Any], Any]] = [
        *((table.c.answer_id, gone) for table in (schema.edits, schema.verdicts, schema.undos)),
        (answers.c.id, gone),
        (schema.episodes.c.ranking_id, ranked),
        (payloads.c.event_id, gone),
        (schema.replies.c.sample_id, gone),
        (schema.actions.c.alert_id, gone),
        *(
            (table.c.id, gone)
            for table in (schema.claims, samples, schema.rankings, schema.prompts)
        ),
        *(
            (t.c.session_id, [session_id])
            for t in (schema.cursors, schema.tracklets, schema.calibrations)
        ),
        (events.c.id, gone),
    ]
    for column, ids in wanted:
        workspace.write(delete(column.table).where(column.in_(ids)))


def _drop_people(workspace: Workspace, gallery: int, enrolled_too: bool) -> None:
    """Names that nothing refers to any more go in any case."""
    columns = samples.c.claimed_id, samples.c.truth_id, answers.c.named_id
    used = union(*(select(column).where(column.is_not(None)) for column in columns))
    ours = people.alias()
    enrolled = select(ours.c.entry_id).where(ours.c.gallery_id == gallery, ours.c.enrolled > 0)
    which = people.c.gallery_id == gallery
    if not enrolled_too:
        which &= people.c.id.not_in(used)
        which &= people.c.entry_id.is_(None) | people.c.entry_id.not_in(enrolled)
    rows = workspace.read(select(*people.c["id", "entry_id"]).where(which))
    erasure.erase_people(workspace, people.c.id.in_([row.id for row in rows]))
    theirs = directory.c.id.in_([row.entry_id for row in rows]) & directory.c.everywhere.is_not(
        True
    )
    erasure.remove_entries(workspace, theirs & erasure.IN_NO_ROSTER)
