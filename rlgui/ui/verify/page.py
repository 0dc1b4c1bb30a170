"""The Verify page: lays out its parts, and shows them the engine's events."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.requests.consoles import InspectTree
from rlgui.protocol.verify.cards import Inspection
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.verify.card import Card
from rlgui.ui.verify.controls import VerifyControls
from rlgui.ui.verify.incoming import Incoming
from rlgui.ui.verify.model_view import ModelView
from rlgui.ui.verify.outside import LARGE_SIDE, SIDE
from rlgui.ui.verify.progress import ProgressPlots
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
        self.model_view = ModelView()
        self.q_panel, self._preferences = self.model_view.q_panel, preferences
        self._session_id: int | None = None
        self.model_view.folded.connect(self._fold)
        self.model_view.set_folded(preferences.model_folded)
        self.inspector = TreeInspector(bridge, self)
        self.q_panel.tree_chosen.connect(self._inspect_tree)
        self.controls.practice.toggled.connect(self.card.practice.setVisible)
        self.controls.budget.done_editing.connect(self.incoming.view.setFocus)

        left = split(
            "incoming",
            Qt.Orientation.Vertical,
            (holder(column(self.typing, (self.incoming, 1))), 380),
            (self.plots, 250),
        )
        right = holder(column(self.card, (self.model_view, 1)))
        both = split("verify", Qt.Orientation.Horizontal, (left, 500), (right, 700))
        self.addWidget(
            EmptyState("No verification is open", "Start a demo or open your own files from Start.")
        )
        self.addWidget(holder(column(self.controls, (both, 1))))

        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.CardShown, self._show_card)
        bridge.on(events.LatestShown, self._show_latest)
        bridge.on(events.ScoresShown, self.plots.show_scores)
        bridge.on(events.AnswerChanged, self.q_panel.show_answer)
        bridge.on(events.LiveTrends, lambda event: self.plots.trends.show(event.trends))

    def _session_changed(self, event: events.SessionChanged) -> None:
        session = event.of(SessionKind.VERIFY)
        self.setCurrentIndex(session is not None)
        before, self._session_id = self._session_id, session.id if session else None
        if before == self._session_id:
            return
        self.model_view.clear()
        self.incoming.start_over()
        self.card.practice.start_over()
        self.plots.clear()
        self.inspector.hide()
        if session:
            self.controls.practice.setChecked(session.source["origin"]["kind"] == "demo")
            self.card.practice.setVisible(self.controls.practice.isChecked())
            self.model_view.features = session.source["features"]
            self.card.set_identify(session.settings["identify"])
            self.incoming.model.set_identify(session.settings["identify"])
            self.incoming.view.setFocus()
        self.typing.show_session(session)

    def _show_card(self, event: events.CardShown) -> None:
        inspection = event.card if isinstance(event.card, Inspection) else None
        self.card.show_inspection(inspection)
        self.incoming.mark(inspection.sample.id if inspection else None)
        if inspection:
            self.model_view.show_inspection(inspection, on_card=True)
        else:
            self.model_view.verdict.setText("")

    def _show_latest(self, event: events.LatestShown) -> None:
        if self.card.inspection is None:
            self.model_view.show_inspection(event.inspection, on_card=False)

    def _fold(self, folded: bool) -> None:
        self._preferences.model_folded = folded
        self.card.outside.set_side(LARGE_SIDE if folded else SIDE)

    def _inspect_tree(self, sample_id: int, tree: int) -> None:
        self._bridge.send(InspectTree(sample_id, tree))
