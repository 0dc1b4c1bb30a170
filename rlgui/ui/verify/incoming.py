"""The list of samples as they arrive. Selecting a row puts it on the card."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QFrame,
    QStyleOptionViewItem,
    QTableView,
)

from rlgui.names import natural
from rlgui.protocol import events
from rlgui.protocol.records import Narrowing, SampleFilter
from rlgui.protocol.requests.consoles import ListSamples, Select
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL, colour
from rlgui.ui.verify.incoming_model import (
    CLAIMED,
    OUTCOME,
    PLACE,
    SCORE,
    TIME,
    IncomingModel,
    cell_text,
    outcome,
)
from rlgui.ui.widgets.basics import Choice, column, label, row, search_field
from rlgui.ui.widgets.table import ROW_HEIGHT, Index, RecordView

_ROWS_KEPT = 1000
_BAR_WIDTH = 36
_MOST_PLACES = 200
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class Incoming(QFrame):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge = bridge
        self.model = IncomingModel()
        widths = {TIME: 66, CLAIMED: 0, PLACE: 0, SCORE: 82, OUTCOME: 144}
        self.view = RecordView("Incoming samples", self.model, widths)
        self._painter = _RowPainter(self.model)
        self.view.setItemDelegate(self._painter)
        self.view.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.filter = Choice("Which samples to list", [only.value for only in SampleFilter])
        self.person, self.place = (
            Choice("Whose claims", ["Everyone"]),
            Choice("Where", ["Every place"]),
        )
        self.search = search_field(
            "Search the samples", "Search names and context", lambda: self._ask(None)
        )
        # While the field has the keyboard, Y and N would be typed into it.
        self.search.returnPressed.connect(self.view.setFocus)
        heading = row(label("Incoming", "heading"), (self.search, 1), spacing=LARGE)
        filters = row(*((box, 1) for box in (self.person, self.place, self.filter)), spacing=SMALL)
        self.setLayout(column(heading, filters, self.view, margin=LARGE, spacing=SMALL))

        for box in (self.person, self.place, self.filter):
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(lambda: self._ask(None))
            box.activated.connect(lambda: self.view.setFocus())
        bridge.on(events.PeopleListed, self._show_people)
        self.model.older_wanted.connect(self._ask)
        self.view.selection_changed.connect(self._selection_changed)
        bridge.on(events.SamplesListed, self._take)
        bridge.on(events.AnswerChanged, lambda event: self.model.update(event.sample))

    @property
    def narrowing(self) -> Narrowing:
        person, place = (
            box.currentText() if box.currentIndex() else "" for box in (self.person, self.place)
        )
        return Narrowing(SampleFilter(self.filter.currentText()), person, place, self.search.text())

    def start_over(self) -> None:
        self._show_narrowing(Narrowing())
        _offer(self.place, set(), instead=True)

    def _show_narrowing(self, only: Narrowing) -> None:
        self.filter.setCurrentText(only.state.value)
        for box, wanted in ((self.person, only.person), (self.place, only.place)):
            _offer(box, {wanted})
            box.setCurrentIndex(_choices(box).index(wanted) + 1 if wanted else 0)
        if not self.search.hasFocus():
            self.search.setText(only.words)

    def _show_people(self, event: events.PeopleListed) -> None:
        _offer(self.person, {person.name for person in event.people}, instead=True)

    def mark(self, sample_id: int | None) -> None:
        """Highlight the sample that is on the card."""
        changed, self._painter.marked = (self._painter.marked, sample_id), sample_id
        if (selected := self.view.selected) and selected.id != sample_id:
            self.view.clearSelection()
        for sample in self.model.records:
            if sample.id in changed:
                self.model.update(sample)

    def _ask(self, before: int | None) -> None:
        self._bridge.send(ListSamples(self.narrowing, before))

    def _selection_changed(self) -> None:
        if sample := self.view.selected:
            self._bridge.send(Select(sample.id))

    def _take(self, listed: events.SamplesListed) -> None:
        scroll = self.view.verticalScrollBar()
        top = scroll.value()
        # Qt moves the selection when its row is removed; that is not the operator's choice.
        self.view.quiet = True
        if self.place.count() < _MOST_PLACES:
            _offer(self.place, {sample.place for sample in listed.samples})
        self.model.take(listed)
        if listed.place == "instead":
            self._show_narrowing(listed.only)
        elif listed.place == "above":
            # Someone who has scrolled down is reading: keep their rows still.
            if top and top < 100 * _ROWS_KEPT:
                top += len(listed.samples)
                scroll.setMaximum(scroll.maximum() + len(listed.samples))
                scroll.setValue(top)
            self.model.keep(top + _ROWS_KEPT)
        self.view.quiet = False


def _choices(box: Choice) -> list[str]:
    """Without the first, which stands for any."""
    return [box.itemText(at) for at in range(1, box.count())]


def _offer(box: Choice, names: set[str], instead: bool = False) -> None:
    held, chosen = _choices(box), box.currentText() if box.currentIndex() else ""
    if (wanted := sorted({*names, chosen, *(() if instead else held)} - {""}, key=natural)) != held:
        box.model().removeRows(1, len(held))
        box.addItems(wanted)
        box.setCurrentIndex(wanted.index(chosen) + 1 if chosen else 0)


class _RowPainter(QAbstractItemDelegate):
    def __init__(self, model: IncomingModel) -> None:
        super().__init__(model)
        self._model = model
        self.marked: int | None = None

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sample, at = self._model.records[index.row()], index.column()
        area: QRect = option.rect
        if sample.id == self.marked:
            painter.fillRect(area, colour("tint"))
        area = area.adjusted(SMALL, 0, -SMALL, 0)
        if at == SCORE and sample.score is not None and sample.threshold is not None:
            track = QRectF(area.left(), area.center().y() - 2, _BAR_WIDTH, 6)
            painter.fillRect(track, colour("line"))
            filled = track.adjusted(0, 0, (sample.score - 1) * _BAR_WIDTH, 0)
            painter.fillRect(filled, colour(sample.decision.value))
            tick = QRectF(track.left() + sample.threshold * _BAR_WIDTH, track.top() - 3, 1, 12)
            painter.fillRect(tick, colour("text"))
            area.setLeft(area.left() + _BAR_WIDTH + 2 * SMALL)
        identify = self._model.identify
        tint = outcome(sample, identify)[1] if at == OUTCOME else "muted" if at == TIME else "text"
        painter.setPen(colour(tint))
        text = cell_text(sample, at, identify)
        if at in (CLAIMED, PLACE) or sample.named:
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, _ONE_LINE, text)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_BAR_WIDTH, ROW_HEIGHT)
