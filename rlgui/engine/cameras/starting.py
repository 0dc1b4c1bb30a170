"""Brings footage to the workspace's site, or to a new one."""

from pathlib import Path
from typing import TYPE_CHECKING

from rlgui.engine.cameras.features import ARRAYS, Features
from rlgui.engine.cameras.ingest import Batch, Intake, take_in
from rlgui.engine.cameras.site import SiteSession
from rlgui.engine.cameras.site_running import RunningSite
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.tables.named_columns import read_rows
from rlgui.jobs import Job, aside
from rlgui.names import tidy_name
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.requests.consoles import StartCameras
from rlgui.protocol.requests.identities import SITE
from rlgui.reid.space import FEW_TRACKLETS
from rlgui.store.sessions import list_sessions

if TYPE_CHECKING:
    from rlgui.engine.sessions import Sessions


def add_footage(sessions: "Sessions", footage: Footage, request: StartCameras) -> Job[RunningSite]:
    workspace = sessions.workspace
    truth = _read_truth(footage.truth) if footage.truth else None
    intake = yield from aside(
        take_in(footage, workspace.located("footage"), Device(sessions.device.type))
    )
    people = [_people(batch, truth, footage.truth) for batch in intake.batches] if truth else []

    def join() -> Job[RunningSite]:
        running = yield from _site_for(sessions, intake, footage.encoder, request)
        numbers = yield from running.session.add(intake)
        told = zip(numbers, people, strict=False)
        answers = {at: who for each in told for at, who in zip(*each, strict=True)}
        running.added(list(zip(intake.batches, numbers, strict=True)), answers)
        running.adjust(request.controls)
        few = [f"With under {2 * FEW_TRACKLETS} tracklets in all, expect few of them to be linked."]
        running.notify_all(
            intake.warnings + few * (running.record.source["total"] < 2 * FEW_TRACKLETS)
        )
        return running

    return (yield from sessions.turns.alone(SITE, join()))


def _site_for(
    sessions: "Sessions", intake: Intake, encoder: str | None, request: StartCameras
) -> Job[RunningSite]:
    workspace, device = sessions.workspace, sessions.device
    sites = [
        s for s in list_sessions(workspace) if SITE in s.source and s.simulated == intake.simulated
    ]
    tracklets = [each for batch in intake.batches for each in batch.tracklets]
    earlier = sites[-1] if sites and not request.fresh else None
    if earlier and encoder is None and all(each.files for each in tracklets):
        encoder = None if (name := earlier.source["encoder"][0]) == ARRAYS else name
    features = yield from Features.open(tracklets, encoder, device, workspace)
    if earlier is None:
        settings = request.controls.over(request.settings)
        running = RunningSite(
            SiteSession.start(workspace, intake.simulated, settings, features, device),
            sessions.turns,
        )
        sessions.open[running.record.id] = running
        return running
    if features.identity != (theirs := earlier.source["encoder"][1]):
        raise RlguiError(
            f"The cameras of session {earlier.id} use the encoder {theirs}, and this footage would "
            f"use {features.identity}. Give the same encoder, or start another site with --fresh."
        )
    found = yield from sessions.get(earlier.id)
    assert isinstance(found, RunningSite)
    return found


def _read_truth(path: Path) -> dict[tuple[str, str], str]:
    truth: dict[tuple[str, str], str] = {}
    for row, cells in read_rows(path, ("camera", "tracklet", "person")):
        camera, tracklet, person = map(tidy_name, cells)
        if not person or truth.setdefault((camera, _without_zeros(tracklet)), person) != person:
            raise InputError(path, f"'{camera}/{tracklet}' needs one person", row)
    if not truth:
        raise InputError(path, "has a header but no rows")
    return truth


def _people(batch: Batch, truth: dict[tuple[str, str], str], path: Path | None) -> list[str]:
    try:
        return [truth[batch.camera, _without_zeros(tidy_name(t.name))] for t in batch.tracklets]
    except KeyError as error:
        raise InputError(str(path), f"has no row for '{'/'.join(error.args[0])}'") from None


def _without_zeros(name: str) -> str:
    """A spreadsheet saves 0007 as 7."""
    return name.lstrip("0") or "0" if name.isdecimal() else name
