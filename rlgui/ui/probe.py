"""For the benchmark: opens the console, answers by the truth, and prints what it timed."""

import json
import time
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from rlgui.protocol import events
from rlgui.protocol.records import Answer
from rlgui.protocol.requests.consoles import SetPace
from rlgui.ui.app import run
from rlgui.ui.launch import Launch
from rlgui.ui.preferences import Preferences
from rlgui.ui.window import MainWindow

# Samples a second, for how many samples. The first leaves prompts for the second.
_PACES = (1000, 6000), (25, 500)
_ANSWER_MILLISECONDS, _TICK_MILLISECONDS = 400, 5


class Probe(QObject):
    def __init__(self, window: MainWindow, found: dict[str, Any]) -> None:
        super().__init__(window)
        self._window, self._found = window, found
        self._paces, self._until = iter(_PACES), 0
        self._now: dict[str, Any] = {}
        self._began = 0.0, 0
        self._ticked = self._sent = 0.0
        self._card_changed = False
        window.installEventFilter(self)
        window.bridge.on(events.Status, self._follow)
        window.verify.card.keeper.changed.connect(lambda _: setattr(self, "_card_changed", True))
        for interval, act in (
            (_ANSWER_MILLISECONDS, self._answer),
            (_TICK_MILLISECONDS, self._tick),
        ):
            timer = QTimer(self, interval=interval, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(act)
            timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self._found.setdefault("painted", time.time())
        elif event.type() == QEvent.Type.UpdateRequest and self._sent and self._card_changed:
            # This event paints all that has changed, so the clock stops once it is through.
            watched.event(event)
            self._now["Answer to updated screen"].append(time.perf_counter() - self._sent)
            self._sent = 0.0
            return True
        return False

    def _follow(self, status: events.Status) -> None:
        now, seen = time.perf_counter(), status.tally.seen
        self._now["rate"] = (seen - self._began[1]) / (now - self._began[0])
        if seen < self._until and status.stream != "ended":
            return
        if status.stream == "ended" or (pace := next(self._paces, None)) is None:
            # Closing waits for the engine to end, which is no stall in use.
            self._until, self._sent = 0, 0.0
            self._window.close()
            return
        self._now = {"Answer to updated screen": [], "Stall": [], "rate": 0}
        self._found["paces"][pace[0]] = self._now
        self._until, self._began = seen + pace[1], (now, seen)
        self._window.bridge.send(SetPace(pace[0], pause_on_prompt=False))

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.perf_counter()
        # Idle ticks would drown the stalls: only a gap that shows work counts.
        if self._until and self._ticked - before > 2e-3 * _TICK_MILLISECONDS:
            self._now["Stall"].append(self._ticked - before)

    def _answer(self) -> None:
        if self._until and not self._sent and (shown := self._window.verify.card.inspection):
            sample = shown.sample
            answer = Answer.YES if sample.truth == sample.claimed else Answer.NO
            self._sent, self._card_changed = time.perf_counter(), False
            self._window.verify.card.answer(answer)


def watch(launch: Launch) -> None:
    found: dict[str, Any] = {"paces": {}}
    # The benchmark's workspace is not to become the user's latest.
    Preferences.save = lambda _: None  # type: ignore[method-assign,assignment]
    run(launch, lambda window: Probe(window, found))
    import psutil

    print(json.dumps(found | {"memory": psutil.Process().memory_info().rss}))
