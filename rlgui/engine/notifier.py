"""Empties each target's outbox on a thread of its own, so that one that is down delays nothing."""

import logging
import time
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from rlgui.engine.delivery import deliver, shown
from rlgui.engine.pacing import Every
from rlgui.errors import Unavailable
from rlgui.jobs import on_a_thread
from rlgui.protocol.requests.monitoring import TargetState
from rlgui.store.desk import outbox
from rlgui.store.workspace import Workspace

FIRST_PAUSE, _LONGEST_PAUSE, _LOOK_SECONDS = 1.0, 60.0, 0.25
_AT_ONCE, _MOST_COUNTED = 100, 1000
logger = logging.getLogger(__name__)


@dataclass
class _Line:
    """It holds how the sending to one target stands."""

    sending: Future[tuple[int, str | None]] | None = None
    problem: str | None = None
    pause: float = 0.0
    next_try: float = 0.0


class Notifier:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._due = workspace, Every(_LOOK_SECONDS)
        self._lines: dict[tuple[str, str], _Line] = {}

    def keep_up(self) -> None:
        if self._workspace.on_disk and self._due():
            for target in outbox.list_targets(self._workspace):
                line = self._lines.setdefault(target[:2], _Line())
                if line.sending and line.sending.done():
                    self._take_result(target, line, *line.sending.result())
                elif not line.sending and time.monotonic() >= line.next_try:
                    self._start(target, line)

    def states(self) -> list[TargetState]:
        return [
            TargetState(
                each.name,
                shown(each),
                len(outbox.messages(self._workspace, each.sent_up_to, _MOST_COUNTED)),
                self._lines.get(each[:2], _Line()).problem,
            )
            for each in outbox.list_targets(self._workspace)
        ]

    def _start(self, target: outbox.Target, line: _Line) -> None:
        if messages := outbox.messages(self._workspace, target.sent_up_to, _AT_ONCE):
            self._workspace.commit()  # so that nobody hears of what a crash could take back
            line.sending = on_a_thread(partial(_send, target, messages))

    def _take_result(
        self, target: outbox.Target, line: _Line, up_to: int, problem: str | None
    ) -> None:
        outbox.note_sent(self._workspace, target.name, max(up_to, target.sent_up_to))
        if problem and not line.problem:
            text = f"The target '{target.name}' takes no notices: {problem}. They are kept for it."
            logger.info(text)
            self._workspace.notices.add(text)
        line.pause = min(max(2 * line.pause, FIRST_PAUSE), _LONGEST_PAUSE) if problem else 0
        line.sending, line.problem, line.next_try = None, problem, time.monotonic() + line.pause


def _send(target: outbox.Target, messages: list[outbox.Message]) -> tuple[int, str | None]:
    """Returns the last that was taken, and why the next was not."""
    taken = target.sent_up_to
    for message in messages:
        try:
            deliver(target, message)
        except Exception as error:  # a library's own message might quote the URL's password
            return taken, str(error) if isinstance(error, Unavailable) else type(error).__name__
        taken = message.id
    return taken, None
