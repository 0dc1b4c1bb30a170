"""A table of any number of records, whose text is made only for the rows in view."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from rlgui.ui.theme import colour
from rlgui.ui.widgets.basics import plain_tip
from rlgui.ui.widgets.table import as_list

Record = TypeVar("Record")
# Text, or that and the name of its colour.
Text = str | tuple[str, str]

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_ROLES = {_Role.DisplayRole.value, _Role.ToolTipRole.value, _Role.ForegroundRole.value}


class _Model(QAbstractTableModel):
    def __init__(self, headers: list[str], cells: Callable[[Any], Sequence[Text]]) -> None:
        super().__init__()
        self.records: Sequence[Any] = ()
        self._headers, self._cells = headers, cells

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.records)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        named = orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole
        return self._headers[section] if named else None

    def data(self, index: _Index, role: int = 0) -> Any:
        if role not in _ROLES:
            return None
        cell = self._cells(self.records[index.row()])[index.column()]
        text, tint = cell if isinstance(cell, tuple) else (cell, "text")
        if role == _Role.ForegroundRole:
            return colour(tint)
        return plain_tip(text) if role == _Role.ToolTipRole else text


class LongList(QTableView, Generic[Record]):
    def __init__(
        self,
        name: str,
        widths: dict[str, int],
        cells: Callable[[Record], Sequence[Text]],
        on_select: Callable[[Record], object] = lambda _: None,
    ) -> None:
        """A column of width 0 shares the spare room. Only the operator's selecting is reported."""
        super().__init__()
        as_list(self, name)
        self._model = _Model(list(widths), cells)
        self._model.setParent(self)
        self.setModel(self._model)
        for at, width in enumerate(widths.values()):
            if width:
                self.setColumnWidth(at, width)
            else:
                self.horizontalHeader().setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        self._quiet = False
        self.selectionModel().selectionChanged.connect(
            lambda: not self._quiet and self.selected and on_select(self.selected)
        )

    @property
    def records(self) -> Sequence[Record]:
        return self._model.records

    @property
    def selected(self) -> Record | None:
        ranges = self.selectionModel().selection()
        return None if ranges.isEmpty() else self.records[ranges.first().top()]

    def show_records(self, records: Sequence[Record]) -> None:
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.records = records
        self._model.endResetModel()
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, wanted: Callable[[Record], bool], scroll: bool = True) -> None:
        self._quiet = True
        self.setAutoScroll(scroll)
        self.clearSelection()
        if (at := next((at for at, r in enumerate(self.records) if wanted(r)), None)) is not None:
            self.selectRow(at)
        self.setAutoScroll(True)
        self._quiet = False
