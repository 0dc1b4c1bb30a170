"""What can be amiss with a sample or a person, and the words for it. Free of NumPy."""

from enum import StrEnum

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
