"""What a user can choose about an export. Free of NumPy, so that `--help` is quick."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

ZONED_YEARS = range(1971, 3000)  # in which every system can convert a time


class SessionKind(StrEnum):
    VERIFY = "verify"
    REID = "reid"


class LogTable(StrEnum):
    SAMPLES = "samples"
    ANSWERS = "answers"
    EDITS = "edits"
    MATCHES = "matches"
    EPISODES = "episodes"
    REVIEWS = "reviews"
    IDENTITIES = "identities"


# The first of each is the default.
TABLES_OF = {
    SessionKind.VERIFY: (LogTable.SAMPLES, LogTable.ANSWERS, LogTable.EDITS),
    SessionKind.REID: (LogTable.MATCHES, LogTable.EPISODES, LogTable.REVIEWS, LogTable.IDENTITIES),
}


class Outcome(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    NOT_ENROLLED = "not_enrolled"
    INVALID = "invalid"
    SAME = "same"
    DIFFERENT = "different"
    UNSURE = "unsure"
    YES = "yes"
    NO = "no"
    SKIP = "skip"
    CORRECTED = "corrected"


@dataclass(frozen=True)
class Selection:
    """Which rows to export, and how. A time with no zone is local."""

    since: datetime | None = None
    until: datetime | None = None
    person: str | None = None
    outcome: Outcome | None = None
    pseudonymise: bool = False


def log_time(moment: datetime) -> str:
    """As the log writes it, in which form times compare as text."""
    if moment.year not in ZONED_YEARS:
        moment = moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")
