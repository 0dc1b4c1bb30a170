"""The list of samples as they arrive. Selecting a row puts it on the card."""

from collections.abc import Iterable

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QFrame,
    QStyleOptionViewItem,
    QTableView,
)

from rlgui.names import natural
from rlgui.protocol import events
from rlgui.protocol.records import Narrowing, SampleFilter, SampleRecord
from rlgui.protocol.requests.claims import PAGE_SIZE, ListSamples, SamplePage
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
from rlgui.ui.widgets.refreshers import Refresher
from rlgui.ui.widgets.table import ROW_HEIGHT, Index, RecordView

_ROWS_KEPT = 1000
_BAR_WIDTH = 36
_MOST_OFFERED = 200
# Nobody can read the list at this many samples a second, so it is refreshed less often.
_BLUR_RATE, _BLUR_SECONDS = 15, 0.25
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class Incoming(QFrame):
    chosen = Signal(int)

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
        self.person = Choice("Whose claims", ["Everyone"])
        self.place = Choice("Where", ["Every place"])
        self.search = search_field(
            "Search the samples", "Search names and context", lambda: self.reload()
        )
        # While the field has the keyboard, Y and N would be typed into it.
        self.search.returnPressed.connect(self.view.setFocus)
        heading = row(label("Incoming", "heading"), (self.search, 1), spacing=LARGE)
        filters = row(*((box, 1) for box in (self.person, self.place, self.filter)), spacing=SMALL)
        self.setLayout(column(heading, filters, self.view, margin=LARGE, spacing=SMALL))

        for box in (self.person, self.place, self.filter):
            box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(lambda: self.reload())
            box.activated.connect(lambda: self.view.setFocus())
        self.model.older_wanted.connect(self._ask_older)
        self.view.selection_changed.connect(self._selection_changed)
        bridge.on(events.AnswerChanged, self._answer_changed)
        self._up_to: int | None = None  # the newest sample looked at; None until a first page comes
        self._reloads = self._asked_in = 0
        self._answered: list[SampleRecord] = []  # since the page that is on its way was asked for
        self._newer = Refresher(bridge, self._ask_newer, self._take_newer)

    @property
    def narrowing(self) -> Narrowing:
        person, place = (
            box.currentText() if box.currentIndex() else "" for box in (self.person, self.place)
        )
        return Narrowing(SampleFilter(self.filter.currentText()), person, place, self.search.text())

    def start_over(self) -> None:
        self._show_narrowing(Narrowing())
        self.model.replace([])
        _offer(self.place, set(), instead=True)

    def _show_narrowing(self, only: Narrowing) -> None:
        self.filter.setCurrentText(only.state.value)
        for box, wanted in ((self.person, only.person), (self.place, only.place)):
            _offer(box, {wanted})
            box.setCurrentIndex(_choices(box).index(wanted) + 1 if wanted else 0)
        self.search.setText(only.words)

    def narrow(self, only: Narrowing) -> None:
        self._show_narrowing(only)
        self.reload()

    def reload(self) -> None:
        self._up_to, self._reloads, self._newer.seconds = None, self._reloads + 1, 0
        self._newer.refresh(at_once=True)

    def follow(self, status: events.Status) -> None:
        blurs = status.stream == "playing" and (status.per_second or 0) > _BLUR_RATE
        self._newer.seconds = _BLUR_SECONDS if blurs else 0
        if status.revision > (self._up_to or 0):
            self._newer.refresh()

    def offer_people(self, names: Iterable[str]) -> None:
        _offer(self.person, set(names), instead=True)

    def mark(self, sample_id: int | None) -> None:
        """Highlight the sample that is on the card."""
        changed, self._painter.marked = (self._painter.marked, sample_id), sample_id
        if (selected := self.view.selected) and selected.id != sample_id:
            self.view.clearSelection()
        for sample in self.model.records:
            if sample.id in changed:
                self.model.update(sample)

    def _selection_changed(self) -> None:
        if sample := self.view.selected:
            self.chosen.emit(sample.id)

    def _answer_changed(self, event: events.AnswerChanged) -> None:
        self._answered.append(event.sample)
        self.model.update(event.sample)

    def _ask_older(self, before: int) -> None:
        def take(page: SamplePage) -> None:
            # A page for a list that has since been replaced or cut would leave a gap.
            if reloads == self._reloads and self.model.records[-1].id == before:
                self.model.add_older(list(page.samples))

        reloads = self._reloads
        self._bridge.ask(ListSamples(self._bridge.session_id, self.narrowing, before=before), take)

    def _ask_newer(self, session: int) -> ListSamples:
        self._asked_in, self._answered = self._reloads, []
        return ListSamples(session, self.narrowing, after=self._up_to or 0)

    def _take_newer(self, page: SamplePage) -> None:
        if self._asked_in != self._reloads:
            return
        new, scroll = list(page.samples), self.view.verticalScrollBar()
        # Qt moves the selection when its row is removed; that is not the operator's choice.
        self.view.quiet, top = True, scroll.value()
        for box, names in (
            (self.place, {s.place for s in new}),
            (self.person, {s.claimed for s in new}),
        ):
            if box.count() < _MOST_OFFERED:
                _offer(box, names)
        # A full page may leave a gap above what the list has.
        if self._up_to is None or len(new) == PAGE_SIZE:
            self.model.replace(new)
        else:
            self.model.insert(0, new)
            # Someone who has scrolled down is reading: keep their rows still.
            if top and top < 100 * _ROWS_KEPT:
                top += len(new)
                scroll.setMaximum(scroll.maximum() + len(new))
                scroll.setValue(top)
            self.model.keep(top + _ROWS_KEPT)
        for sample in self._answered:
            self.model.update(sample)
        self._up_to, self.view.quiet = page.up_to, False


def _choices(box: Choice) -> list[str]:
    """Lists the choices without the first, which stands for any."""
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
