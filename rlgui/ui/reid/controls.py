"""The bar above the Re-identify page: matching, effort, strictness, budget, totals and export."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from rlgui.protocol import events
from rlgui.protocol.controls import MOST_STRICTNESS, Controls
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.requests.cameras import MatchAgain
from rlgui.protocol.requests.sessions import Play
from rlgui.protocol.sessions import CameraRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import LARGE, RIGHT
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import Line, button, column, label, row
from rlgui.ui.widgets.control_bar import ControlBar

_RUN = {"playing": "Pause", "watching": "Pause", "paused": "Continue", "ended": "Match again"}


class _Dial(QWidget):
    """A slider for a setting that applies from the next query, with its name and its value."""

    def __init__(
        self,
        name: str,
        span: tuple[float, float, float],
        form: str,
        tip: str,
        send: Callable[[float], object],
    ) -> None:
        """`span` is the least value, the greatest, and one notch."""
        super().__init__()
        least, most, self._notch = span
        self._form = form
        self._reported: float | None = None
        self.slider, self.text = QSlider(Qt.Orientation.Horizontal), label(role="muted")
        self.slider.setRange(round(least / self._notch), round(most / self._notch))
        self.slider.setPageStep(2)
        self.slider.setTracking(False)
        self.slider.setAccessibleName(name)
        self.slider.setFixedWidth(84)
        self.slider.valueChanged.connect(lambda at: send(round(at * self._notch, 2)))
        self.setToolTip(f"{tip}. It applies from the next query, and to Match again")
        self.setLayout(row(label(name, "muted"), self.slider, self.text))

    def follow(self, value: float) -> None:
        if value != self._reported:
            self._reported = value
            self.text.setText(self._form.format(value))
            self.slider.blockSignals(True)
            self.slider.setValue(round(value / self._notch))
            self.slider.blockSignals(False)


class ReviewControls(ControlBar):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__(bridge, preferences, SessionKind.REID)
        self._matching = "ended"
        self._warnings: list[str] = []
        self.totals = Line()
        self.totals.setAlignment(RIGHT)
        self.run = button(
            "Match again",
            self._run,
            tip="Ranks the unconfirmed queries anew, with these settings and your answers",
        )
        self.run.setFixedWidth(112)
        self.again = button(
            "Match again", lambda: bridge.ask(MatchAgain(bridge.session_id)), tip=self.run.toolTip()
        )
        self.effort = _Dial(
            "Effort",
            (0, 1, 0.05),
            "{:.2f}",
            "More frames, for more accuracy",
            lambda effort: bridge.adjust(Controls(effort=effort)),
        )
        self.strictness = _Dial(
            "Strictness",
            (-MOST_STRICTNESS, MOST_STRICTNESS, 0.5),
            "{:+.1f}",
            "Higher calls fewer strangers same, and more matches unsure",
            lambda strictness: bridge.adjust(Controls(strictness=strictness)),
        )
        self.warnings = button("", lambda: dialogs.show_lines(self, "Warnings", self._warnings))
        dials = self.effort, self.strictness
        self.setLayout(
            column(
                row((self.title, 1), self.warnings, self.badge, self.export, spacing=LARGE),
                row(
                    self.run, self.again, *dials, self._budget_row, (self.totals, 1), spacing=LARGE
                ),
            )
        )
        self._admins += [self.run, self.again, *dials]

    def _run(self) -> None:
        session, ended = self._bridge.session_id, self._matching == "ended"
        self._bridge.ask(
            MatchAgain(session) if ended else Play(session, self._matching == "paused")
        )

    def _show_session(self, session: CameraRecord) -> list[str]:
        self.strictness.setVisible(session.settings.profile == "default")
        self.run.setVisible(not session.source.site)
        self._warnings = list(session.source.warnings)
        self.warnings.setText(f"⚠ Warnings ({len(self._warnings):,})")
        self.warnings.setVisible(bool(self._warnings))
        return ["all frames"] if session.settings.all_frames else []

    def _show_status(self, status: events.Status, counts: list[str]) -> None:
        self._matching = status.stream
        self.run.setText(_RUN[status.stream])
        self.again.setVisible(status.stream == "watching")
        self.effort.follow(status.effort)
        self.strictness.follow(status.strictness)
        ranked = f"{status.tally.seen:,} of {status.total:,} ranked"
        images = f"{status.images_per_pair:.1f} images a pair"
        self.totals.setText("  ·  ".join([ranked, images, *counts]))
