"""Reads and writes the live cameras, and the gaps in what they saw."""

import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import bindparam, delete, func, insert, literal, select, update

from rlgui.errors import NotFound
from rlgui.names import natural
from rlgui.protocol.reid.live import Gap, LiveCamera
from rlgui.store.schema import cameras, episodes, gaps, rankings
from rlgui.store.workspace import LIVE, READY, SPOOL, Workspace

_CAMERA = TypeAdapter(LiveCamera)
_OPEN_GAP_SECONDS, _MOST_GAPS = 30.0, 5000


def list_live_cameras(workspace: Workspace) -> list[LiveCamera]:
    rows = workspace.read(select(cameras, cameras.c.session_id.label("session")))
    found = (_CAMERA.validate_python(row._asdict()) for row in rows)
    return sorted(found, key=lambda camera: natural(camera.name))


def live_cameras_of(workspace: Workspace, case: int) -> list[LiveCamera]:
    return [each for each in list_live_cameras(workspace) if each.session == case]


def get_live_camera(workspace: Workspace, name: str) -> LiveCamera:
    if not (found := [each for each in list_live_cameras(workspace) if each.name == name]):
        raise NotFound(f"There is no camera '{name}'. 'rlgui cameras list' shows those there are.")
    return found[0]


def put_camera(workspace: Workspace, camera: LiveCamera) -> None:
    """It takes the place of any that has its name."""
    row = asdict(camera)
    row["session_id"] = row.pop("session")
    workspace.write(insert(cameras).prefix_with("OR REPLACE"), [row])


def remove_camera(workspace: Workspace, name: str) -> None:
    workspace.write(delete(cameras).where(cameras.c.name == name))


def move_cameras(workspace: Workspace, case: int, to: int) -> None:
    workspace.write(update(cameras).where(cameras.c.session_id == case).values(session_id=to))


def note_seen(workspace: Workspace, seen: dict[str, float]) -> None:
    if rows := [{"which": name, "seen_at": at} for name, at in seen.items()]:
        workspace.write(update(cameras).where(cameras.c.name == bindparam("which")), rows)


def add_gaps(workspace: Workspace, new: Iterable[Gap]) -> None:
    """One that begins where one of the same cause ends lengthens that."""
    for gap in new:
        same = gaps.c.camera == gap.camera, gaps.c.cause == gap.cause, gaps.c.until == gap.since
        if workspace.read(select(gaps.c.camera).where(*same)):
            workspace.write(update(gaps).where(*same).values(until=gap.until))
        else:
            row = select(cameras.c.session_id, *map(literal, gap)).where(
                cameras.c.name == gap.camera
            )
            workspace.write(insert(gaps).from_select(["session_id", *Gap._fields], row))


def list_gaps(workspace: Workspace, case: int) -> list[Gap]:
    """Returns the latest, with those that have not ended."""
    query = select(*gaps.c[Gap._fields]).where(gaps.c.session_id == case)
    rows = workspace.read(query.order_by(gaps.c.until.desc()).limit(_MOST_GAPS))
    found, now = (
        list(map(Gap._make, rows[::-1])),
        time.time() // _OPEN_GAP_SECONDS * _OPEN_GAP_SECONDS,
    )
    for camera in live_cameras_of(workspace, case):
        if camera.seen_at and camera.seen_at < now - _OPEN_GAP_SECONDS:
            found.append(Gap(camera.name, camera.seen_at, now, "nothing has been seen since"))
    return found


def latest_episode(workspace: Workspace) -> tuple[int, int] | None:
    """Returns the session and the id of the best one of the cameras' latest sighting."""
    cases = {camera.session for camera in list_live_cameras(workspace)}
    # Adding 0 has SQLite go back from the newest, and not through a whole case.
    latest = select(rankings.c.id).where((rankings.c.session_id + 0).in_(cases))
    latest = latest.order_by(rankings.c.id.desc()).limit(1).correlate(None)
    query = select(rankings.c.session_id, func.min(episodes.c.id)).join(episodes)
    [(session, episode)] = workspace.read(query.where(rankings.c.id == latest.scalar_subquery()))
    return None if episode is None else (session, episode)


def ready_tracklets(workspace: Workspace) -> list[Path]:
    """Returns those in the spool by case, and in each the oldest first."""
    return sorted((workspace.path / LIVE).glob(f"[0-9]*/{SPOOL}/{READY}/*"))


def case_of(ready: Path) -> int:
    return int(ready.parents[2].name)
