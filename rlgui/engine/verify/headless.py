"""Runs a whole stream without a window."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import torch

from rlgui.engine.pacing import Every
from rlgui.engine.upkeep import Upkeep
from rlgui.engine.verify.earlier import earlier_session
from rlgui.engine.verify.session import ScoredSample, VerificationSession
from rlgui.engine.verify.simulated_operator import SimulatedOperator
from rlgui.errors import InputError, RlguiError
from rlgui.jobs import Job, Progress
from rlgui.names import counted
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import SIMULATED_OPERATOR, Answer, Decision, SessionSummary
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.flags import Flag
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.store.export.writers import WriteRow, writing_data
from rlgui.store.reports import summarise
from rlgui.store.verify.export import DECISION_COLUMNS, NAME_COLUMNS, decision_rows
from rlgui.store.workspace import Workspace

_IDLE_SECONDS = 0.01
_BAD_ROWS_SHOWN = 10


@dataclass
class Run:
    """What a headless run is told besides its data, and how it answers back."""

    out: Path
    device: torch.device
    warn: Callable[[str], object]
    stop: threading.Event = field(default_factory=threading.Event)
    fresh: bool = False  # a new session, even where a followed one could go on
    # Only those that the user gave: a session that goes on keeps its own otherwise.
    budget: float | None = None
    strictness: float | None = None
    copies: Copies | None = None


@dataclass
class _Problems:
    warn: Callable[[str], object]
    bad_rows: int = 0
    strangers: Counter[str] = field(default_factory=Counter)
    flags: Counter[Flag] = field(default_factory=Counter)

    def note(self, checked: ScoredSample) -> None:
        arrival = checked.arrival
        if checked.flag:
            self.flags[checked.flag] += 1
        elif checked.decision == Decision.NOT_ENROLLED:
            self.strangers[arrival.claimed] += 1
        elif checked.decision == Decision.INVALID:
            self.bad_rows += 1
            if self.bad_rows <= _BAD_ROWS_SHOWN:
                self.warn(f"{arrival.file}, row {arrival.row}: {arrival.problem}; not scored")

    def sum_up(self) -> None:
        if (more := self.bad_rows - _BAD_ROWS_SHOWN) > 0:
            self.warn(f"{more:,} more bad rows; the 'note' column gives each cause")
        for flag, count in self.flags.items():
            self.warn(f"{counted(count, 'sample')} flagged, and not learned: {flag.note}")
        if self.strangers:
            names = ", ".join(f"'{name}' ({n})" for name, n in self.strangers.most_common(6))
            self.warn(f"claims for people who are not enrolled were not scored: {names}")


def _answer(
    session: VerificationSession, checked: ScoredSample, operator: SimulatedOperator[str]
) -> None:
    arrival = checked.arrival
    if arrival.truth is None or checked.person is None:
        return
    if session.settings.identify:
        proposed = session.roster.names[checked.person]
        named = operator.names(proposed, arrival.truth, session.enrolled_names)
        session.answer_at_once(checked, Answer.NO, SIMULATED_OPERATOR, named)
    else:
        answer = Answer.YES if operator.confirms(arrival.claimed, arrival.truth) else Answer.NO
        session.answer_at_once(checked, answer, SIMULATED_OPERATOR)


def verify_stream(
    workspace: Workspace,
    origin: SourceSpec,
    settings: Settings,
    run: Run,
    operator: SimulatedOperator[str] | None,
) -> Job[SessionSummary]:
    live = origin.kind == "feed"
    if live and Path(origin.location).resolve() == run.out.resolve().parent:
        raise InputError(run.out, "is in the stream's folder; choose another place for --out")
    opening = _open(workspace, origin, settings, run, operator is not None)
    # A live output is replaced at once, so it waits for the session. Any other is opened first,
    # so that one that cannot be written costs no run.
    opened = (yield from opening) if live else None
    with writing_data(
        run.out, NAME_COLUMNS if origin.identify else DECISION_COLUMNS, live
    ) as write:
        session = opened or (yield from opening)
        yield from _check_all(session, run, write, operator)
    return summarise(workspace, session.record)


def _open(
    workspace: Workspace, origin: SourceSpec, settings: Settings, run: Run, needs_truth: bool
) -> Job[VerificationSession]:
    if run.fresh or not (earlier := earlier_session(workspace, origin)):
        return (
            yield from VerificationSession.start(
                workspace, origin, settings, run.device, needs_truth
            )
        )
    session = yield from VerificationSession.resume(workspace, earlier, run.device, origin)
    if run.strictness and (
        session.settings.edits_only or session.settings.profile == Profile.PAPER
    ):
        raise RlguiError(
            f"--strictness needs the whole default profile, which session {earlier} does not have. "
            "--fresh starts a new one."
        )
    if run.budget is not None:
        session.set_budget(run.budget)
    if run.strictness is not None:
        session.set_strictness(run.strictness)
    if run.copies is not None:
        session.set_copies(run.copies)
    run.warn(
        f"going on with session {earlier} after its {session.tally.seen:,} samples, with its "
        f"enrolment and method, at strictness {session.models.verifier.strictness:g} and budget "
        f"{session.models.gate.budget:g}; --fresh starts a new one"
    )
    return session


def _check_all(
    session: VerificationSession, run: Run, write: WriteRow, operator: SimulatedOperator[str] | None
) -> Job[None]:
    problems, total = _Problems(run.warn), session.record.source["total"]
    written, unwritten, due, shown = 0, True, Every(0.2), Every(0.05)
    upkeep = Upkeep(session.workspace)
    session.expect_no_undo()
    while True:
        if upkeep.due():
            yield from upkeep.run_beside(session)
        checked = None if run.stop.is_set() else session.step()
        for warning in session.take_warnings():
            run.warn(warning)
        if checked:
            unwritten = True
            problems.note(checked)
            if checked.asked and operator:
                _answer(session, checked, operator)
        # A decision is given out only once the log has it.
        if unwritten and (not checked or (not total and due())):
            session.commit()
            for row in decision_rows(session.log, written, session.settings.identify):
                write(row)
            written, unwritten = session.log.last_id(), False
        if not checked:
            if session.exhausted or run.stop.is_set():
                break
            time.sleep(_IDLE_SECONDS)
        if not checked or shown():
            yield Progress("Verifying", total and session.tally.seen / total)
    session.close()
    problems.sum_up()
