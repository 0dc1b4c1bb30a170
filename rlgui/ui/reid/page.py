"""The Re-identify page: queries, the card with its episode, and the candidates."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from rlgui.protocol import events
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.requests.cameras import CardPlace
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.reid.candidates import Candidates
from rlgui.ui.reid.card import ReviewCard
from rlgui.ui.reid.controls import ReviewControls
from rlgui.ui.reid.queries import Queries
from rlgui.ui.reid.sides import Sides
from rlgui.ui.widgets.basics import EmptyState, column, holder, split


class ReidPage(QStackedWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self.controls = ReviewControls(bridge, preferences)
        self.queries = Queries(bridge)
        self.card = ReviewCard(bridge)
        self.candidates = Candidates(self.card.keeper.select)
        self.controls.budget.done_editing.connect(self.queries.view.setFocus)
        self.sides, self._beside = Sides(), QStackedWidget()
        for each in (self.candidates, self.sides):
            self._beside.addWidget(each)
        parts = (self.queries, 255), (self.card, 750), (self._beside, 190)
        advice = "Start the camera demo, or match two cameras of your own, from Start."
        self.addWidget(EmptyState("No cameras are open", advice))
        self.addWidget(
            holder(column(self.controls, (split("cameras", Qt.Orientation.Horizontal, *parts), 1)))
        )
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.Status, self._status_changed)
        self.card.keeper.changed.connect(self._show_card)
        self.queries.chosen.connect(self.card.keeper.select)
        self.queries.changed.connect(self._check_card)
        self._ranking = False
        self._session_id: int | None = None

    def _show_card(self, match: MatchView | None) -> None:
        self.queries.show_match(match)
        self.candidates.show_match(match)
        if match and match.sides:
            self.sides.show_sides(match.sides)
        self._beside.setCurrentIndex(bool(match and match.sides))
        self._check_card()

    def _check_card(self) -> None:
        """Its query may have been answered, asked about or ranked anew since it was shown."""
        keeper, card = self.card.keeper, self.card.match
        if card and not (self._ranking or keeper.busy):
            now = self.queries.by_number.get(card.item, card.query)
            if now.revision > card.query.revision:
                rank = card.rank if now.best == card.query.best else None
                keeper.overtake(CardPlace(card.item, rank), now.waiting)

    def _status_changed(self, status: events.Status) -> None:
        if self._session_id:
            self._ranking = status.stream == "playing"
            self.queries.follow(status.revision)
            self._check_card()

    def _session_changed(self, event: events.SessionChanged) -> None:
        session, before = event.cameras, self._session_id
        self.setCurrentIndex(session is not None)
        self._session_id = session.id if session else None
        # A watched folder revises its session with each tracklet that it gains.
        if event.reload:
            self.queries.start_over(reload=session is not None)
        if session and session.id != before:
            self.queries.view.setFocus()
