"""What doors, programs and operators' scripts call: sessions, people, claims and answers."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import torch

from rlgui.arrays import Floats
from rlgui.engine.sessions import Sessions
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.engine.verify.running import RunningVerification
from rlgui.engine.verify.session import VerificationSession
from rlgui.errors import ArgumentError, Conflict, NotFound
from rlgui.inputs.arguments import as_features, as_name, refuse_collisions
from rlgui.inputs.samples import raw
from rlgui.inputs.samples.photos import sent_photo
from rlgui.inputs.samples.stream import Sample, Sender
from rlgui.jobs import Job
from rlgui.names import listed
from rlgui.protocol.access import Caller, TokenRole
from rlgui.protocol.controls import Controls, check_episodes
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import Answer, SampleRecord, SessionRecord, operator_of
from rlgui.protocol.requests.claims import (
    AdjustSession,
    ClaimOutcome,
    Enrol,
    EnrolledNames,
    FindSessions,
    GetClaim,
    GetPrompts,
    NextPrompt,
    OpenSession,
    PutAnswer,
    ScoredClaim,
    SendClaim,
    SessionInfo,
    UndoAnswer,
)
from rlgui.protocol.requests.consoles import StartSession
from rlgui.protocol.sources import WHICHEVER_FITS, SourceSpec
from rlgui.protocol.verify.episodes import Course
from rlgui.protocol.verify.settings import Settings
from rlgui.store.sessions import list_sessions
from rlgui.verify.outcomes import Answered, Claim


def answer_call(sessions: Sessions, call: Any, caller: Caller) -> Job[Any]:
    match call:
        case FindSessions():
            records = list_sessions(sessions.workspace)
            return [_info(each) for each in records if each.kind == SessionKind.VERIFY]
        case OpenSession(name, features, budget, copies, deadline, profile, seed, hold):
            people_of = call.people_of or (WHICHEVER_FITS if call.enrolled else None)
            _one_of("A session", features=features, phrase=call.phrase, raw=call.raw)
            names = as_features(features) if features else raw.features_for(call.phrase, call.raw)
            origin = SourceSpec("program", name, features=names, people_of=people_of)
            controls = Controls(budget, None, None, copies, deadline, hold, call.episodes)
            start = StartSession(origin, Settings(profile, seed=seed), controls=controls)
            opened, _ = yield from sessions.start(start)
            warnings = (*sessions.workspace.take_warnings(), *opened.take_warnings())
            return replace(_info(opened.record), warnings=warnings)
    running = yield from sessions.get(call.session)
    if isinstance(call, AdjustSession):
        return running.adjust(call.controls)
    if not isinstance(running, RunningVerification):
        raise NotFound(f"Session {call.session} matches cameras, and has no claims.")
    yield from running.ready()
    reply = yield from _in_session(running, call, caller)
    tells = isinstance(reply, ScoredClaim | EnrolledNames) and caller.role == TokenRole.ADMIN
    if tells and (warnings := running.take_warnings()):
        return replace(reply, warnings=warnings)
    return reply


def warm_up(device: torch.device) -> None:
    """Loads and compiles what a first claim and a first answer would otherwise wait for."""
    rows = np.random.default_rng(0).normal(size=(21, 4))
    models = Pipeline.new(4, Settings(trees=2), device)
    list(models.verifier.enrol({0: rows[1:]}))
    found, _, _ = models.check_in(Course(limit=1), Claim(0, rows[0], time=1.0), 1)
    models.verifier.learn(Answered(found.claim, genuine=True))


def as_rows(session: VerificationSession, rows: list[list[float]]) -> Floats:
    width = len(session.features)
    if wrong := [len(row) for row in rows if len(row) != width]:
        raise ArgumentError(f"A sample needs {width} values, and this has {wrong[0]}.")
    return np.array(rows, float).reshape(-1, width)


def _in_session(running: RunningVerification, call: Any, caller: Caller) -> Job[Any]:
    session, operator = running.session, operator_of(caller)
    match call:
        case SendClaim():
            return _claim(running, call, caller)
        case GetClaim(_, claim, seconds):
            sample = session.sample(claim)
            if caller.role == TokenRole.DOOR and sample.source != caller.name:
                raise NotFound(f"Session {call.session} has no claim {claim} of yours.")
            yield from running.wait_for(claim, seconds)
            return _outcome(session.sample(claim), caller)
        case PutAnswer(_, claim, answer, replacing, named):
            operator = as_name(named) if named and caller.owner else operator
            yield from running.put_answer(claim, Answer(answer), operator, replacing)
            return _outcome(session.sample(claim), caller)
        case UndoAnswer():
            undone = yield from running.undo(operator)
            return undone and _outcome(session.sample(undone[0]), caller)
        case NextPrompt():
            item = running.prompts.take(f"token {caller.name}")
            return None if item is None else _outcome(session.sample(item), caller)
        case GetPrompts():
            return [_outcome(session.sample(item), caller) for item in session.waiting.oldest_first]
        case Enrol(_, people, again, keys, motion) if people or keys or motion:
            refuse_collisions("people", [*people, *keys, *motion])
            people = people | {
                who: raw.typed_rows(own, session.features) for who, own in keys.items()
            }
            people |= {who: raw.walked_rows(own, session.features) for who, own in motion.items()}
            rows = {as_name(name): as_rows(session, given) for name, given in people.items()}
            yield from running.enrol(rows, again)
            running.show_everyone()
    return EnrolledNames(tuple(running.shared.enrolled_names()))


def _claim(running: RunningVerification, call: SendClaim, caller: Caller) -> ClaimOutcome:
    session = running.session
    if call.key and (earlier := session.sent_as(caller.name, call.key)):
        return _outcome(session.sample(earlier), caller)
    if session.origin.kind not in ("program", "typing"):
        raise Conflict(f"Session {call.session} reads its claims from files.")
    if call.episode:
        check_episodes(session.settings)
    [values], context = as_rows(session, [_values(call, session.features)]), dict(call.context)
    time = None
    if call.time:
        try:
            moment = datetime.fromisoformat(call.time)
            context, time = {"time": moment.isoformat(), **context}, moment.timestamp()
        except (ValueError, OverflowError, OSError):
            raise ArgumentError("time must be in ISO 8601, such as 2026-03-01T09:30Z.") from None
    photo, claimed = sent_photo(call.photo) if call.photo else None, as_name(call.claimed)
    session.allow_context(context)
    sender = Sender(caller.name, call.key) if call.key or not caller.owner else None
    row = session.tally.seen + 1
    sample = Sample(row, claimed, values, context, sender=sender, photo=photo, episode=call.episode)
    scored = running.check(sample._replace(time=time))
    told = scored.sample_id, call.key, claimed, scored.decision, scored.asked, None, scored.decision
    if caller.role == TokenRole.DOOR:
        return ClaimOutcome(*told)
    flag = scored.flag
    return ScoredClaim(
        *told, scored.score, scored.threshold, flag, flag and flag.note, context, None
    )


def _values(call: SendClaim, features: tuple[str, ...]) -> list[float]:
    """Of raw input that is long enough for several samples, the last is taken."""
    _one_of("A claim", values=call.values, keys=call.keys, motion=call.motion)
    if call.keys:
        return raw.typed_rows([call.keys], features)[-1]
    return raw.walked_rows([call.motion], features)[-1] if call.motion else call.values or []


def _one_of(what: str, **given: object) -> None:
    if sum(map(bool, given.values())) != 1:
        raise ArgumentError(f"{what} takes exactly one of {listed(list(given))}.")


def _outcome(sample: SampleRecord, caller: Caller) -> ClaimOutcome:
    told = sample.id, sample.key, sample.claimed, sample.decision, sample.asked, sample.answer
    if caller.role == TokenRole.DOOR:
        return ClaimOutcome(*told, sample.final)
    shown = sample.score, sample.threshold, sample.flag, sample.note, sample.context
    return ScoredClaim(*told, sample.final, *shown, sample.operator)


def _info(record: SessionRecord) -> SessionInfo:
    """A door finds its session by the name that it began with, whatever its title is now."""
    origin = record.source["origin"]
    name = origin["location"] if origin["kind"] == "program" else record.title
    return SessionInfo(record.id, name, tuple(record.source["features"]))
