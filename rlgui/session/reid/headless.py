"""Matches two cameras without a window."""

from pathlib import Path

import torch

from rlgui.jobs import Job, Progress, reported_as
from rlgui.reid.settings import ReidSettings
from rlgui.session.reid.preparation import prepare
from rlgui.session.reid.review import ReviewSession
from rlgui.sources.tracklet import Cameras
from rlgui.store.reid.export import MATCH_COLUMNS, match_pages
from rlgui.store.workspace import Workspace
from rlgui.store.writers import DATA_CSV, writing


def match_cameras(
    workspace: Workspace, source: Cameras, out: Path, settings: ReidSettings, device: torch.device
) -> Job[ReviewSession]:
    # Opened first, so that an output that cannot be written costs no run.
    with writing(out, MATCH_COLUMNS, DATA_CSV) as write:
        prepared = yield from prepare(workspace, source, settings, device)
        session = ReviewSession.start(workspace, prepared, device)
        for query in session.unmatched:
            progress = Progress("Matching", query / session.record.source["total"])
            yield from reported_as(progress, session.match(query))
        for rows, done in match_pages(workspace, session.record):
            for row in rows:
                write(row[: len(MATCH_COLUMNS)])
            yield Progress("Writing", done)
    return session
