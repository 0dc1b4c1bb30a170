"""The worker thread: the one that owns the models, the torch device and the database writer."""

import logging
import queue
import threading
from concurrent.futures import Future
from contextlib import suppress

from rlgui.engine.engine import Engine
from rlgui.engine.tasks import Task
from rlgui.errors import EngineFault, RlguiError, Unavailable, WorkspaceError, in_words
from rlgui.protocol.access import Caller
from rlgui.protocol.message import Reply, Request
from rlgui.protocol.requests.claims import PutAnswer
from rlgui.protocol.requests.consoles import GiveAnswer, Undo

_VITAL = GiveAnswer, Undo, PutAnswer

logger = logging.getLogger(__name__)


class Worker:
    """Each round takes all the requests that have come, and commits their effects together."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.stopping = threading.Event()
        self._inbox: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._door = threading.Lock()  # so that nothing is submitted behind the last round
        self._thread = threading.Thread(target=self._run, name="rlgui-worker", daemon=True)
        self._thread.start()

    def submit(
        self, request: Request[Reply], caller: Caller, console: str | None = None
    ) -> Future[Reply]:
        """From any thread. The future has its result once the request's effect is on disk."""
        job = self.engine.handle(request, caller, console)
        task = Task(job, console, request.waits, isinstance(request, _VITAL))
        task.future.set_running_or_notify_cancel()
        with self._door:
            if self.stopping.is_set():
                raise _stopped()
            self._inbox.put(task)
        return task.future

    def stop(self) -> None:
        """Answers that were sent are saved, and other unfinished work is dropped."""
        with self._door:
            self.stopping.set()
            self._inbox.put(None)
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        engine, seconds = self.engine, 0.0
        try:
            while not self.stopping.is_set():
                self._take(seconds)
                seconds = self._round(streams=True)
            self._take(0)
            # Models that are half way through an enrolment could take no answer.
            while any(models.enrolling for models in engine.sessions.rosters.values()):
                self._round(streams=False)
            engine.tasks.cancel(lambda task: not task.vital, _stopped())
            while engine.tasks.open:
                self._round(streams=False)
        finally:
            engine.close()

    def _take(self, seconds: float) -> None:
        with suppress(queue.Empty):
            while True:
                if task := self._inbox.get(seconds > 0, seconds):
                    self.engine.tasks.open.append(task)
                seconds = 0

    def _round(self, streams: bool) -> float:
        """Returns how long the next may wait."""
        engine, tasks = self.engine, self.engine.tasks
        try:
            busy = tasks.run(reads=False)
            engine.publish(promptly=bool(tasks.done))
            busy |= tasks.run(reads=True)
            tasks.release()
            seconds = engine.advance(lambda: not self._inbox.empty()) if streams else 0
        except Exception as error:
            engine.fail(_in_words(error))
            return 0
        return 0 if busy else seconds


def _in_words(error: Exception) -> RlguiError:
    if isinstance(error, WorkspaceError):
        return error
    if (text := in_words(error)) is None:
        logger.error("The worker failed", exc_info=error)
        text = f"Something went wrong: {type(error).__name__}: {error}."
    return EngineFault(text)


def _stopped() -> Unavailable:
    return Unavailable("The engine is stopping.")
