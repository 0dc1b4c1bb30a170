"""What the operator is shown about an episode and its query."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Pixels
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord
from rlgui.protocol.reid.steps import Action, Steps

CANDIDATES_SHOWN = 5


@dataclass(frozen=True)
class Film:
    """One tracklet's frames: those that the episode read, in that order, and then the others."""

    name: str
    frames: tuple[int, ...]
    files: tuple[str, ...]  # by frame
    images: dict[int, Pixels]  # by frame; some may be absent
    problem: str | None  # why
    cut_from: tuple[int, int] | None  # its session and number, if the frames are crops of a video


@dataclass(frozen=True)
class EpisodeView:
    episode: EpisodeRecord
    steps: Steps
    films: tuple[Film, Film]
    simulated: bool
    limit: int  # the step, from 1, at which the agent has to decide
    clearest: int  # the step, from 0, whose pair is the best to look at
    rival: EpisodeRecord | None  # the best other candidate
    all_frames: bool

    @property
    def q_values(self) -> Floats:
        """Returns NaN for unsure, where the agent can no longer say that."""
        values = self.steps["q"].astype(float)
        values[self.limit - 1 :, Action.UNSURE] = np.nan
        return values

    @property
    def decided(self) -> int | None:
        """Returns the first step, from 0, at which the agent said same or different."""
        return next(iter(np.flatnonzero(self.steps["action"] != Action.UNSURE).tolist()), None)

    @property
    def story(self) -> str:
        at, last = self.decided, len(self.steps) - 1
        if at is None:
            return f"The agent was unsure until its steps ran out. {self.overruling or ''}".strip()
        first, then = (Action(self.steps["action"][step]).label for step in (at, last))
        told = f"The agent said {first} at step {at + 1}."
        if at < last:
            told += f" It read on {self._why_longer}" + (
                f", and came to {then}." if then != first else "."
            )
        return f"{told} {self.overruling or ''}".strip()

    @property
    def _why_longer(self) -> str:
        if self.episode.prolonged or self.all_frames:
            return "because more frames were asked for"
        if self.rival:
            return (
                f"to tell this from {self.rival.gallery_name}, which scores {self.rival.score:.2f}"
            )
        return "because the pair might still be a match"

    @property
    def available(self) -> int:
        return sum(len(film.frames) for film in self.films)

    @property
    def overruling(self) -> str | None:
        """Why the decision is not what the agent's last step says, if it is not."""
        said, decision = Action(self.steps["action"][-1]), self.episode.decision
        if said == decision:
            return None
        if decision == Action.DIFFERENT:
            cause = "it does not stand out"
        elif said == Action.SAME:
            cause = "it does not stand out enough"
        else:
            cause = "it may be a match"
        return f"Among the other tracklets {cause}, so the decision is {decision.label}."

    @property
    def exhausted(self) -> bool:
        return self.episode.images >= self.available


@dataclass(frozen=True)
class Candidate:
    episode: EpisodeRecord
    image: Pixels | None
    verdict: bool | None


@dataclass(frozen=True)
class MatchView:
    view: EpisodeView
    query: QueryRecord
    candidates: tuple[Candidate, ...]  # the page that holds the episode
    gallery_size: int
    is_next_prompt: bool = False
    lent: bool = False  # it is an open prompt, and no other operator is given it

    @property
    def item(self) -> int:
        return self.view.episode.query

    @property
    def rank(self) -> int:
        return self.view.episode.rank
