"""The people of a gallery, and the operators of a session."""

from sqlalchemy import func, select

from rlgui.names import tidy_name
from rlgui.protocol.records import Decision, OperatorRecord, PersonRecord
from rlgui.store.conditions import IS_CLAIM, STANDS
from rlgui.store.schema import answers, directory, people, samples
from rlgui.store.sessions import sessions_of
from rlgui.store.workspace import Workspace

RECENT_ANSWERS = 20
_COUNTED = Decision.INVALID, Decision.REJECT


def ids_by_entry(workspace: Workspace, gallery_id: int) -> dict[int, int]:
    """After a merge, a gallery has several names for one entry. The first holds all the rest."""
    query = select(people.c.entry_id, func.min(people.c.id)).group_by(people.c.entry_id)
    known = people.c.gallery_id == gallery_id, people.c.entry_id.is_not(None)
    rows = workspace.read(query.where(*known))
    return {row[0]: row[1] for row in rows}


def ids_by_name(workspace: Workspace, gallery_id: int) -> dict[str, int]:
    """A renamed or merged person answers to the new name, and to those in the files."""
    query = select(people).where(people.c.gallery_id == gallery_id, people.c.name.is_not(None))
    rows, first = workspace.read(query), ids_by_entry(workspace, gallery_id)
    ids = {tidy_name(row.name): row.id for row in rows if row.entry_id is None}
    for row in rows:
        if row.entry_id is not None:
            ids[tidy_name(row.alias)] = ids[tidy_name(row.name)] = first[row.entry_id]
    return ids


def only_claimed(workspace: Workspace, gallery_id: int) -> set[int]:
    """The names that are no person's of the directory."""
    nobody = people.c.entry_id.is_(None), people.c.name.is_not(None)
    query = select(people.c.id).where(people.c.gallery_id == gallery_id, *nobody)
    return {row.id for row in workspace.read(query)}


def suspended(workspace: Workspace, gallery_id: int) -> set[int]:
    query = select(people.c.id).join(directory).where(people.c.gallery_id == gallery_id)
    return {row.id for row in workspace.read(query.where(directory.c.suspended))}


def ids_named(workspace: Workspace, name: str) -> list[int]:
    """Finds the people of this name in every session.

    A stored name may be untidy.
    """
    rows = workspace.read(select(*people.c["id", "name"]).where(people.c.name.is_not(None)))
    return [row.id for row in rows if tidy_name(row.name) == tidy_name(name)]


def names_by_id(workspace: Workspace, gallery_id: int) -> dict[int, str]:
    query = select(people).where(people.c.gallery_id == gallery_id, people.c.name.is_not(None))
    return {row.id: row.name for row in workspace.read(query)}


def list_people(
    workspace: Workspace, gallery_id: int, only: int | None = None
) -> list[PersonRecord]:
    """Everyone who is enrolled or has been claimed, counted over all sessions or `only` one."""
    counted = shared = sessions_of(workspace, gallery_id)
    theirs = samples.c.claimed_id == people.c.id
    if only and len(shared) > 1:
        # With + 0, SQLite goes by the person's index and not by the session's.
        counted, theirs = [only], theirs & (samples.c.session_id + 0 == only)
    claims, invalid, rejected = (
        select(func.count()).where(theirs, IS_CLAIM, *which).scalar_subquery()
        for which in ([], *([samples.c.decision == each.value] for each in _COUNTED))
    )
    query = select(*people.c["id", "entry_id", "name", "enrolled"], claims, invalid, rejected)
    query = query.where(people.c.gallery_id == gallery_id, people.c.name.is_not(None))
    named = select(answers.c.named_id).where(answers.c.session_id.in_(shared), STANDS).distinct()
    by_answer, answered = {row[0] for row in workspace.read(named)}, _answered(workspace, counted)
    return [
        PersonRecord(
            person,
            entry,
            name,
            enrolled or int(person in by_answer),
            count - bad,
            failed,
            *answered.get(person, (0, 0, 0)),
        )
        for person, entry, name, enrolled, count, bad, failed in workspace.read(
            query.order_by("name")
        )
        if enrolled or count or person in by_answer
    ]


def operators(workspace: Workspace, session_id: int) -> list[OperatorRecord]:
    query = (
        select(answers.c.operator, func.count())
        .add_columns(func.count().filter(answers.c.agrees.is_(False)))
        .add_columns(func.count().filter(answers.c.suspicious))
        .where(answers.c.session_id == session_id, STANDS)
        .group_by(answers.c.operator)
    )
    return [OperatorRecord(*row) for row in workspace.read(query)]


def _answered(workspace: Workspace, sessions: list[int]) -> dict[int, tuple[int, ...]]:
    """Counts for each person: all answers, and the errors and answers among the latest."""
    age = func.row_number().over(partition_by=samples.c.claimed_id, order_by=answers.c.id.desc())
    judged = (
        select(samples.c.claimed_id, answers.c.agrees, age.label("age"))
        .join_from(answers, samples, answers.c.sample_id == samples.c.id)
        .where(answers.c.session_id.in_(sessions), answers.c.agrees.is_not(None), STANDS)
        .subquery()
    )
    recent = judged.c.age <= RECENT_ANSWERS
    counts = func.count().filter(recent, ~judged.c.agrees), func.count().filter(recent)
    query = select(judged.c.claimed_id, func.count(), *counts).group_by(judged.c.claimed_id)
    return {row[0]: tuple(row[1:]) for row in workspace.read(query)}
