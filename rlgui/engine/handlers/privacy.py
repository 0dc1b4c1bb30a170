"""Erasure and the retention period, while claims go on."""

from collections.abc import Callable
from contextlib import suppress

from rlgui.engine.pacing import Every
from rlgui.engine.sessions import Sessions
from rlgui.engine.tasks import EVERYTHING
from rlgui.errors import RlguiError
from rlgui.jobs import Job
from rlgui.protocol.requests.claims import Erase, ErasureReport, Retention
from rlgui.store.privacy import retention
from rlgui.store.privacy.erasure import erase
from rlgui.store.privacy.plan import (
    ErasurePlan,
    UnknownName,
    plan_identity,
    plan_name,
    plan_person,
    plan_tracklet,
)
from rlgui.store.workspace import StillOnDisk

LOOK_SECONDS = 60.0


class Deleting:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._workspace = sessions, sessions.workspace
        self._look = Every(LOOK_SECONDS)
        self._unfinished = self._workspace.owes_scrub  # an erasure of an earlier run

    def erase(self, request: Erase) -> Job[ErasureReport]:
        workspace = self._workspace
        try:
            plan = self._plan(request)
        except UnknownName:
            if not (self._unfinished or workspace.owes_scrub):
                raise
            workspace.scrub()
            self._unfinished = False
            return ErasureReport(())

        def carry_out() -> set[int]:
            nonlocal plan
            # Planned anew, since claims may have come while it waited for its turn.
            plan = self._plan(request)
            return erase(workspace, plan.erasure)

        changed: set[int] = set()
        if request.confirmed:
            changed = yield from self.rewrite(carry_out)
            workspace.scrub()
        return ErasureReport(tuple(plan.lines), len(changed), len(plan.erasure.tracklets))

    def set_retention(self, days: int | None) -> Job[Retention]:
        workspace = self._workspace
        if days is not None:
            yield from self.rewrite(lambda: retention.set_retention(workspace, days))
        workspace.scrub()
        return Retention(retention.retention_days(workspace))

    def due(self) -> bool:
        return self._look() and (self._new_day() or self._workspace.owes_scrub)

    def keep_up(self) -> Job[None]:
        """Applies the period, and finishes an erasure that a reader held up."""
        workspace = self._workspace
        if self._new_day() and (yield from self.rewrite(lambda: retention.expire(workspace))):
            retention.scrub_or_warn(workspace)
        # The user has been told of a scrub that was held up before.
        with suppress(StillOnDisk):
            workspace.scrub(wait=False)

    def rewrite(self, change: Callable[[], set[int]]) -> Job[set[int]]:
        """`change` returns the sessions whose models must relearn."""

        def job() -> Job[set[int]]:
            self._sessions.commit()
            self._sessions.save(closing=True)  # people's records are kept from the checkpoints
            yield from self._sessions.read_again(changed := change())
            self._sessions.commit()
            return changed

        # An export or a rebuild that began before would otherwise end with part of the person.
        return self._sessions.turns.alone(EVERYTHING, job())

    def _plan(self, request: Erase) -> ErasurePlan:
        self._sessions.commit()
        match request.name, request.person, request.tracklet, request.identity:
            case None, None, None, int(identity):
                return plan_identity(self._workspace, identity)
            case str(name), None, None, None:
                return plan_name(self._workspace, name, request.session)
            case None, int(person), None, None:
                return plan_person(self._workspace, person)
            case None, None, str(tracklet), None:
                return plan_tracklet(self._workspace, tracklet)
        raise RlguiError("Give one of name, person, tracklet and identity.")

    def _new_day(self) -> bool:
        workspace = self._workspace
        return workspace.expired_on != retention.today() and retention.retention_days(workspace) > 0
