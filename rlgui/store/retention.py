"""Keeps biometric data no longer than the workspace's retention period."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import func, select

from rlgui.reid.settings import ERASED
from rlgui.store import erasure
from rlgui.store.choices import log_time
from rlgui.store.schema import events, payloads, people, samples, sessions, tracklets
from rlgui.store.workspace import Workspace

_KEY = "retention_days"


def open_workspace(path: Path) -> Workspace:
    """For writing, with all that has outlived the period deleted."""
    workspace = Workspace(path)
    try:
        expire(workspace)
    except BaseException:
        workspace.close()
        raise
    return workspace


def retention_days(workspace: Workspace) -> int:
    """0 keeps everything."""
    return int(workspace.get(_KEY) or 0)


def set_retention(workspace: Workspace, days: int) -> bool:
    workspace.set(_KEY, str(days))
    return expire(workspace)


def expire(workspace: Workspace, now: datetime | None = None) -> bool:
    """Old samples go, and with a session that has lain idle all its people. True if any did."""
    if not (days := retention_days(workspace)):
        return False
    # In whole days, because each deletion rewrites the log and has the models relearn.
    today = (now or datetime.now(UTC)).replace(hour=0, minute=0, second=0, microsecond=0)
    cutoff = log_time(today - timedelta(days))
    last = (
        select(func.max(events.c.id))
        .where(events.c.session_id == sessions.c.id)
        .correlate(sessions)
    )
    active = select(events.c.at).where(events.c.id == last.scalar_subquery()).scalar_subquery()
    ended = select(sessions.c.id).where(func.coalesce(active, sessions.c.started_at) < cutoff)
    idle = [row.id for row in workspace.read(ended)]
    old = samples.c.id.in_(select(events.c.id).where(events.c.at < cutoff))
    holding = select(samples.c.session_id).join(payloads, payloads.c.event_id == samples.c.id)
    touched = {row.session_id for row in workspace.read(holding.where(old).distinct())}
    erasure.drop_checkpoints(workspace, touched)
    erasure.erase_samples(workspace, old)
    kept = tracklets.c.session_id.in_(idle), tracklets.c.camera != ERASED
    places = workspace.read(select(*tracklets.c["session_id", "number"]).where(*kept))
    count = len(touched) + erasure.erase_people(workspace, people.c.session_id.in_(idle))
    count += erasure.erase_tracklets(workspace, [(session, number) for session, number in places])
    if count:
        workspace.scrub()
    workspace.commit()
    return bool(count)
