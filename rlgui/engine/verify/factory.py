"""Starts a verification session, or opens one again."""

from dataclasses import asdict, replace

import torch

from rlgui.arrays import State
from rlgui.engine.verify.gallery import Gallery
from rlgui.engine.verify.lookup import resumed_stream
from rlgui.engine.verify.session import VerificationSession
from rlgui.engine.verify.sharing import same_method
from rlgui.errors import InputError
from rlgui.inputs.samples.opening import open_origin
from rlgui.jobs import Job
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import MIN_ENROLMENT, MODEL_VERSION, Settings
from rlgui.store.desk.directory import Directory
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace


def start_session(
    workspace: Workspace,
    origin: SourceSpec,
    settings: Settings,
    device: torch.device,
    operator_error: float | None = None,
    known: Gallery | None = None,
) -> Job[VerificationSession]:
    """Nothing is written unless the files can be used.

    `operator_error` is that of a simulated operator, and `known` has people who are enrolled.
    """
    settings = replace(settings, identify=origin.identify)
    features = tuple(known.first.source["features"]) if known else ()
    enrolment, stream = yield from open_origin(origin, settings.seed, features)
    if operator_error is not None and not stream.has_truth and stream.total:
        cause = "has no column 'subject', from which the simulated operator learns the truth"
        raise InputError(stream.file, cause)
    if known and stream.simulated > known.first.simulated:
        raise InputError(stream.file, "is simulated, and the enrolled people are real")
    source: State = {"origin": asdict(origin), "digest": stream.digest, "total": stream.total}
    source |= {"features": enrolment.features, "context": stream.context_names}
    source |= {"has_truth": stream.has_truth, "made_up": stream.made_up, "timed": stream.timed}
    source |= {"operator_error": operator_error}
    source["gaps"] = bool(known.first.source.get("gaps") if known else enrolment.gaps)
    simulated = known.first.simulated if known else enrolment.simulated or stream.simulated
    shared = known if known and same_method(known.first, settings) else None
    if shared:
        own = {name: getattr(settings, name) for name in ("budget", "strictness", "copies")}
        method = Settings.from_dict(shared.first.settings)
        settings = replace(method, model_version=MODEL_VERSION, **own)
    journal = VerificationJournal(workspace)
    roster_id = shared.first.id if shared else None
    record = journal.start(origin.title, simulated, asdict(settings), source, roster_id)
    if shared:
        journal.flush()
    models = shared or Gallery.new(workspace, record, journal, device)
    if known and not shared:
        yield from _carry_over(workspace, known, models)
    elif enrolment.people:
        yield from models.enrol(enrolment.people)
        give_photos(workspace, models, enrolment.photos)
    session = VerificationSession(workspace, record, models, stream)
    session.commit()
    return session


def resume_session(
    workspace: Workspace, record: SessionRecord, models: Gallery, origin: SourceSpec | None
) -> Job[VerificationSession]:
    """If the stream cannot go on, the prompts can still be answered."""
    session = VerificationSession(workspace, record, models)
    yield from resume_stream(session, origin)
    return session


def resume_stream(session: VerificationSession, origin: SourceSpec | None = None) -> Job[None]:
    resuming = resumed_stream(session.record, session.log, session.tally.seen, origin)
    session.stream = yield from resuming


def give_photos(workspace: Workspace, models: Gallery, photos: dict[str, bytes]) -> None:
    """An enrolment's, to those who have none."""
    directory = Directory(workspace)
    for name, photo in photos.items():
        if not (entry := directory.of_person(models.roster.id_of(name))).photo:
            directory.change(entry.id, photo=photo)


def _carry_over(workspace: Workspace, known: Gallery, models: Gallery) -> Job[None]:
    """Another method needs models of its own. They start from what the others remember."""
    known.commit()
    directory, people = Directory(workspace), {}
    for person in known.enrolled:
        if person in known.roster.names and len(rows := known.remembered(person)) >= MIN_ENROLMENT:
            name = known.roster.as_in_files(person)
            models.roster.id_of(name, directory.of_person(person))
            people[name] = rows
    yield from models.enrol(people)
