"""Sessions by their truth, side by side: figures, differing settings, curves and people."""

from statistics import NormalDist

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from rlgui.arrays import Floats
from rlgui.protocol.requests.sessions import PERSON_COLUMNS, Comparison, Evaluation
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import EmptyState, holder, row
from rlgui.ui.widgets.plots import Plot
from rlgui.ui.widgets.series import Series, Ticks
from rlgui.ui.widgets.table import Cell, RecordTable

_LOOKS = [(tint, shape) for shape in "━┅" for tint in ("accent", "reject", "accept", "ask")]
_LEAST = 1e-4
_DET_TICKS = {NormalDist().inv_cdf(p / 100): f"{p:g}" for p in (0.1, 1, 5, 20, 50)}
_ROC_TICKS = {float(np.log10(p / 100)): f"{p:g}" for p in (0.1, 1, 10, 100)}


class ComparisonView(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self._empty = EmptyState("", "")
        self.addWidget(self._empty)
        self.figures: RecordTable | None = None

    def say(self, title: str, advice: str = "") -> None:
        self._empty.say(title, advice)
        self.figures = None
        if shown := self.widget(1):
            self.removeWidget(shown)
            shown.deleteLater()

    def show_comparison(self, comparison: Comparison) -> None:
        """Built anew, since its columns and its curves are one for each session."""
        self.say("")
        sessions = comparison.evaluations
        self.figures = RecordTable(
            "Figures", {"": "", **{f"Session {e.session}": "" for e in sessions}}, 0
        )
        self.figures.fill(dict(enumerate(comparison.rows)), sortable=False)
        tables = QTabWidget()
        tables.setAccessibleName("Figures and people")
        tables.addTab(self.figures, "Figures")
        for each in sessions:
            tables.addTab(_people(each), f"People in {each.session}")
        series = [
            Series(str(each.session), *look) for each, look in zip(sessions, _LOOKS, strict=False)
        ]
        roc = Plot("ROC", *series, y_covers=(100,), ticks=Ticks(_ROC_TICKS, {}))
        det = Plot("DET", *series, ticks=Ticks(_DET_TICKS, _DET_TICKS))
        roc.show_data("ROC: % genuine accepted by % false accepts", *map(_roc, sessions))
        curves = ((_probit(each.false_accepts), _probit(each.false_rejects)) for each in sessions)
        det.show_data("DET: % false rejects by % false accepts", *curves)
        self.setCurrentIndex(
            self.addWidget(holder(row((tables, 4), (roc, 3), (det, 3), spacing=LARGE)))
        )


def _people(evaluation: Evaluation) -> QWidget:
    table = RecordTable("Each person's errors", dict.fromkeys(("Name", *PERSON_COLUMNS), ""), 0)
    rows = {}
    for at, person in enumerate(evaluation.people):
        order = (
            person.errors.false_accepts,
            person.errors.false_rejects,
            person.equal_error_rate or 0,
        )
        cells: list[Cell] = [person.name, *zip(person.cells, order, strict=True)]
        rows[at] = cells
    table.fill(rows)
    return table


def _roc(evaluation: Evaluation) -> tuple[Floats, Floats]:
    shown = evaluation.false_accepts >= 10 ** min(_ROC_TICKS)
    return np.log10(evaluation.false_accepts[shown]), 100 * (1 - evaluation.false_rejects[shown])


def _probit(rates: Floats) -> Floats:
    return np.array([NormalDist().inv_cdf(rate) for rate in rates.clip(_LEAST, 1 - _LEAST)])
