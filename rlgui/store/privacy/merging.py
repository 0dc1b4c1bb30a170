"""Makes one person of two entries in the directory."""

from sqlalchemy import delete, func, select, update

from rlgui.errors import Conflict
from rlgui.protocol.records import EventKind
from rlgui.store.desk.alerts import PERSON
from rlgui.store.directory import Directory, Entry
from rlgui.store.privacy.erasure import log_deletion, remove_entries
from rlgui.store.schema import (
    actions,
    answers,
    directory,
    events,
    identities,
    payloads,
    people,
    regroupings,
    samples,
)
from rlgui.store.sessions import list_galleries
from rlgui.store.verify import snapshots
from rlgui.store.workspace import Workspace

_ABOUT_A_PERSON = EventKind.ALERT.value, EventKind.HOLD.value, EventKind.RELEASE.value


def merge(workspace: Workspace, kept_id: int, other_id: int) -> set[int]:
    """Returns the sessions that must relearn: those in whose gallery both were."""
    book = Directory(workspace)
    kept, other = book.get(kept_id), book.get(other_id)
    ours, theirs = book.persons(kept_id), book.persons(other_id)
    _refuse_impossible(workspace, kept, other, ours, theirs)
    for table in (people, actions, identities, regroupings):
        workspace.write(update(table).where(table.c.entry_id == other_id).values(entry_id=kept_id))
    former = book.former_names(kept_id) | book.former_names(other_id) | {other.name}
    remove_entries(workspace, directory.c.id == other_id)
    book.change(
        kept_id,
        contact=_both(kept.contact, other.contact),
        notes=_both(kept.notes, other.notes),
        photo=kept.photo or other.photo,
        former_names=sorted(former),
    )
    if other.suspended:
        book.change(kept_id, suspended=True)
    if other.everywhere and kept.name not in book.everywhere():
        book.change(kept_id, everywhere=True)
    snapshots.take(workspace, shared := ours.keys() & theirs.keys())
    for gallery in shared:
        first, second = sorted((ours[gallery], theirs[gallery]))
        _join(workspace, first, second)
        snapshots.join(workspace, gallery, first, second)
    return log_deletion(workspace, shared, EventKind.MERGE)


def _refuse_impossible(
    workspace: Workspace, kept: Entry, other: Entry, ours: dict[int, int], theirs: dict[int, int]
) -> None:
    if kept.id == other.id:
        raise Conflict("A record cannot be merged with itself.")
    galleries = list_galleries(workspace)
    if len({galleries[at].simulated for at in (*ours, *theirs)}) > 1:
        raise Conflict("A simulated person cannot be merged with a real one.")
    Directory(workspace).refuse_taken(kept.name, theirs, kept.id, other.id)


def _both(first: str, second: str) -> str:
    return "\n".join(dict.fromkeys(filter(None, (first, second))))


def _join(workspace: Workspace, first: int, second: int) -> None:
    """Within one gallery. The second row stays as another name for the first."""
    unmerged = samples.c.claimed_id == second, samples.c.merged_from.is_(None)
    workspace.write(update(samples).where(*unmerged).values(merged_from=second))
    for column in (samples.c.claimed_id, samples.c.truth_id, answers.c.named_id):
        workspace.write(update(column.table).where(column == second).values({column: first}))
    moved = func.json_set(events.c.detail, "$.person", first)
    about = events.c.kind.in_(_ABOUT_A_PERSON), second == PERSON
    workspace.write(update(events).where(*about).values(detail=moved))
    _pool_enrolments(workspace, first, second)
    workspace.write(update(payloads).where(payloads.c.person_id == second).values(person_id=first))
    consent = select(func.min(people.c.consented_at)).where(people.c.id.in_([first, second]))
    for person, since in ((first, workspace.read(consent)[0][0]), (second, None)):
        theirs = update(people).where(people.c.id == person)
        workspace.write(theirs.values(consented_at=since, credential=None))
    both = select(func.sum(people.c.enrolled)).where(people.c.id.in_([first, second]))
    for person, count in ((first, workspace.read(both)[0][0]), (second, 0)):
        workspace.write(update(people).where(people.c.id == person).values(enrolled=count))


def _pool_enrolments(workspace: Workspace, first: int, second: int) -> None:
    """Makes their latest two one, at the earlier's place, or the later would start them over."""
    query = select(payloads).join(events).where(events.c.kind == EventKind.ENROL.value)
    latest = [
        row
        for person in (first, second)
        for row in workspace.read(
            query.where(payloads.c.person_id == person)
            .order_by(payloads.c.event_id.desc())
            .limit(1)
        )
    ]
    if len(latest) == 2:
        earlier, later = sorted(latest, key=lambda row: row.event_id)
        pooled = update(payloads).where(payloads.c.id == earlier.id)
        workspace.write(pooled.values(features=earlier.features + later.features))
        between = payloads.c.event_id.in_(
            select(events.c.id).where(
                events.c.kind == EventKind.ENROL.value, events.c.id >= earlier.event_id
            )
        )
        workspace.write(delete(payloads).where(payloads.c.person_id == later.person_id, between))
