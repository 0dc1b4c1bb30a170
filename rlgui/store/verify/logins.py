"""Keeps what a login needs beside its claims: consent, credentials, passes and replies."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import bindparam, func, select, update

from rlgui.arrays import Floats
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import Decision, EventKind
from rlgui.store.journal import Journal, now
from rlgui.store.schema import directory, events, payloads, people, replies, samples
from rlgui.store.verify.samples import decode
from rlgui.store.workspace import Workspace

_LAST_REPLY = (
    select(replies.c.told)
    .where(replies.c.sample_id == bindparam("id"))
    .order_by(replies.c.id.desc())
)


def credentials(workspace: Workspace, gallery: int) -> dict[int, str]:
    known = people.c.gallery_id == gallery, people.c.credential.is_not(None)
    return {
        row[0]: row[1]
        for row in workspace.read(select(*people.c["id", "credential"]).where(*known))
    }


def set_credential(workspace: Workspace, person: int, credential: str | None) -> None:
    workspace.write(update(people).where(people.c.id == person).values(credential=credential))


def record_consent(workspace: Workspace, person: int) -> bool:
    """Says whether it is new."""
    first = people.c.id == person, people.c.consented_at.is_(None)
    if is_new := bool(workspace.read(select(people.c.id).where(*first))):
        workspace.write(update(people).where(*first).values(consented_at=now()))
    return is_new


def gathered(workspace: Workspace, person: int, credential: str | None, most: int) -> list[Floats]:
    """Returns the latest samples towards this enrolment, oldest first."""
    theirs = payloads.c.person_id == person
    enrolments = select(func.max(events.c.id)).join(payloads).where(theirs)
    [[since]] = workspace.read(enrolments.where(events.c.kind == EventKind.ENROL.value))
    query = (
        select(payloads.c.features)
        .join(samples, samples.c.id == payloads.c.event_id)
        .where(theirs, samples.c.decision == Decision.ENROLLING.value, samples.c.id > (since or 0))
        .where(payloads.c.credential.is_not_distinct_from(credential))
    )
    rows = workspace.read(query.order_by(samples.c.id.desc()).limit(most))
    return [decode(row.features) for row in rows][::-1]


def passes(workspace: Workspace, gallery: int) -> dict[int, str]:
    """Returns the time until which each person's holds."""
    query = select(people.c.id, directory.c.pass_until).join(directory)
    valid = people.c.gallery_id == gallery, directory.c.pass_until > now()
    return {row[0]: row[1] for row in workspace.read(query.where(*valid))}


def give_pass(workspace: Workspace, entry: int, minutes: float) -> None:
    until = log_time(datetime.now(UTC) + timedelta(minutes=minutes))
    workspace.write(update(directory).where(directory.c.id == entry).values(pass_until=until))


def use_pass(workspace: Workspace, person: int) -> bool:
    """Says whether they still had one. Another door may have taken it."""
    entry = select(people.c.entry_id).where(people.c.id == person).scalar_subquery()
    valid = directory.c.id == entry, directory.c.pass_until > now()
    if had := bool(workspace.read(select(directory.c.id).where(*valid))):
        workspace.write(update(directory).where(*valid).values(pass_until=None))
    return had


def log_first_reply(workspace: Workspace, sample: int, told: Decision) -> None:
    workspace.append(replies, {"id": sample, "sample_id": sample, "told": told.value})


def log_later_reply(workspace: Workspace, session: int, sample: int, told: Decision) -> None:
    """It is logged only if it differs from the last, and is then on disk before it is sent."""
    if [row.told for row in workspace.read(_LAST_REPLY, id=sample)][:1] != [told]:
        event = Journal(workspace, session).event(EventKind.REPLY)
        workspace.append(replies, {"id": event, "sample_id": sample, "told": told.value})
        workspace.commit()


def replies_to(workspace: Workspace, ids: list[int]) -> dict[int, str]:
    """Puts all that was told about each claim into words."""
    found: dict[int, list[str]] = {}
    query = select(replies, events.c.at).join(events, events.c.id == replies.c.id)
    query = query.where(replies.c.sample_id.in_(ids)).order_by(replies.c.id)
    for row in workspace.read(query):
        found.setdefault(row.sample_id, []).append(f"{row.told} at {row.at}")
    return {sample: "; ".join(told) for sample, told in found.items()}


def shadow_decisions(workspace: Workspace, session: int) -> list[tuple[str, Decision, int]]:
    """Counts the claims that came in shadow mode, by their person and the model's decision."""
    query = select(people.c.name, samples.c.decision, func.count())
    query = query.join(people, people.c.id == samples.c.claimed_id)
    query = query.where(
        samples.c.session_id == session, samples.c.shadow, people.c.name.is_not(None)
    )
    rows = workspace.read(query.group_by(people.c.id, samples.c.decision))
    return [(name, Decision(decision), count) for name, decision, count in rows]
