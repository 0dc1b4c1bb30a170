"""An episode of verification: samples under one claim, until the agent accepts or rejects."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

# An episode ends once its evidence is this strong, by the rule. Weaker evidence is doubt.
BOUND = 6.0


class EpisodeAction(IntEnum):
    ACCEPT = 0
    REJECT = 1
    UNSURE = 2

    @property
    def label(self) -> str:
        return self.name.lower()


class EpisodeStep(NamedTuple):
    """It says what the agent made of one sample."""

    row: int
    margin: float  # above the threshold, in log odds
    q_values: tuple[float, ...]  # for each verdict
    verdict: EpisodeAction
    sample: int = -1  # its id in the log


class Episode(NamedTuple):
    """This is an episode so far."""

    looks: tuple[EpisodeStep, ...] = ()
    limit: int = 0  # the sample, from 1, at which it has to end
    by_dqn: bool = False  # or else the rule decides, and the Q-values only advise
    trusted: bool = False  # an earlier episode of this run was accepted, and none firmly rejected
    refused: bool = False  # over a flagged sample, and not by the evidence
    failures: int = 0  # of the claims in this name just before it
    references: int = 0  # that the person has

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Episode":
        """Returns the inverse of `_asdict` after a trip through JSON."""
        looks = tuple(
            EpisodeStep(row, margin, tuple(q_values), EpisodeAction(verdict), *sample)
            for row, margin, q_values, verdict, *sample in stored["looks"]
        )
        return cls(**stored)._replace(looks=looks)

    @property
    def margins(self) -> list[float]:
        return [look.margin for look in self.looks]

    @property
    def samples(self) -> list[int]:
        return [look.sample for look in self.looks]

    @property
    def log_odds(self) -> float:
        """Of an impostor, as the latest Q-values of accepting and rejecting have it."""
        q_values = self.looks[-1].q_values
        accepting, rejecting = (max(1 - q_values[at], 1e-4) for at in (0, 1))
        return math.log(accepting / rejecting)

    @property
    def verdict(self) -> EpisodeAction:
        return self.looks[-1].verdict if self.looks else EpisodeAction.UNSURE

    @property
    def doubtful(self) -> bool:
        return len(self.looks) >= self.limit and abs(evidence(self.margins)) < BOUND

    @property
    def firmly_rejected(self) -> bool:
        return self.verdict == EpisodeAction.REJECT and not self.doubtful and not self.refused

    @property
    def changed_hands(self) -> bool:
        return self.trusted and self.firmly_rejected

    def following(self) -> "Episode":
        """Returns the episode that begins after this one, in continuous verification."""
        stays = self.trusted and not self.firmly_rejected
        return Episode(trusted=stays or self.verdict == EpisodeAction.ACCEPT)

    @property
    def story(self) -> str:
        who, count = "The agent" if self.by_dqn else "The rule", len(self.looks)
        advice = "" if self.by_dqn else " The Q-values show what the agent would have done."
        if self.refused:
            return f"Sample {count} was flagged, and so the episode was rejected."
        if self.verdict == EpisodeAction.UNSURE:
            return f"{who} is unsure after sample {count}, and asks for another.{advice}"
        doubt = ", still in doubt, because no more were allowed" if self.doubtful else ""
        return f"{who} said {self.verdict.label} at sample {count}{doubt}.{advice}"


def evidence(margins: Sequence[float]) -> float:
    """Log odds add up, as in Wald's sequential test. Positive means impostor."""
    return math.fsum(margins)
