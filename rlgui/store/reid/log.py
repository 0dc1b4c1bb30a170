"""Reads a re-identification session back from the log."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, and_, exists, func, select, true

from rlgui.arrays import Ints, State
from rlgui.errors import NotFound, WorkspaceError
from rlgui.protocol.records import ERASED_NAME, Answer, Tally
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.cards import CANDIDATES_SHOWN
from rlgui.protocol.reid.records import AnswerRecord, EpisodeRecord, QueryRecord, Reason
from rlgui.protocol.reid.settings import ERASED, GALLERY
from rlgui.protocol.reid.steps import STEP, Action, Steps
from rlgui.store.conditions import STANDS
from rlgui.store.packing import unpack
from rlgui.store.schema import (
    answers,
    calibrations,
    episodes,
    events,
    footage,
    prompts,
    rankings,
    sightings,
    tracklets,
    verdicts,
)
from rlgui.store.sessions import get_cameras
from rlgui.store.workspace import Workspace

QUERIES, CANDIDATES = tracklets.alias(), tracklets.alias()
AS_RANKED = episodes.c.event_id == episodes.c.ranking_id


def numbered(side: Any, number: ColumnElement[int]) -> ColumnElement[bool]:
    """Joins a ranking to one of its session's tracklets."""
    return and_(side.c.session_id == rankings.c.session_id, side.c.number == number)


def name_of(side: Any) -> Any:
    """Names a tracklet. At a site its camera comes first, because cameras share names."""
    camera = select(footage.c.camera).join_from(sightings, footage).correlate(side)
    camera = camera.where(
        sightings.c.session_id == side.c.session_id, sightings.c.number == side.c.number
    )
    return (
        func.coalesce(camera.where(side.c.camera != ERASED).scalar_subquery() + "/", "")
        + side.c.name
    )


_EPISODES = select(
    *episodes.c["id", "ranking_id", "gallery", "rank", "score", "decision", "images"],
    events.c.at,
    rankings.c.query,
    name_of(QUERIES).label("query_name"),
    name_of(CANDIDATES).label("gallery_name"),
    (~AS_RANKED).label("prolonged"),
).select_from(
    rankings.join(episodes, episodes.c.ranking_id == rankings.c.id)
    .join(events, events.c.id == episodes.c.event_id)
    .join(QUERIES, numbered(QUERIES, rankings.c.query))
    .join(CANDIDATES, numbered(CANDIDATES, episodes.c.gallery))
)
_later = rankings.alias()
_LATEST = ~exists().where(
    _later.c.session_id == rankings.c.session_id,
    _later.c.query == rankings.c.query,
    _later.c.id > rankings.c.id,
)


class ReidLog:
    def __init__(self, workspace: Workspace, session_id: int) -> None:
        self._workspace = workspace
        self._session_id = session_id
        self._mine = rankings.c.session_id == session_id

    def tracklets(self, number: int | None = None) -> list[Tracklet]:
        which = true() if number is None else tracklets.c.number == number
        query = select(tracklets).where(tracklets.c.session_id == self._session_id, which)
        found, located = [], cache(lambda folder: str(self._workspace.located(folder)))
        for row in self._workspace.read(query.order_by(tracklets.c.number)):
            content: State = {name: tuple(row.content[name]) for name in ("files", "digests")}
            content |= {name: held for name, held in row.content.items() if "array" in name}
            found.append(Tracklet(located(row.folder), row.name, row.length, **content))
        return found

    def cameras(self, first: int = 0) -> Ints:
        """Returns each tracklet's, from that number on."""
        which = tracklets.c.session_id == self._session_id, tracklets.c.number >= first
        query = select(tracklets.c.camera).where(*which).order_by(tracklets.c.number)
        return np.array([row.camera for row in self._workspace.read(query)], np.intp)

    def size(self, ranking_id: int) -> int:
        """Returns that of the gallery at the time."""
        query = select(func.max(episodes.c.rank)).where(episodes.c.ranking_id == ranking_id)
        return int(self._workspace.read(query)[0][0])

    def calibration(self) -> State | None:
        """Returns None after an erasure."""
        query = select(calibrations.c.state).where(calibrations.c.session_id == self._session_id)
        try:
            return next((unpack(row.state) for row in self._workspace.read(query)), None)
        except ValueError as error:
            raise WorkspaceError(f"Session {self._session_id}'s metric is damaged.") from error

    def episode(self, episode_id: int) -> EpisodeRecord:
        if not (found := self._episodes(episodes.c.id == episode_id)):
            raise NotFound(f"Session {self._session_id} has no episode {episode_id}.")
        return found[0]

    def steps(self, episode_id: int) -> Steps:
        return self.steps_between(episode_id, episode_id)[episode_id]

    def steps_between(self, first: int, last: int) -> dict[int, Steps]:
        query = select(*episodes.c["id", "steps"]).where(episodes.c.id.between(first, last))
        return {row.id: np.frombuffer(row.steps, STEP) for row in self._workspace.read(query)}

    def episodes(self, ranking_id: int, first: int = 1, last: int = 2**62) -> list[EpisodeRecord]:
        """Returns those of these ranks, each before its prolongations."""
        return self._episodes(rankings.c.id == ranking_id, episodes.c.rank.between(first, last))

    def candidates(self, ranking_id: int, first: int, last: int) -> list[EpisodeRecord]:
        """The newest episode of each of these ranks."""
        return list({each.rank: each for each in self.episodes(ranking_id, first, last)}.values())

    def page(self, ranking_id: int, rank: int) -> list[EpisodeRecord]:
        """Returns the candidates that the card shows together with this rank."""
        first = rank - (rank - 1) % CANDIDATES_SHOWN
        return self.candidates(ranking_id, first, first + CANDIDATES_SHOWN - 1)

    def ranks(self, ranking_id: int, gallery: list[int]) -> dict[int, int]:
        which = episodes.c.ranking_id == ranking_id, episodes.c.gallery.in_(gallery)
        rows = self._workspace.read(select(*episodes.c["gallery", "rank"]).where(*which))
        return {row.gallery: row.rank for row in rows}

    def rankings(self) -> list[EpisodeRecord]:
        """Returns each ranking's best candidate, oldest first."""
        return self._episodes(episodes.c.rank == 1, AS_RANKED)

    def answers(self, query: int | None = None) -> list[AnswerRecord]:
        """Returns those that stand, oldest first."""
        statement = (
            select(*answers.c["id", "episode_id", "answer", "operator"], rankings.c.query)
            .add_columns(*verdicts.c["gallery", "same"])
            .select_from(answers.join(episodes).join(rankings).outerjoin(verdicts))
            .where(answers.c.session_id == self._session_id, STANDS, _only(query))
        )
        found: dict[int, AnswerRecord] = {}
        for row in self._workspace.read(statement.order_by(answers.c.id, verdicts.c.gallery)):
            blank = AnswerRecord(
                row.id, row.episode_id, row.query, Answer(row.answer), row.operator, {}
            )
            record = found.setdefault(row.id, blank)
            if row.gallery is not None:
                record.verdicts[row.gallery] = row.same
        return list(found.values())

    def queries(self, query: int | None = None) -> dict[int, QueryRecord]:
        """Returns those that have been ranked, by number: all of them, or one."""
        given = defaultdict(list)
        for answer in self.answers(query):
            given[answer.query].append(answer)
        names = self._names(given) if given else {}
        asked = select(func.max(prompts.c.id)).where(
            prompts.c.session_id == self._session_id, prompts.c.query == rankings.c.query
        )
        about = *rankings.c["query", "images", "doubt", "reason"], asked.scalar_subquery()
        rows = self._workspace.read(select(*about).where(self._mine, _LATEST, _only(query)))
        bests = self._episodes(episodes.c.rank == 1, AS_RANKED, _LATEST, _only(query))
        best, found = {episode.query: episode for episode in bests}, {}
        for number, images, doubt, reason, prompt in sorted(rows):
            if best[number].query_name != ERASED_NAME:
                theirs = given.get(number, [])
                said, confirmed, outcome = _settle(theirs, names, self._gallery_size)
                if self.is_site:
                    # Each of its prompts is about one pair, and any answer closes it.
                    outcome = next((a.answer for a in theirs[::-1] if a.id > (prompt or 0)), None)
                found[number] = QueryRecord(
                    best=best[number],
                    images=images,
                    doubt=doubt,
                    reason=Reason(reason),
                    asked=prompt is not None,
                    verdicts=said,
                    confirmed=confirmed,
                    outcome=outcome,
                    judged=self._judged(theirs[0], best[number]) if theirs else None,
                )
        return found

    @cached_property
    def is_site(self) -> bool:
        return get_cameras(self._workspace, self._session_id).source.site

    def prompt_count(self) -> int:
        query = select(func.count()).where(prompts.c.session_id == self._session_id)
        return int(self._workspace.read(query)[0][0])

    def prompt_members(self, query: int) -> list[list[int]]:
        """Returns the sightings on either side of a site's latest prompt on this query."""
        which = prompts.c.session_id == self._session_id, prompts.c.query == query
        latest = select(prompts.c.members).where(*which).order_by(prompts.c.id.desc()).limit(1)
        return next((row.members or [] for row in self._workspace.read(latest)), [])

    def confirmed_sides(self) -> dict[int, tuple[list[int], list[int]]]:
        """Returns both sides of each of a site's prompts whose Yes stands, by that answer."""
        answered = answers.join(episodes).join(rankings)
        its_own = (
            select(func.min(prompts.c.id)).where(prompts.c.id > rankings.c.id).correlate(rankings)
        )
        query = select(
            answers.c.id, prompts.c.members, rankings.c.query, episodes.c.gallery
        ).select_from(answered.join(prompts, prompts.c.id == its_own.scalar_subquery()))
        said_yes = answers.c.answer == Answer.YES.value
        rows = self._workspace.read(query.where(self._mine, said_yes, STANDS))
        return {
            answer: (sides[0], sides[1])
            for answer, sides, first, second in rows
            if sides and (sides[0][0], sides[1][0]) == (first, second)
        }

    def _judged(self, first: AnswerRecord, best: EpisodeRecord) -> EpisodeRecord | None:
        if first.episode_id >= best.id:
            return None
        return self.episodes(self.episode(first.episode_id).ranking_id, 1, 1)[0]

    def _names(self, given: dict[int, list[AnswerRecord]]) -> dict[int, str]:
        """Of the candidates that these answers are about."""
        judged = (
            select(verdicts.c.gallery).join(answers).where(answers.c.session_id == self._session_id)
        )
        wanted = next(iter(given.values())) if len(given) == 1 else None
        numbers = judged if wanted is None else [at for each in wanted for at in each.verdicts]
        which = tracklets.c.session_id == self._session_id, tracklets.c.number.in_(numbers)
        query = select(tracklets.c.number, name_of(tracklets)).where(
            *which, tracklets.c.camera != ERASED
        )
        return {row[0]: row[1] for row in self._workspace.read(query)}

    def _gallery_size(self) -> int:
        which = tracklets.c.session_id == self._session_id, tracklets.c.camera == GALLERY
        return (
            0
            if self.is_site
            else int(self._workspace.read(select(func.count()).where(*which))[0][0])
        )

    def _episodes(self, *where: ColumnElement[bool]) -> list[EpisodeRecord]:
        order = rankings.c.id, episodes.c.rank, episodes.c.id
        rows = self._workspace.read(_EPISODES.where(self._mine, *where).order_by(*order))
        fields: list[State] = [
            row._asdict() | {"decision": Action[row.decision.upper()]} for row in rows
        ]
        return [EpisodeRecord(**each) for each in fields]


def review_tally(queries: Iterable[QueryRecord]) -> Tally:
    counts = [(1, query.asked, query.waiting, query.corrected) for query in queries]
    return Tally(*map(sum, zip(*counts, strict=True)))


def _only(query: int | None) -> ColumnElement[bool]:
    return true() if query is None else rankings.c.query == query


def _settle(
    given: list[AnswerRecord], names: dict[int, str], gallery_size: Callable[[], int]
) -> tuple[dict[int, bool], tuple[str, ...], Answer | None]:
    """A later verdict on a pair replaces an earlier one. A No alone leaves the query open."""
    said = {gallery: same for answer in given for gallery, same in answer.verdicts.items()}
    confirmed = tuple(names[gallery] for gallery, same in said.items() if same and gallery in names)
    kinds = {answer.answer for answer in given}
    if confirmed:
        return said, confirmed, Answer.YES
    if Answer.NONE in kinds or (said and len(said) == gallery_size()):
        return said, confirmed, Answer.NONE
    return said, confirmed, Answer.SKIP if Answer.SKIP in kinds else None
