"""What the operator is shown about an episode and its query."""

from dataclasses import dataclass

from rlgui.arrays import Pixels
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
        return (
            f"On this pair alone, the agent says {said.label}. Among the other tracklets {cause}, "
            f"so the decision is {decision.label}."
        )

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
    is_next_prompt: bool

    @property
    def item(self) -> int:
        return self.view.episode.query

    @property
    def subject(self) -> int:
        """What an answer is about."""
        return self.view.episode.id

    @property
    def rank(self) -> int:
        return self.view.episode.rank


@dataclass(frozen=True)
class IdentityView:
    number: int
    members: tuple[str, ...]
    contradiction: str | None
