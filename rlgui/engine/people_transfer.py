"""Brings people into the workspace in bulk, and takes them out with what was learned."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from rlgui.engine.sessions import Sessions
from rlgui.engine.verify.gallery import Gallery
from rlgui.errors import ArgumentError, InputError
from rlgui.features.free_text import typed_features
from rlgui.files import require_suffix
from rlgui.inputs.people import read_people
from rlgui.inputs.photos import as_text, sent_photo
from rlgui.jobs import Job, Progress, Waiting, aside, in_thread
from rlgui.names import counted_people, listed, tidy_name
from rlgui.protocol.message import Done
from rlgui.protocol.requests.people import PEOPLE_SUFFIX, ExportPeople, ImportPeople
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Settings
from rlgui.store.desk import people_file as saved
from rlgui.store.directory import Directory, Entry
from rlgui.store.encryption import check_passphrase
from rlgui.store.journal import Journal
from rlgui.store.sessions import enrolled_galleries
from rlgui.store.verify.people import ids_by_entry
from rlgui.store.workspace import Workspace


def import_details(sessions: Sessions, request: ImportPeople, gallery_id: int | None) -> Job[Done]:
    listed_people, warnings = yield from aside(read_people(request.path, request.column_roles))
    directory, meant = Directory(sessions.workspace), _meanings(sessions.workspace, gallery_id)
    unclear = [each.name for each in listed_people if len(meant[each.name]) > 1]
    added = 0
    for done, person in enumerate(each for each in listed_people if len(meant[each.name]) <= 1):
        yield Progress("Importing", done / len(listed_people))
        details = {key: value for key, value in person._asdict().items() if value is not None}
        name = details.pop("name")
        if meant[name]:
            directory.change(min(meant[name]), **details)
        else:
            directory.add(name, **details, everywhere=True)
            added += 1
    if unclear:
        advice = "Merge their records, or import into one session's people."
        warnings.append(f"Several people have each of these names: {listed(unclear)}. {advice}")
    updated = len(listed_people) - added - len(unclear)
    return Done(f"Added {counted_people(added)}, and updated {updated:,}.", tuple(warnings))


def _meanings(workspace: Workspace, gallery_id: int | None) -> dict[str, set[int]]:
    """Whom each name may mean: someone of the gallery, else one known everywhere, else anyone."""
    directory, meant = Directory(workspace), defaultdict[str, set[int]](set)
    names = directory.names()
    for entry, theirs in names.items():
        for name in theirs:
            meant[name].add(entry)
    meant.update({name: {entry.id} for name, entry in directory.everywhere().items()})
    for entry in ids_by_entry(workspace, gallery_id) if gallery_id else ():
        meant.update({name: {entry} for name in names[entry]})
    return meant


def export_saved(sessions: Sessions, request: ExportPeople) -> Job[Done]:
    require_suffix(request.path, PEOPLE_SUFFIX)
    check_passphrase(request.passphrase)
    directory, thin = Directory(sessions.workspace), []
    entries = list(map(directory.get, dict.fromkeys(request.people)))
    members: dict[int, dict[int, int]] = defaultdict(dict)
    for at, entry in enumerate(entries):
        for gallery_id, person in directory.persons(entry.id).items():
            members[gallery_id][at] = person
    galleries = []
    for record in (each for each in enrolled_galleries(sessions.workspace) if each.id in members):
        gallery = yield from sessions.gallery(record.id)
        found = yield from sessions.turns.alone(
            gallery.turn, _remembered(gallery, members[record.id])
        )
        thin += [each.name for each in found if len(each.samples) < MIN_ENROLMENT]
        kept = [e for e in found if len(e.samples) >= MIN_ENROLMENT]
        if kept:
            galleries.append(
                saved.SavedGallery(record.phrase, list(record.features), record.simulated, kept)
            )
    people = [
        saved.SavedPerson(e.name, e.contact, e.notes, as_text(e.photo), e.suspended, e.everywhere)
        for e in entries
    ]
    file = saved.PeopleFile(people, galleries)
    yield from in_thread(
        partial(saved.write_people, request.path, file, request.passphrase),
        lambda: Waiting("Saving"),
    )
    warning = (
        f"Exported without their samples, which are fewer than {MIN_ENROLMENT}: {listed(thin)}."
    )
    return Done(f"Exported {counted_people(len(people))}.", (warning,) if thin else ())


def _remembered(gallery: Gallery, members: dict[int, int]) -> Job[list[saved.SavedSamples]]:
    yield from ()
    return [
        saved.SavedSamples(at, gallery.members.as_in_files(person), gallery.remembered(person))
        for at, person in members.items()
        if person in gallery.enrolled
    ]


def import_saved(sessions: Sessions, request: ImportPeople, gallery_id: int | None) -> Job[Done]:
    """Someone whose name is taken where they would be enrolled is left out whole."""
    read = partial(saved.read_people_file, request.path, request.passphrase)
    file = yield from in_thread(read, lambda: Waiting("Reading"))
    directory = Directory(sessions.workspace)
    try:
        photos = [sent_photo(each.photo) if each.photo else None for each in file.people]
    except ArgumentError:
        raise InputError(request.path, "is damaged: one of its photos cannot be read") from None
    targets = []
    for source in file.rosters:
        targets.append((yield from _target(sessions, source, request.path.stem, gallery_id)))
    left = {
        each.person
        for source, gallery in zip(file.rosters, targets, strict=True)
        for each in source.enrolments
        if any(map(gallery.members.is_taken, (each.name, file.people[each.person].name)))
    }
    entries = _add_entries(directory, file, photos, left)
    for source, gallery in zip(file.rosters, targets, strict=True):
        enrolling = _enrol(gallery, source, entries)
        yield from sessions.turns.alone(gallery.turn, enrolling)
    where = ", ".join(str(gallery.record.id) for gallery in targets)
    names = listed([file.people[at].name for at in sorted(left)])
    return Done(
        f"Imported {counted_people(len(entries))}"
        + (f", as people of session {where}" if where else "")
        + ".",
        (f"Left out, since their names are taken there: {names}.",) if left else (),
    )


def _add_entries(
    directory: Directory, file: saved.PeopleFile, photos: list[bytes | None], left: set[int]
) -> dict[int, Entry]:
    """Adds people by their places in the file.

    A name that means one person everywhere there does so here.
    """
    entries, known = {}, {name: entry.id for name, entry in directory.everywhere().items()}
    for at, person in enumerate(file.people):
        if at not in left:
            details = {
                key: value for key, value in (vars(person) | {"photo": photos[at]}).items() if value
            }
            name = tidy_name(str(details.pop("name")))
            if person.everywhere and name in known:
                directory.change(number := known[name], **details)
            else:
                number = directory.add(name, **details)
            known |= {name: number} if person.everywhere else {}
            entries[at] = directory.get(number)
    return entries


def _enrol(gallery: Gallery, source: saved.SavedGallery, entries: dict[int, Entry]) -> Job[None]:
    order = list(map(source.features.index, gallery.record.features))
    wanted = [each for each in source.enrolments if each.person in entries]
    gallery.make_room_for(len(wanted))
    for each in wanted:
        gallery.members.id_of(each.name, entries[each.person])
    if wanted:
        yield from gallery.enrol(
            {e.name: e.samples[:, order].astype(float) for e in wanted}, again=True
        )


def _target(
    sessions: Sessions, source: saved.SavedGallery, title: str, wanted: int | None
) -> Job[Gallery]:
    """Returns the chosen gallery or the only one that fits, and otherwise a new one."""
    fitting = [
        each.id
        for each in enrolled_galleries(sessions.workspace)
        if (sorted(each.features), each.simulated) == (sorted(source.features), source.simulated)
    ]
    if wanted in fitting or len(fitting) == 1:
        return (yield from sessions.gallery(wanted if wanted and wanted in fitting else fitting[0]))
    origin = SourceSpec("program", title, features=tuple(source.features))
    if source.phrase and list(typed_features(source.phrase)) == source.features:
        origin = SourceSpec("typing", source.phrase)
    session, _ = yield from sessions.start(StartSession(origin, Settings(), fresh=True))
    if source.simulated:
        Journal(sessions.workspace, session.record.id).revise(
            replace(session.record, simulated=True)
        )
        sessions.read_again()
    return (yield from sessions.gallery(session.record.id))
