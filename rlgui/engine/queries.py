"""Answers from the log alone, whichever sessions are open: lists, episodes and exports."""

from pathlib import Path

from rlgui.drafts import draft_for
from rlgui.engine.reid.inspection import view_episode
from rlgui.errors import NotFound
from rlgui.inputs.video.scenes import scene_of
from rlgui.jobs import Job, labelled
from rlgui.protocol import calls, events, requests
from rlgui.protocol.exports import SessionKind
from rlgui.store import reports
from rlgui.store.export.tables import export_log
from rlgui.store.reid.log import ReidLog
from rlgui.store.workspace import Workspace


def answer_query(workspace: Workspace, query: requests.Query, running: list[int]) -> events.Event:
    match query:
        case requests.ShowSession(session_id):
            session = reports.get_session(workspace, session_id)
            if session.kind == SessionKind.VERIFY:
                return events.SessionShown(session_id, reports.trends(workspace, session))
            return events.RankingsListed(session_id, (*ReidLog(workspace, session_id).rankings(),))
        case requests.ListEpisodes(session_id, ranking_id):
            episodes = ReidLog(workspace, session_id).episodes(ranking_id)
            return events.EpisodesListed(ranking_id, tuple(episodes))
        case requests.ShowEpisode(session_id, episode_id):
            session, log = (
                reports.get_session(workspace, session_id),
                ReidLog(workspace, session_id),
            )
            return events.EpisodeShown(view_episode(log, log.episode(episode_id), session))
        case requests.ShowScene(session_id, number, frame):
            found = ReidLog(workspace, session_id).tracklets(number)
            if not found or frame >= len(found[0].files):
                raise NotFound(f"Session {session_id} has no such frame.")
            image, (at, left, top, *size), name = scene_of(found[0].path / found[0].files[frame])
            box = left - 1, top - 1, size[0], size[1]
            return events.SceneShown(
                (session_id, number, frame), image, box, f"{name}, frame {at:,}"
            )
    summaries = (reports.summarise(workspace, each) for each in reports.list_sessions(workspace))
    return events.SessionsListed(tuple(summaries), tuple(running))


def export(workspace: Workspace, request: requests.Export, emit: events.Emit) -> Job[None]:
    yield from labelled("Exporting", export_log(workspace, **vars(request)))
    emit(events.Notice(f"Exported the {request.table or 'report'} to {request.path}", "done"))


def fetch_export(workspace: Workspace, request: calls.FetchExport) -> Job[bytes]:
    """By way of a draft in the workspace, which an erasure or the next opening would clear."""
    with draft_for(workspace.path / "export") as folder:
        path = Path(folder, f"export.{request.format}")
        shares = export_log(workspace, path, request.table, request.session, request.selection)
        yield from labelled("Exporting", shares)
        return path.read_bytes()
