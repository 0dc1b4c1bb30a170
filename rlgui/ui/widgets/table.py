"""Tables of read-only records, whose text is made only for the rows in view."""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from rlgui.names import natural
from rlgui.ui.theme import colour
from rlgui.ui.widgets.basics import plain_tip

ROW_HEIGHT = 26

Record = TypeVar("Record")
# Text; or that and the name of its colour; or that and the number to sort it by.
Cell = str | tuple[str, str | float]
Index = QModelIndex | QPersistentModelIndex

ROOT = QModelIndex()
_Role, _Select = Qt.ItemDataRole, QItemSelectionModel.SelectionFlag
_ROLES = {_Role.DisplayRole.value, _Role.ToolTipRole.value, _Role.ForegroundRole.value}


class RecordModel(QAbstractTableModel, Generic[Record]):
    def __init__(self, headers: dict[str, str], cells: Callable[[Record], Sequence[Cell]]) -> None:
        """`headers` maps each to its tooltip."""
        super().__init__()
        self.records: list[Record] = []
        self.headers, self.cells = list(headers.items()), cells

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.records)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        named = orientation == Qt.Orientation.Horizontal and role in _ROLES
        return self.headers[section][bool(role)] if named and role != _Role.ForegroundRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ROLES:
            return None
        cell = self.cells(self.records[index.row()])[index.column()]
        text, more = cell if isinstance(cell, tuple) else (cell, 0)
        if role == _Role.ForegroundRole:
            return colour(more if isinstance(more, str) else "text")
        return plain_tip(text) if role == _Role.ToolTipRole else text

    def reset(self, records: Sequence[Record]) -> None:
        self.beginResetModel()
        self.records = list(records)
        self.endResetModel()


class RecordView(QTableView, Generic[Record]):
    selection_changed = Signal()  # by the operator

    def __init__(self, name: str, model: RecordModel[Record], widths: Mapping[int, int]) -> None:
        """A column of width 0 shares the spare room."""
        super().__init__()
        self.rows, self.quiet = model, False
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for at, width in widths.items():
            if width:
                self.setColumnWidth(at, width)
            else:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        changed = self.selectionModel().selectionChanged
        changed.connect(lambda: None if self.quiet else self.selection_changed.emit())

    @property
    def records(self) -> list[Record]:
        return self.rows.records

    @property
    def selected(self) -> Record | None:
        ranges = self.selectionModel().selection()
        return None if ranges.isEmpty() else self.records[ranges.first().top()]

    def show_records(self, records: Sequence[Record]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.rows.reset(records)
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, wanted: Callable[[Record], bool], scroll: bool = True) -> None:
        self.quiet = True
        self.setAutoScroll(scroll)
        self.clearSelection()
        places = (at for at, record in enumerate(self.records) if wanted(record))
        if (first := next(places, None)) is not None:
            self.selectRow(first)
        for at in (
            places if self.selectionMode() != QTableView.SelectionMode.SingleSelection else ()
        ):
            self.selectionModel().select(self.rows.index(at, 0), _Select.Select | _Select.Rows)
        self.setAutoScroll(True)
        self.quiet = False


class LongList(RecordView[Record]):
    def __init__(
        self,
        name: str,
        widths: dict[str, int],
        cells: Callable[[Record], Sequence[Cell]],
        on_select: Callable[[Record], object] = lambda _: None,
    ) -> None:
        model = RecordModel(dict.fromkeys(widths, ""), cells)
        super().__init__(name, model, dict(enumerate(widths.values())))
        self.selection_changed.connect(lambda: self.selected and on_select(self.selected))


class RecordTable(RecordView[tuple[int, Sequence[Cell]]]):
    """Rows known by a number, whose selection and order outlast a refill."""

    def __init__(self, name: str, headers: dict[str, str], wide: int) -> None:
        super().__init__(name, RecordModel(headers, itemgetter(1)), {wide: 0})
        self._wide = wide
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().sortIndicatorChanged.connect(lambda: self.fill(dict(self.records)))

    @property
    def selected_key(self) -> int | None:
        return self.selected[0] if self.selected else None

    @property
    def selected_keys(self) -> list[int]:
        return [self.records[index.row()][0] for index in self.selectionModel().selectedRows()]

    def select_key(self, key: int | None) -> None:
        self.mark(lambda row: row[0] == key)

    def set_widget(self, row: int, column: int, widget: QWidget) -> None:
        self.setIndexWidget(self.rows.index(row, column), widget)

    def fill(self, rows: Mapping[int, Sequence[Cell]], sortable: bool = True) -> None:
        header, selected, records = self.horizontalHeader(), self.selected_keys, list(rows.items())
        header.setSectionsClickable(sortable)
        header.setSortIndicatorShown(sortable)
        if sortable and (by := header.sortIndicatorSection()) >= 0:
            down = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            records.sort(key=lambda row: _order(row[1][by]), reverse=down)
        self.show_records(records)
        for at in set(range(header.count())) - {self._wide}:
            fits = self.sizeHintForColumn(at) + ROW_HEIGHT // 2
            titled = header.fontMetrics().horizontalAdvance(self.rows.headers[at][0]) + ROW_HEIGHT
            self.setColumnWidth(at, max(fits, titled))
        self.mark(lambda row: row[0] in selected, scroll=False)


def _order(cell: Cell) -> Any:
    text, more = cell if isinstance(cell, tuple) else (cell, "")
    return natural(text) if isinstance(more, str) else more
