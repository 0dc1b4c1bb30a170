"""The worker thread: the one that owns the models, the torch device and the database writer."""

import logging
import queue
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from rlgui.engine.engine import Engine
from rlgui.engine.handlers import handle
from rlgui.engine.session import IDLE_SECONDS
from rlgui.engine.tasks import Task
from rlgui.errors import EngineFault, InputError, RlguiError, Unavailable, WorkspaceError, in_words
from rlgui.protocol.access import Caller
from rlgui.protocol.message import Reply, Request

logger = logging.getLogger(__name__)


class Worker:
    """Each round takes all the requests that have come, and commits their effects together."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.stopping = threading.Event()
        self._inbox: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._door = threading.Lock()  # so that nothing is submitted behind the last round
        self._done: list[tuple[Task, Any]] = []  # with replies that wait for the commit
        self._new_polls: list[Task] = []
        self._thread = threading.Thread(target=self._run, name="rlgui-worker", daemon=True)
        self._thread.start()

    def submit(
        self, request: Request[Reply], caller: Caller, console: str | None = None
    ) -> Future[Reply]:
        """Any thread may call it. The future has its reply once the effect is on disk."""
        task = Task(handle(self.engine, request, caller, console), request, console)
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
        engine, tasks, seconds = self.engine, self.engine.tasks, 0.0
        try:
            while not self.stopping.is_set():
                self._take(seconds)
                seconds = self._round(streams=True)
            self._take(0)
            # Models that are half way through an enrolment could take no answer.
            while tasks.working and not all(g.usable for g in engine.sessions.galleries.values()):
                self._round(streams=False)
            tasks.cancel(lambda task: not (task.request and task.request.vital), _stopped())
            while tasks.working:
                self._round(streams=False)
            for task in tasks.waiting:
                task.reply(_stopped())
        finally:
            engine.close()

    def _take(self, seconds: float) -> None:
        with suppress(queue.Empty):
            while True:
                if task := self._inbox.get(seconds > 0, seconds):
                    self.engine.tasks.add(task)
                    if task in self.engine.tasks.waiting:
                        self._new_polls.append(task)
                seconds = 0

    def _round(self, streams: bool) -> float:
        """Returns how long the next may wait."""
        engine, tasks = self.engine, self.engine.tasks
        try:
            busy = self._give_slices(list(tasks.working))
            news = engine.publish([task for task, _ in self._done])
            # Polls run after the commit, so that they tell only of what is on disk.
            polls, self._new_polls = list(tasks.waiting) if news else self._new_polls, []
            busy |= self._give_slices(polls)
            while self._done:
                task, reply = self._done.pop(0)
                task.reply(reply)
            seconds = self._advance() if streams else 0
        except Exception as error:
            failure = _as_refusal(error)
            while self._done:
                self._done.pop()[0].reply(failure)
            engine.fail(failure)
            return 0
        return 0 if busy else seconds

    def _give_slices(self, chosen: list[Task]) -> bool:
        """Returns whether any has work left."""
        tasks, busy = self.engine.tasks, False
        for task in chosen:
            if task in tasks.waiting and task.future.cancelled():
                tasks.remove(task)
                task.job.close()
            elif task in tasks.working or task in tasks.waiting:
                busy |= self._give_slice(task)
        return busy

    def _give_slice(self, task: Task) -> bool:
        self.engine.workspace.mark()
        try:
            return task.run_slice()
        except StopIteration as end:
            reply = end.value
        except WorkspaceError as error:
            self.engine.tasks.remove(task)
            task.reply(error)
            raise
        except RlguiError as error:
            reply = error
        except Exception as error:
            reply = _as_refusal(error)
            self.engine.recover(task.began)
        self.engine.tasks.remove(task)
        self._done.append((task, reply))
        return False

    def _advance(self) -> float:
        """Gives each session's own work a slice. Returns the seconds until there is more."""
        engine, seconds = self.engine, IDLE_SECONDS
        engine.keep_up()
        for session in list(engine.sessions.open.values()):
            began = time.monotonic()
            engine.workspace.mark()
            try:
                seconds = min(seconds, session.work(lambda: not self._inbox.empty()))
            except WorkspaceError:
                raise
            except RlguiError as error:
                session.halt(error)
            except Exception as error:
                # Its place in its stream is no longer that of the log.
                engine.drop(session, _as_refusal(error))
                engine.recover(began)
        return seconds


def _as_refusal(error: Exception) -> RlguiError:
    if isinstance(error, RlguiError):
        return error
    if isinstance(error, OSError) and error.filename:
        return InputError(error.filename, f"cannot be used: {error.strerror}")
    if (text := in_words(error)) is None:
        logger.error("The worker failed", exc_info=error)
        text = f"Something went wrong: {type(error).__name__}: {error}."
    return EngineFault(text)


def _stopped() -> Unavailable:
    return Unavailable("The engine is stopping.")
