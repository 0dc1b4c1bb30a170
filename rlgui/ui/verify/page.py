"""The Verify page: lays out its parts, and keeps its plots up to date."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from rlgui.protocol import events
from rlgui.protocol.inspection import Inspection
from rlgui.protocol.requests.claims import (
    EnrolledNames,
    GetPeople,
    InspectClaim,
    ShowScores,
)
from rlgui.protocol.requests.sessions import ShowTrends
from rlgui.protocol.sessions import VerificationRecord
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
from rlgui.ui.widgets.refreshers import Refresher

_TREND_SAMPLES = 4000


class VerifyPage(QStackedWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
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
        self.q_panel.tree_chosen.connect(self.inspector.show_tree)
        self.controls.practice.toggled.connect(self.card.practice.setVisible)
        self.controls.budget.done_editing.connect(self.incoming.view.setFocus)

        left = split(
            "incoming",
            Qt.Orientation.Vertical,
            (holder(column(self.typing, (self.incoming, 1))), 380),
            (self.plots, 250),
        )
        # The inbox borrows these two, and the window puts them back into `desk`.
        self.judging = holder(column(self.card, (self.model_view, 1)))
        self.desk = column(self.judging)
        both = split("verify", Qt.Orientation.Horizontal, (left, 500), (holder(self.desk), 700))
        self.addWidget(
            EmptyState("No verification is open", "Start a demo or open your own files from Start.")
        )
        self.addWidget(holder(column(self.controls, (both, 1))))

        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.Status, self._status_changed)
        bridge.on(events.AnswerChanged, self._answer_changed)
        self.card.keeper.changed.connect(self._show_card)
        self.incoming.chosen.connect(self.card.keeper.select)
        self.typing.claimed.connect(self.card.keeper.select)

        self._latest: int | None = None  # the newest sample that was scored
        self._people = Refresher(bridge, GetPeople, self._show_people)
        self._views: list[Refresher[Any]] = [
            Refresher(bridge, self._ask_latest, self._show_latest, 0.2),
            Refresher(bridge, self._ask_scores, self.plots.show_scores, 0.4),
            Refresher(bridge, self._ask_trends, self.plots.trends.show, 1.0),
        ]

    def _session_changed(self, event: events.SessionChanged) -> None:
        session = event.verification
        self.setCurrentIndex(session is not None)
        before, self._session_id = self._session_id, session.id if session else None
        if before != self._session_id:
            self._start_over(session)
        if session and event.reload:
            self._latest = None
            self.incoming.reload()
            self._people.refresh()
            self._refresh()

    def _start_over(self, session: VerificationRecord | None) -> None:
        self.model_view.clear()
        self.incoming.start_over()
        self.card.practice.start_over()
        self.plots.clear()
        self.inspector.hide()
        if session:
            self.controls.practice.setChecked(session.source.origin.kind == "demo")
            self.card.practice.setVisible(self.controls.practice.isChecked())
            self.card.set_identify(session.settings.identify)
            self.incoming.model.set_identify(session.settings.identify)
            self.incoming.view.setFocus()
        self.typing.show_session(session)

    def _status_changed(self, status: events.Status) -> None:
        if self._session_id:
            self.incoming.follow(status)
            if status.latest_scored != self._latest:
                self._latest = status.latest_scored
                self._refresh()

    def _answer_changed(self, event: events.AnswerChanged) -> None:
        self.q_panel.show_answer(event)
        self._refresh()

    def _refresh(self) -> None:
        for view in self._views if self._session_id else ():
            view.refresh()

    def _ask_latest(self, session: int) -> InspectClaim | None:
        """The bars follow the newest sample while the card is empty."""
        return (
            InspectClaim(session, self._latest)
            if self._latest and not self.card.inspection
            else None
        )

    def _ask_scores(self, session: int) -> ShowScores | None:
        """Asks about the person on the card, or else about whoever was claimed last."""
        card = self.card.inspection
        claim = card.item if card else self._latest
        return ShowScores(session, claim) if claim else None

    def _ask_trends(self, session: int) -> ShowTrends:
        return ShowTrends(session, _TREND_SAMPLES)

    def _show_card(self, inspection: Inspection | None) -> None:
        self._refresh()
        self.incoming.mark(inspection.sample.id if inspection else None)
        if inspection:
            self.model_view.show_inspection(inspection, on_card=True)
        else:
            self.model_view.verdict.setText("")

    def _show_latest(self, inspection: Inspection) -> None:
        if self.card.inspection is None:
            self.model_view.show_inspection(inspection, on_card=False)

    def _show_people(self, enrolled: EnrolledNames) -> None:
        self.incoming.offer_people(enrolled.names)
        self.typing.show_people(sorted(enrolled.names))

    def _fold(self, folded: bool) -> None:
        self._preferences.model_folded = folded
        self.card.outside.set_side(LARGE_SIDE if folded else SIDE)
