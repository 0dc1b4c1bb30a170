"""Handles looking up and changing the workspace's people."""

from functools import partial

import numpy as np

from rlgui.arrays import Floats
from rlgui.engine.engine import Call
from rlgui.errors import Conflict, InputError, NotFound, RlguiError
from rlgui.inputs.arguments import as_name
from rlgui.inputs.photos import sent_photo
from rlgui.inputs.samples.origins import read_more_people
from rlgui.jobs import Job
from rlgui.names import counted, listed, tidy_name
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.message import Done
from rlgui.protocol.requests.people import (
    PEOPLE_SUFFIX,
    ClearHold,
    DescribePerson,
    EditPerson,
    EnrolFromClaims,
    EnrolFromFile,
    ExportPeople,
    FindPeople,
    GallerySummary,
    ImportPeople,
    ListGalleries,
    MergePeople,
    PersonPage,
    PersonRow,
    Reinstate,
    ReportPerson,
    ShowPerson,
    Suspend,
)
from rlgui.protocol.sessions import GalleryRecord
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.store.desk import overview
from rlgui.store.desk.alerts import clear_holds, get_alert
from rlgui.store.directory import Directory
from rlgui.store.export.person_page import person_page
from rlgui.store.privacy.merging import merge
from rlgui.store.sessions import get_session, get_verification, list_galleries
from rlgui.store.verify.people import ids_by_name
from rlgui.store.verify.samples import SampleLog

_FROM_CLAIMS = 150


def find_people(call: Call, request: FindPeople) -> list[PersonRow]:
    def drift(gallery_id: int, person: int) -> float | None:
        gallery = call.sessions.galleries.get(gallery_id)
        return gallery.drift(person) if gallery else None

    only = None if request.session is None else get_session(call.workspace, request.session)
    return overview.find_people(
        call.workspace, (only.gallery_id or only.id) if only else None, request.words, drift
    )


def show_galleries(call: Call, request: ListGalleries) -> list[GallerySummary]:
    return [each for each in list_galleries(call.workspace).values() if each.people]


def show_person(call: Call, request: ShowPerson) -> PersonPage:
    return overview.person_page(call.workspace, request.person)


def report_person(call: Call, request: ReportPerson) -> bytes:
    return person_page(call.workspace, request.person).encode(errors="replace")


def edit_person(call: Call, request: EditPerson) -> int:
    directory, person = Directory(call.workspace), request.person
    details = {name: value for name, value in vars(request).items() if value is not None}
    details.pop("person", None)
    if request.name is not None or person is None:
        details["name"] = as_name(request.name or "")
    if request.photo is not None:
        details["photo"] = sent_photo(request.photo) if request.photo else None
    if person is None:
        if request.everywhere:
            directory.refuse_namesake(details["name"])
        person = directory.add(details["name"])
    directory.change(person, **details)
    call.note(ActionKind.EDIT, person)
    return person


def describe_person(call: Call, request: DescribePerson) -> None:
    gallery = get_verification(call.workspace, request.session).gallery_id
    person = ids_by_name(call.workspace, gallery).get(tidy_name(request.name))
    if person is None or not (entry := Directory(call.workspace).behind(person)):
        raise NotFound(f"Session {request.session} has nobody called '{request.name}'.")
    edit = EditPerson(entry.id, contact=request.contact, notes=request.notes, photo=request.photo)
    if edit != EditPerson(entry.id):
        edit_person(call, edit)
    if request.suspended not in (None, entry.suspended):
        suspend(call, Suspend(entry.id) if request.suspended else Reinstate(entry.id))


def suspend(call: Call, request: Suspend | Reinstate) -> None:
    """It goes by the name, and so is noted for each namesake."""
    directory, kind, text, alert = Directory(call.workspace), ActionKind.REINSTATE, "", None
    if isinstance(request, Suspend):
        _check_alert(call, request)
        kind, text, alert = ActionKind.SUSPEND, request.text, request.alert
    directory.change(request.person, suspended=kind == ActionKind.SUSPEND)
    for each in directory.called(directory.get(request.person).name):
        call.note(kind, each.id, text, alert if each.id == request.person else None)


def clear_hold(call: Call, request: ClearHold) -> None:
    _check_alert(call, request)
    directory = Directory(call.workspace)
    if not clear_holds(call.workspace, set(directory.persons(request.person).values())):
        raise Conflict(f"'{directory.get(request.person).name}' is not held now.")
    call.note(ActionKind.CLEAR, request.person, request.text, request.alert)


def merge_people(call: Call, request: MergePeople) -> Job[None]:
    yield from call.sessions.rewrite(partial(merge, call.workspace, request.person, request.other))
    call.note(ActionKind.MERGE, request.person)


def enrol_person(call: Call, request: EnrolFromClaims | EnrolFromFile) -> Job[Done]:
    if request.gallery not in list_galleries(call.workspace):
        raise NotFound(f"Session {request.gallery} has no people of its own.")
    gallery = yield from call.sessions.gallery(request.gallery)
    directory = Directory(call.workspace)

    def job() -> Job[int]:
        entry = directory.get(request.person)
        if (person := directory.persons(entry.id).get(request.gallery)) is None:
            directory.refuse_taken(entry.name, [request.gallery], entry.id)
        if isinstance(request, EnrolFromFile):
            rows = yield from _rows_in_file(call, request, gallery.record)
        else:
            claimed = person or gallery.members.find(entry.name)
            rows = _rows_of_claims(call, claimed, confirmed=person in gallery.enrolled)
        if person is None:
            gallery.members.id_of(entry.name, entry)
        yield from gallery.enrol({entry.name: rows}, again=True)
        gallery.advise_on({entry.name: rows})
        return len(rows)

    count = yield from call.alone(job(), gallery.turn)
    call.note(ActionKind.ENROL, request.person)
    warnings = call.workspace.notices.take_over(lambda notice: notice.gallery == request.gallery)
    return Done(f"Enrolled on {counted(count, 'sample')}.", tuple(warnings))


def import_people(call: Call, request: ImportPeople) -> Job[Done]:
    from rlgui.engine.people_transfer import import_details, import_saved

    gallery = (
        None if request.session is None else get_session(call.workspace, request.session).gallery_id
    )
    importing = import_saved if request.path.suffix.lower() == PEOPLE_SUFFIX else import_details
    done = yield from call.alone(importing(call.sessions, request, gallery))
    call.note(ActionKind.IMPORT, text=done.text)
    return done


def export_people(call: Call, request: ExportPeople) -> Job[Done]:
    from rlgui.engine.people_transfer import export_saved

    done = yield from call.alone(export_saved(call.sessions, request))
    call.note(ActionKind.EXPORT, text=done.text)
    return done


def _check_alert(call: Call, request: Suspend | ClearHold) -> None:
    if (
        request.alert is not None
        and get_alert(call.workspace, request.alert).person != request.person
    ):
        raise Conflict(f"Alert {request.alert} is about someone else.")


def _rows_of_claims(call: Call, person: int | None, confirmed: bool) -> Floats:
    rows = SampleLog(call.workspace, 0).claimed_values(person or 0, _FROM_CLAIMS, confirmed)
    if len(rows) < MIN_ENROLMENT:
        which = "claims that got a Yes" if confirmed else "claims"
        raise RlguiError(f"That needs {MIN_ENROLMENT} {which}, and there are {len(rows)}.")
    return np.array(rows)


def _rows_in_file(call: Call, request: EnrolFromFile, gallery: GalleryRecord) -> Job[Floats]:
    enrolment = yield from read_more_people(request.path, gallery.roles, gallery)
    call.workspace.notices.add(*enrolment.warnings, gallery=gallery.id)
    names = Directory(call.workspace).names().get(request.person, set())
    if not (theirs := [rows for name, rows in enrolment.people.items() if name in names]):
        cause = f"has no rows of {listed(sorted(names))}; it has {listed(list(enrolment.people))}"
        raise InputError(request.path, cause)
    return np.concatenate(theirs)
