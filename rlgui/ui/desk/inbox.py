"""The Inbox page: the prompts and alerts of every session in one queue, beside the chosen one."""

from datetime import UTC, datetime, timedelta
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from rlgui.names import counted
from rlgui.protocol import events
from rlgui.protocol.inspection import Inspection
from rlgui.protocol.message import Request
from rlgui.protocol.reid.live import CameraAlert
from rlgui.protocol.requests.alerts import Alert, ListAlerts, ListPrompts, Prompt
from rlgui.protocol.requests.live import ListCameraAlerts
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.alert_view import AlertView
from rlgui.ui.formats import short_time
from rlgui.ui.verify.card import Card
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    button,
    column,
    holder,
    label,
    panel,
    row,
    split,
)
from rlgui.ui.widgets.refreshers import Polling
from rlgui.ui.widgets.table import Cell, RecordTable

_HEADERS = dict.fromkeys(("What", "Who and where", "Since"), "")
_STALE = timedelta(hours=1)
Item = Prompt | Alert | CameraAlert


class InboxPage(QWidget):
    cameras_chosen, live_chosen = Signal(), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._items: dict[int, Item] = {}
        self._card: Card | None = None
        self._polling = Polling(self, bridge, self._ask)
        self.closed_too = QCheckBox("Show closed alerts too")
        self.closed_too.toggled.connect(self._polling.now)
        self.table = RecordTable("Inbox", _HEADERS, wide=1)
        self.table.selection_changed.connect(self._open)
        self.alert = AlertView(bridge)
        self.alert.changed.connect(self._ask)
        self.desk = column()  # takes the card and the model's view while this page shows
        self.to_cameras = button("Answer them", self._open_cameras, "primary")
        cameras = EmptyState("Cameras have questions", "They are asked beside their pictures.")
        self._chosen = QStackedWidget()
        self._trouble = EmptyState("", "")
        self.to_live = button("Show the cameras", self.live_chosen.emit, "primary")
        for view in (
            self.alert,
            holder(self.desk),
            panel(cameras, self.to_cameras),
            panel(self._trouble, self.to_live),
        ):
            self._chosen.addWidget(view)
        advice = "The prompts and alerts of every session come here."
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("Nothing waits", advice))
        self._body.addWidget(
            split("inbox", Qt.Orientation.Horizontal, (panel(self.table), 450), (self._chosen, 710))
        )
        heading = row(label("Inbox", "title"), STRETCH, self.closed_too)
        self.setLayout(column(heading, (self._body, 1)))
        bridge.on(events.DeskChanged, self._polling.now)
        bridge.on(events.AnswerChanged, self._polling.now)

    def follow(self, card: Card) -> None:
        """There is one card, so that an operator holds one prompt whichever page they are on."""
        self._card = card
        card.keeper.changed.connect(self._card_changed)

    def showEvent(self, event: QShowEvent) -> None:
        """The card may have gone to another claim meanwhile."""
        super().showEvent(event)
        self._open()

    def _ask(self) -> None:
        def gather(items: list[Item], requests: list[Request[Any]]) -> None:
            if requests:
                self._bridge.send(requests[0], lambda more: gather(items + more, requests[1:]))
            else:
                self._show(items)

        gather([], [ListAlerts(self.closed_too.isChecked()), ListCameraAlerts(), ListPrompts()])

    def _show(self, items: list[Item]) -> None:
        self._items = {_key(each): each for each in sorted(items, key=_urgency)}
        self.table.fill({key: _cells(each) for key, each in self._items.items()}, sortable=False)
        self._body.setCurrentIndex(bool(items))
        chosen = self._items.get(self.table.selected_key or 0)
        if isinstance(chosen, Alert):
            self.alert.show_alert(chosen)
        elif items and chosen is None and self.isVisible():
            self.table.selectRow(0)

    def _open(self) -> None:
        chosen = self._items.get(self.table.selected_key or 0)
        if isinstance(chosen, Alert):
            self._chosen.setCurrentIndex(0)
            self.alert.show_alert(chosen)
        elif isinstance(chosen, CameraAlert):
            self._chosen.setCurrentIndex(3)
            self._trouble.say(
                "Cameras need attention", f"{chosen.text} This alert closes by itself."
            )
        elif chosen:
            self._chosen.setCurrentIndex(1 if chosen.sample else 2)
            if (sample := chosen.sample) and (card := self._card):
                self._bridge.watch(chosen.session, lambda: card.keeper.select(sample.id))

    def _open_cameras(self) -> None:
        if isinstance(chosen := self._items[self.table.selected_key or 0], Prompt):
            self._bridge.watch(chosen.session, self.cameras_chosen.emit)

    def _card_changed(self, inspection: Inspection | None) -> None:
        """After an answer the card moves on by itself, and the queue must mark what it shows."""
        on_prompts = self.isVisible() and self._chosen.currentIndex() == 1
        if on_prompts and inspection and inspection.item in self._items:
            self.table.select_key(inspection.item)


def _key(item: Item) -> int:
    """Claims and alerts are both numbered as events."""
    if not isinstance(item, Prompt):
        return item.id
    return item.sample.id if item.sample else -item.session


def _urgency(item: Item) -> tuple[int, int]:
    """Someone who is waiting comes first, and what is stale or closed comes last."""
    if isinstance(item, CameraAlert):
        return 3, -item.id
    if isinstance(item, Alert):
        return (
            6 if item.closed_at or not item.person else 1 if item.alarm.is_serious else 3,
            -item.id,
        )
    if not item.sample:
        return 4, item.session
    is_stale = datetime.fromisoformat(item.sample.at) < datetime.now(UTC) - _STALE
    return 0 if item.at_the_door else 5 if is_stale else 2, item.sample.id


def _cells(item: Item) -> list[Cell]:
    if isinstance(item, CameraAlert):
        return [("● alert", "ask"), item.text, short_time(item.at)]

    def about(who: str) -> str:
        return f"{'Simulated: ' if item.simulated else ''}{who} · {item.session_title}"

    if isinstance(item, Alert):
        what: Cell = ("⚠ serious", "reject") if item.alarm.is_serious else ("● alert", "ask")
        if item.closed_at or not item.person:
            what = "✓ closed", "muted"
        return [what, about(item.name), short_time(item.at)]
    if not (sample := item.sample):
        return [("? cameras", "ask"), about(counted(item.count, "prompt")), ""]
    asks = ("? waiting", "reject") if item.at_the_door else ("? prompt", "ask")
    return [asks, about(sample.claimed), short_time(sample.at)]
