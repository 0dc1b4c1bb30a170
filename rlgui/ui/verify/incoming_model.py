"""The rows of the incoming list, newest first, fetched from the log a page at a time."""

from PySide6.QtCore import Qt, Signal

from rlgui.names import local_time
from rlgui.protocol.records import (
    DEADLINE_OPERATOR,
    SUSPENSION_OPERATOR,
    Answer,
    Decision,
    SampleRecord,
)
from rlgui.protocol.requests.claims import PAGE_SIZE
from rlgui.ui.widgets.table import ROOT, Index, RecordModel

TIME, CLAIMED, PLACE, SCORE, OUTCOME = range(5)
_HEADERS = ("Time", "Claimed", "Place", "Score", "Outcome")
_UNANSWERED: dict[str | None, str] = {
    DEADLINE_OPERATOR: ", no answer",
    SUSPENSION_OPERATOR: ", suspended",
}


def outcome(sample: SampleRecord, identify: bool) -> tuple[str, str]:
    """Returns the words for a sample's state, and the name of their colour."""
    if sample.decision == Decision.INVALID:
        return f"⚠ bad row {sample.row}", "muted"
    if sample.decision == Decision.NOT_ENROLLED:
        return "⚠ not enrolled", "muted"
    if sample.decision == Decision.UNUSABLE:
        return "⚠ no usable keys", "muted"
    if sample.decision in (Decision.UNSURE, Decision.UNUSED, Decision.ENROLLING):
        return f"… {sample.decision}", "muted"
    if sample.waiting:
        return "? waiting", "ask"
    if sample.suspicious:
        return f"⚠ {sample.answer}, look again", "ask"
    if sample.named:
        return f"→ {sample.named}", "accept"
    yes, no = ("✓ named", "✕ nobody") if identify else ("✓ accept", "✕ reject")
    text, tint = (yes, "accept") if sample.final == Decision.ACCEPT else (no, "reject")
    if sample.answer == Answer.SKIP:
        text += _UNANSWERED.get(sample.operator, ", can't tell")
    elif sample.answer:
        text += ", corrected" if sample.corrected else ", confirmed"
    elif sample.flag:
        return f"⚠ {text[2:]}, {sample.flag.label}", "ask"
    return text, tint


def cell_text(sample: SampleRecord, column: int, identify: bool) -> str:
    if column == TIME:
        return local_time(sample.at, "%H:%M:%S")
    if column == CLAIMED:
        return sample.claimed
    if column == PLACE:
        return sample.place
    if column == SCORE:
        return "" if sample.score is None else f"{sample.score:.2f}"
    return outcome(sample, identify)[0]


class IncomingModel(RecordModel[SampleRecord]):
    older_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(_HEADERS, ""), self._cells)
        self.identify = self._has_older = False

    def set_identify(self, identify: bool) -> None:
        self.identify = identify
        self.headers[CLAIMED] = "Likeliest" if identify else _HEADERS[CLAIMED], ""
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, CLAIMED, CLAIMED)

    def _cells(self, sample: SampleRecord) -> list[str]:
        return [cell_text(sample, at, self.identify) for at in range(len(_HEADERS))]

    def canFetchMore(self, parent: Index) -> bool:
        return self._has_older

    def fetchMore(self, parent: Index) -> None:
        if self._has_older:
            self._has_older = False
            self.older_wanted.emit(self.records[-1].id)

    def replace(self, page: list[SampleRecord]) -> None:
        self._has_older = len(page) == PAGE_SIZE
        self.reset(page)

    def add_older(self, page: list[SampleRecord]) -> None:
        self._has_older = len(page) == PAGE_SIZE
        self.insert(len(self.records), page)

    def update(self, changed: SampleRecord) -> None:
        for row, sample in enumerate(self.records):
            if sample.id == changed.id:
                self.records[row] = changed
                # Cell by cell, since for a range Qt would repaint the whole list.
                for cell in (self.index(row, at) for at in range(len(_HEADERS))):
                    self.dataChanged.emit(cell, cell)

    def keep(self, count: int) -> None:
        if len(self.records) > count:
            self.beginRemoveRows(ROOT, count, len(self.records) - 1)
            del self.records[count:]
            self._has_older = True
            self.endRemoveRows()

    def insert(self, row: int, new: list[SampleRecord]) -> None:
        if new:
            self.beginInsertRows(ROOT, row, row + len(new) - 1)
            self.records[row:row] = new
            self.endInsertRows()
