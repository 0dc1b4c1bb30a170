"""What both kinds of session have in common: doubtful results, which operators review."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

from rlgui.engine.prompts import PromptQueue
from rlgui.errors import RlguiError, Unavailable
from rlgui.jobs import Job, Progress, Waiting
from rlgui.protocol.controls import Controls
from rlgui.protocol.events import EngineEvent, PromptLost, Status
from rlgui.protocol.inspection import Inspection
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.requests.consoles import Finished, SetPace
from rlgui.protocol.sessions import SessionRecord
from rlgui.store.workspace import Workspace

IDLE_SECONDS = 0.05
Rows = list[list[Any]]
AnyCard = TypeVar("AnyCard", Inspection, MatchView)


class WatchingConsole(Protocol):
    """This is a console that has the session open."""

    id: str

    def emit(self, event: EngineEvent) -> None: ...

    def show_session(self) -> None: ...

    def watch(self, session: None) -> None: ...


class Session(ABC):
    """An item is a sample's id, or a query's number."""

    record: SessionRecord
    is_programs = False  # a program sends its samples, and is told its warnings

    def __init__(self, workspace: Workspace, record: SessionRecord) -> None:
        self.workspace, self.record = workspace, record
        self.warn = partial(workspace.notices.add, session=record.id)
        self.prompts = PromptQueue(lambda: self.waiting)
        self.watchers: list[WatchingConsole] = []
        self.playing = False
        self.has_news = False  # for the long polls
        self.dropped = False  # and not to be used again
        self.used_at = time.monotonic()

    @property
    @abstractmethod
    def waiting(self) -> Collection[int]:
        """Returns the items with open prompts, in the order in which to ask them."""

    @property
    @abstractmethod
    def follows(self) -> bool:
        """Says whether it takes in files as they come."""

    @property
    @abstractmethod
    def progress(self) -> Progress | None:
        """Returns that of work which all its consoles should see."""

    @abstractmethod
    def work(self, interrupted: Callable[[], bool]) -> float:
        """Does one short slice of its own work. Returns the seconds until there is more."""

    @abstractmethod
    def status(self) -> Status: ...

    @abstractmethod
    def adjust(self, changes: Controls) -> None: ...

    @abstractmethod
    def rows(self) -> Iterator[Rows]:
        """Yields a command's output from its start, a page at a time. An empty one is none yet."""

    @abstractmethod
    def finished(self) -> Finished: ...

    @abstractmethod
    def read_again(self, forgetting: bool = False) -> None:
        """Follows a change to the log from outside. With `forgetting`, some of it was deleted."""

    @property
    def running(self) -> bool:
        """Says whether it has work of its own to come, with nobody asking."""
        return self.status().stream not in ("paused", "ended")

    @property
    def usable(self) -> bool:
        """It is not while its models are in the middle of a change."""
        return True

    def ready(self) -> Job[None]:
        while not (self.usable or self.dropped):
            yield Waiting("")
        if self.dropped:
            raise Unavailable("The session is being reopened. Ask again.")

    def lend(
        self, borrower: str, item: int | None, card_for: Callable[[int], AnyCard]
    ) -> AnyCard | None:
        """Returns the card for an item, or for the first prompt that no other operator has."""
        first = self.prompts.first_free(borrower)
        if (item := first if item is None else item) is None:
            self.prompts.give_back(borrower)
            return None
        card = card_for(item)
        self.hold(borrower, item)
        return replace(
            card, is_next_prompt=item == first, lent=self.prompts.held_by(borrower) == item
        )

    def hold(self, borrower: str, item: int) -> None:
        loser = self.prompts.hold(borrower, item)
        for watcher in self.watchers:
            if watcher.id == loser:
                watcher.emit(PromptLost(item))

    def is_awaited(self, item: int) -> bool:
        """Says whether someone stands at a door until this prompt is answered."""
        return False

    def play(self, playing: bool) -> None:
        self.playing = playing

    def halt(self, error: RlguiError) -> None:
        self.play(False)
        self.warn(str(error), level="error")

    def set_pace(self, pace: SetPace, watched: bool) -> None:
        """It is `watched` by a window, whose operator may want to undo."""
        return

    def inherit(self) -> None:
        """Takes in what operators have said in other sessions."""
        return

    def after_fault(self) -> None:
        """Drops whatever it holds that the log may not."""
        return

    def move_to(self, device: Any) -> None:
        """Moves whatever models it does not share."""
        return
