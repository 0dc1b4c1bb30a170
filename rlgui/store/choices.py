"""What a user can choose about an export. Free of NumPy, so that `--help` is quick."""

from enum import StrEnum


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
