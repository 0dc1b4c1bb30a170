"""The rows of the tables that a re-identification session exports."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlalchemy import select

from rlgui.protocol.exports import LogTable
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord
from rlgui.protocol.reid.steps import Action
from rlgui.protocol.sessions import SessionRecord
from rlgui.store.export.writers import Page, Plain
from rlgui.store.reid.constraints import LoggedConstraints
from rlgui.store.reid.log import CANDIDATES, QUERIES, ReidLog, name_of, numbered
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.schema import answers, episodes, events, rankings, undos, verdicts
from rlgui.store.workspace import Workspace

MATCH_COLUMNS = ("query", "gallery", "rank", "score", "decision", "images")
COLUMNS = {
    LogTable.MATCHES: (*MATCH_COLUMNS, "answer", "episode", "time"),
    LogTable.EPISODES: (
        *("episode", "time", "query", "gallery", "rank", "more_frames", "step"),
        *("query_frame", "gallery_frame", *(f"q_{action.label}" for action in Action)),
        *("action", "weight", "score"),
    ),
    LogTable.REVIEWS: (
        *("answer_id", "time", "undone_time", "query", "gallery", "answer", "operator", "episode"),
    ),
    LogTable.IDENTITIES: (
        "identity",
        "camera",
        "tracklet",
        "contradicted",
        "path",
        "name",
        "start",
        "end",
        "began",
        "suggested",
    ),
}


def match_rows(log: ReidLog, query: QueryRecord) -> list[Sequence[object]]:
    """Returns the query's latest ranking, as it was made."""
    said = {g: (Answer.YES if same else Answer.NO).value for g, same in query.verdicts.items()}
    return [
        (*_match(episode), said.get(episode.gallery), episode.id, Plain(episode.at))
        for episode in log.episodes(query.best.ranking_id)
        if not episode.prolonged
    ]


def match_pages(workspace: Workspace, session: SessionRecord) -> Iterator[Page]:
    log = ReidLog(workspace, session.id)
    queries = log.queries().values()
    for done, query in enumerate(queries, 1):
        yield Page(match_rows(log, query), done / len(queries))


def episode_pages(workspace: Workspace, session: SessionRecord) -> Iterator[Page]:
    log = ReidLog(workspace, session.id)
    # A frame is named by its file, or in an array by its row.
    frames = [each.files or range(1, each.length + 1) for each in log.tracklets()]
    ranked = log.rankings()
    for done, best in enumerate(ranked, 1):
        records = log.episodes(best.ranking_id)
        steps = log.steps_between(best.id, best.id + records[-1].rank - 1)
        rows: list[Sequence[object]] = []
        for each in records:
            about = each.id, Plain(each.at), *_match(each)[:3], each.prolonged
            course = log.steps(each.id) if each.prolonged else steps[each.id]
            for number, (query, gallery, q, action, *rest) in enumerate(course.tolist(), 1):
                seen = frames[each.query][query], frames[each.gallery][gallery]
                rows.append((*about, number, *seen, *q.tolist(), Action(action).label, *rest))
        yield Page(rows, done / len(ranked))


def review_pages(workspace: Workspace, session: SessionRecord) -> Iterator[Page]:
    undone = events.alias()
    query = (
        select(answers.c.id, events.c.at, undone.c.at, name_of(QUERIES), name_of(CANDIDATES))
        .add_columns(*answers.c["answer", "operator", "episode_id"])
        .select_from(
            answers.join(episodes)
            .join(rankings)
            .join(events, events.c.id == answers.c.id)
            .join(QUERIES, numbered(QUERIES, rankings.c.query))
            .outerjoin(verdicts, verdicts.c.answer_id == answers.c.id)
            .outerjoin(CANDIDATES, numbered(CANDIDATES, verdicts.c.gallery))
            .outerjoin(undos, undos.c.answer_id == answers.c.id)
            .outerjoin(undone, undone.c.id == undos.c.id)
        )
        .where(answers.c.session_id == session.id)
        .order_by(answers.c.id, verdicts.c.gallery)
    )
    rows = workspace.read(query)
    yield Page([(row[0], Plain(row[1]), row[2] and Plain(row[2]), *row[3:]) for row in rows], 1)


def identity_pages(workspace: Workspace, session: SessionRecord) -> Iterator[Page]:
    """Yields every identity that holds one of the session's tracklets, with all its members."""
    log, rows = ReidLog(workspace, session.id), list[Sequence[object]]()
    tracklets = log.tracklets()
    if log.is_site:
        site = SiteLog(workspace, session.id)
        names, suggested = site.names(), site.suggested_names()
        for seen in site.sightings():
            about = (
                seen.identity,
                seen.camera,
                seen.tracklet,
                False,
                str(tracklets[seen.number].path),
            )
            when = seen.start, seen.end, seen.began and Plain(seen.began)
            rows.append((*about, names.get(seen.identity), *when, suggested.get(seen.identity)))
    else:
        constraints = LoggedConstraints(workspace, session.simulated)
        for group in constraints.groups({each.key for each in tracklets}):
            for path in map(Path, group.members):
                known = (
                    group.number,
                    path.parent.name,
                    path.name,
                    bool(group.contradiction),
                    str(path),
                )
                rows.append((*known, None, None, None, None, None))
    yield Page(rows, 1)


PAGES = {
    LogTable.MATCHES: match_pages,
    LogTable.EPISODES: episode_pages,
    LogTable.REVIEWS: review_pages,
    LogTable.IDENTITIES: identity_pages,
}


def _match(episode: EpisodeRecord) -> Sequence[object]:
    names = episode.query_name, episode.gallery_name
    return (*names, episode.rank, episode.score, episode.decision.label, episode.images)
