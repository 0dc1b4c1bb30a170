"""Looks up and changes the workspace's people."""

from typing import Any

import numpy as np

from rlgui.arrays import Floats
from rlgui.engine.handlers.privacy import Deleting
from rlgui.engine.sessions import Sessions
from rlgui.errors import Conflict, InputError, NotFound, RlguiError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.samples.opening import read_more_people
from rlgui.inputs.samples.photos import sent_photo
from rlgui.jobs import Job
from rlgui.names import counted, listed, tidy_name
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Request
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.requests.claims import DescribePerson
from rlgui.protocol.requests.people import (
    ClearHold,
    Done,
    EditPerson,
    EnrolFromClaims,
    EnrolFromFile,
    FindPeople,
    ListGalleries,
    MergePeople,
    Reinstate,
    ShowPerson,
    Suspend,
)
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.store.desk import overview
from rlgui.store.desk.actions import log_action
from rlgui.store.desk.alerts import clear_holds, get_alert
from rlgui.store.desk.directory import Directory
from rlgui.store.desk.merging import merge
from rlgui.store.galleries import list_galleries
from rlgui.store.sessions import get_session
from rlgui.store.verify.people import ids_by_name
from rlgui.store.verify.samples import SampleLog

_FROM_CLAIMS = 150


class PeopleDesk:
    def __init__(self, sessions: Sessions, deleting: Deleting) -> None:
        self._sessions, self._deleting, self._workspace = sessions, deleting, sessions.workspace
        self._directory = Directory(sessions.workspace)

    def handle(self, call: Request[Any], operator: str) -> Job[Any]:
        workspace, reply = self._workspace, None
        match call:
            case FindPeople(session, words):
                roster = None if session is None else get_session(workspace, session).roster
                return overview.find_people(workspace, roster, words, self._drift)
            case ListGalleries():
                return [each for each in list_galleries(workspace).values() if each.people]
            case ShowPerson(person):
                return overview.person_page(workspace, person)
            case EnrolFromClaims() | EnrolFromFile():
                return (yield from self._enrol(call, operator))
            case MergePeople(person, other):
                yield from self._deleting.rewrite(lambda: merge(workspace, person, other))
                log_action(workspace, operator, ActionKind.MERGE, person)
                return None
            case EditPerson():
                reply = self._edit(call, operator)
            case Suspend(person, text, alert):
                self._check_alert(alert, person)
                self._directory.change(person, suspended=True)
                for each in self._namesakes(person):
                    about = alert if each == person else None
                    log_action(workspace, operator, ActionKind.SUSPEND, each, text, about)
            case Reinstate(person):
                self._directory.change(person, suspended=False)
                for each in self._namesakes(person):
                    log_action(workspace, operator, ActionKind.REINSTATE, each)
            case ClearHold(person, text, alert):
                self._check_alert(alert, person)
                if not clear_holds(workspace, set(self._directory.persons(person).values())):
                    raise Conflict(f"'{self._directory.get(person).name}' is not held now.")
                log_action(workspace, operator, ActionKind.CLEAR, person, text, alert)
            case DescribePerson():
                return (yield from self._describe(call, operator))
        self._sessions.take_in()
        return reply

    def _namesakes(self, person: int) -> list[int]:
        """With the person."""
        return [each.id for each in self._directory.called(self._directory.get(person).name)]

    def _check_alert(self, alert: int | None, person: int) -> None:
        if alert is not None and get_alert(self._workspace, alert).person != person:
            raise Conflict(f"Alert {alert} is about someone else.")

    def _drift(self, roster: int, person: int) -> float | None:
        models = self._sessions.rosters.get(roster)
        return models.drift(person) if models else None

    def _edit(self, call: EditPerson, operator: str) -> int:
        details = {name: value for name, value in vars(call).items() if value is not None}
        person = details.pop("person", None)
        if call.name is not None or person is None:
            details["name"] = as_name(call.name or "")
        if call.photo is not None:
            details["photo"] = sent_photo(call.photo) if call.photo else None
        if person is None:
            if call.everywhere:
                self._directory.refuse_namesake(details["name"])
            person = self._directory.add(details["name"])
        self._directory.change(person, **details)
        log_action(self._workspace, operator, ActionKind.EDIT, person)
        return int(person)

    def _describe(self, call: DescribePerson, operator: str) -> Job[None]:
        roster = get_session(self._workspace, call.session).roster
        person = ids_by_name(self._workspace, roster).get(tidy_name(call.name))
        if person is None or not (entry := self._directory.behind(person)):
            raise NotFound(f"Session {call.session} has nobody called '{call.name}'.")
        if (details := (call.contact, call.notes, call.photo)) != (None, None, None):
            yield from self.handle(EditPerson(entry.id, None, *details), operator)
        if call.suspended not in (None, entry.suspended):
            change = Suspend if call.suspended else Reinstate
            yield from self.handle(change(entry.id), operator)

    def _enrol(self, call: EnrolFromClaims | EnrolFromFile, operator: str) -> Job[Done]:
        if call.roster not in list_galleries(self._workspace):
            raise NotFound(f"Session {call.roster} has no people of its own.")
        models = yield from self._sessions.models_of(call.roster)

        def job() -> Job[int]:
            self._sessions.commit()
            entry = self._directory.get(call.person)
            person = self._directory.persons(entry.id).get(call.roster)
            if person is None:
                self._directory.refuse_taken(entry.name, [call.roster], entry.id)
            if isinstance(call, EnrolFromFile):
                rows = yield from self._from_file(call, models.first)
            else:
                claimed = person or models.roster.find(entry.name)
                rows = self._from_claims(claimed, confirmed=person in models.enrolled)
            if person is None:
                models.roster.id_of(entry.name, entry)
            yield from models.enrol({entry.name: rows}, again=True)
            return len(rows)

        count = yield from self._sessions.turns.alone(models.turn, job())
        log_action(self._workspace, operator, ActionKind.ENROL, call.person)
        self._sessions.commit()
        self._sessions.take_in()
        return Done(f"Enrolled on {counted(count, 'sample')}.", tuple(models.take_warnings()))

    def _from_claims(self, person: int | None, confirmed: bool) -> Floats:
        rows = SampleLog(self._workspace, 0).claimed_values(person or 0, _FROM_CLAIMS, confirmed)
        if len(rows) < MIN_ENROLMENT:
            which = "claims that got a Yes" if confirmed else "claims"
            raise RlguiError(f"That needs {MIN_ENROLMENT} {which}, and there are {len(rows)}.")
        return np.array(rows)

    def _from_file(self, call: EnrolFromFile, first: SessionRecord) -> Job[Floats]:
        enrolment = yield from read_more_people(call.path, first.source["origin"]["roles"], first)
        self._workspace.warnings += enrolment.warnings
        names = self._directory.names().get(call.person, set())
        if not (theirs := [rows for name, rows in enrolment.people.items() if name in names]):
            cause = (
                f"has no rows of {listed(sorted(names))}; it has {listed(list(enrolment.people))}"
            )
            raise InputError(call.path, cause)
        return np.concatenate(theirs)
