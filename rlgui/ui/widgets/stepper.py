"""Steps through an episode of either kind, with the agent's Q-values at each step."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from rlgui.ui.theme import SMALL
from rlgui.ui.widgets.basics import Line, column, label, row, sign_button
from rlgui.ui.widgets.q_bars import QBars
from rlgui.ui.widgets.step_chart import TINTS, ChartTrack, StepChart

STEP_MILLISECONDS = 600


class Stepper(QWidget):
    """A subclass lays out `thinking` and `transport`, and shows what was read at a step."""

    def __init__(self, labels: list[str], weighing: str) -> None:
        super().__init__()
        self.track: ChartTrack | None = None
        self.step = 0
        self._timer = QTimer(self, interval=STEP_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self.chart, self.bars = StepChart(weighing), QBars("", labels, "muted", trees=False)
        self.bars.tints, self.bars.least_span = list(TINTS), (-1.0, 1.0)
        self.bars.setFixedHeight(76)
        self.position = Line()
        self.story = label(role="muted", wrap=True)
        self.story.setMinimumWidth(1)
        self.play = sign_button(self, "▶", "Play or pause", self._toggle, "P")
        self.back = sign_button(
            self, "‹", "Previous step", lambda: self.go_to(self.step - 1), "Left"
        )
        self.forward = sign_button(
            self, "›", "Next step", lambda: self.go_to(self.step + 1), "Right"
        )
        first = sign_button(self, "|‹", "First step", lambda: self.go_to(0), "Home")
        last = sign_button(self, "›|", "Last step", lambda: self.go_to(2**31), "End")
        self.chart.step_chosen.connect(self.go_to)
        self.thinking = column(self.bars, self.story, (self.chart, 1), spacing=SMALL)
        self.transport = row(first, self.back, self.play, self.forward, last, spacing=SMALL)

    def show_reading(self, step: int) -> None:
        raise NotImplementedError

    def go_to(self, step: int) -> None:
        self._set_playing(False)
        self._show_step(step)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def replay(self) -> None:
        self._show_step(0)
        self._set_playing(not self._at_end)

    @property
    def _at_end(self) -> bool:
        return self.track is None or self.step == len(self.track.actions) - 1

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("❚❚" if playing else "▶")
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def _toggle(self) -> None:
        if not self.is_playing and self._at_end:
            self._show_step(0)
        self._set_playing(not self.is_playing)

    def _tick(self) -> None:
        self._show_step(self.step + 1)
        self._set_playing(not self._at_end)

    def _show_step(self, step: int) -> None:
        if track := self.track:
            self.step = step = min(max(step, 0), len(track.actions) - 1)
            self.show_reading(step)
            self.bars.show_values(track.q_values[step : step + 1], track.actions[step : step + 1])
            self.chart.show_step(track, step)
