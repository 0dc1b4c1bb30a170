"""Answers the Sessions page from the log alone, whichever session is open."""

from rlgui.session import commands, events
from rlgui.session.reid.inspection import view_episode
from rlgui.store import reports
from rlgui.store.choices import SessionKind
from rlgui.store.reid.log import ReidLog
from rlgui.store.workspace import Workspace


def look_up(workspace: Workspace, command: commands.Lookup) -> events.Event:
    match command:
        case commands.ShowSession(session_id):
            session = reports.get_session(workspace, session_id)
            if session.kind == SessionKind.VERIFY:
                return events.SessionShown(session_id, reports.trends(workspace, session))
            return events.RankingsListed(session_id, (*ReidLog(workspace, session_id).rankings(),))
        case commands.ListEpisodes(session_id, ranking_id):
            episodes = ReidLog(workspace, session_id).episodes(ranking_id)
            return events.EpisodesListed(ranking_id, tuple(episodes))
        case commands.Replay(session_id, episode_id):
            log, session = (
                ReidLog(workspace, session_id),
                reports.get_session(workspace, session_id),
            )
            return events.ReplayShown(view_episode(log, log.episode(episode_id), session.simulated))
    sessions = reports.list_sessions(workspace)
    return events.SessionsListed(tuple(reports.summarise(workspace, each) for each in sessions))
