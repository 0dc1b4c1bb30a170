"""Gathers what the People page shows of each person, over all of their enrolments."""

from collections import defaultdict
from collections.abc import Callable

from sqlalchemy import case, func, select

from rlgui.inputs.photos import as_text
from rlgui.protocol.records import Answer, Decision, PersonRecord
from rlgui.protocol.requests.people import EnrolmentRecord, Errors, PersonPage, PersonRow
from rlgui.protocol.verify.flags import Alarm
from rlgui.store.conditions import SEEN_BY_MODEL, WITH_ANSWER
from rlgui.store.desk.actions import actions_on
from rlgui.store.desk.alerts import held_people, open_causes
from rlgui.store.directory import Directory
from rlgui.store.schema import answers, people, samples
from rlgui.store.sessions import list_galleries
from rlgui.store.verify.people import list_people
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_HISTORY = 200
Drift = Callable[[int, int], float | None]  # of a gallery's person


def find_people(
    workspace: Workspace, gallery: int | None, words: str, drift: Drift
) -> list[PersonRow]:
    """Of one gallery or of all. A name that only a stream's truth has is left out."""
    found = {each.id: each for each in Directory(workspace).search(words)}
    rows = [
        row
        for row in workspace.read(select(*people.c["entry_id", "gallery_id"]))
        if row[0] in found
    ]
    wanted = {entry for entry, at in rows if gallery in (None, at)}
    galleries = list_galleries(workspace)
    held = held_people(workspace)
    causes = open_causes(workspace)
    enrolments: dict[int | None, list[tuple[int, PersonRecord]]] = defaultdict(list)
    for at in sorted({at for entry, at in rows if entry in wanted}):
        for person in list_people(workspace, at):
            enrolments[person.entry].append((at, person))
    shown = []
    for entry in found.values():
        theirs = enrolments[entry.id]
        described = entry.everywhere or entry.contact or entry.notes or entry.id not in wanted
        if not (any(gallery in (None, at) for at, _ in theirs) or (gallery is None and described)):
            continue
        persons = [person for _, person in theirs]
        shown.append(
            PersonRow(
                id=entry.id,
                name=entry.name,
                contact=entry.contact,
                suspended=entry.suspended,
                held=any(person.id in held for person in persons),
                alerts=tuple(a for a in Alarm if any((p.id, a) in causes for p in persons)),
                enrolments=tuple(
                    EnrolmentRecord(galleries[at], p.enrolled, p.claims, drift(at, p.id))
                    for at, p in theirs
                ),
                rejected=sum(person.rejected for person in persons),
                recent_errors=sum(person.recent_errors for person in persons),
                recent_answers=sum(person.recent_answers for person in persons),
            )
        )
    return shown


def person_page(workspace: Workspace, entry_id: int) -> PersonPage:
    directory = Directory(workspace)
    entry, persons = directory.get(entry_id), list(directory.persons(entry_id).values())
    return PersonPage(
        id=entry.id,
        notes=entry.notes,
        photo=as_text(entry.photo),
        everywhere=entry.everywhere,
        errors=_errors(workspace, persons),
        history=tuple(SampleLog(workspace, 0).attempts(persons, _HISTORY)),
        actions=tuple(actions_on(workspace, entry_id)),
    )


def _errors(workspace: Workspace, persons: list[int]) -> Errors:
    said = case({Answer.YES.value: 1, Answer.NO.value: 0}, value=answers.c.answer)
    genuine = func.coalesce(samples.c.truth_id == samples.c.claimed_id, said) == 1
    accepted = samples.c.decision == Decision.ACCEPT.value
    counted = ~genuine & accepted, ~genuine, genuine & ~accepted, genuine
    query = select(*(func.count().filter(each) for each in counted)).select_from(WITH_ANSWER)
    return Errors(*workspace.read(query.where(samples.c.claimed_id.in_(persons), SEEN_BY_MODEL))[0])
