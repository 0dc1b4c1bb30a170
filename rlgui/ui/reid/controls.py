"""The bar above the Re-identify page: matching, effort, budget, totals and export."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from rlgui.session import commands, events
from rlgui.store.records import SessionRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import Line, button, column, label, row
from rlgui.ui.widgets.budget import LiveBudget
from rlgui.ui.widgets.exporting import ExportButton

_NOTCHES = 20
_RUN: dict[str, tuple[str, commands.Command]] = {
    "playing": ("Pause", commands.Play(False)),
    "watching": ("Pause", commands.Play(False)),
    "paused": ("Continue", commands.Play(True)),
    "ended": ("Match again", commands.MatchAgain()),
}


class ReviewControls(QWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self._matching = "ended"
        self._effort: float | None = None
        self._warnings: list[str] = []
        self.title, self.badge, self.totals = Line("title"), label("Simulated", "badge"), Line()
        self.totals.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.run = button(
            "Match again",
            lambda: bridge.send(_RUN[self._matching][1]),
            tip="Ranks the unconfirmed queries anew, with this effort and what your answers taught",
        )
        self.run.setFixedWidth(112)
        self.again = button(
            "Match again", lambda: bridge.send(commands.MatchAgain()), tip=self.run.toolTip()
        )
        self.effort = QSlider(Qt.Orientation.Horizontal)
        self.effort.setMaximum(_NOTCHES)
        self.effort.setPageStep(2)
        self.effort.setTracking(False)
        self.effort.setAccessibleName("Effort")
        self.effort.setToolTip("More frames, for more accuracy. It applies from the next query")
        self.effort.setFixedWidth(110)
        self.effort.valueChanged.connect(lambda at: bridge.send(commands.SetEffort(at / _NOTCHES)))
        self._effort_text = label(role="muted")
        self.budget = LiveBudget(bridge, preferences)
        self.warnings = button("", lambda: dialogs.show_lines(self, "Warnings", self._warnings))
        self.export = ExportButton(bridge)
        effort = row(label("Effort", "muted"), self.effort, self._effort_text)
        budget = row(label("Budget", "muted"), self.budget)
        self.setLayout(
            column(
                row((self.title, 1), self.warnings, self.badge, self.export, spacing=LARGE),
                row(self.run, self.again, effort, budget, (self.totals, 1), spacing=LARGE),
            )
        )
        bridge.on(events.ReviewStatus, self._show_status)

    def show_session(self, session: SessionRecord) -> None:
        settings = session.settings
        notes = [f"{settings['profile']} profile"] * (settings["profile"] != "default")
        notes += ["watched"] * bool(session.source["watched"])
        self.title.setText(
            ", ".join([session.title, *notes, *["all frames"] * settings["all_frames"]])
        )
        self.badge.setVisible(session.simulated)
        self.export.set_session(session)
        self._warnings = session.source["warnings"]
        self.warnings.setText(f"⚠ Warnings: {len(self._warnings):,}")
        self.warnings.setVisible(bool(self._warnings))

    def _show_status(self, status: events.ReviewStatus) -> None:
        self._matching = status.matching
        self.run.setText(_RUN[status.matching][0])
        self.again.setVisible(status.matching == "watching")
        self.budget.follow(status.budget)
        if status.effort != self._effort:
            self._effort = status.effort
            self._effort_text.setText(f"{status.effort:.2f}")
            self.effort.blockSignals(True)
            self.effort.setValue(round(status.effort * _NOTCHES))
            self.effort.blockSignals(False)
        tally = status.tally
        self.totals.setText(
            f"{tally.seen:,} of {status.queries:,} ranked  ·  "
            f"{status.images_per_pair:.1f} images a pair  ·  {tally.asked:,} asked  ·  "
            f"{tally.waiting:,} waiting  ·  {tally.corrected:,} corrected"
        )
