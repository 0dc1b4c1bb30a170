"""The rows of the incoming list, newest first, fetched from the log a page at a time."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from rlgui.protocol.events import PAGE_SIZE, SamplesListed
from rlgui.protocol.records import DEADLINE_OPERATOR, Answer, Decision, SampleRecord
from rlgui.ui.widgets.basics import local_time

Index = QModelIndex | QPersistentModelIndex

TIME, CLAIMED, SCORE, OUTCOME = range(4)
_HEADERS = ("Time", "Claimed", "Score", "Outcome")
_NO_PARENT = QModelIndex()


def outcome(sample: SampleRecord, identify: bool) -> tuple[str, str]:
    """The words for a sample's state, and the name of their colour."""
    if sample.decision == Decision.INVALID:
        return f"⚠ bad row {sample.row}", "muted"
    if sample.decision == Decision.NOT_ENROLLED:
        return "⚠ not enrolled", "muted"
    if sample.waiting:
        return "? waiting", "ask"
    if sample.suspicious:
        return f"⚠ {sample.answer}, look again", "ask"
    if sample.named:
        return f"→ {sample.named}", "accept"
    yes, no = ("✓ named", "✕ nobody") if identify else ("✓ accept", "✕ reject")
    text, tint = (yes, "accept") if sample.final == Decision.ACCEPT else (no, "reject")
    if sample.answer == Answer.SKIP:
        text += ", no answer" if sample.operator == DEADLINE_OPERATOR else ", skipped"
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
    if column == SCORE:
        return "" if sample.score is None else f"{sample.score:.2f}"
    return outcome(sample, identify)[0]


class IncomingModel(QAbstractTableModel):
    older_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.samples: list[SampleRecord] = []
        self.identify = self._has_older = False

    def set_identify(self, identify: bool) -> None:
        self.identify = identify
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, CLAIMED, CLAIMED)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.samples)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(_HEADERS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or role != Qt.ItemDataRole.DisplayRole:
            return None
        return "Likeliest" if self.identify and section == CLAIMED else _HEADERS[section]

    def data(self, index: Index, role: int = 0) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return cell_text(self.samples[index.row()], index.column(), self.identify)
        return None

    def canFetchMore(self, parent: Index) -> bool:
        return self._has_older

    def fetchMore(self, parent: Index) -> None:
        if self._has_older:
            self._has_older = False
            self.older_wanted.emit(self.samples[-1].id)

    def take(self, listed: SamplesListed) -> None:
        new = list(listed.samples)
        if listed.place == "instead":
            self.beginResetModel()
            self.samples, self._has_older = new, len(new) == PAGE_SIZE
            self.endResetModel()
        elif listed.place == "above":
            self._insert(0, new)
        # A page for a list that has since been replaced or cut would leave a gap.
        elif self.samples and listed.before == self.samples[-1].id:
            self._has_older = len(new) == PAGE_SIZE
            self._insert(len(self.samples), new)

    def update(self, changed: SampleRecord) -> None:
        for row, sample in enumerate(self.samples):
            if sample.id == changed.id:
                self.samples[row] = changed
                # Cell by cell, since for a range Qt would repaint the whole list.
                for cell in (self.index(row, at) for at in range(len(_HEADERS))):
                    self.dataChanged.emit(cell, cell)

    def keep(self, count: int) -> None:
        if len(self.samples) > count:
            self.beginRemoveRows(_NO_PARENT, count, len(self.samples) - 1)
            del self.samples[count:]
            self._has_older = True
            self.endRemoveRows()

    def _insert(self, row: int, new: list[SampleRecord]) -> None:
        if new:
            self.beginInsertRows(_NO_PARENT, row, row + len(new) - 1)
            self.samples[row:row] = new
            self.endInsertRows()
