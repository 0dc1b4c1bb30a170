"""Keeps biometric data no longer than the workspace's retention period."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, exists, func, select, update

from rlgui.names import counted
from rlgui.protocol.exports import log_time
from rlgui.protocol.records import ERASED_NAME, NAMELESS_OPERATORS, REWRITES, EventKind
from rlgui.protocol.reid.live import LIVE_DAYS
from rlgui.protocol.reid.settings import ERASED
from rlgui.store.audit import trail
from rlgui.store.conditions import STANDS, id_list
from rlgui.store.journal import revision_of
from rlgui.store.privacy import copies, erasure, leavers, recordings
from rlgui.store.privacy.mentions import Names, blank_description
from rlgui.store.privacy.removal import remove_footage
from rlgui.store.reid.footage_log import list_footage
from rlgui.store.reid.site_log import OF_TRACKLET
from rlgui.store.schema import (
    actions,
    answers,
    directory,
    events,
    footage,
    payloads,
    people,
    samples,
    sessions,
    sightings,
    tracklets,
)
from rlgui.store.sessions import clear_unused_galleries, get_session, list_cameras
from rlgui.store.verify import snapshots
from rlgui.store.verify.people import ids_by_name
from rlgui.store.workspace import StillOnDisk, Workspace

_KEY, _PEOPLE_KEY, _LIVE_KEY = "retention_days", "expiry_days", "live_days"
# These befall a session, and do not show that it is in use.
_NOT_USE = *REWRITES, EventKind.UPGRADE
_DETAILS = "photo", "contact", "notes"
_HAS_DETAILS = func.coalesce(*directory.c[_DETAILS]).is_not(None)
_SUSPENDED = directory.c.suspended.is_(True)


def retention_days(workspace: Workspace) -> int:
    """0 keeps everything."""
    return int(workspace.get(_KEY) or 0)


def expiry_days(workspace: Workspace) -> int:
    """Returns the days without a claim after which an enrolment goes. 0 keeps it."""
    return int(workspace.get(_PEOPLE_KEY) or 0)


def live_days(workspace: Workspace) -> int:
    """Returns the days for which live video and its unnamed people are kept. 0 sets no period."""
    return int(workspace.get(_LIVE_KEY) or LIVE_DAYS)


def has_a_period(workspace: Workspace) -> bool:
    return bool(retention_days(workspace) or expiry_days(workspace) or _live_period(workspace))


def _live_period(workspace: Workspace) -> int:
    periods = filter(None, (live_days(workspace), retention_days(workspace)))
    return min(periods, default=0) if recordings.has_live_data(workspace) else 0


def set_retention(
    workspace: Workspace, days: int | None, people_days: int | None = None, live: int | None = None
) -> set[int]:
    for key, value in ((_KEY, days), (_PEOPLE_KEY, people_days), (_LIVE_KEY, live)):
        if value is not None:
            workspace.set(key, str(value))
    return expire(workspace)


def today() -> datetime:
    """Data ages in whole days, because each deletion rewrites the log and has models relearn."""
    return datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def scrub_or_warn(workspace: Workspace) -> None:
    """For deletions that nobody is waiting for."""
    try:
        workspace.scrub(wait=False)
    except StillOnDisk as error:
        workspace.notices.add(str(error))


def expire(workspace: Workspace) -> set[int]:
    """Returns the sessions that must relearn. The bytes are gone after `workspace.scrub`."""
    changed = _expire_people(workspace) | _expire_live(workspace) | _expire_data(workspace)
    workspace.expired_on = today()
    return changed


def _expire_people(workspace: Workspace) -> set[int]:
    days = expiry_days(workspace)
    if not (days and (away := leavers.long_away(workspace, log_time(today() - timedelta(days))))):
        return set()
    trail.log_act(workspace, "(expiry)", "expire people", {"count": len(away), "days": days})
    changed = leavers.remove(workspace, away, EventKind.EXPIRE)
    workspace.notices.add(
        f"{counted(len(away), 'enrolment')} expired after {counted(days, 'day')} without a claim."
    )
    return changed


def _expire_live(workspace: Workspace) -> set[int]:
    """It happens every day, so it is noted in the trail and nobody is warned."""
    if not (days := _live_period(workspace)):
        return set()
    recordings.expire_recordings(workspace, cutoff := today() - timedelta(days))
    if not (unnamed := recordings.unnamed_before(workspace, cutoff)):
        return set()
    trail.log_act(workspace, "(expiry)", "expire sightings", {"count": len(unnamed), "days": days})
    cases = erasure.erase_tracklets(workspace, unnamed)
    copies.delete_unused_features(workspace)
    changed = erasure.log_deletion(workspace, cases, EventKind.EXPIRE, days=days)
    workspace.commit_deletion()
    return changed


def _expire_data(workspace: Workspace) -> set[int]:
    """Old samples go, and with a session that has lain idle all its people and tracklets."""
    if not (days := retention_days(workspace)):
        return set()
    day, period = today(), counted(days, "day")
    cutoff = log_time(day - timedelta(days))
    idle = _idle_sessions(workspace, cutoff)
    old = _old_samples(workspace, cutoff)
    lost = dict(Counter(old.values()))
    snapshots.take(workspace, lost)
    erasure.erase_samples(workspace, list(old))
    emptied, changed = _empty(workspace, idle), set()
    seen = select(*sightings.c["session_id", "number"]).join(tracklets, OF_TRACKLET)
    stale = workspace.read(seen.where(sightings.c.added_at < cutoff, tracklets.c.camera != ERASED))
    erasure.erase_tracklets(workspace, [(at, number) for at, number in stale])
    lost |= Counter(at for at, _ in stale)
    lost |= {at: lost.get(at, 0) for at in _expire_cases(workspace, cutoff, idle)}
    copies.clear_unused_folders(workspace, (day - timedelta(days)).timestamp())
    strays = copies.delete_unused_features(workspace)
    strays |= _forget_claimed_names(workspace)
    strays |= trail.expire_names(workspace, cutoff)
    strays |= clear_unused_galleries(workspace)
    strays |= bool(workspace.read(select(directory.c.id).where(_stale_entries(cutoff)).limit(1)))
    warnings = _expire_desk(workspace, cutoff, period)
    for session_id in sorted({*lost, *emptied}):
        count = lost.get(session_id, 0)
        detail = {"days": days, "samples": count, "idle": session_id in emptied}
        changed |= erasure.log_deletion(workspace, [session_id], EventKind.EXPIRE, **detail)
        warnings.append(
            f"Session {session_id} lay idle for the retention period of {period}, so its people, "
            "samples and tracklets were deleted, with all that it had learned."
            if session_id in emptied
            else f"Case {session_id} lost its older footage to the retention period of {period}."
            if get_session(workspace, session_id, deleted_too=True).gallery_id is None
            else f"Session {session_id} lost {counted(count, 'sample')} to the retention period of "
            f"{period}. Enrolled people keep their references, and the models are derived anew."
        )
    if warnings or strays:
        workspace.commit_deletion()
        for warning in warnings:
            workspace.notices.add(warning)
    workspace.commit()
    return changed


def _expire_cases(workspace: Workspace, cutoff: str, idle: list[int]) -> list[int]:
    """Returns those that lost something. One with no footage left loses its name and reference."""
    held = exists().where(
        sightings.c.footage_id == footage.c.id, OF_TRACKLET, tracklets.c.camera != ERASED
    )
    old = footage.c.camera != "", func.coalesce(footage.c.added_at, "") < cutoff, ~held
    gone = defaultdict(list)
    for row in workspace.read(select(*footage.c["session_id", "id"]).where(*old)):
        gone[row.session_id].append(row.id)
    for session_id, numbers in gone.items():
        remove_footage(workspace, session_id, numbers)
    changed = list(gone)
    for case in (each for each in list_cameras(workspace) if each.id in (*gone, *idle)):
        nameless = replace(case, title="Case", source=replace(case.source, reference=""))
        if case.source.site and case != nameless and not list_footage(workspace, case.id):
            workspace.write(revision_of(nameless))
            trail.blank_searches(workspace, case.id)
            changed.append(case.id)
    return changed


def _old_samples(workspace: Workspace, cutoff: str) -> dict[int, int]:
    """Returns each one's session.

    It goes by the payloads, so what expired before is not read again.
    """
    old = events.c.at < cutoff
    last = select(events.c.id).where(old).order_by(events.c.id.desc()).limit(1)
    held = select(payloads.c.event_id).where(
        payloads.c.event_id <= last.correlate(None).scalar_subquery()
    )
    query = select(*events.c["id", "session_id"]).join(samples, samples.c.id == events.c.id)
    return {
        row.id: row.session_id for row in workspace.read(query.where(events.c.id.in_(held), old))
    }


def _forget_claimed_names(workspace: Workspace) -> bool:
    """A name under which nobody was enrolled goes with its last sample. Says whether any did."""
    told = select(answers.c.named_id).where(answers.c.named_id.is_not(None), STANDS)
    rows = workspace.read(select(people).where(people.c.name.is_not(None)))
    named = {row.named_id for row in workspace.read(told)}
    # After a merge, a gallery has several names for one entry.
    enrolled = {(row.gallery_id, row.entry_id) for row in rows if row.enrolled or row.id in named}
    unenrolled = [row.id for row in rows if (row.gallery_id, row.entry_id) not in enrolled]
    held = exists().where(payloads.c.event_id == samples.c.id)
    lapsed: ColumnElement[bool] = people.c.id.in_(id_list(unenrolled))
    for column in (samples.c.claimed_id, samples.c.truth_id):
        lapsed &= ~exists().where(column == people.c.id, held).correlate(people)
    gone = [row.id for row in workspace.read(select(people.c.id).where(lapsed))]
    return bool(erasure.erase_people(workspace, people.c.id.in_(id_list(gone))))


def _idle_sessions(workspace: Workspace, cutoff: str) -> list[int]:
    """One whose people another session uses is not."""
    used = (
        select(events.c.at)
        .where(events.c.session_id == sessions.c.id, events.c.kind.not_in(_NOT_USE))
        .order_by(events.c.id.desc())
        .limit(1)
    )
    last = func.coalesce(used.scalar_subquery(), sessions.c.started_at)
    gallery = func.coalesce(sessions.c.gallery_id, sessions.c.id)
    rows = workspace.read(select(sessions.c.id, gallery, last < cutoff))
    in_use = {gallery for _, gallery, idle in rows if not idle}
    return [session for session, gallery, _ in rows if gallery not in in_use]


def _stale_entries(cutoff: str) -> ColumnElement[bool]:
    """A suspension must not lapse by itself, so such an entry is stale only while it holds more."""
    unused = erasure.IN_NO_ROSTER & (directory.c.changed_at < cutoff)
    return unused & directory.c.name.is_not(None) & (~_SUSPENDED | _HAS_DETAILS)


def _expire_desk(workspace: Workspace, cutoff: str, period: str) -> list[str]:
    """Old notes go, and the records of people who are enrolled nowhere. Returns the warnings."""
    stale = _stale_entries(cutoff)
    held = _HAS_DETAILS | directory.c.everywhere.is_not(None)
    old = (actions.c.at < cutoff) & (actions.c.operator != ERASED_NAME)
    records, noted = (
        workspace.read(select(func.count()).select_from(table).where(which))[0][0]
        for table, which in ((directory, stale & held), (actions, old))
    )
    erasure.remove_entries(workspace, stale & ~_SUSPENDED)
    workspace.write(update(directory).where(stale).values(dict.fromkeys(_DETAILS)))
    nobody = {"operator": ERASED_NAME, "successor": None, "text": None}
    workspace.write(update(actions).where(old).values(nobody))
    lost = [f"{counted(records, 'record')} of people who are enrolled nowhere"] if records else []
    lost += [f"the names and notes on {counted(noted, 'action')}"] if noted else []
    return [f"The retention period of {period} took {' and '.join(lost)}."] if lost else []


def _empty(workspace: Workspace, idle: list[int]) -> set[int]:
    """Returns those that still held something."""
    for session_id in idle:
        session = get_session(workspace, session_id, deleted_too=True)
        if session.gallery_id and (names := ids_by_name(workspace, session.gallery_id)):
            for blank in blank_description(workspace, session, Names(names)):
                workspace.write(blank)
    kept = tracklets.c.session_id.in_(idle), tracklets.c.camera != ERASED
    places = workspace.read(select(*tracklets.c["session_id", "number"]).where(*kept))
    emptied = erasure.erase_people(workspace, people.c.gallery_id.in_(idle))
    named = select(*answers.c["session_id", "operator"]).distinct()
    named = named.where(answers.c.session_id.in_(idle), ~answers.c.operator.startswith("(erased "))
    named = named.where(answers.c.operator.not_in(NAMELESS_OPERATORS))
    operators = workspace.read(named)
    emptied |= erasure.erase_operators(workspace, [(at, name) for at, name in operators])
    return emptied | erasure.erase_tracklets(workspace, [(at, number) for at, number in places])
