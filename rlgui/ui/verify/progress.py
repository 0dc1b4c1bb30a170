"""The plots on the Verify page: one person's scores, the errors, and the DQN."""

from PySide6.QtWidgets import QFrame, QTabWidget

from rlgui.protocol.verify.cards import Inspection
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets.basics import column, holder, row
from rlgui.ui.widgets.plots import Plot, TrendPlots
from rlgui.ui.widgets.series import Series


class ProgressPlots(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.person = Plot(
            "The claimed person's scores",
            Series("score", "muted", "●"),
            Series("threshold", "accent", "┅"),
            Series("Yes", "accept", "▼", size=11),
            Series("No", "reject", "▲", size=11),
            y_covers=(0, 1),
        )
        self.trends = TrendPlots()
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Plots")
        self.tabs.addTab(holder(row(self.person, margin=SMALL)), "Scores")
        self.tabs.addTab(holder(row(self.trends.errors, margin=SMALL)), "Errors")
        self.tabs.addTab(holder(row(self.trends.loss, self.trends.reward, margin=SMALL)), "DQN")
        layout = column(self.tabs)
        layout.setContentsMargins(LARGE, SMALL, LARGE, SMALL)
        self.setLayout(layout)

    def clear(self) -> None:
        self.person.show_data("No samples yet")
        self.trends.show(None)

    def show_person(self, inspection: Inspection) -> None:
        if inspection.reasoning is None:
            return
        history = inspection.reasoning.history
        at, score, threshold = history.positions, history.scores, history.thresholds
        marks = [
            (at[chosen], score[chosen]) for chosen in (history.answers > 0, history.answers < 0)
        ]
        self.person.show_data(
            f"{inspection.sample.claimed} by sample", (at, score), (at, threshold), *marks
        )
