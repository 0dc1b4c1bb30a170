"""The list of queries, each with its best candidate. Selecting one puts it on the card."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QInputDialog

from rlgui.protocol.records import Answer
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.reid.records import QueryRecord
from rlgui.protocol.reid.steps import Action
from rlgui.protocol.requests.cameras import ListQueries
from rlgui.protocol.requests.privacy import Erase
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.marks import decision_mark
from rlgui.ui.theme import MEDIUM, SMALL
from rlgui.ui.widgets.basics import STRETCH, button, column, label, row
from rlgui.ui.widgets.dialogs import erase_if_confirmed
from rlgui.ui.widgets.refreshers import Refresher
from rlgui.ui.widgets.table import Cell, LongList

_FILTERS: dict[str, Callable[[QueryRecord], bool]] = {
    "All": lambda query: True,
    "Waiting": lambda query: query.waiting,
    "Unsure": lambda query: query.unsure,
    "Not confirmed": lambda query: not query.confirmed,
    "No match found": lambda query: query.best.decision != Action.SAME and not query.confirmed,
    "Corrected": lambda query: query.corrected,
}


class Queries(QFrame):
    chosen, changed = Signal(int), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self.setProperty("role", "panel")
        self._revision = self._starts = self._asked_in = 0
        self.by_number: dict[int, QueryRecord] = {}
        self._on_card: int | None = None
        self.view: LongList[QueryRecord] = LongList(
            "Queries",
            {"Query": 0, "Match": 0, "Result": 92},
            _cells,
            lambda query: self.chosen.emit(query.best.query),
        )
        # A site's names begin with their camera's, and end in what tells them apart.
        self.view.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.view.setMinimumWidth(200)
        self.filter = QComboBox()
        self.filter.setAccessibleName("Which queries to list")
        self.filter.addItems(list(_FILTERS))
        self.filter.currentTextChanged.connect(self._fill)
        self.filter.activated.connect(lambda: self.view.setFocus())
        heading = row(label("Queries", "heading"), STRETCH, self.filter)
        self.erase = button("Erase a tracklet…", self._erase)
        self.setLayout(column(heading, self.view, self.erase, margin=MEDIUM, spacing=SMALL))
        self._changes = Refresher(bridge, self._ask, self._take)

    def start_over(self, reload: bool) -> None:
        self._revision, self._starts = 0, self._starts + 1
        self.by_number.clear()
        self._fill()
        if reload:
            self._changes.refresh()

    def follow(self, revision: int) -> None:
        if revision > self._revision:
            self._changes.refresh()

    def _ask(self, session: int) -> ListQueries:
        self._asked_in = self._starts
        return ListQueries(session, self._revision)

    def _take(self, changed: list[QueryRecord]) -> None:
        if self._asked_in == self._starts:
            self._revision = max([self._revision, *(query.revision for query in changed)])
            self.by_number |= {query.best.query: query for query in changed}
            self._fill()
            self.changed.emit()

    def show_match(self, match: MatchView | None) -> None:
        self._on_card = match.item if match else None
        self._mark(scroll=True)

    def _erase(self) -> None:
        prompt = "A tracklet, as camera/name or by its full path:"
        name, given = QInputDialog.getText(self, "Erase", prompt)
        if given and name:
            erase_if_confirmed(self._bridge, self, Erase(tracklet=name))

    def _fill(self) -> None:
        wanted = _FILTERS[self.filter.currentText()]
        self.view.show_records(list(filter(wanted, self.by_number.values())))
        self._mark(scroll=False)

    def _mark(self, scroll: bool) -> None:
        self.view.mark(lambda query: query.best.query == self._on_card, scroll)


def _cells(query: QueryRecord) -> list[Cell]:
    best = query.best
    if query.confirmed and not query.waiting:
        return [best.query_name, ", ".join(query.confirmed), ("✓ confirmed", "accent")]
    if query.outcome == Answer.NONE:
        return [best.query_name, "", ("✕ none", "accent")]
    if query.waiting:
        return [best.query_name, best.gallery_name, ("● waiting", "ask")]
    if best.gallery in query.verdicts:
        return [best.query_name, best.gallery_name, ("✕ ruled out", "accent")]
    return [best.query_name, best.gallery_name, decision_mark(best.decision)]
