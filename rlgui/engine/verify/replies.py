"""Decides what a caller is told about a claim, and logs what its sender was told."""

from dataclasses import fields, replace
from typing import TypeVar

from rlgui.engine.verify.session import ScoredSample, VerificationSession
from rlgui.errors import NotFound
from rlgui.protocol.access import OPERATORS, Caller, TokenRole
from rlgui.protocol.records import Decision, SampleRecord
from rlgui.protocol.requests.claims import ClaimOutcome, ScoredClaim
from rlgui.store.verify import logins

_Outcome = TypeVar("_Outcome", bound=ClaimOutcome)
_ENROLMENT = Decision.NOT_ENROLLED, Decision.ENROLLING


def own_claim(session: VerificationSession, claim: int, caller: Caller) -> SampleRecord:
    """A door or a login has only its own."""
    sample = session.log.get(claim)
    if caller.role not in OPERATORS and sample.source != caller.name:
        raise NotFound(f"Session {session.record.id} has no claim {claim} of yours.")
    return sample


def first_reply(session: VerificationSession, scored: ScoredSample, caller: Caller) -> ClaimOutcome:
    """It reads nothing from the log, so that claims can be written in bulk."""
    sample, decision = scored.arrival, scored.decision
    key, reason = sample.sender and sample.sender.key, sample.problem
    outcome = ClaimOutcome(
        scored.sample_id, key, sample.claimed, decision, scored.asked, None, decision, reason=reason
    )
    if caller.role in OPERATORS:
        outcome = ScoredClaim(
            **vars(outcome),
            score=scored.score,
            threshold=scored.threshold,
            flag=scored.flag,
            note=scored.flag.note if scored.flag else sample.problem,
            context=sample.context,
            operator=None,
        )
    outcome = _for_its_sender(session, outcome, session.shadow, caller)
    logins.log_first_reply(session.workspace, scored.sample_id, outcome.final)
    return outcome


def reply_about(session: VerificationSession, sample: SampleRecord, caller: Caller) -> ClaimOutcome:
    """Its sender may be told less than the log has, and that is logged."""
    outcome = as_logged(sample, caller)
    if sample.source != caller.name and not (caller.owner and sample.source is None):
        return outcome
    outcome = _for_its_sender(session, outcome, bool(sample.shadow), caller)
    if session.record.source.origin.handed_in:
        logins.log_later_reply(session.workspace, sample.session_id, sample.id, outcome.final)
    return outcome


def as_logged(sample: SampleRecord, caller: Caller) -> ClaimOutcome:
    """A door is told less than an operator. The replies' fields have the names of the sample's."""
    kind = ScoredClaim if caller.role in OPERATORS else ClaimOutcome
    names = (each.name for each in fields(kind) if each.name not in ("warnings", "reason"))
    return kind(**{name: getattr(sample, name) for name in names}, reason=sample.problem)


def _for_its_sender(
    session: VerificationSession, outcome: _Outcome, shadow: bool, caller: Caller
) -> _Outcome:
    if shadow and not session.members.is_suspended(outcome.claimed):
        # A login still has to know whom to enrol.
        keeps = outcome.decision in _ENROLMENT and caller.role != TokenRole.DOOR
        decision = outcome.decision if keeps else Decision.ACCEPT
        return replace(outcome, decision=decision, asked=False, final=Decision.ACCEPT)
    hidden = caller.role == TokenRole.DOOR and not session.tells_enrolled
    if hidden and outcome.decision == Decision.NOT_ENROLLED:
        return replace(outcome, decision=Decision.REJECT, final=Decision.REJECT)
    return outcome
