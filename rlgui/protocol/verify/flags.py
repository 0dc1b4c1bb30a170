"""What can be amiss with a sample, a person or an operator, and the words for it."""

from enum import StrEnum
from typing import NamedTuple

FEW_PEOPLE = 4


def samples_wanted(people: int) -> int:
    """An enrolment on fewer is thin. With few people, there is less to learn from the others."""
    return 15 if people < FEW_PEOPLE else 10


class Flag(StrEnum):
    """A flagged sample is never asked about. Only a held one can teach, by a Yes."""

    NONSENSE = "nonsense"
    COPY = "copy"
    SUSPENDED = "suspended"
    HELD = "held"

    @property
    def label(self) -> str:
        return {Flag.NONSENSE: "unlike anyone", Flag.COPY: "a copy"}.get(self, self.value)

    @property
    def note(self) -> str:
        return {
            Flag.NONSENSE: "unlike every enrolled person: perhaps wrong units, or a faulty sensor",
            Flag.COPY: "a copy of an earlier sample: a possible replay, or a stuck reader",
            Flag.SUSPENDED: "a claim to be someone who is suspended",
            Flag.HELD: "a claim to be someone who is held after too many rejects in a row",
        }[self]


# These are rejected whatever the sample is like, and the models never see them.
BARRED = Flag.SUSPENDED, Flag.HELD


class Alarm(StrEnum):
    """About one person."""

    ONE_SOURCE = "one_source"
    DRIFT = "drift"
    COPIES = "copies"
    HELD = "held"
    HANDS = "hands"

    @property
    def label(self) -> str:
        return {
            Alarm.ONE_SOURCE: "one source keeps failing",
            Alarm.DRIFT: "drifting unconfirmed",
            Alarm.COPIES: "a possible replay",
            Alarm.HELD: "too many rejects in a row",
            Alarm.HANDS: "a change of hands",
        }[self]

    @property
    def is_serious(self) -> bool:
        """The others are more often a change of habit than an attack."""
        return self in (Alarm.HELD, Alarm.COPIES, Alarm.HANDS)

    def about(self, name: str) -> str:
        return {
            Alarm.ONE_SOURCE: f"One source keeps failing as '{name}': an impostor, or a change of "
            "habit. Such claims are not learned without a Yes.",
            Alarm.DRIFT: f"The claims of '{name}' have drifted from their confirmed samples: a "
            "change of habit, or someone taking their place. They are rejected until a Yes.",
            Alarm.COPIES: f"A claim to be '{name}' is a copy of an earlier sample: a possible "
            "replay, or a stuck reader. Copies teach nothing.",
            Alarm.HELD: f"'{name}' is held after too many rejects in a row. Every claim to be them "
            "is rejected until the hold ends, is cleared, or one of those claims gets a Yes.",
            Alarm.HANDS: f"The keyboard or phone of '{name}' may have changed hands: their samples "
            "were accepted, and now they are rejected.",
        }[self]


class Manner(StrEnum):
    UNKNOWN = "too few answers to tell"
    CAREFUL = "careful"
    ERRS = "errs"
    GUESSES = "seems to guess"
    ALWAYS_YES = "seems to say Yes to everything"
    ALWAYS_NO = "seems to say No to everything"
    REPEATS_MODEL = "seems only to repeat the model"


HABITS = Manner.ALWAYS_YES, Manner.ALWAYS_NO, Manner.REPEATS_MODEL


MODEL_FAILS = (
    "Answers keep going against the model, so the model is doubted, and not the operator. "
    "Something may have changed for many people, such as a keyboard. It will ask more, and relearn."
)


class Standing(NamedTuple):
    manner: Manner = Manner.UNKNOWN
    error_rate: float = 0.0

    @property
    def discounted(self) -> bool:
        return self.manner in (Manner.GUESSES, *HABITS)

    @property
    def label(self) -> str:
        if self.manner == Manner.ERRS:
            return f"errs in about {self.error_rate:.0%} of answers"
        return self.manner.value

    def about(self, operator: str) -> str:
        return (
            f"The operator '{operator}' {self.label}. Such answers still decide their own samples, "
            "but the models no longer learn from them."
        )
