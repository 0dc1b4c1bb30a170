"""Brings people into the workspace in bulk, and takes them out with what was learned."""

from collections import defaultdict
from dataclasses import replace

from rlgui.engine.sessions import Sessions
from rlgui.engine.verify.gallery import Gallery
from rlgui.errors import ArgumentError, InputError
from rlgui.files import require_suffix
from rlgui.inputs.people import read_people
from rlgui.inputs.samples.photos import as_text, sent_photo
from rlgui.jobs import Job, Progress, aside
from rlgui.names import counted_people, listed, tidy_name
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.free_text import typed_features
from rlgui.protocol.requests.consoles import StartSession
from rlgui.protocol.requests.people import PEOPLE_SUFFIX, Done, ExportPeople, ImportPeople
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Settings
from rlgui.store.desk import people_file as saved
from rlgui.store.desk.actions import log_action
from rlgui.store.desk.directory import Directory, Entry
from rlgui.store.galleries import enrolled_rosters
from rlgui.store.journal import Journal
from rlgui.store.sessions import get_session
from rlgui.store.verify.people import ids_by_entry
from rlgui.store.workspace import Workspace


def transfer(sessions: Sessions, call: ImportPeople | ExportPeople, operator: str) -> Job[Done]:
    workspace, kind = sessions.workspace, ActionKind.IMPORT
    if isinstance(call, ExportPeople):
        job, kind = _export(sessions, call), ActionKind.EXPORT
    else:
        roster = None if call.session is None else get_session(workspace, call.session).roster
        whole = call.path.suffix.lower() == PEOPLE_SUFFIX
        job = (_import_saved if whole else _import_details)(sessions, call, roster)
    # So that an erasure does not come in between.
    done = yield from sessions.turns.alone(object(), job)
    log_action(workspace, operator, kind, text=done.text)
    sessions.commit()
    sessions.take_in()
    return done


def _import_details(sessions: Sessions, call: ImportPeople, roster: int | None) -> Job[Done]:
    listed_people, warnings = yield from aside(read_people(call.path))
    sessions.commit()
    directory, meant = Directory(sessions.workspace), _meanings(sessions.workspace, roster)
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


def _meanings(workspace: Workspace, roster: int | None) -> dict[str, set[int]]:
    """Whom each name may mean: someone of the roster, else one known everywhere, else anyone."""
    directory, meant = Directory(workspace), defaultdict[str, set[int]](set)
    names = directory.names()
    for entry, theirs in names.items():
        for name in theirs:
            meant[name].add(entry)
    meant.update({name: {entry.id} for name, entry in directory.everywhere().items()})
    for entry in ids_by_entry(workspace, roster) if roster else ():
        meant.update({name: {entry} for name in names[entry]})
    return meant


def _export(sessions: Sessions, call: ExportPeople) -> Job[Done]:
    require_suffix(call.path, PEOPLE_SUFFIX)
    directory, thin = Directory(sessions.workspace), []
    entries = list(map(directory.get, dict.fromkeys(call.people)))
    members: dict[int, dict[int, int]] = defaultdict(dict)
    for at, entry in enumerate(entries):
        for roster, person in directory.persons(entry.id).items():
            members[roster][at] = person
    rosters = []
    for first in (each for each in enrolled_rosters(sessions.workspace) if each.id in members):
        models = yield from sessions.models_of(first.id)
        found = yield from sessions.turns.alone(models.turn, _remembered(models, members[first.id]))
        thin += [each.name for each in found if len(each.samples) < MIN_ENROLMENT]
        origin, kept = first.source["origin"], [e for e in found if len(e.samples) >= MIN_ENROLMENT]
        phrase = origin["location"] if origin["kind"] == "typing" else None
        if kept:
            rosters.append(
                saved.SavedGallery(phrase, first.source["features"], first.simulated, kept)
            )
    people = [
        saved.SavedPerson(e.name, e.contact, e.notes, as_text(e.photo), e.suspended, e.everywhere)
        for e in entries
    ]
    saved.write_people(call.path, saved.PeopleFile(people, rosters))
    warning = (
        f"Exported without their samples, which are fewer than {MIN_ENROLMENT}: {listed(thin)}."
    )
    return Done(f"Exported {counted_people(len(people))}.", (warning,) * bool(thin))


def _remembered(models: Gallery, members: dict[int, int]) -> Job[list[saved.SavedSamples]]:
    yield from ()
    return [
        saved.SavedSamples(at, models.roster.as_in_files(person), models.remembered(person))
        for at, person in members.items()
        if person in models.enrolled
    ]


def _import_saved(sessions: Sessions, call: ImportPeople, roster: int | None) -> Job[Done]:
    """Someone whose name is taken where they would be enrolled is left out whole."""
    file, directory = saved.read_people_file(call.path), Directory(sessions.workspace)
    try:
        photos = [sent_photo(each.photo) if each.photo else None for each in file.people]
    except ArgumentError:
        raise InputError(call.path, "is damaged: one of its photos cannot be read") from None
    targets = []
    for source in file.rosters:
        targets.append((yield from _target(sessions, source, call.path.stem, roster)))
    left = {
        each.person
        for source, models in zip(file.rosters, targets, strict=True)
        for each in source.enrolments
        if any(map(models.roster.is_taken, (each.name, file.people[each.person].name)))
    }
    entries = _add_entries(directory, file, photos, left)
    for source, models in zip(file.rosters, targets, strict=True):
        enrolling = _enrol(models, source, entries)
        yield from sessions.turns.alone(models.turn, enrolling)
    where = ", ".join(str(models.first.id) for models in targets)
    names = listed([file.people[at].name for at in sorted(left)])
    return Done(
        f"Imported {counted_people(len(entries))}"
        + f", as people of session {where}" * bool(where)
        + ".",
        (f"Left out, since their names are taken there: {names}.",) * bool(left),
    )


def _add_entries(
    directory: Directory, file: saved.PeopleFile, photos: list[bytes | None], left: set[int]
) -> dict[int, Entry]:
    """By their places in the file. A name that means one person everywhere there does so here."""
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


def _enrol(models: Gallery, source: saved.SavedGallery, entries: dict[int, Entry]) -> Job[None]:
    order = list(map(source.features.index, models.first.source["features"]))
    wanted = [each for each in source.enrolments if each.person in entries]
    models.make_room_for(len(wanted))
    for each in wanted:
        models.roster.id_of(each.name, entries[each.person])
    if wanted:
        yield from models.enrol(
            {e.name: e.samples[:, order].astype(float) for e in wanted}, again=True
        )


def _target(
    sessions: Sessions, source: saved.SavedGallery, title: str, wanted: int | None
) -> Job[Gallery]:
    """The chosen roster or the only one that fits, and otherwise a new one."""
    fitting = [
        each.id
        for each in enrolled_rosters(sessions.workspace)
        if (sorted(each.source["features"]), each.simulated)
        == (sorted(source.features), source.simulated)
    ]
    if wanted in fitting or len(fitting) == 1:
        return (
            yield from sessions.models_of(wanted if wanted and wanted in fitting else fitting[0])
        )
    origin = SourceSpec("program", title, features=tuple(source.features))
    if source.phrase and list(typed_features(source.phrase)) == source.features:
        origin = SourceSpec("typing", source.phrase)
    session, _ = yield from sessions.start(StartSession(origin, Settings(), fresh=True))
    if source.simulated:
        Journal(sessions.workspace, session.record.id).revise(
            replace(session.record, simulated=True)
        )
        sessions.take_in()
    return (yield from sessions.models_of(session.record.id))
