"""Tables of read-only rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from rlgui.names import natural
from rlgui.ui.widgets.basics import plain_tip

ROW_HEIGHT = 26

# Text to show, or that and the value to sort by.
Cell = str | tuple[str, float]

_KEY, _ORDER = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


def as_list(view: QTableView, name: str) -> None:
    view.setAccessibleName(name)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)


class _Item(QTableWidgetItem):
    def __lt__(self, other: Any) -> bool:
        return bool(self.data(_ORDER) < other.data(_ORDER))


class RecordTable(QTableWidget):
    """Rows known by a number, whose selection and order outlast a refill."""

    def __init__(self, name: str, headers: dict[str, str], wide: int) -> None:
        """`headers` maps each to its tooltip; the `wide` column takes the spare room."""
        super().__init__(0, len(headers))
        as_list(self, name)
        for index, (header, tip) in enumerate(headers.items()):
            item = QTableWidgetItem(header + "    ")
            item.setToolTip(tip)
            self.setHorizontalHeaderItem(index, item)
        self.horizontalHeader().setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._wide = wide

    @property
    def selected_key(self) -> int | None:
        items = self.selectedItems()
        return items[0].data(_KEY) if items else None

    def select_key(self, key: int | None) -> None:
        for index in range(self.rowCount()):
            if (item := self.item(index, 0)) and item.data(_KEY) == key:
                self.selectRow(index)

    def fill(self, rows: Mapping[int, Sequence[Cell]], sortable: bool = True) -> None:
        selected, scrolled = self.selected_key, self.verticalScrollBar().value()
        self.blockSignals(True)
        self.setSortingEnabled(False)
        self.clearSelection()
        self.setRowCount(len(rows))
        for index, (key, cells) in enumerate(rows.items()):
            for at, cell in enumerate(cells):
                text, order = cell if isinstance(cell, tuple) else (cell, natural(cell))
                item = _Item(text)
                item.setData(_KEY, key)
                item.setData(_ORDER, order)
                item.setToolTip(plain_tip(text) if at == self._wide else "")
                self.setItem(index, at, item)
        self.setSortingEnabled(sortable)
        for at in set(range(self.columnCount())) - {self._wide}:
            header = self.horizontalHeader().sectionSizeHint(at)
            self.setColumnWidth(at, max(self.sizeHintForColumn(at) + ROW_HEIGHT // 2, header))
        self.select_key(selected)
        self.verticalScrollBar().setValue(scrolled)
        self.blockSignals(False)
