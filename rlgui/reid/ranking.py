"""The result for one query. Free of torch."""

from dataclasses import dataclass

from rlgui.arrays import Ints
from rlgui.protocol.reid.steps import Steps
from rlgui.reid.judge import PairJudgement


@dataclass(frozen=True)
class Ranking:
    """One query's episodes, best candidate first."""

    query: int
    gallery: Ints
    episodes: list[Steps]
    decisions: Ints
    judgement: PairJudgement | None  # without one, the decisions are the agent's last actions
