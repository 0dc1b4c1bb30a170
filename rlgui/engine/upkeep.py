"""Applies the retention period, and finishes erasures, while a workspace stays open."""

from contextlib import suppress

from rlgui.engine.pacing import Every
from rlgui.engine.verify.session import VerificationSession
from rlgui.jobs import Job
from rlgui.store.privacy import retention
from rlgui.store.workspace import StillOnDisk, Workspace

LOOK_SECONDS = 60.0


class Upkeep:
    """Its driver asks whether it is `due` as often as it likes, between two pieces of work."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._look = Every(LOOK_SECONDS)

    def due(self) -> bool:
        return self._look() and (self._new_day() or self._workspace.owes_scrub)

    def run(self) -> set[int]:
        """Returns the sessions that must relearn. The workspace's warnings say what went."""
        workspace = self._workspace
        if self._new_day() and (changed := retention.expire(workspace)):
            retention.scrub_or_warn(workspace)
            return changed
        # The user has been told of a scrub that was held up before.
        with suppress(StillOnDisk):
            workspace.scrub(wait=False)
        return set()

    def run_beside(self, session: VerificationSession) -> Job[None]:
        session.commit(checkpoint=False)
        yield from session.relearn(self.run())

    def _new_day(self) -> bool:
        workspace = self._workspace
        return workspace.expired_on != retention.today() and retention.retention_days(workspace) > 0
