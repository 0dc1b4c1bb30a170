"""What the log holds of re-identification, as plain immutable values."""

from dataclasses import dataclass, field
from enum import StrEnum

from rlgui.protocol.records import Answer
from rlgui.protocol.reid.steps import Action


class Reason(StrEnum):
    TIMEOUT = "timeout"
    MARGIN = "margin"
    CLOSE = "close"
    STRANGER = "stranger"  # this and the next are in the logs of earlier releases
    CONTESTED = "contested"
    MERGE = "merge"
    SPLIT = "split"
    NAME = "name"


@dataclass(frozen=True)
class EpisodeRecord:
    """`query` and `gallery` are the tracklets' numbers in their session."""

    id: int
    ranking_id: int
    at: str
    query: int
    gallery: int
    query_name: str
    gallery_name: str
    rank: int
    score: float
    decision: Action
    images: int
    prolonged: bool  # by the operator, after the ranking


@dataclass(frozen=True)
class AnswerRecord:
    id: int
    episode_id: int
    query: int
    answer: Answer
    operator: str
    verdicts: dict[int, bool]  # for each gallery tracklet, whether it is the query's person


@dataclass(frozen=True)
class QueryRecord:
    """This is a query's latest ranking, and the answers that stand."""

    best: EpisodeRecord
    images: float  # a pair, on average
    doubt: float
    reason: Reason
    asked: bool
    verdicts: dict[int, bool]
    confirmed: tuple[str, ...]
    outcome: Answer | None  # Yes, None or Skip; at a site also No. None while it is not settled
    judged: EpisodeRecord | None = None  # `best` at the first answer, before that could teach
    revision: int = field(default=0, compare=False)  # of its session, when it last changed

    @property
    def waiting(self) -> bool:
        return self.asked and self.outcome is None

    @property
    def unsure(self) -> bool:
        """Says whether the best candidate is in doubt, and no answer has settled the query."""
        return self.best.decision == Action.UNSURE and self.outcome is None

    @property
    def corrected(self) -> bool:
        """Says whether the answers went against the best candidate, or the decision on it."""
        best = self.judged or self.best
        said = self.verdicts.get(best.gallery)
        if self.confirmed and not said:
            return True
        return said is not None and said != (best.decision == Action.SAME)
