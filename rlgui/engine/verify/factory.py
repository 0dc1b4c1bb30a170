"""Starts a verification session, or opens one again."""

from dataclasses import replace
from pathlib import Path

import torch

from rlgui import __version__
from rlgui.arrays import Floats
from rlgui.engine.session import Session
from rlgui.engine.verify.gallery import Gallery
from rlgui.engine.verify.lookup import same_method
from rlgui.engine.verify.session import VerificationSession
from rlgui.errors import InputError, RlguiError
from rlgui.features.passwords import PASSWORD
from rlgui.inputs.modality import modality_of
from rlgui.inputs.samples.feed_rows import renamed_cursors
from rlgui.inputs.samples.origins import open_origin, reopen_stream
from rlgui.jobs import Job
from rlgui.protocol.controls import Controls, check_episodes
from rlgui.protocol.file_options import ColumnRole
from rlgui.protocol.sessions import GalleryRecord, SampleSource, VerificationRecord
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import MIN_ENROLMENT, MODEL_VERSION, Settings
from rlgui.store.directory import Directory
from rlgui.store.journal import now
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace


def start_session(
    workspace: Workspace,
    origin: SourceSpec,
    settings: Settings,
    device: torch.device,
    controls: Controls | None = None,
    operator_error: float | None = None,
    known: Gallery | None = None,
) -> Job[VerificationSession]:
    """Nothing is written unless the files can be used.

    `operator_error` is that of a simulated operator, and `known` has people who are enrolled.
    """
    settings, controls = replace(settings, identify=origin.identify), controls or Controls()
    controls.refuse_unsuited(settings)
    if ColumnRole.EPISODE in origin.roles.values():
        check_episodes(settings)
    enrolled = known.record.features if known else ()
    enrolment, stream = yield from open_origin(origin, settings.seed, enrolled)
    if operator_error is not None and not stream.has_truth and stream.total:
        cause = "has no column 'subject', from which the simulated operator learns the truth"
        raise InputError(stream.file, cause)
    if known and stream.simulated > known.record.simulated:
        raise InputError(stream.file, "is simulated, and the enrolled people are real")
    if (
        (modality := modality_of(enrolment.features))
        and settings.whole_default
        and not origin.identify
    ):
        controls = controls.over(modality.controls)
    if modality and modality.name == PASSWORD:
        if origin.identify or not settings.whole_default:
            raise RlguiError("Passwords need claims, and the whole default profile.")
        settings = replace(settings, passwords=True)
    settings, journal = controls.over(settings), VerificationJournal(workspace)
    if known and same_method(known.record, settings):
        own = {name: getattr(settings, name) for name in ("budget", "strictness", "copies")}
        settings = replace(known.record.settings, model_version=MODEL_VERSION, **own)
        gallery = known
    else:
        described = GalleryRecord(
            journal.session_id,
            simulated=known.record.simulated if known else enrolment.simulated or stream.simulated,
            settings=settings,
            features=enrolment.features,
            modality=modality.name if modality else None,
            phrase=origin.location if origin.kind == "typing" else None,
            roles=origin.roles,
            gaps=known.record.gaps if known else bool(enrolment.gaps),
        )
        gallery = Gallery(workspace, described, journal, device)
    source = SampleSource(
        origin,
        stream.digest,
        stream.total,
        context=tuple(stream.context_names),
        has_truth=stream.has_truth,
        made_up=stream.made_up,
        timed=stream.timed,
        operator_error=operator_error,
    )
    simulated = gallery.record.simulated
    record = VerificationRecord(
        journal.session_id,
        origin.title,
        now(),
        __version__,
        simulated,
        settings,
        source,
        gallery.record,
    )
    journal.start(record)
    people = (
        _carried_over(workspace, known, gallery)
        if known and known is not gallery
        else enrolment.people
    )
    if people:
        yield from gallery.enrol(people)
        gallery.advise_on(people)
        gallery.give_photos(enrolment.photos)
    journal.release()
    session = VerificationSession(workspace, record, gallery, stream)
    session.adjust(replace(controls, budget=None, strictness=None, copies=None))
    workspace.commit()
    return session


def resume_session(
    workspace: Workspace, record: VerificationRecord, gallery: Gallery, origin: SourceSpec | None
) -> Job[VerificationSession]:
    """If the stream cannot go on, the prompts can still be answered."""
    session = VerificationSession(workspace, record, gallery)
    yield from session.resume_stream(origin)
    return session


def relink(session: Session, path: Path) -> Job[None]:
    """Has a session go on in the place to which its stream has moved."""
    assert isinstance(session, VerificationSession)
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    old = session.record.source.origin
    new = replace(old, location=str(path.absolute()))
    stream = yield from reopen_stream(new, session.settings.seed, session.features)
    if stream.digest != (record := session.record).source.digest:
        raise InputError(path, f"is not the table that session {record.id} began with")
    journal = VerificationJournal(session.workspace, record.id)
    if new.kind == "feed" and path.is_file():
        for cursor in renamed_cursors(
            path, Path(old.location).name, new.roles, session.log.cursors()
        ):
            journal.cursor(cursor)
    source = replace(record.source, origin=new, origin_digest=None)
    journal.revise(
        replace(
            record, title=new.title if record.title == old.title else record.title, source=source
        )
    )
    session.read_again()
    playing, session.playing = session.playing, False
    yield from session.resume_stream()
    session.play(playing)


def _carried_over(workspace: Workspace, known: Gallery, new: Gallery) -> dict[str, Floats]:
    """Another method needs models of its own. They start from what the others remember."""
    directory, people = Directory(workspace), {}
    for person in known.enrolled:
        if person in known.members.names and len(rows := known.remembered(person)) >= MIN_ENROLMENT:
            name = known.members.as_in_files(person)
            new.members.id_of(name, directory.of_person(person))
            people[name] = rows
    return people
