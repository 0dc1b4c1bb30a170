"""What a login needs beside claims: its other check, passes, consent, and the shadow report."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from rlgui.protocol.access import LOGINS, OPERATORS
from rlgui.protocol.message import Id, Name, Note, Request
from rlgui.protocol.requests.claims import ClaimOutcome, ScoredClaim

PASS_MINUTES = 15


class ConfirmClaim(Request[ScoredClaim | ClaimOutcome]):
    """Say that the person behind a claim of yours has passed your other check.

    That is a Yes: it teaches, and ends a hold. It is refused for someone who is suspended.
    """

    route, roles, vital = "POST /sessions/{session}/claims/{claim}/confirmation", LOGINS, True
    session: Id
    claim: Id


class WithdrawConsent(Request[None]):
    """Erase the enrolment and the samples of someone who enrolled by logging in."""

    route, roles = "POST /sessions/{session}/withdrawals", LOGINS
    session: Id
    name: Name


class GivePass(Request[None]):
    """Let in the person's next claim, whatever it is like. It teaches nothing."""

    route, roles = "POST /people/{person}/pass", OPERATORS
    person: Id
    minutes: Annotated[float, Interval(gt=0, le=1440)] = PASS_MINUTES
    text: Note = ""


@dataclass(frozen=True)
class Rate:
    """`low` and `high` are the ends of Wilson's 95% interval."""

    count: int
    of: int
    low: float
    high: float

    def __str__(self) -> str:
        if not self.of:
            return "not known yet"
        share = self.count / self.of
        return f"{self.count:,} of {self.of:,}, {share:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class ShadowReport:
    refused: Rate  # of the claims of enrolled people
    asked_again: Rate  # for another entry
    unusable: Rate
    others_passed: Rate  # single samples of other enrolled people, under each name
    people: dict[str, Rate]  # those who would have been refused


class ReportShadow(Request[ShadowReport]):
    """Returns what would have happened to the claims that came in shadow mode."""

    route, roles, slow = "GET /sessions/{session}/shadow-report", OPERATORS, True
    session: Id
