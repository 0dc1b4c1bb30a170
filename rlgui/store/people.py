"""Lists, renames and erases the people in the log."""

from typing import Any

from sqlalchemy import delete, func, or_, select, update

from rlgui.store.checkpoints import Checkpoints
from rlgui.store.records import Decision, PersonRecord
from rlgui.store.samples import STANDS, WITH_ANSWER
from rlgui.store.schema import answers, payloads, people, samples
from rlgui.store.workspace import Workspace

RECENT_ANSWERS = 20


def ids_by_name(workspace: Workspace, session_id: int) -> dict[str, int]:
    """A renamed person answers to both the new name and the one in the files."""
    query = select(people).where(people.c.session_id == session_id, people.c.name.is_not(None))
    return {name: row.id for row in workspace.read(query) for name in (row.alias, row.name)}


def names_by_id(workspace: Workspace, session_id: int) -> dict[int, str]:
    query = select(people).where(people.c.session_id == session_id, people.c.name.is_not(None))
    return {row.id: row.name for row in workspace.read(query)}


def list_people(workspace: Workspace, session_id: int) -> list[PersonRecord]:
    """Everyone who is enrolled or has been claimed."""
    query = (
        select(
            *people.c["id", "name", "enrolled"],
            func.count().filter(samples.c.decision != Decision.INVALID.value),
            func.count().filter(samples.c.decision == Decision.REJECT.value),
            func.count(answers.c.model_was_right),
        )
        .select_from(people.outerjoin(WITH_ANSWER, samples.c.claimed_id == people.c.id))
        .where(people.c.session_id == session_id, people.c.name.is_not(None))
        .group_by(people.c.id)
        .having(or_(people.c.enrolled > 0, func.count(samples.c.id) > 0))
        .order_by(people.c.name)
    )
    recent = _recent_errors(workspace, session_id)
    rows: list[Any] = [(*row, *recent.get(row.id, (0, 0))) for row in workspace.read(query)]
    return [PersonRecord(*row) for row in rows]


def _recent_errors(workspace: Workspace, session_id: int) -> dict[int, tuple[int, int]]:
    age = func.row_number().over(partition_by=samples.c.claimed_id, order_by=answers.c.id.desc())
    judged = (
        select(samples.c.claimed_id, answers.c.model_was_right, age.label("age"))
        .join_from(answers, samples, answers.c.sample_id == samples.c.id)
        .where(answers.c.session_id == session_id, answers.c.model_was_right.is_not(None), STANDS)
        .subquery()
    )
    query = (
        select(judged.c.claimed_id, func.count().filter(~judged.c.model_was_right), func.count())
        .where(judged.c.age <= RECENT_ANSWERS)
        .group_by(judged.c.claimed_id)
    )
    return {person: (errors, count) for person, errors, count in workspace.read(query)}


def rename(workspace: Workspace, person: int, name: str) -> None:
    workspace.write(update(people).where(people.c.id == person).values(name=name))
    workspace.commit()


def erase(workspace: Workspace, person: int) -> None:
    """Delete the name and samples of this person, and of their namesakes in every other session."""
    names = workspace.read(select(*people.c["name", "alias"]).where(people.c.id == person))[0]
    named = or_(people.c.name.in_(list(names)), people.c.alias.in_(list(names)))
    found = workspace.read(select(*people.c["id", "session_id"]).where(named))
    # Checkpoints go first: after a crash in between, they could bring the person back.
    for row in found:
        Checkpoints(workspace.models_folder(row.session_id)).delete_all()
    ids = [row.id for row in found]
    theirs = or_(samples.c.claimed_id.in_(ids), samples.c.truth_id.in_(ids))
    held = or_(
        payloads.c.person_id.in_(ids), payloads.c.event_id.in_(select(samples.c.id).where(theirs))
    )
    workspace.write(delete(payloads).where(held))
    workspace.write(update(samples).where(theirs).values(problem=None))
    nobody = {"name": None, "alias": None, "enrolled": 0}
    workspace.write(update(people).where(people.c.id.in_(ids)).values(nobody))
    workspace.scrub()
