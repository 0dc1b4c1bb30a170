"""Handles what doors, programs and operators ask about claims."""

import time
from functools import partial
from typing import Any, cast

import numpy as np

from rlgui.engine.engine import Call
from rlgui.engine.verify.inspection import inspect, inspect_tree
from rlgui.engine.verify.replies import as_logged, first_reply, own_claim, reply_about
from rlgui.engine.verify.sent_samples import checked_rows, extracted_rows, require_one, sent_sample
from rlgui.engine.verify.session import VerificationSession, verification
from rlgui.errors import ArgumentError, Conflict, Forbidden, RlguiError
from rlgui.features.keystrokes import phrase_features
from rlgui.inputs.arguments import as_features, as_name, refuse_collisions
from rlgui.inputs.modality import modality_named
from rlgui.inputs.samples.origins import read_more_people
from rlgui.jobs import Job, Progress
from rlgui.names import listed, tidy_name
from rlgui.protocol.access import LOGINS
from rlgui.protocol.controls import MOST_STRICTNESS, Controls, check_episodes
from rlgui.protocol.inspection import Inspection, ScoreHistory, TreeView
from rlgui.protocol.message import Done
from rlgui.protocol.records import Answer, Decision, SampleRecord
from rlgui.protocol.requests.claims import (
    PAGE_SIZE,
    ClaimOutcome,
    Enrol,
    EnrolFile,
    EnrolledNames,
    FindSessions,
    GetClaim,
    GetPeople,
    GetPrompts,
    InspectClaim,
    InspectTree,
    ListOperators,
    ListSamples,
    NextPrompt,
    OpenSession,
    Operators,
    PutAnswer,
    SamplePage,
    SendClaim,
    SessionInfo,
    ShowClaim,
    ShowScores,
    ShowTradeOff,
    StepOnce,
    TradeOff,
    UndoAnswer,
)
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sessions import VerificationRecord
from rlgui.protocol.sources import WHICHEVER_FITS, SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.sessions import list_verifications
from rlgui.store.verify import logins
from rlgui.store.verify.narrowing import narrowed
from rlgui.store.verify.people import operators

_SCORES_SHOWN = 120
_STRICTNESSES = np.arange(-4 * MOST_STRICTNESS, 4 * MOST_STRICTNESS + 1) / 4
_STRETCH = 4000  # of the log, searched between two claims


def find_sessions(call: Call, request: FindSessions) -> list[SessionInfo]:
    allowed = call.caller.sessions
    return [
        _info(each)
        for each in list_verifications(call.workspace)
        if not allowed or each.id in allowed
    ]


def open_session(call: Call, request: OpenSession) -> Job[SessionInfo]:
    require_one("A session", features=request.features, phrase=request.phrase, raw=request.raw)
    if request.raw:
        if not (features := modality_named(request.raw).features):
            raise ArgumentError(f"A session of {request.raw} needs its features, or its phrase.")
    else:
        features = (
            phrase_features(request.phrase) if request.phrase else as_features(request.features)
        )
    people_of = request.people_of or (WHICHEVER_FITS if request.enrolled else None)
    origin = SourceSpec("program", request.name, features=features, people_of=people_of)
    controls = Controls(
        request.budget,
        copies=request.copies,
        deadline=request.deadline,
        hold=request.hold,
        episodes=request.episodes,
        enrol_after=request.enrol_after,
        shadow=request.shadow,
        tells_enrolled=request.tells_enrolled,
    )
    start = StartSession(origin, Settings(request.profile, seed=request.seed), controls=controls)
    session, _ = yield from call.sessions.start(start)
    return _info(cast(VerificationRecord, session.record))


def get_people(call: Call, request: GetPeople) -> Job[EnrolledNames]:
    session = yield from _session(call, request.session)
    return EnrolledNames(tuple(session.gallery.enrolled_names()))


def enrol(call: Call, request: Enrol) -> Job[EnrolledNames]:
    session = yield from _session(call, request.session)
    gallery = session.gallery
    recorded: list[tuple[str, Any]] = [
        *request.keys.items(),
        *request.motion.items(),
        *request.raw.items(),
    ]
    refuse_collisions("people", [*request.people, *(name for name, _ in recorded)])
    given = request.people | {name: extracted_rows(session, name, own) for name, own in recorded}
    if people := {as_name(name): checked_rows(session, rows) for name, rows in given.items()}:
        yield from call.alone(gallery.enrol(people, request.again, at_door=True), gallery.turn)
        gallery.advise_on(people)
        for console in session.watchers:
            console.show_session()
    return EnrolledNames(tuple(gallery.enrolled_names()))


def enrol_file(call: Call, request: EnrolFile) -> Job[Done]:
    """One person is enrolled at a time, so that claims go on meanwhile."""
    session = yield from _session(call, request.session)
    gallery, roles = session.gallery, session.record.source.origin.roles
    enrolment = yield from read_more_people(request.path, roles, gallery.record)
    added = {name: rows for name, rows in enrolment.people.items() if not gallery.is_enrolled(name)}
    for done, (name, rows) in enumerate(added.items()):
        yield Progress("Enrolling", done / len(added))
        yield from call.alone(gallery.enrol({name: rows}), gallery.turn)
    gallery.advise_on(added)
    gallery.give_photos(enrolment.photos)
    call.sessions.read_again()
    warnings = enrolment.warnings
    if known := [name for name in enrolment.people if name not in added]:
        warnings += (f"Enrolled already, so left as is: {listed(known)}.",)
    return Done(f"Enrolled {listed(list(added)) or 'nobody'}.", warnings)


def send_claim(call: Call, request: SendClaim) -> Job[ClaimOutcome]:
    session, caller = (yield from _session(call, request.session)), call.caller
    if request.key and (earlier := session.log.sent_as(caller.name, request.key)):
        return reply_about(session, session.log.get(earlier), caller)
    if not session.record.source.origin.handed_in:
        raise Conflict(f"Session {request.session} reads its claims from files.")
    if request.episode:
        check_episodes(session.settings)
    if request.consent and caller.role not in LOGINS:
        raise Forbidden("Only a token with the role login or admin can pass on consent.")
    if request.consent and not session.enrol_after:
        raise Conflict(
            f"Nobody can enrol by a claim in session {request.session}. Set enrol_after."
        )
    sample = sent_sample(request, session, caller)
    session.allow_context(sample.context, caller.name)
    began, scored = time.perf_counter(), session.check(sample)
    call.engine.metrics.note_claim(request.session, scored.decision, time.perf_counter() - began)
    outcome = first_reply(session, scored, caller)
    if scored.decision == Decision.ENROLLING:
        person = session.members.id_at_door(sample.claimed)
        if logins.record_consent(call.workspace, person):
            call.audit("record consent", claim=scored.sample_id)
        enrolling = session.self_enrolment.complete(person, sample, session.enrol_after)
        if (yield from call.alone(enrolling, session.gallery.turn)):
            call.audit("enrol by claims", claim=scored.sample_id)
            for console in session.watchers:
                console.show_session()
    return outcome


def get_claim(call: Call, request: GetClaim) -> Job[ClaimOutcome]:
    session = yield from _session(call, request.session)
    own_claim(session, request.claim, call.caller)
    yield from session.wait_for(request.claim, request.wait)
    yield from session.ready()
    return reply_about(session, session.log.get(request.claim), call.caller)


def put_answer(call: Call, request: PutAnswer) -> Job[ClaimOutcome]:
    session, claim = (yield from _session(call, request.session)), request.claim
    operator = (
        as_name(request.operator) if request.operator and call.caller.owner else call.operator
    )
    if (named := request.named and tidy_name(request.named)) and not session.settings.identify:
        raise RlguiError("An answer names someone only where the samples make no claim.")
    answering = session.answer(claim, Answer(request.answer), operator, named, request.replace)
    # Only a second answer, or one that enrols someone, has to wait for a rebuild to end.
    is_first = claim in session.waiting and not named
    yield from answering if is_first else call.alone(answering, session.gallery.turn)
    session.announce(claim, call.console_id)
    return as_logged(session.log.get(claim), call.caller)


def undo_answer(call: Call, request: UndoAnswer) -> Job[ClaimOutcome | None]:
    session = yield from _session(call, request.session)
    if not (sample := (yield from call.alone(session.undo(call.operator), session.gallery.turn))):
        return None
    session.announce(sample.id, call.console_id)
    return as_logged(session.log.get(sample.id), call.caller)


def get_prompts(call: Call, request: GetPrompts) -> Job[list[ClaimOutcome]]:
    session = yield from _session(call, request.session)
    return [as_logged(session.log.get(item), call.caller) for item in session.waiting.oldest_first]


def next_prompt(call: Call, request: NextPrompt) -> Job[ClaimOutcome | None]:
    session = yield from _session(call, request.session)
    if (item := session.prompts.next_for(call.borrower)) is None:
        return None
    session.hold(call.borrower, item)
    return as_logged(session.log.get(item), call.caller)


def show_claim(call: Call, request: ShowClaim) -> Job[Inspection | None]:
    session = yield from _session(call, request.session)
    return session.lend(call.borrower, request.claim, partial(inspect, session))


def inspect_claim(call: Call, request: InspectClaim) -> Job[Inspection]:
    return inspect((yield from _session(call, request.session)), request.claim)


def show_tree(call: Call, request: InspectTree) -> Job[TreeView | None]:
    return inspect_tree((yield from _session(call, request.session)), request.claim, request.tree)


def list_samples(call: Call, request: ListSamples) -> Job[SamplePage]:
    session = yield from _session(call, request.session)
    log, found, (first, last) = session.log, list[SampleRecord](), session.log.span()
    condition, top = narrowed(session.record, request.only), request.before or last + 1
    while top > max(first, request.after + 1) and len(found) < PAGE_SIZE:
        found += log.newest(
            PAGE_SIZE - len(found), condition, max(top - _STRETCH - 1, request.after), top
        )
        top = log.last_before(top - _STRETCH) + 1
        yield Progress("Searching", min((last - top) / max(last - first, 1), 1))
    return SamplePage(tuple(found), last)


def show_scores(call: Call, request: ShowScores) -> Job[ScoreHistory | None]:
    session = yield from _session(call, request.session)
    if (sample := session.log.get(request.claim)).claimed_id is None:
        return None
    return session.log.scores_of(sample.claimed_id, sample.claimed, _SCORES_SHOWN)


def show_trade_off(call: Call, request: ShowTradeOff) -> Job[TradeOff]:
    session = yield from _session(call, request.session)
    verifier = session.models.verifier
    rates = verifier.expected_errors(_STRICTNESSES)
    return TradeOff(
        verifier.strictness,
        verifier.copies,
        session.deadline,
        session.lockout_rule,
        _STRICTNESSES,
        rates,
    )


def list_operators(call: Call, request: ListOperators) -> Job[Operators]:
    verifier = (yield from _session(call, request.session)).models.verifier
    return Operators(operators(call.workspace, request.session), verifier.reliability.standings())


def step_once(call: Call, request: StepOnce) -> Job[None]:
    session = yield from _session(call, request.session)
    session.playing, session.step_once = False, True
    while session.step_once and not session.dropped:
        yield Progress("")


def _session(call: Call, session_id: int) -> Job[VerificationSession]:
    return verification(call.sessions.get(session_id))


def _info(record: VerificationRecord) -> SessionInfo:
    """A door finds its session by the name that it began with, whatever its title is now."""
    origin = record.source.origin
    name = origin.location if origin.kind == "program" else record.title
    return SessionInfo(record.id, name, record.gallery.features)
