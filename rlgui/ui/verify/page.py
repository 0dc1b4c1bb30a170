"""The Verify page: lays out its parts, and shows them the engine's events."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from rlgui.protocol import events, requests
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.verify.cards import Inspection
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.verify.card import Card
from rlgui.ui.verify.controls import VerifyControls
from rlgui.ui.verify.incoming import Incoming
from rlgui.ui.verify.progress import ProgressPlots
from rlgui.ui.verify.q_panel import QPanel
from rlgui.ui.verify.tree_inspector import TreeInspector
from rlgui.ui.verify.typing_panel import TypingPanel
from rlgui.ui.widgets.basics import EmptyState, column, holder, split


class VerifyPage(QStackedWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self._bridge = bridge
        self.controls = VerifyControls(bridge, preferences)
        self.incoming = Incoming(bridge)
        self.typing = TypingPanel(bridge)
        self.card = Card(bridge)
        self.plots = ProgressPlots()
        self.q_panel = QPanel()
        self.inspector = TreeInspector(bridge, self)
        self.q_panel.tree_chosen.connect(self._inspect_tree)
        self.controls.practice.toggled.connect(self.card.set_practice)
        self.controls.budget.done_editing.connect(self.incoming.view.setFocus)

        left = split(
            Qt.Orientation.Vertical,
            (holder(column(self.typing, (self.incoming, 1))), 380),
            (self.plots, 250),
        )
        right = split(Qt.Orientation.Vertical, (self.card, 380), (self.q_panel, 250))
        both = split(Qt.Orientation.Horizontal, (left, 500), (right, 700))
        self.addWidget(
            EmptyState("No verification is open", "Start a demo or open your own files from Start.")
        )
        self.addWidget(holder(column(self.controls, (both, 1))))

        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.CardShown, self._show_card)
        bridge.on(events.LatestShown, lambda event: self._follow(event.inspection))
        bridge.on(events.AnswerChanged, self.q_panel.show_answer)
        bridge.on(events.LiveTrends, lambda event: self.plots.trends.show(event.trends))

    def _session_changed(self, event: events.SessionChanged) -> None:
        session = event.of(SessionKind.VERIFY)
        self.setCurrentIndex(session is not None)
        self.q_panel.clear()
        self.plots.clear()
        self.inspector.hide()
        if session:
            self.card.features = session.source["features"]
            self.card.set_identify(session.settings["identify"])
            self.incoming.model.set_identify(session.settings["identify"])
            self.incoming.view.setFocus()
        self.typing.show_session(session)

    def _show_card(self, event: events.CardShown) -> None:
        inspection = event.card if isinstance(event.card, Inspection) else None
        self.card.show_inspection(inspection)
        self.incoming.mark(inspection.sample.id if inspection else None)
        if inspection:
            self._follow(inspection)

    def _follow(self, inspection: Inspection) -> None:
        self.q_panel.show_outlook(inspection)
        self.plots.show_person(inspection)

    def _inspect_tree(self, sample_id: int, tree: int) -> None:
        self._bridge.send(requests.InspectTree(sample_id, tree))
