"""The sessions that are open in the engine: how they start, go on, and are put away."""

import json
import time
from functools import cached_property
from typing import TYPE_CHECKING

from rlgui.engine.reviewed import ReviewedSession
from rlgui.engine.tasks import EVERYTHING, Turns
from rlgui.engine.verify.earlier import earlier_session
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress
from rlgui.protocol import requests
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.reid.cameras import Benchmark
from rlgui.protocol.sources import SourceSpec
from rlgui.store import reports
from rlgui.store.workspace import Workspace

if TYPE_CHECKING:
    import torch

UNUSED_SECONDS = 600.0
_FOLLOWING = "following"


class Sessions:
    """Torch is loaded with the first of them, so that an erasure need not wait for it."""

    def __init__(self, workspace: Workspace, device: Device, one_core: bool) -> None:
        self.workspace, self.turns = workspace, Turns()
        self.open: dict[int, ReviewedSession] = {}
        self._wanted, self._one_core = device, one_core
        # The feeds that a kill or a failure stopped. An engine that ends in good order leaves none.
        self.cut_off: set[int] = set(json.loads(workspace.get(_FOLLOWING) or "[]"))
        self._following = sorted(self.cut_off)

    @cached_property
    def device(self) -> "torch.device":
        from rlgui.dqn.device import choose_device
        from rlgui.engine.compute import headless_device

        return (headless_device if self._one_core else choose_device)(self._wanted)

    def warm_up(self) -> None:
        from rlgui.engine.verify.claims import warm_up

        warm_up(self.device)

    def get(self, session_id: int, given: SourceSpec | None = None) -> Job[ReviewedSession]:
        if session_id not in self.open:
            yield from self.turns.alone(session_id, self._resume(session_id, given))
        session = self.open[session_id]
        session.used_at = time.monotonic()
        return session

    def start(self, request: requests.StartSession) -> Job[tuple[ReviewedSession, bool]]:
        """Also says whether it is an earlier session that goes on."""
        return self.turns.alone(repr(request.origin.tidied()), self._start(request))

    def start_review(self, request: requests.StartReview) -> Job[tuple[ReviewedSession, bool]]:
        yield Progress("Starting")
        from rlgui.engine.reid.preparation import first_split, prepare
        from rlgui.engine.reid.running import RunningReview
        from rlgui.engine.reid.session import ReviewSession

        source, workspace = request.source, self.workspace
        if isinstance(source, Benchmark):
            source = yield from first_split(workspace, source)
        if not request.fresh and (earlier := ReviewSession.earlier(workspace, source)):
            session = yield from self.get(earlier)
            session.adjust(request.controls)
            return session, True
        settings = request.controls.over(request.settings)
        prepared = yield from prepare(workspace, source, settings, self.device)
        review = ReviewSession.start(workspace, prepared, self.device)
        return self._add(RunningReview(review, self.turns)), False

    def move_to(self, wanted: Device) -> Job[None]:
        return self.turns.alone(EVERYTHING, self._move_to(wanted))

    def tidy(self) -> None:
        """Notes which feeds run, and frees the memory of sessions that nobody uses."""
        sessions = self.open.items()
        following = {at for at, each in sessions if each.playing and each.follows}
        self._note_following(sorted(following | self.cut_off))
        for session_id, each in list(sessions):
            needed = each.viewers or self.turns.taken or not self.workspace.on_disk
            if not needed and time.monotonic() - each.used_at > UNUSED_SECONDS and not each.running:
                self.open.pop(session_id).save(closing=True)

    def follow_again(self, session_id: int) -> Job[None]:
        (yield from self.get(session_id)).play(True)
        self.cut_off.discard(session_id)

    def drop_all(self) -> None:
        while self.open:
            self.open.popitem()[1].dropped = True
        self.cut_off = set(self._following)

    def close(self) -> None:
        for session in self.open.values():
            session.commit()
            session.save(closing=True)
        self._note_following([])

    def _note_following(self, following: list[int]) -> None:
        if following != self._following:
            self._following = following
            self.workspace.set(_FOLLOWING, json.dumps(following))

    def _resume(self, session_id: int, given: SourceSpec | None) -> Job[None]:
        if session_id in self.open:
            return
        record = reports.get_session(self.workspace, session_id)
        yield Progress(f"Opening {record.title}")
        if record.kind == SessionKind.REID:
            from rlgui.engine.reid.running import RunningReview
            from rlgui.engine.reid.session import ReviewSession

            review = ReviewSession.resume(self.workspace, session_id, self.device)
            self._add(RunningReview(review, self.turns))
        else:
            from rlgui.engine.verify.running import RunningVerification
            from rlgui.engine.verify.session import VerificationSession

            resume = VerificationSession.resume(self.workspace, session_id, self.device, given)
            self._add(RunningVerification((yield from resume), self.turns))

    def _start(self, request: requests.StartSession) -> Job[tuple[ReviewedSession, bool]]:
        yield Progress("Starting")
        from rlgui.engine.verify.running import RunningVerification
        from rlgui.engine.verify.session import VerificationSession

        origin, error_rate = request.origin, request.simulated_error
        if earlier := None if request.fresh else earlier_session(self.workspace, origin):
            session = yield from self.get(earlier, origin)
            assert isinstance(session, RunningVerification)
            yield from session.session.reopen_stream(origin)
            try:
                session.adjust(request.controls)
            except RlguiError as error:
                raise RlguiError(f"{error} --fresh starts a new one.") from error
        else:
            method = request.controls.over(request.settings), self.device, error_rate is not None
            started = yield from VerificationSession.start(self.workspace, origin, *method)
            self._add(session := RunningVerification(started, self.turns))
            if request.controls.deadline:
                started.set_deadline(request.controls.deadline)
        session.simulate_operator(error_rate, request.settings.seed)
        return session, earlier is not None

    def _move_to(self, wanted: Device) -> Job[None]:
        from rlgui.dqn.device import choose_device

        if (device := choose_device(wanted)) != self.device:
            for session in list(self.open.values()):
                yield from session.move_to(device)
        self.device = device

    def _add(self, session: ReviewedSession) -> ReviewedSession:
        self.open[session.record.id] = session
        return session
