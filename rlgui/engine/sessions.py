"""The sessions that are open in the engine: how they start, go on, and are put away."""

import json
import time
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from rlgui.engine.session import Session
from rlgui.engine.tasks import EVERYTHING, Turns
from rlgui.engine.verify.lookup import earlier_session
from rlgui.errors import RlguiError, WorkspaceError
from rlgui.jobs import Job, Progress
from rlgui.protocol.controls import check_episodes
from rlgui.protocol.dqn import Device
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.file_options import Role
from rlgui.protocol.reid.cameras import Benchmark
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.requests.consoles import StartCameras, StartSession
from rlgui.protocol.requests.identities import SITE
from rlgui.protocol.sources import SourceSpec
from rlgui.store.sessions import get_session
from rlgui.store.workspace import Workspace

if TYPE_CHECKING:
    import torch

    from rlgui.engine.verify.gallery import Gallery

UNUSED_SECONDS = 600.0
_FOLLOWING = "following"


class Sessions:
    """Torch is loaded with the first of them, so that an erasure need not wait for it."""

    def __init__(self, workspace: Workspace, device: Device, one_core: bool) -> None:
        self.workspace, self.turns = workspace, Turns()
        self.open: dict[int, Session] = {}
        self.rosters: dict[int, Gallery] = {}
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
        from rlgui.engine.handlers.claims import warm_up

        warm_up(self.device)

    def get(self, session_id: int, given: SourceSpec | None = None) -> Job[Session]:
        if session_id not in self.open:
            yield from self.turns.alone(session_id, self._resume(session_id, given))
        session = self.open[session_id]
        session.used_at = time.monotonic()
        return session

    def models_of(self, roster_id: int) -> Job["Gallery"]:
        def open_them() -> Job[None]:
            from rlgui.engine.verify.gallery import Gallery

            if roster_id not in self.rosters:
                opening = Gallery.open(self.workspace, roster_id, self.device)
                self.rosters[roster_id] = yield from opening

        if roster_id not in self.rosters:
            yield from self.turns.alone(("roster", roster_id), open_them())
        self.rosters[roster_id].used_at = time.monotonic()
        return self.rosters[roster_id]

    def commit(self) -> None:
        for session in self.open.values():
            session.commit()
        for models in self.rosters.values():
            models.commit()
        self.workspace.commit()

    def save(self, closing: bool = False) -> None:
        """The checkpoints that are due. They only spare time: the log is on disk already."""
        for models in self.rosters.values():
            try:
                models.save(closing)
            except WorkspaceError as error:
                self.workspace.warnings.append(f"The log is whole, but {error}")

    def take_in(self) -> None:
        """As `read_again`, after a change that took nothing from the models."""
        self.read_again(())

    def read_again(self, forgetting: Collection[int]) -> Job[None]:
        """After the log was changed from outside, which must follow a `commit` at once.

        The change holds from the call on. The job has the models of the sessions that lost
        something relearn, and so must have its turn on everything if there are any.
        """

        def relearn() -> Job[None]:
            for job in jobs:
                yield from job
            for session in sessions if jobs else ():
                session.show_everyone()

        for models in self.rosters.values():
            models.read_again()
        jobs = [models.relearn() for at, models in self.rosters.items() if at in forgetting]
        for session in (sessions := list(self.open.values())):
            session.read_again(session.record.id in forgetting)
            if session.usable:
                session.show_everyone()
        return relearn()

    def drop(self, session_id: int) -> None:
        """One that is being deleted."""
        self.cut_off.discard(session_id)
        if session := self.open.pop(session_id, None):
            session.dropped = True
            for viewer in list(session.viewers):
                viewer.open(None)

    def start(self, request: StartSession) -> Job[tuple[Session, bool]]:
        """Also says whether it is an earlier session that goes on."""
        return self.turns.alone(repr(request.origin.tidied()), self._start(request))

    def start_review(self, request: StartCameras) -> Job[tuple[Session, bool]]:
        yield Progress("Starting")
        from rlgui.engine.cameras.preparation import first_split, prepare
        from rlgui.engine.cameras.ranker import ReviewSession
        from rlgui.engine.cameras.running import RunningReview

        source, workspace = request.source, self.workspace
        if isinstance(source, Footage):
            from rlgui.engine.cameras.starting import add_footage

            return (yield from add_footage(self, source, request)), False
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
        if self.turns.taken or not self.workspace.on_disk:
            return
        long_ago = time.monotonic() - UNUSED_SECONDS
        for session_id, each in list(sessions):
            if not each.viewers and each.used_at < long_ago and not each.running:
                self.open.pop(session_id).commit()
        for roster_id in self.rosters.keys() - {each.record.roster for _, each in sessions}:
            if self.rosters[roster_id].used_at < long_ago:
                self.rosters.pop(roster_id).save(closing=True)

    def follow_again(self, session_id: int) -> Job[None]:
        (yield from self.get(session_id)).play(True)
        self.cut_off.discard(session_id)

    def drop_all(self) -> None:
        while self.open:
            self.open.popitem()[1].dropped = True
        self.rosters.clear()
        self.cut_off = set(self._following)

    def close(self) -> None:
        self.commit()
        self.save(closing=True)
        self._note_following([])

    def _note_following(self, following: list[int]) -> None:
        if following != self._following:
            self._following = following
            self.workspace.set(_FOLLOWING, json.dumps(following))

    def _resume(self, session_id: int, given: SourceSpec | None) -> Job[None]:
        if session_id in self.open:
            return
        record = get_session(self.workspace, session_id)
        yield Progress(f"Opening {record.title}")
        if SITE in record.source:
            from rlgui.engine.cameras.site import SiteSession
            from rlgui.engine.cameras.site_running import RunningSite

            site = SiteSession.resume(self.workspace, session_id, self.device)
            self._add(RunningSite(site, self.turns))
        elif record.kind == SessionKind.REID:
            from rlgui.engine.cameras.ranker import ReviewSession
            from rlgui.engine.cameras.running import RunningReview

            review = ReviewSession.resume(self.workspace, session_id, self.device)
            self._add(RunningReview(review, self.turns))
        else:
            from rlgui.engine.verify.factory import resume_session
            from rlgui.engine.verify.running import RunningVerification

            models = yield from self.models_of(record.roster)
            resume = resume_session(self.workspace, record, models, given)
            self._add(RunningVerification((yield from resume), self.turns))

    def _start(self, request: StartSession) -> Job[tuple[Session, bool]]:
        yield Progress("Starting")
        from rlgui.engine.verify.factory import resume_stream, start_session
        from rlgui.engine.verify.running import RunningVerification
        from rlgui.engine.verify.sharing import roster_for

        origin, error_rate = request.origin, request.simulated_error
        if earlier := None if request.fresh else earlier_session(self.workspace, origin):
            session = yield from self.get(earlier, origin)
            assert isinstance(session, RunningVerification)
            if session.session.stream.ended:
                yield from resume_stream(session.session, origin)
            try:
                session.adjust(request.controls)
            except RlguiError as error:
                raise RlguiError(f"{error} --fresh starts a new one.") from error
        else:
            settings = replace(request.controls.over(request.settings), identify=origin.identify)
            request.controls.refuse_unsuited(settings)
            if Role.EPISODE in origin.roles.values():
                check_episodes(settings)
            known = None
            if origin.people_of is not None:
                known = yield from self.models_of(roster_for(self.workspace, origin, settings).id)
            method = settings, self.device, error_rate, known
            starting = start_session(self.workspace, origin, *method)
            started = yield from self.turns.alone(known.turn, starting) if known else starting
            self.rosters[started.record.roster] = started.shared
            self._add(session := RunningVerification(started, self.turns))
            session.adjust(replace(request.controls, budget=None, strictness=None, copies=None))
        session.simulate_operator(error_rate, request.settings.seed)
        return session, earlier is not None

    def _move_to(self, wanted: Device) -> Job[None]:
        from rlgui.dqn.device import choose_device

        if (device := choose_device(wanted)) != self.device:
            for session in self.open.values():
                session.move_to(device)
            for models in list(self.rosters.values()):
                yield from models.rebuild(f"Moving to {device.type}", device)
        self.device = device

    def _add(self, session: Session) -> Session:
        self.open[session.record.id] = session
        return session
