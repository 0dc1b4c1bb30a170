"""Brings cameras or footage to the session that should have them, which may be a new one."""

from rlgui.engine.cameras.factory import start_ranking, start_site
from rlgui.engine.cameras.features import ARRAYS, Features
from rlgui.engine.cameras.ingest import Intake, take_in
from rlgui.engine.cameras.preparation import first_split, prepare, watched_folders
from rlgui.engine.cameras.site_linker import linker_of
from rlgui.engine.cases.linked import describe_case
from rlgui.engine.session import Session
from rlgui.engine.sessions import Sessions
from rlgui.engine.tasks import SITES
from rlgui.errors import RlguiError
from rlgui.inputs.cameras.truth import people_in, read_truth
from rlgui.jobs import Job, aside
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.cameras import Benchmark
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.requests.sessions import StartCameras
from rlgui.reid.space import FEW_TRACKLETS
from rlgui.store.reid.site_log import the_case
from rlgui.store.sessions import list_cameras


def start_or_go_on(
    sessions: Sessions, request: StartCameras, open_id: int | None
) -> Job[tuple[Session, bool]]:
    """Also says whether it is an earlier session on the same watched folders.

    Footage goes into the session that the console has open, if that is a site.
    """
    source, workspace = request.source, sessions.workspace
    if isinstance(source, Footage):
        return (yield from _add_footage(sessions, source, request, open_id)), False
    if isinstance(source, Benchmark):
        source = yield from first_split(workspace, source)
    watched = () if request.fresh else watched_folders(source)
    if earlier := [
        each for each in list_cameras(workspace) if watched and each.source.watched == watched
    ]:
        session = yield from sessions.get(earlier[-1].id)
        session.adjust(request.controls)
        return session, True
    prepared = yield from prepare(
        workspace, source, request.controls.over(request.settings), sessions.device
    )
    session = start_ranking(workspace, prepared, sessions.device)
    sessions.open[session.record.id] = session
    return session, False


def _add_footage(
    sessions: Sessions, footage: Footage, request: StartCameras, open_id: int | None
) -> Job[Session]:
    if footage.session is not None:
        if request.fresh:
            raise RlguiError("Give either --session or --fresh.")
        open_id = the_case(sessions.workspace, footage.session).id
    truth = read_truth(footage.truth, footage.truth_roles) if footage.truth else {}
    cuts = sessions.workspace.located("footage")
    device, warn = Device(sessions.device.type), sessions.workspace.notices.add
    intake = yield from aside(take_in(footage, cuts, device, warn))
    people = [
        people_in(each.camera, each.tracklets, truth, footage.truth)
        for each in intake.batches
        if footage.truth
    ]

    def join() -> Job[Session]:
        session = yield from _site_for(sessions, intake, footage, request, open_id)
        yield from linker_of(session).add(intake, people)
        describe_case(sessions, session.record.id, footage.name, footage.reference)
        session.adjust(request.controls)
        session.warn(*intake.warnings)
        if 0 < (session.record.source.total or 0) < 2 * FEW_TRACKLETS:
            session.warn(
                f"With under {2 * FEW_TRACKLETS} tracklets in all, expect few of them to be linked."
            )
        return session

    return (yield from sessions.turns.alone(SITES, join()))


def _site_for(
    sessions: Sessions,
    intake: Intake,
    footage: Footage,
    request: StartCameras,
    open_id: int | None,
) -> Job[Session]:
    workspace, device, encoder = sessions.workspace, sessions.device, footage.encoder
    sites = [
        s for s in list_cameras(workspace) if s.source.site and s.simulated == intake.simulated
    ]
    # Footage goes among live cameras' sightings only if their case is asked for by its number.
    sites = [each for each in sites if not each.source.live or each.id == footage.session]
    tracklets = [each for batch in intake.batches for each in batch.tracklets]
    sites.sort(key=lambda each: each.id == open_id)
    earlier = sites[-1] if sites and not request.fresh else None
    if footage.session not in (None, earlier and earlier.id):
        raise RlguiError("Simulated footage and real footage cannot be in one case.")
    if earlier and not tracklets:
        return (yield from sessions.get(earlier.id))
    if earlier and encoder is None and all(each.files for each in tracklets):
        encoder = None if (name := earlier.source.encoder[0]) == ARRAYS else name
    features = yield from Features.open(tracklets, encoder, device, workspace)
    if earlier is None:
        settings = request.controls.over(request.settings)
        session = start_site(workspace, intake.simulated, settings, features, device)
        sessions.open[session.record.id] = session
        return session
    if features.identity != (theirs := earlier.source.encoder[1]):
        raise RlguiError(
            f"Case {earlier.id} uses the encoder {theirs}, and this footage would "
            f"use {features.identity}. Give the same encoder, or start another case with --fresh."
        )
    return (yield from sessions.get(earlier.id))
