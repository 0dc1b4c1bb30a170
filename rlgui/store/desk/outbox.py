"""The targets, and what each has yet to be told.

The log itself is the outbox: a target keeps its place in it. So no notice is lost in a crash, and
an erasure has no copy to reach.
"""

from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select, true, union, update

from rlgui.errors import Conflict, NotFound
from rlgui.protocol.records import ERASED_NAME, EventKind
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.desk.alerts import PERSON
from rlgui.store.schema import events, people, samples, sessions, targets
from rlgui.store.workspace import Workspace

_ORIGIN = sessions.c.source["origin"]
# A replayed file or a demo would flood every target.
_LIVE = (
    (_ORIGIN["kind"].as_string() == "program") | _ORIGIN["follow"].as_boolean()
) & ~sessions.c.simulated


class Target(NamedTuple):
    name: str
    url: str
    signing_key: str | None
    sent_up_to: int


class Message(NamedTuple):
    """It carries no sample, score, context or photo."""

    id: int
    type: str  # prompt, alert, hold or camera
    time: str
    session: int
    session_title: str
    name: str
    claim: int | None
    text: str


def list_targets(workspace: Workspace) -> list[Target]:
    return [Target(*row) for row in workspace.read(select(targets).order_by(targets.c.name))]


def add_target(workspace: Workspace, name: str, url: str, secret: str | None) -> None:
    if any(each.name == name for each in list_targets(workspace)):
        raise Conflict(f"There is a target called '{name}' already.")
    workspace.write(insert(targets), [Target(name, url, secret, last_event(workspace))._asdict()])


def remove_target(workspace: Workspace, name: str) -> None:
    if not any(each.name == name for each in list_targets(workspace)):
        raise NotFound(f"There is no target called '{name}'.")
    workspace.write(delete(targets).where(targets.c.name == name))


def note_sent(workspace: Workspace, name: str, up_to: int) -> None:
    workspace.write(update(targets).where(targets.c.name == name).values(sent_up_to=up_to))


def last_event(workspace: Workspace) -> int:
    return workspace.read(select(func.max(events.c.id)))[0][0] or 0


def messages(workspace: Workspace, after: int, most: int) -> list[Message]:
    live, kinds = select(sessions.c.id).where(_LIVE), [EventKind.ALERT.value, EventKind.HOLD.value]
    asked = select(samples.c.id).where(samples.c.session_id.in_(live), samples.c.asked == true())
    raised = select(events.c.id).where(
        events.c.kind.in_(kinds), (events.c.session_id + 0).in_(live)
    )
    cameras = select(events.c.id).where(events.c.kind == EventKind.CAMERA.value)
    later = (each.where(events.c.id > after) for each in (raised, cameras))
    due = union(asked.where(samples.c.id > after), *later)
    ids = [row[0] for row in workspace.read(due.order_by("id").limit(most))]
    query = select(events, sessions.c.title, people.c.name).select_from(
        events.join(sessions)
        .outerjoin(samples, samples.c.id == events.c.id)
        .outerjoin(people, people.c.id == func.coalesce(samples.c.claimed_id, PERSON))
    )
    return list(
        map(_message, workspace.read(query.where(events.c.id.in_(ids)).order_by(events.c.id)))
    )


def _message(row: Any) -> Message:
    name = row.name or ERASED_NAME
    if row.kind == EventKind.SAMPLE:
        kind, claim, text = "prompt", row.id, f"Is this really {name}? A claim waits for an answer."
    elif row.kind == EventKind.CAMERA:
        kind, claim, name, text = "camera", None, "", row.detail["text"]
    elif row.kind == EventKind.HOLD:
        kind, claim, text = "hold", None, f"'{name}' is held now."
    else:
        kind, claim, text = "alert", row.detail["sample"], Alarm(row.detail["alarm"]).about(name)
    return Message(row.id, kind, row.at, row.session_id, row.title, name, claim, text)
