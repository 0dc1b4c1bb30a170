"""Matches two cameras without a window."""

import time
from collections.abc import Iterable

from rlgui.engine.reid.preparation import prepare
from rlgui.engine.reid.session import ReviewSession
from rlgui.engine.reid.watching import Watcher
from rlgui.engine.upkeep import Upkeep
from rlgui.engine.verify.headless import Run
from rlgui.jobs import Job, Progress, reported_as, unless
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import ReidControls, ReidSettings
from rlgui.store.export.writers import WriteRow, writing_data
from rlgui.store.reid.export import MATCH_COLUMNS, match_rows
from rlgui.store.workspace import Workspace


def match_cameras(
    workspace: Workspace, source: Cameras, settings: ReidSettings, controls: ReidControls, run: Run
) -> Job[ReviewSession]:
    """A followed session that goes on takes `controls`, and keeps the rest of its settings."""
    opening = _open(workspace, source, settings, controls, run)
    # As in `verify_stream`, only a live output waits for the session.
    opened = (yield from opening) if source.follow else None
    with writing_data(run.out, MATCH_COLUMNS, source.follow) as write:
        session = opened or (yield from opening)
        watcher, upkeep = Watcher(session, run.warn), Upkeep(workspace)
        _write(session, session.queries, write)
        while not run.stop.is_set():
            if waiting := session.unmatched:
                progress = Progress(
                    "Matching", len(session.queries) / session.record.source["total"]
                )
                yield from reported_as(progress, session.match(waiting[0]))
                _write(session, waiting[:1], write)
            elif not watcher:
                break
            elif upkeep.due():
                if session.record.id in upkeep.run():
                    session = ReviewSession.resume(workspace, session.record.id, run.device)
                    watcher = Watcher(session, run.warn)
                for warning in workspace.take_warnings():
                    run.warn(warning)
            elif watcher.due():
                yield from watcher.take_in()
            else:
                yield Progress("Watching")
                time.sleep(0.05)
    return session


def _open(
    workspace: Workspace, source: Cameras, settings: ReidSettings, controls: ReidControls, run: Run
) -> Job[ReviewSession]:
    if not run.fresh and (earlier := ReviewSession.earlier(workspace, source)):
        run.warn(f"going on with session {earlier} and its method; --fresh starts a new one")
        session = ReviewSession.resume(workspace, earlier, run.device)
        for warning in session.upgrade_warnings:
            run.warn(warning)
        session.adjust(controls)
        return session
    preparing = prepare(workspace, source, controls.over(settings), run.device)
    prepared = yield from unless(run.stop, preparing)
    for warning in prepared.warnings:
        run.warn(warning)
    return ReviewSession.start(workspace, prepared, run.device)


def _write(session: ReviewSession, queries: Iterable[int], write: WriteRow) -> None:
    for query in queries:
        for row in match_rows(session.log, session.queries[query]):
            write(row[: len(MATCH_COLUMNS)])
