"""What the operator is shown about an episode and its query."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Pixels
from rlgui.protocol.reid.records import EpisodeRecord, QueryRecord
from rlgui.protocol.reid.steps import Action, Steps

CANDIDATES_SHOWN, PICTURES_OF_A_SIDE = 5, 6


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
    clearest: int  # the step, from 0, whose pair is the best to look at

    @property
    def q_values(self) -> Floats:
        return self.steps["q"].astype(float)

    @property
    def decided(self) -> int | None:
        """Returns the first step, from 0, at which the agent said same or different."""
        return next(iter(np.flatnonzero(self.steps["action"] != Action.UNSURE).tolist()), None)

    @property
    def story(self) -> str:
        at, said = self.decided, Action(self.steps["action"][-1])
        count, decision = len(self.steps), self.episode.decision
        if said != decision:
            return f"The agent said {said.label}. An earlier rlgui made that {decision.label}."
        if at is None:
            return f"The agent is still unsure after step {count}, and leaves it to you."
        if at == count - 1:
            return f"The agent said {said.label} at step {count}."
        return f"The agent was made to read on after step {at + 1}, and ends at {said.label}."

    @property
    def available(self) -> int:
        return sum(len(film.frames) for film in self.films)

    @property
    def exhausted(self) -> bool:
        return self.episode.images >= self.available


@dataclass(frozen=True)
class Candidate:
    episode: EpisodeRecord
    image: Pixels | None
    verdict: bool | None


@dataclass(frozen=True)
class PromptSide:
    """It holds one of the two sets of sightings that a site's prompt is about."""

    title: str
    sightings: int
    pictures: tuple[tuple[Pixels | None, tuple[str, ...]], ...]  # each with its camera and time


@dataclass(frozen=True)
class MatchView:
    view: EpisodeView
    query: QueryRecord
    candidates: tuple[Candidate, ...]  # the page that holds the episode
    gallery_size: int
    sides: tuple[PromptSide, ...] = ()
    is_next_prompt: bool = False
    lent: bool = False  # it is an open prompt, and no other operator is given it

    @property
    def item(self) -> int:
        return self.view.episode.query

    @property
    def rank(self) -> int:
        return self.view.episode.rank
