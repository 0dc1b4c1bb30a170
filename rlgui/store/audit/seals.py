"""A hash chain over the log and the trail. Each seal covers what came since the one before.

It covers only what no erasure changes: numbers, times, decisions and answers. Each session has a
digest of its own in a seal, so that the others can still be checked once it has been deleted.
"""

import hashlib
import json
from collections import defaultdict
from typing import Any, NamedTuple

from sqlalchemy import Text, bindparam, case, cast, func, select

from rlgui.jobs import Job, Progress
from rlgui.names import counted
from rlgui.protocol.records import EventKind
from rlgui.store.audit.trail import names_digest
from rlgui.store.journal import now
from rlgui.store.schema import answers, events, replies, samples, seals, trail, undos
from rlgui.store.workspace import Workspace

DELETION = "delete session"
_TRAIL, _MOST_EVENTS = "trail", 5000
# A merge rewrites the person in the details of other kinds.
_CONTROLS = case((events.c.kind == EventKind.CONTROLS.value, cast(events.c.detail, Text)))
_EVENTS = (
    select(*events.c["session_id", "id", "kind", "at"], _CONTROLS)
    .add_columns(func.coalesce(samples.c.merged_from, samples.c.claimed_id))
    .add_columns(*samples.c["decision", "score", "asked", "flag", "shadow"])
    .add_columns(*answers.c["sample_id", "episode_id", "answer", "refuses"], undos.c.answer_id)
    .add_columns(*replies.c["sample_id", "told"])
    .select_from(
        events.outerjoin(samples, samples.c.id == events.c.id)
        .outerjoin(answers, answers.c.id == events.c.id)
        .outerjoin(undos, undos.c.id == events.c.id)
        .outerjoin(replies, replies.c.id == events.c.id)
    )
    .where(events.c.id > bindparam("after"), events.c.id <= bindparam("up_to"))
    .order_by(events.c.id)
)
_ACTS = (
    select(*trail.c["id", "at", "act", "detail", "names_digest"])
    .where(trail.c.id > bindparam("after"), trail.c.id <= bindparam("up_to"))
    .order_by(trail.c.id)
)
_ENDS = select(
    *(select(func.coalesce(func.max(t.c.id), 0)).scalar_subquery() for t in (events, trail))
)
_LATEST = select(*seals.c["last_event", "last_act", "head"]).order_by(seals.c.id.desc()).limit(1)


class Link(NamedTuple):
    last_event: int = 0
    last_act: int = 0
    head: str = ""


class Verdict(NamedTuple):
    faults: list[str]
    last: Link
    notes: list[str]  # on what could not be checked


def seal(workspace: Workspace) -> bool:
    """Says whether there is more to seal."""
    before = next((Link(*row) for row in workspace.read(_LATEST)), Link())
    [[newest, last_act]] = workspace.read(_ENDS)
    ends = max(min(newest, before.last_event + _MOST_EVENTS), before.last_event), last_act
    if ends != before[:2]:
        at, parts = now(), _parts(workspace, before, *ends)
        link = Link(*ends, _head(before, at, ends, parts))
        row = {"id": workspace.next_id(seals), "at": at, "parts": parts}
        workspace.append(seals, row | link._asdict())
    return bool(ends[0] < newest)


def verify(workspace: Workspace, kept_head: str | None = None) -> Job[Verdict]:
    """`kept_head` is an earlier head, which must still be in the chain."""
    deletions = select(trail.c.detail["session"].as_integer()).where(trail.c.act == DELETION)
    deleted = {str(row[0]) for row in workspace.read(deletions)}
    rows, before, faults = workspace.read(select(seals).order_by(seals.c.id)), Link(), []
    for done, row in enumerate(rows):
        yield Progress("Checking the seals", done / len(rows))
        ends = row.last_event, row.last_act
        if row.head != _head(before, row.at, ends, row.parts):
            faults.append(f"Seal {row.id}, of {row.at}, does not follow from the one before it.")
        found = _parts(workspace, before, *ends)
        for part in sorted((found.keys() | row.parts.keys()) - deleted):
            if found.get(part) != row.parts.get(part):
                faults.append(f"{_where(part, before, *ends)} changed after {row.at}.")
        before = Link(*ends, row.head)
    if kept_head and kept_head not in {row.head for row in rows}:
        faults.append(
            "The head that you kept is not in the chain, which was cut short or made anew."
        )
    erased = 0
    for act in workspace.read(select(*trail.c["id", "salt", "actor", "subject", "names_digest"])):
        if act.salt is None and None in (act.actor, act.subject):
            erased += 1
        elif act.names_digest != names_digest(act.salt or "", act.actor, act.subject):
            faults.append(f"A name on act {act.id} of the trail was changed.")
    unsealed = sum(
        workspace.read(select(func.count()).where(table.c.id > last))[0][0]
        for table, last in ((events, before.last_event), (trail, before.last_act))
    )
    left_out = (
        (unsealed, "record", "not sealed yet"),
        (erased, "act", "with an erased name"),
        (len(deleted), "session", "deleted, as the trail says"),
    )
    notes = [f"{counted(count, what)} {how}" for count, what, how in left_out if count]
    return Verdict(faults, before, notes)


def _parts(workspace: Workspace, before: Link, last_event: int, last_act: int) -> dict[str, str]:
    grouped: dict[str, list[Any]] = defaultdict(list)
    for session, *row in workspace.read(_EVENTS, after=before.last_event, up_to=last_event):
        grouped[str(session)].append(row)
    for act in workspace.read(_ACTS, after=before.last_act, up_to=last_act):
        grouped[_TRAIL].append(list(act))
    return {part: _digest(rows) for part, rows in grouped.items()}


def _head(before: Link, at: str, ends: tuple[int, int], parts: dict[str, str]) -> str:
    return _digest([before.head, at, ends, parts])


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=repr).encode()).hexdigest()


def _where(part: str, before: Link, last_event: int, last_act: int) -> str:
    if part == _TRAIL:
        return f"The trail's acts {before.last_act + 1} to {last_act}"
    return f"Session {part}'s events among {before.last_event + 1} to {last_event}"
