"""Lists the people and the operators in the log."""

from sqlalchemy import func, select, update

from rlgui.names import tidy_name
from rlgui.protocol.records import ERASED_NAME, Decision, EventKind, OperatorRecord, PersonRecord
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.schema import answers, events, people, samples
from rlgui.store.verify.samples import STANDS
from rlgui.store.workspace import Workspace

RECENT_ANSWERS = 20
_COUNTED = Decision.INVALID, Decision.REJECT


def ids_by_name(workspace: Workspace, session_id: int) -> dict[str, int]:
    """A renamed person answers to both the new name and the one in the files."""
    query = select(people).where(people.c.session_id == session_id, people.c.name.is_not(None))
    rows = workspace.read(query)
    return {tidy_name(name): row.id for row in rows for name in (row.alias, row.name)}


def ids_named(workspace: Workspace, name: str) -> list[int]:
    """In every session. Earlier versions stored a new name as it was typed."""
    rows = workspace.read(select(*people.c["id", "name"]).where(people.c.name.is_not(None)))
    return [row.id for row in rows if tidy_name(row.name) == tidy_name(name)]


def names_by_id(workspace: Workspace, session_id: int) -> dict[int, str]:
    query = select(people).where(people.c.session_id == session_id, people.c.name.is_not(None))
    return {row.id: row.name for row in workspace.read(query)}


def list_people(workspace: Workspace, session_id: int) -> list[PersonRecord]:
    """Everyone who is enrolled or has been claimed."""
    theirs = samples.c.claimed_id == people.c.id
    claims, invalid, rejected = (
        select(func.count()).where(theirs, *which).scalar_subquery()
        for which in ([], *([samples.c.decision == each.value] for each in _COUNTED))
    )
    query = select(*people.c["id", "name", "enrolled"], claims, invalid, rejected).where(
        people.c.session_id == session_id, people.c.name.is_not(None)
    )
    named = select(answers.c.named_id).where(answers.c.session_id == session_id, STANDS).distinct()
    by_answer, answered = (
        {row[0] for row in workspace.read(named)},
        _answered(workspace, session_id),
    )
    return [
        PersonRecord(
            *(person, name, enrolled or int(person in by_answer), count - bad, failed),
            *answered.get(person, (0, 0, 0)),
        )
        for person, name, enrolled, count, bad, failed in workspace.read(query.order_by("name"))
        if enrolled or count or person in by_answer
    ]


def operators(workspace: Workspace, session_id: int) -> list[OperatorRecord]:
    query = (
        select(answers.c.operator, func.count())
        .add_columns(func.count().filter(answers.c.model_was_right.is_(False)))
        .add_columns(func.count().filter(answers.c.suspicious))
        .where(answers.c.session_id == session_id, STANDS)
        .group_by(answers.c.operator)
    )
    return [OperatorRecord(*row) for row in workspace.read(query)]


def alerts(workspace: Workspace, session_id: int) -> list[tuple[str, str, Alarm]]:
    """When each was raised, about whom, and why. At first there was only one kind."""
    which = events.c.session_id == session_id, events.c.kind == EventKind.ALERT.value
    rows = workspace.read(select(*events.c["at", "detail"]).where(*which).order_by(events.c.id))
    names = names_by_id(workspace, session_id)
    return [
        (at, names.get(held["person"], ERASED_NAME), Alarm(held.get("alarm", Alarm.ONE_SOURCE)))
        for at, held in rows
    ]


def _answered(workspace: Workspace, session_id: int) -> dict[int, tuple[int, ...]]:
    """For each person: all answers, and the errors and answers among the latest."""
    age = func.row_number().over(partition_by=samples.c.claimed_id, order_by=answers.c.id.desc())
    judged = (
        select(samples.c.claimed_id, answers.c.model_was_right, age.label("age"))
        .join_from(answers, samples, answers.c.sample_id == samples.c.id)
        .where(answers.c.session_id == session_id, answers.c.model_was_right.is_not(None), STANDS)
        .subquery()
    )
    recent = judged.c.age <= RECENT_ANSWERS
    counts = func.count().filter(recent, ~judged.c.model_was_right), func.count().filter(recent)
    query = select(judged.c.claimed_id, func.count(), *counts).group_by(judged.c.claimed_id)
    return {row[0]: tuple(row[1:]) for row in workspace.read(query)}


def rename(workspace: Workspace, person: int, name: str) -> None:
    workspace.write(update(people).where(people.c.id == person).values(name=name))
    workspace.commit()
