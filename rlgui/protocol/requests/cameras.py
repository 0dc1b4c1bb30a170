"""What a console asks about a camera session's queries, episodes and answers."""

from dataclasses import dataclass
from typing import NamedTuple

from rlgui.arrays import Pixels
from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Id, Request
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.cards import EpisodeView, MatchView
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord


class CardPlace(NamedTuple):
    item: int | None = None  # None for the next prompt
    rank: int | None = None  # of a query's candidate


class ListQueries(Request[list[QueryRecord]]):
    """Returns the queries that have changed since a revision."""

    roles, slow = OPERATORS, True
    session: Id
    after: Id = 0


class ShowMatch(Request[MatchView | None]):
    """Returns the card for a query, or without one for the next prompt.

    An open prompt is lent to you.
    """

    roles = OPERATORS
    session: Id
    query: Id | None = None
    rank: Id | None = None


class AnswerMatch(Request[CardPlace]):
    """Answer for an episode's pair. The reply says what to look at next."""

    roles, vital = OPERATORS, True
    session: Id
    episode: Id
    answer: Answer


class UndoMatch(Request[CardPlace | None]):
    """Take back your own latest answer, if you have one."""

    roles, vital = OPERATORS, True
    session: Id


class MoreFrames(Request[None]):
    roles = OPERATORS
    session: Id
    episode: Id


class MatchAgain(Request[None]):
    """Rank anew every query that has no confirmed match."""

    session: Id


class ListRankings(Request[list[EpisodeRecord]]):
    """Each ranking's best candidate, oldest first."""

    roles = OPERATORS
    session: Id


class ListEpisodes(Request[list[EpisodeRecord]]):
    roles = OPERATORS
    session: Id
    ranking: Id


class ShowEpisode(Request[EpisodeView]):
    roles = OPERATORS
    session: Id
    episode: Id


@dataclass(frozen=True)
class SceneView:
    image: Pixels
    box: tuple[float, float, float, float]  # left, top, width and height
    caption: str


class ShowScene(Request[SceneView]):
    """Returns the full frame that one of a tracklet's frames was cut from."""

    roles = OPERATORS
    session: Id
    tracklet: Id
    frame: Id
