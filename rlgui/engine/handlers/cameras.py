"""Answers from the log alone, whichever sessions are open: lists, episodes and exports."""

from pathlib import Path

from rlgui.drafts import draft_for
from rlgui.engine.cameras.inspection import view_episode
from rlgui.errors import NotFound
from rlgui.inputs.video.scenes import scene_of
from rlgui.jobs import Job, labelled
from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.requests.claims import FetchExport
from rlgui.protocol.requests.consoles import (
    Export,
    ListEpisodes,
    Query,
    ShowEpisode,
    ShowScene,
    ShowSession,
)
from rlgui.store.export.tables import export_log
from rlgui.store.reid.log import ReidLog
from rlgui.store.sessions import get_session, list_sessions, read_trends, summarise
from rlgui.store.workspace import Workspace


def answer_query(workspace: Workspace, query: Query, running: list[int]) -> events.Event:
    match query:
        case ShowSession(session_id):
            session = get_session(workspace, session_id)
            if session.kind == SessionKind.VERIFY:
                return events.SessionShown(session_id, read_trends(workspace, session))
            return events.RankingsListed(session_id, (*ReidLog(workspace, session_id).rankings(),))
        case ListEpisodes(session_id, ranking_id):
            episodes = ReidLog(workspace, session_id).episodes(ranking_id)
            return events.EpisodesListed(ranking_id, tuple(episodes))
        case ShowEpisode(session_id, episode_id):
            session, log = (
                get_session(workspace, session_id),
                ReidLog(workspace, session_id),
            )
            return events.EpisodeShown(view_episode(log, log.episode(episode_id), session))
        case ShowScene(session_id, number, frame):
            found = ReidLog(workspace, session_id).tracklets(number)
            if not found or frame >= len(found[0].files):
                raise NotFound(f"Session {session_id} has no such frame.")
            image, (at, left, top, *size), name = scene_of(found[0].path / found[0].files[frame])
            box = left - 1, top - 1, size[0], size[1]
            return events.SceneShown(
                (session_id, number, frame), image, box, f"{name}, frame {at:,}"
            )
    summaries = (summarise(workspace, each) for each in list_sessions(workspace))
    return events.SessionsListed(tuple(summaries), tuple(running))


def export(workspace: Workspace, request: Export, emit: events.Emit) -> Job[None]:
    yield from labelled("Exporting", export_log(workspace, **vars(request)))
    emit(events.Notice(f"Exported the {request.table or 'report'} to {request.path}", "done"))


def fetch_export(workspace: Workspace, request: FetchExport) -> Job[bytes]:
    """By way of a draft in the workspace, which an erasure or the next opening would clear."""
    with draft_for(workspace.path / "export") as folder:
        path = Path(folder, f"export.{request.format}")
        shares = export_log(workspace, path, request.table, request.session, request.selection)
        yield from labelled("Exporting", shares)
        return path.read_bytes()
