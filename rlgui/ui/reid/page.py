"""The Re-identify page: queries, the card with its episode, and the candidates."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.reid.cards import MatchView
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.reid.candidates import Candidates
from rlgui.ui.reid.card import ReviewCard
from rlgui.ui.reid.controls import ReviewControls
from rlgui.ui.reid.queries import Queries
from rlgui.ui.widgets.basics import EmptyState, column, holder, split


class ReidPage(QStackedWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self.controls = ReviewControls(bridge, preferences)
        self.queries = Queries(bridge)
        self.card = ReviewCard(bridge)
        self.candidates = Candidates(bridge)
        self.controls.budget.done_editing.connect(self.queries.view.setFocus)
        parts = (self.queries, 255), (self.card, 750), (self.candidates, 190)
        advice = "Start the camera demo, or match two cameras of your own, from Start."
        self.addWidget(EmptyState("No cameras are open", advice))
        self.addWidget(
            holder(column(self.controls, (split("cameras", Qt.Orientation.Horizontal, *parts), 1)))
        )
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.CardShown, self._show_card)
        self._session_id: int | None = None

    def _show_card(self, event: events.CardShown) -> None:
        match = event.card if isinstance(event.card, MatchView) else None
        for part in (self.queries, self.card, self.candidates):
            part.show_match(match)

    def _session_changed(self, event: events.SessionChanged) -> None:
        session = event.of(SessionKind.REID)
        self.setCurrentIndex(session is not None)
        # A watched folder revises its session with each tracklet that it gains.
        if not session or session.id != self._session_id:
            self.queries.clear()
            self._show_card(events.CardShown(None))
        self._session_id = session.id if session else None
        if session:
            self.queries.view.setFocus()
