"""Takes people out of one gallery: when they withdraw their consent, or have long been away."""

from sqlalchemy import func, select

from rlgui.protocol.records import EventKind
from rlgui.store.privacy import erasure
from rlgui.store.schema import directory, events, payloads, people, samples
from rlgui.store.verify import snapshots
from rlgui.store.workspace import Workspace


def has_consented(workspace: Workspace, person: int) -> bool:
    return bool(workspace.read(select(people.c.consented_at).where(people.c.id == person))[0][0])


def withdraw(workspace: Workspace, person: int) -> set[int]:
    """Returns the sessions that must relearn. The bytes are gone after `workspace.scrub`."""
    return remove(workspace, [person], EventKind.ERASE)


def long_away(workspace: Workspace, cutoff: str) -> list[int]:
    """Returns those of the directory with no claim and no enrolment since then."""
    recent = select(func.min(events.c.id)).where(events.c.at >= cutoff)
    first = workspace.read(recent)[0][0] or 2**62
    claimed = select(samples.c.claimed_id).where(samples.c.id >= first, samples.c.claimed_id > 0)
    enrolled = select(payloads.c.person_id).where(
        payloads.c.event_id >= first, payloads.c.person_id > 0
    )
    held = (people.c.enrolled > 0) | people.c.consented_at.is_not(None)
    away = people.c.id.not_in(claimed), people.c.id.not_in(enrolled)
    return [row.id for row in workspace.read(select(people.c.id).where(held, *away))]


def remove(workspace: Workspace, persons: list[int], kind: EventKind) -> set[int]:
    """Their entries go too, unless they are used elsewhere or keep a suspension in force."""
    places = workspace.read(
        select(*people.c["gallery_id", "entry_id"]).where(people.c.id.in_(persons))
    )
    # After a merge, a gallery has several names for one entry.
    everyone, wanted = (
        workspace.read(select(*people.c["gallery_id", "entry_id", "id"])),
        set(places),
    )
    ids = [row.id for row in everyone if row.entry_id and row[:2] in wanted]
    snapshots.take(workspace, {row.gallery_id for row in places})
    changed = erasure.erase_people(workspace, people.c.id.in_(ids))
    unused = directory.c.id.in_([row.entry_id for row in places]) & erasure.IN_NO_ROSTER
    erasure.remove_entries(workspace, unused & directory.c.suspended.is_not(True))
    changed = erasure.log_deletion(workspace, changed, kind)
    workspace.commit_deletion()
    return changed
