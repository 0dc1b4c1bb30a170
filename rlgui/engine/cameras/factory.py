"""Starts a camera session, or opens one again."""

import numpy as np
import torch

from rlgui import __version__
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.preparation import Prepared
from rlgui.engine.cameras.ranker import Ranker
from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.cameras.site_linker import SiteLinker
from rlgui.protocol.reid.settings import GALLERY, QUERY, ReidSettings
from rlgui.protocol.sessions import CameraRecord, CameraSource
from rlgui.store.journal import Journal, now
from rlgui.store.reid.journal import CameraJournal
from rlgui.store.workspace import Workspace


def open_cameras(
    workspace: Workspace,
    record: CameraRecord,
    device: torch.device,
    features: Features | None = None,
) -> CameraSession:
    method = SiteLinker if record.source.site else Ranker
    session = CameraSession(workspace, record, device, method, features)
    if not (session.queries or record.source.site):
        session.warn(*record.source.warnings)
    return session


def start_ranking(workspace: Workspace, prepared: Prepared, device: torch.device) -> CameraSession:
    features, journal = prepared.features, CameraJournal(workspace)
    source = CameraSource(
        (features.name, features.identity),
        total=int(np.sum(prepared.cameras == QUERY)),
        gallery=int(np.sum(prepared.cameras == GALLERY)),
        model=str(prepared.model.absolute()) if prepared.model else None,
        warnings=tuple(prepared.warnings),
        watched=prepared.watched,
    )
    record = _begin(journal, prepared.title, prepared.simulated, prepared.settings, source)
    journal.tracklets(features.tracklets, prepared.cameras)
    journal.calibration(prepared.calibration.state())
    journal.commit()
    return open_cameras(workspace, record, device, features)


def start_site(
    workspace: Workspace,
    simulated: bool,
    settings: ReidSettings,
    features: Features,
    device: torch.device,
    live: bool = False,
) -> CameraSession:
    """It has no footage yet."""
    source = CameraSource((features.name, features.identity), site=True, live=live)
    journal = CameraJournal(workspace)
    record = _begin(journal, "Live cameras" if live else "Case", simulated, settings, source)
    journal.commit()
    features.tracklets = []
    return open_cameras(workspace, record, device, features)


def _begin(
    journal: Journal, title: str, simulated: bool, settings: ReidSettings, source: CameraSource
) -> CameraRecord:
    record = CameraRecord(
        journal.session_id, title, now(), __version__, simulated, settings, source
    )
    journal.start(record)
    return record
