"""A list of claims from the log, any of which can be put on the card."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Signal

from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.records import NAMELESS_OPERATORS, SampleRecord
from rlgui.ui.formats import short_time
from rlgui.ui.verify.incoming_model import outcome
from rlgui.ui.verify.outside import own_time
from rlgui.ui.widgets.table import Cell, LongList


class Attempts(LongList[SampleRecord]):
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(
            name, {"Time": 124, "Place": 0, "Score": 52, "Outcome": 160, "By": 0}, _cells
        )
        self.setToolTip("Double-click a claim to put it on the card")
        self.activated.connect(lambda index: self.chosen.emit(self.records[index.row()]))

    def show_attempts(self, attempts: Sequence[SampleRecord]) -> None:
        if list(attempts) != self.records:
            selected = self.selected
            self.show_records(attempts)
            self.mark(lambda each: selected is not None and each.id == selected.id, scroll=False)


def action_lines(actions: Iterable[OperatorAction]) -> list[tuple[str, str]]:
    return [
        (
            f"{short_time(each.at)}  {each.operator} {each.what}"
            + (f": {each.text}" if each.text else ""),
            "text",
        )
        for each in actions
    ]


def _cells(sample: SampleRecord) -> list[Cell]:
    score = "" if sample.score is None else f"{sample.score:.2f}"
    by = "" if sample.operator in NAMELESS_OPERATORS else sample.operator or ""
    return [(own_time(sample), "muted"), sample.place, score, outcome(sample, identify=False), by]
