"""Answers the Sessions page from the log alone, whichever session is open."""

from rlgui.engine.reid.inspection import view_episode
from rlgui.protocol import events, requests
from rlgui.protocol.exports import SessionKind
from rlgui.store import reports
from rlgui.store.reid.log import ReidLog
from rlgui.store.workspace import Workspace


def answer_query(workspace: Workspace, command: requests.Query) -> events.Event:
    match command:
        case requests.ShowSession(session_id):
            session = reports.get_session(workspace, session_id)
            if session.kind == SessionKind.VERIFY:
                return events.SessionShown(session_id, reports.trends(workspace, session))
            return events.RankingsListed(session_id, (*ReidLog(workspace, session_id).rankings(),))
        case requests.ListEpisodes(session_id, ranking_id):
            episodes = ReidLog(workspace, session_id).episodes(ranking_id)
            return events.EpisodesListed(ranking_id, tuple(episodes))
        case requests.ShowEpisode(session_id, episode_id):
            log, session = (
                ReidLog(workspace, session_id),
                reports.get_session(workspace, session_id),
            )
            return events.EpisodeShown(
                view_episode(log, log.episode(episode_id), session.simulated)
            )
    sessions = reports.list_sessions(workspace)
    return events.SessionsListed(tuple(reports.summarise(workspace, each) for each in sessions))
