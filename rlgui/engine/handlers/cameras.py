"""Handles what a console asks about a camera session's queries, episodes and answers."""

from rlgui.engine.cameras.inspection import view_episode, view_match
from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.engine import Call
from rlgui.errors import NotFound
from rlgui.inputs.video.scenes import scene_of
from rlgui.jobs import Job
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.cards import EpisodeView, MatchView
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord
from rlgui.protocol.requests.cameras import (
    AnswerMatch,
    CardPlace,
    ListEpisodes,
    ListQueries,
    ListRankings,
    MatchAgain,
    MoreFrames,
    SceneView,
    ShowEpisode,
    ShowMatch,
    ShowScene,
    UndoMatch,
)
from rlgui.store.reid.log import ReidLog
from rlgui.store.sessions import get_cameras


def list_queries(call: Call, request: ListQueries) -> Job[list[QueryRecord]]:
    session = yield from _session(call, request.session)
    return [query for query in session.queries.values() if query.revision > request.after]


def show_match(call: Call, request: ShowMatch) -> Job[MatchView | None]:
    session = yield from _session(call, request.session)
    return session.lend(
        call.borrower, request.query, lambda at: view_match(session, at, request.rank)
    )


def answer_match(call: Call, request: AnswerMatch) -> Job[CardPlace]:
    session = yield from _session(call, request.session)
    episode = session.log.episode(request.episode)
    if not (before := session.queries.get(episode.query)):
        raise NotFound("This query has been erased.")
    session.answer(episode, request.answer, call.operator)
    if request.answer != Answer.SKIP and (objection := session.objection(episode)):
        session.warn(f"{objection} Undo takes this answer back.")
    if session.record.source.site:
        return CardPlace(None if before.waiting else episode.query)
    settled = session.queries[episode.query].outcome is not None
    return CardPlace(None if settled and session.waiting else episode.query)


def undo_match(call: Call, request: UndoMatch) -> Job[CardPlace | None]:
    session = yield from _session(call, request.session)
    if not (answer := session.undo(call.operator)):
        return None
    candidate = session.log.episode(answer.episode_id).gallery
    ranking = session.queries[answer.query].best.ranking_id
    return CardPlace(answer.query, session.log.ranks(ranking, [candidate]).get(candidate, 1))


def more_frames(call: Call, request: MoreFrames) -> Job[None]:
    session = yield from _session(call, request.session)
    yield from call.alone(
        session.more_frames(session.log.episode(request.episode)), request.session
    )


def match_again(call: Call, request: MatchAgain) -> Job[None]:
    session = yield from _session(call, request.session)
    session.method.start_over()
    session.playing = True


def list_rankings(call: Call, request: ListRankings) -> list[EpisodeRecord]:
    return ReidLog(call.workspace, request.session).rankings()


def list_episodes(call: Call, request: ListEpisodes) -> list[EpisodeRecord]:
    return ReidLog(call.workspace, request.session).episodes(request.ranking)


def show_episode(call: Call, request: ShowEpisode) -> EpisodeView:
    record = get_cameras(call.workspace, request.session)
    log = ReidLog(call.workspace, request.session)
    return view_episode(log, log.episode(request.episode), record)


def show_scene(call: Call, request: ShowScene) -> SceneView:
    found = ReidLog(call.workspace, request.session).tracklets(request.tracklet)
    if not found or request.frame >= len(found[0].files):
        raise NotFound(f"Session {request.session} has no such frame.")
    image, (at, left, top, width, height), video = scene_of(
        found[0].path / found[0].files[request.frame]
    )
    return SceneView(image, (left - 1, top - 1, width, height), f"{video}, frame {at:,}")


def _session(call: Call, session_id: int) -> Job[CameraSession]:
    if not isinstance(session := (yield from call.sessions.get(session_id)), CameraSession):
        raise NotFound(f"Session {session_id} checks claims, and has no cameras.")
    return session
