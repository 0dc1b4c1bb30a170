"""The settings that can change while a session runs."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated, Any, Literal, TypeVar

from annotated_types import Interval

from rlgui.errors import RlguiError
from rlgui.protocol.message import Share
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Copies, Settings

AnySettings = TypeVar("AnySettings", bound=Any)
MOST_DEADLINE, MOST_REJECTS, MOST_SAMPLES, MOST_STRICTNESS = 86_400, 100, 20, 4
MOST_ENROL_AFTER = 100
EnrolAfter = Annotated[int, Interval(ge=0, le=MOST_ENROL_AFTER)]


@dataclass(frozen=True)
class Deadline:
    """It says how long a prompt waits for an answer, and what is decided then. 0 waits for ever."""

    seconds: Annotated[float, Interval(ge=0, le=MOST_DEADLINE)] = 0.0
    then: Literal["model", "reject"] = "model"


@dataclass(frozen=True)
class Lockout:
    """After so many rejects in a row, all of a person's claims are rejected for a time.

    With 0 rejects nobody is held, and no claim suffers for a name's earlier failures. With 0
    seconds a hold lasts until an operator ends it.
    """

    rejects: Annotated[int, Interval(ge=0, le=MOST_REJECTS)] = 0
    seconds: Annotated[float, Interval(ge=0, le=MOST_DEADLINE)] = 0.0


DEFAULT_LOCKOUT = Lockout(3, 900.0)
# An episode is told of up to so many failed claims in its name, from within so many seconds.
MOST_FAILURES, FAILURE_SECONDS = 2, 1800


class Stopping(StrEnum):
    """What decides that an episode has had enough samples."""

    RULE = "rule"
    DQN = "dqn"


@dataclass(frozen=True)
class EpisodeRule:
    """An episode ends by its `max_samples`th sample. If `continuous`, the next one then begins."""

    max_samples: Annotated[int, Interval(ge=1, le=MOST_SAMPLES)] = 5
    continuous: bool = False
    stopping: Stopping = Stopping.DQN

    @classmethod
    def given(cls, **choices: Any) -> "EpisodeRule | None":
        """Returns None if all are, so that a session keeps the rule that it has."""
        chosen = {name: value for name, value in choices.items() if value is not None}
        return cls(**chosen) if chosen else None


def check_episodes(settings: Settings) -> None:
    if settings.identify:
        raise RlguiError("Episodes need claims, and these samples make none.")
    if not settings.whole_default:
        raise RlguiError("Episodes need the whole default profile.")


@dataclass(frozen=True)
class Controls:
    """None leaves one as it is. Effort is for cameras; from `copies` on, all are for claims."""

    budget: Share | None = None
    effort: Share | None = None
    strictness: Annotated[float, Interval(ge=-MOST_STRICTNESS, le=MOST_STRICTNESS)] | None = None
    copies: Copies | None = None
    deadline: Deadline | None = None
    hold: Lockout | None = None
    episodes: EpisodeRule | None = None
    enrol_after: EnrolAfter | None = None  # claims with consent; 0 for never
    shadow: bool | None = None  # everyone is let in, and the log has what would have happened
    tells_enrolled: bool | None = None  # a door is told not_enrolled, in place of reject

    def refuse_unsuited(self, settings: Settings) -> None:
        if self.enrol_after and self.enrol_after < MIN_ENROLMENT:
            raise RlguiError(f"enrol_after must be at least {MIN_ENROLMENT}, or else 0.")
        if self.hold and self.hold.rejects and settings.identify:
            raise RlguiError("A hold needs claims, and these samples make none.")
        if self.strictness and not settings.whole_default:
            raise RlguiError(
                "Strictness needs the whole default profile, which this session lacks."
            )
        if self.episodes:
            check_episodes(settings)

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def over(self, settings: AnySettings) -> AnySettings:
        """Returns the settings, or other controls, with these in place of their own."""
        known = {name: value for name, value in self.given.items() if name in vars(settings)}
        return replace(settings, **known)
