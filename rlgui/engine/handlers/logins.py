"""Handles a login's confirmations and withdrawals, passes, and the shadow report."""

from collections import Counter
from functools import partial

import numpy as np
from scipy.stats import binomtest

from rlgui.engine.engine import Call
from rlgui.engine.verify.replies import own_claim, reply_about
from rlgui.engine.verify.session import VerificationSession, verification
from rlgui.errors import Conflict, NotFound
from rlgui.jobs import Job, Progress
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.records import Decision
from rlgui.protocol.requests.claims import ClaimOutcome
from rlgui.protocol.requests.logins import (
    ConfirmClaim,
    GivePass,
    Rate,
    ReportShadow,
    ShadowReport,
    WithdrawConsent,
)
from rlgui.store.desk.alerts import clear_holds
from rlgui.store.directory import Directory
from rlgui.store.privacy import leavers
from rlgui.store.privacy.retention import scrub_or_warn
from rlgui.store.verify import logins

_NAMES, _OTHERS = 200, 10  # that are tried, and for each of those


def confirm_claim(call: Call, request: ConfirmClaim) -> Job[ClaimOutcome]:
    session = yield from verification(call.sessions.get(request.session))
    sample = own_claim(session, request.claim, call.caller)
    confirming = session.confirm(sample, call.operator)
    yield from call.alone(confirming, session.gallery.turn) if sample.answer else confirming
    session.announce(sample.id)
    return reply_about(session, session.log.get(sample.id), call.caller)


def withdraw_consent(call: Call, request: WithdrawConsent) -> Job[None]:
    session = yield from verification(call.sessions.get(request.session))
    person = session.members.find(request.name)
    if person is None or not leavers.has_consented(call.workspace, person):
        raise NotFound(f"Nobody called '{request.name}' has consented in this session.")
    yield from call.sessions.rewrite(partial(leavers.withdraw, call.workspace, person))
    scrub_or_warn(call.workspace)


def give_pass(call: Call, request: GivePass) -> None:
    directory = Directory(call.workspace)
    if (entry := directory.get(request.person)).suspended:
        raise Conflict(f"'{entry.name}' is suspended, and can get no pass.")
    logins.give_pass(call.workspace, entry.id, request.minutes)
    clear_holds(call.workspace, set(directory.persons(entry.id).values()))
    call.note(ActionKind.PASS, entry.id, request.text)


def report_shadow(call: Call, request: ReportShadow) -> Job[ShadowReport]:
    session = yield from verification(call.sessions.get(request.session))
    decided, totals, refusals = Counter[Decision](), Counter[str](), Counter[str]()
    for name, decision, count in logins.shadow_decisions(call.workspace, request.session):
        if decision in (Decision.ACCEPT, Decision.REJECT, Decision.UNSURE, Decision.UNUSABLE):
            decided[decision] += count
            totals[name] += count
        if decision == Decision.REJECT:
            refusals[name] += count
    passed = yield from call.alone(_try_others(session), session.gallery.turn)
    return ShadowReport(
        refused=_rate(decided[Decision.REJECT], decided.total()),
        asked_again=_rate(decided[Decision.UNSURE], decided.total()),
        unusable=_rate(decided[Decision.UNUSABLE], decided.total()),
        others_passed=_rate(sum(passed), len(passed)),
        people={name: _rate(count, totals[name]) for name, count in refusals.most_common()},
    )


def _try_others(session: VerificationSession) -> Job[list[bool]]:
    """Scores other people's references under each name. It changes nothing."""
    rng, gallery, passed = np.random.default_rng(0), session.gallery, []
    everyone = list(gallery.enrolled)
    for done, person in enumerate(names := rng.permutation(everyone)[:_NAMES].tolist()):
        typed = gallery.remembered(person)[-1] > 0
        for other in [at for at in rng.permutation(everyone).tolist() if at != person][:_OTHERS]:
            yield Progress("Trying other people's samples", done / len(names))
            values = rng.choice(gallery.remembered(other))
            # The start of a longer password stands in for this one.
            if session.settings.passwords and not (values := values * typed)[typed].all():
                continue
            passed.append(session.models.verifier.assess(person, values).accepted)
    return passed


def _rate(count: int, of: int) -> Rate:
    low, high = binomtest(count, of).proportion_ci(method="wilson") if of else (0, 1)
    return Rate(count, of, float(low), float(high))
