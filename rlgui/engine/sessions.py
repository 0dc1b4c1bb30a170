"""The sessions and galleries that are open in the engine: how they are opened, and put away."""

import json
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from rlgui.engine.session import Session
from rlgui.engine.tasks import EVERYTHING, Turns
from rlgui.engine.verify.lookup import earlier_session, gallery_for, typed_before
from rlgui.errors import RlguiError, WorkspaceError
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sessions import CameraRecord
from rlgui.protocol.sources import SourceSpec
from rlgui.store.sessions import get_session, sessions_of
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
        self.galleries: dict[int, Gallery] = {}
        self.rewrites = 0
        self._wanted, self._one_core = device, one_core
        # The feeds that a kill or a failure stopped. An engine that ends in good order leaves none.
        self.cut_off: set[int] = set(json.loads(workspace.get(_FOLLOWING) or "[]"))
        self._following = sorted(self.cut_off)

    @cached_property
    def device(self) -> "torch.device":
        from rlgui.dqn.device import choose_device
        from rlgui.engine.compute import headless_device

        return (headless_device if self._one_core else choose_device)(self._wanted)

    def get(self, session_id: int, given: SourceSpec | None = None) -> Job[Session]:
        if session_id not in self.open:
            yield from self.turns.alone(session_id, self._resume(session_id, given), urgent=True)
        session = self.open[session_id]
        session.used_at = time.monotonic()
        yield from session.ready()
        return session

    def gallery(self, gallery_id: int) -> Job["Gallery"]:
        def open_it() -> Job[None]:
            from rlgui.engine.verify.gallery import Gallery

            if gallery_id not in self.galleries:
                opening = Gallery.open(self.workspace, gallery_id, self.device)
                self.galleries[gallery_id] = yield from opening

        if gallery_id not in self.galleries:
            yield from self.turns.alone(("gallery", gallery_id), open_it(), urgent=True)
        self.galleries[gallery_id].used_at = time.monotonic()
        return self.galleries[gallery_id]

    def start(self, request: StartSession) -> Job[tuple[Session, bool]]:
        """Also says whether it is an earlier session that goes on."""
        return self.turns.alone(repr(request.origin.tidied()), self._start(request))

    def save(self, closing: bool = False) -> None:
        """Saves the checkpoints that are due. They only spare time: the log has everything."""
        for gallery in self.galleries.values():
            try:
                gallery.save(closing)
            except WorkspaceError as error:
                self.workspace.notices.add(f"The log is whole, but {error}")

    def read_again(self, forgetting: Collection[int] = ()) -> None:
        """Follows a change to the log from outside. The sessions `forgetting` have lost some."""
        for gallery in self.galleries.values():
            gallery.read_again()
        for session in self.open.values():
            session.read_again(session.record.id in forgetting)
            for console in session.watchers:
                console.show_session()

    def rewrite(self, change: Callable[[], set[int]]) -> Job[set[int]]:
        """Makes a change to the log's past, which returns the sessions that must relearn."""

        def job() -> Job[set[int]]:
            self.save(closing=True)  # people's records are kept from the checkpoints
            changed = change()
            self.rewrites += 1
            relearning = [each.relearn() for at, each in self.galleries.items() if at in changed]
            self.read_again(changed)
            for each in relearning:
                yield from each
                self.read_again()
            self.workspace.commit()
            return changed

        # An export or a rebuild that began before would otherwise end with part of the person.
        return self.turns.alone(EVERYTHING, job())

    def repair(self, gallery: "Gallery") -> Job[None]:
        """Rebuilds models that a fault may have left half changed, or else drops them."""
        try:
            rebuilding = gallery.rebuild("Recovering from a fault")
            yield from self.turns.alone(gallery.turn, rebuilding, urgent=True)
            gallery.usable = True
        finally:
            if not gallery.usable:
                self.galleries.pop(gallery.record.id, None)
                for session_id in sessions_of(self.workspace, gallery.record.id):
                    self.drop(session_id)

    def drop(self, session_id: int) -> None:
        if session := self.open.pop(session_id, None):
            session.dropped = True
            if session_id in self._following:
                self.cut_off.add(session_id)
            for console in list(session.watchers):
                console.watch(None)

    def move_to(self, wanted: Device) -> Job[None]:
        def job() -> Job[None]:
            from rlgui.dqn.device import choose_device

            before, self.device = self.device, choose_device(wanted)
            if self.device != before:
                for session in self.open.values():
                    session.move_to(self.device)
                for gallery in list(self.galleries.values()):
                    yield from gallery.rebuild(f"Moving to {self.device.type}", self.device)

        return self.turns.alone(EVERYTHING, job())

    def tidy(self) -> None:
        """Notes which feeds run, and frees the memory of sessions that nobody uses."""
        following = {at for at, each in self.open.items() if each.playing and each.follows}
        self._note_following(sorted(following | self.cut_off))
        if self.turns.taken or not self.workspace.on_disk:
            return
        long_ago = time.monotonic() - UNUSED_SECONDS
        for session_id, each in list(self.open.items()):
            if not each.watchers and each.used_at < long_ago and not each.running:
                del self.open[session_id]
        in_use = {each.record.gallery_id for each in self.open.values()}
        for gallery_id, gallery in list(self.galleries.items()):
            if gallery_id not in in_use and gallery.used_at < long_ago:
                self.galleries.pop(gallery_id).save(closing=True)

    def follow_again(self, session_id: int) -> Job[None]:
        (yield from self.get(session_id)).play(True)
        self.cut_off.discard(session_id)

    def close(self) -> None:
        self.workspace.commit()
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
        if isinstance(record, CameraRecord):
            from rlgui.engine.cameras.factory import open_cameras

            self.open[session_id] = open_cameras(self.workspace, record, self.device)
        else:
            from rlgui.engine.verify.factory import resume_session

            gallery = yield from self.gallery(record.gallery_id)
            self.open[session_id] = yield from resume_session(
                self.workspace, record, gallery, given
            )

    def _start(self, request: StartSession) -> Job[tuple[Session, bool]]:
        yield Progress("Starting")
        from rlgui.engine.verify.factory import start_session
        from rlgui.engine.verify.session import VerificationSession

        origin, workspace = request.origin, self.workspace
        if earlier := None if request.fresh else earlier_session(workspace, origin):
            session = cast(VerificationSession, (yield from self.get(earlier, origin)))
            if session.stream.ended:
                yield from session.resume_stream(origin)
            try:
                session.adjust(request.controls)
            except RlguiError as error:
                raise RlguiError(f"{error} --fresh starts a new one.") from error
        else:
            settings, known = replace(request.settings, identify=origin.identify), None
            if origin.people_of is not None:
                known = yield from self.gallery(gallery_for(workspace, origin, settings).id)
            elif not request.fresh and (typed := typed_before(workspace, origin, settings)):
                known = yield from self.gallery(typed.id)
            starting = start_session(
                workspace,
                origin,
                settings,
                self.device,
                request.controls,
                request.simulated_error,
                known,
            )
            session = yield from self.turns.alone(known.turn, starting) if known else starting
            self.galleries[session.gallery.record.id] = session.gallery
            self.open[session.record.id] = session
        session.simulate_operator(request.simulated_error, request.settings.seed)
        return session, earlier is not None
