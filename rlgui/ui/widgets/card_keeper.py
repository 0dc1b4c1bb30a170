"""Decides what is on a page's card."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from rlgui.errors import Cancelled, NotFound, RlguiError
from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.inspection import Inspection
from rlgui.protocol.message import Reply, Request
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.requests.cameras import CardPlace
from rlgui.ui.bridge import Bridge

AnyCard = TypeVar("AnyCard", Inspection, MatchView)


class CardKeeper(QObject, Generic[AnyCard]):
    """The card changes when the operator acts, when it is overtaken, or when a prompt comes."""

    changed = Signal(object)

    def __init__(
        self,
        bridge: Bridge,
        kind: SessionKind,
        request: Callable[[int, CardPlace], Request[AnyCard | None]],
    ) -> None:
        super().__init__(bridge)
        self._bridge, self._kind = bridge, kind
        self._request: Callable[[int, CardPlace], Request[AnyCard | None]] = request
        self.card: AnyCard | None = None
        self.session_id = 0  # while the open session is of its kind
        self._asked = 0  # requests after which a card will come
        self._missed: set[int | None] = set()  # items that changed meanwhile; None for a new prompt
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.Status, self._status_changed)
        bridge.on(events.PromptLost, self._prompt_lost)

    @property
    def place(self) -> CardPlace:
        return CardPlace(self.card.item, self.card.rank) if self.card else CardPlace()

    @property
    def busy(self) -> bool:
        return self._asked > 0

    def select(self, item: int | None = None, rank: int | None = None) -> None:
        """Without an item, it takes the first prompt that no other operator has."""

        def refused(error: RlguiError) -> None:
            if isinstance(error, NotFound) and item is not None:  # it has been erased
                self.select()
            else:
                self._bridge.refuse(error)

        self._ask(self._request(self.session_id, CardPlace(item, rank)), self._show, refused)

    def act(self, request: Request[Reply], next_place: Callable[[Reply], CardPlace | None]) -> bool:
        """Sends an answer or an undo. With no place to go to, there was nothing to undo."""

        def done(reply: Reply) -> None:
            if (place := next_place(reply)) is None:
                self._bridge.announce(events.Notice("You have no answer to undo.", "done"))
            self.select(*place or self.place)

        return self._ask(request, done, partial(self._go_back, self.place))

    def act_and_move_on(self, request: Request[Any]) -> bool:
        """As `act`, but the next prompt is asked for at once, which spares a round trip."""
        if sent := self._ask(request, lambda _: None, partial(self._go_back, self.place)):
            self.select()
        return sent

    def overtake(self, place: CardPlace, waiting: bool) -> None:
        """Something other than this operator has changed an item."""
        if self.busy:
            self._missed.add(place.item)
        elif self.card and self.card.item == place.item:
            if self.card.lent and not waiting:
                self._move_on("That prompt was closed by another operator, or by its deadline.")
            else:
                self.select(*place)

    def _ask(self, request: Request[Reply], then: Callable[[Reply], object], refused: Any) -> bool:
        def finish(listener: Any, reply: Any) -> None:
            self._asked -= 1
            listener(reply)

        sent = bool(self.session_id) and self._bridge.ask(
            request, partial(finish, then), partial(finish, refused)
        )
        self._asked += sent
        return sent

    def _go_back(self, place: CardPlace, error: RlguiError) -> None:
        self._bridge.refuse(error)
        if not isinstance(error, Cancelled):
            self.select(*place)

    def _show(self, card: AnyCard | None) -> None:
        self.card, missed, self._missed = card, self._missed, set()
        self.changed.emit(card)
        if self.place.item in missed:
            self.select(*self.place)

    def _move_on(self, why: str) -> None:
        self._bridge.announce(events.Notice(why, "done"))
        self.select()

    def _session_changed(self, event: events.SessionChanged) -> None:
        session, before = event.session, self.session_id
        self.session_id = session.id if session and session.kind == self._kind else 0
        if self.session_id != before:
            self._show(None)
        if self.busy and self.session_id == before:
            self._missed.add(self.place.item)
        elif event.reload:
            self.select(*self.place)

    def _status_changed(self, status: events.Status) -> None:
        if status.prompt_free and self.busy:
            self._missed.add(None)
        elif status.prompt_free and self.card is None:
            self.select()

    def _prompt_lost(self, event: events.PromptLost) -> None:
        if self.place.item == event.item and not self.busy:
            self._move_on("That prompt lay unanswered, and went to another operator.")
