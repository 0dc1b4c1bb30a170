"""Turns the matcher's evidence into a margin, an alarm, and the worth of an operator's answer."""

import math
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.matcher import Matcher, MatchEvidence
from rlgui.verify.default.sources import Sources
from rlgui.verify.outcomes import Assessment, Claim
from rlgui.verify.records import Record, Role
from rlgui.verify.reliability import Reliability

_DAY = 86_400


class Judgement(NamedTuple):
    margin: float  # the log odds by which the claim falls short; below zero, it is accepted
    doubt: float  # the same, with less faith in unconfirmed references; for asking, not deciding
    alarm: Alarm | None


class Policy:
    """Raises the bar where the evidence alone would be too kind to an attacker."""

    def __init__(self, matcher: Matcher, reliability: Reliability, settings: Settings) -> None:
        self._matcher = matcher
        self._references = matcher.references
        self._identifies = settings.identify
        self._reliability, self._constants = reliability, settings.constants
        self._sources = Sources(matcher.references, settings.constants)
        self.corrected_at: float | None = None  # the latest refused claim that got a Yes

    def judge(self, person: int, claim: Claim, point: Floats, found: MatchEvidence) -> Judgement:
        record, constants = self._references.records[person], self._constants
        # How much higher the evidence would be with only the references that someone vouched for.
        reliance = self._matcher.own_score(person, claim.values, point, record.is_trusted)[0]
        reliance -= found.own_score
        withheld = max(reliance - constants.leash, 0.0)
        drifted = found.evidence < 0 <= found.evidence + withheld
        # A filled-in value is nearer to everyone than a real one would have been.
        margin = found.evidence + constants.missing_weight * claim.missing
        if claim.time is not None:
            slack = 0.0 if self._attended(claim.time) else constants.probation_slack
            fresh = self._on_probation(person, claim, point, found, claim.time)
            withheld = max(withheld, fresh - slack)
        margin += withheld + self._suspicion(record, point, found, claim.time)
        if margin < 0:
            return Judgement(margin, max(margin, min(found.evidence + reliance / 2, 0.0)), None)
        if drifted:
            return Judgement(margin, margin, Alarm.DRIFT)
        return Judgement(
            margin, margin, Alarm.ONE_SOURCE if self._sources.keeps_failing(record) else None
        )

    def note_correction(self, time: float) -> None:
        """A refused claim of that time got a Yes."""
        self.corrected_at = max(time, self.corrected_at or time)

    def _attended(self, time: float | None) -> bool:
        """Says whether refused owners get a Yes here.

        A refusal that gets none is then an impostor's.
        """
        if time is None or self.corrected_at is None:
            return False
        return time < self.corrected_at + 2 * self._constants.suspicion_days * _DAY

    def may_learn(self, assessment: Assessment, accepted: bool) -> bool:
        """Says whether a claim with no answer may be remembered for what it was taken for."""
        record, time = self._references.records[assessment.person], assessment.claim.time
        if assessment.claim.missing:
            return False
        refused = self._lately_refused(record, time)
        if not accepted or refused.sum() < self._constants.many_refusals:
            return True
        if time is not None and self._may_be_the_owner(record, refused, time):
            return True
        # A source that keeps failing is not learned on the occasions when it gets in.
        to_trusted, to_refused = (
            self._references.distance(record.points, rows, assessment.point)
            for rows in (record.is_trusted, refused)
        )
        return to_trusted < self._constants.clearly_nearer * to_refused

    def owner_chance(self, margin: float) -> float:
        """Returns the chance by the model alone.

        Where impostors are rare, most sure refusals are of owners.
        """
        impostors = self._matcher.calibration.impostor_share
        likelihood = math.exp(-min(max(margin, -30), 30)) + self._constants.owner_slips
        return (1 - impostors) * likelihood / ((1 - impostors) * likelihood + impostors)

    def worth_of_answer(self, margin: float, accepted: bool) -> float:
        """Returns the chance that the decision is wrong.

        An answer then puts it right, and teaches most.
        """
        chance = self._reliability.owner_chance(self.owner_chance(margin))
        return 1 - chance if accepted else chance

    def _on_probation(
        self, person: int, claim: Claim, point: Floats, found: MatchEvidence, time: float
    ) -> float:
        """What the references that were learned within the last hours have taken off the evidence.

        An attacker's own successes would otherwise pave the way for the next.
        """
        record = self._references.records[person]
        since = time - self._constants.probation_days * _DAY
        fresh = (record.roles == Role.ACCEPTED.value) & (record.times > since)
        if not fresh.any():
            return 0.0
        seasoned = record.is_reference & ~fresh
        return self._matcher.own_score(person, claim.values, point, seasoned)[0] - found.own_score

    def _suspicion(
        self, record: Record, point: Floats, found: MatchEvidence, time: float | None
    ) -> float:
        """What it adds that the sample is like this name's impostors, or like its latest refusals.

        A refusal counts only for some days, because some are the owner's own.
        """
        constants = self._constants

        def nearer_to(rows: Bools) -> float:
            distance = self._references.distance(record.points, rows, point)
            return math.log(found.distance / distance) if distance < math.inf else -math.inf

        impostors = record.roles == Role.IMPOSTOR.value
        if self._identifies:
            # A stranger is matched to the same name again and again, and one lucky sample would
            # be learned under it. An owner loses less: they stay unnamed, but are not locked out.
            impostors = impostors | record.is_refused
        nearer = max(nearer_to(impostors), 0.0)
        # After several Noes someone is known to be at work, and gets no benefit of the doubt.
        at_work = self._sources.run_of_noes(record)
        nearer = max(nearer, nearer_to(at_work) + constants.suspicion_reach)
        lately = self._lately_refused(record, time)
        if time is not None and lately.any() and not self._may_be_the_owner(record, lately, time):
            reach = constants.suspicion_reach if self._attended(time) else 0.0
            # An owner who is refused on one sample will simply try again.
            reach *= min(2 * (int(lately.sum()) - 1) / constants.many_refusals, 1.0)
            nearer = max(nearer, nearer_to(lately) + reach)
        return constants.suspicion_weight * nearer

    def _may_be_the_owner(self, record: Record, refused: Bools, time: float) -> bool:
        """Whether to give the refused source a fresh try, since nobody has been let in after it.

        An owner whose habit has changed would otherwise stay locked out, with no way to say so.
        """
        last, since = np.flatnonzero(refused)[-1], time - self._constants.retry_seconds
        retries, let_in_since = record.times[last] > since, (record.times[last + 1 :] < since).any()
        return not (retries or let_in_since or self._attended(time))

    def _lately_refused(self, record: Record, time: float | None) -> Bools:
        since = math.inf if time is None else time - self._constants.suspicion_days * _DAY
        return np.asarray(record.is_refused & (record.times > since))
