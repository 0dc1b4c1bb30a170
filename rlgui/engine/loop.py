"""The one thread that owns the models, the torch device and the database writer."""

import gc
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from rlgui.engine.pacing import Every
from rlgui.errors import RlguiError, WorkspaceError, in_words
from rlgui.jobs import Progress
from rlgui.protocol.events import Event, Notice, Working
from rlgui.protocol.requests import Answering, Command, KeepUp

if TYPE_CHECKING:
    from rlgui.engine.engine import Engine

_QUEUE_SIZE = 1000
# Work that is over sooner than this would only flash a progress bar.
_QUIET_SECONDS = 0.15
_TURN_SECONDS = 0.05

logger = logging.getLogger(__name__)


class Worker:
    """Commands always go ahead of the stream and of background jobs."""

    _desk: "Engine"

    def __init__(self) -> None:
        self._commands: queue.Queue[Command] = queue.Queue(_QUEUE_SIZE)
        self._events: queue.Queue[Event] = queue.Queue(_QUEUE_SIZE)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rlgui-worker")
        self._progress_due = Every(0.05)
        self._working = False
        # Both threads give the interpreter up at nearly every call. Run side by side they are each
        # several times slower than in turn, so the stream waits while the window works.
        self.window_idle = threading.Event()
        self.window_idle.set()
        self.on_answered: Callable[[], object] = lambda: None

    def start(self) -> None:
        self._thread.start()

    def send(self, command: Command) -> bool:
        """Never waits. False if the worker is too far behind to take it."""
        with suppress(queue.Full):
            self._commands.put_nowait(command)
            return True
        return False

    def take_events(self) -> list[Event]:
        return [self._events.get_nowait() for _ in range(self._events.qsize())]

    def stop(self) -> None:
        """Answers that were sent are saved; long jobs are dropped."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        self._show(Progress("Starting"))
        try:
            # Imported here, so that loading torch does not delay the window.
            from rlgui.engine.engine import Engine
        except (ImportError, OSError) as error:
            self._show(None)
            self._emit(Notice(f"rlgui is not installed whole: {error}. Install it again."))
            return
        # A full collection of all that torch defines would stall the window.
        gc.freeze()
        self._desk = Engine(self._emit, self._wanted_elsewhere)
        while not self._stopping.is_set():
            with self._reporting():
                try:
                    command = self._commands.get(timeout=self._desk.idle_seconds())
                except queue.Empty:
                    self.window_idle.wait(_TURN_SECONDS)
                    if not self._commands.empty():
                        continue
                    if self._desk.upkeep_due():
                        self._carry_out(KeepUp())
                    working = self._desk.advance()
                    self._show(working.progress, working.cancellable)
                else:
                    self._carry_out(command)
                    if isinstance(command, Answering):
                        self.on_answered()
        with self._reporting():
            while not self._commands.empty():
                if isinstance(command := self._commands.get(), Answering):
                    self._carry_out(command)
        with self._reporting():
            self._desk.close()

    def _wanted_elsewhere(self) -> bool:
        return not (self.window_idle.is_set() and self._commands.empty())

    def _carry_out(self, command: Command) -> None:
        start = time.monotonic()
        with closing(self._desk.handle(command)) as job:
            for progress in job:
                if self._stopping.is_set() and not isinstance(command, Answering):
                    self._desk.drop_session()
                    return
                if progress.share is None or time.monotonic() - start > _QUIET_SECONDS:
                    self._show(progress)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            try:
                yield
            except WorkspaceError:
                raise
            except RlguiError as error:
                self._emit(Notice(str(error)))
                self._desk.carry_on()
        except Exception as error:
            if (text := in_words(error)) is None:
                logger.exception("The worker failed")
                text = f"Something went wrong: {type(error).__name__}: {error}."
            if self._desk.drop_session():
                text += " Every answer shown as taken is saved; reopen the session from Sessions."
            self._emit(Notice(text))

    def _show(self, progress: Progress | None, cancellable: bool = False) -> None:
        if progress is None:
            if self._working:
                self._emit(Working(None))
        elif not self._working or progress.share is None or self._progress_due():
            self._emit(Working(progress, cancellable))
        self._working = progress is not None

    def _emit(self, event: Event) -> None:
        """Waits for a window that has fallen behind, unless it is closing."""
        while not self._stopping.is_set():
            with suppress(queue.Full):
                self._events.put(event, timeout=0.05)
                return
