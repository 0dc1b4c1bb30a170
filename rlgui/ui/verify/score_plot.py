"""One person's scores, with the threshold and the answers."""

from rlgui.protocol.inspection import ScoreHistory
from rlgui.ui.widgets.plots import Plot
from rlgui.ui.widgets.series import Series


class ScorePlot(Plot):
    def __init__(self) -> None:
        super().__init__(
            "The person's scores",
            Series("score", "muted", "●"),
            Series("threshold", "accent", "┅"),
            Series("Yes", "accept", "▼", size=11),
            Series("No", "reject", "▲", size=11),
            y_covers=(0, 1),
        )

    def show_history(self, caption: str, history: ScoreHistory) -> None:
        at, score = history.positions, history.scores
        marks = [
            (at[chosen], score[chosen]) for chosen in (history.answers > 0, history.answers < 0)
        ]
        self.show_data(caption, (at, score), (at, history.thresholds), *marks)
