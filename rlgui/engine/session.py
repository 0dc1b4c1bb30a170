"""What both halves have in common: a running session whose doubtful results operators review."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any, Literal, Protocol

from rlgui.engine.prompts import PromptQueue
from rlgui.engine.tasks import Turns
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, Waiting
from rlgui.protocol import events
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.requests.consoles import GiveAnswer, SessionRequest, SetPace
from rlgui.protocol.verify.cards import Inspection

if TYPE_CHECKING:
    import torch

IDLE_SECONDS = 0.05
_UNHEARD = 20

Rows = list[list[Any]]


class Viewer(Protocol):
    """A console that has the session open."""

    def emit(self, event: events.Event) -> None: ...

    def answered(self, item: int) -> None: ...

    def show_everything(self) -> None: ...

    def open(self, session: "Session | None") -> None: ...


class Listing(Protocol):
    """Keeps one console's lists and plots in step with the log."""

    def show_everything(self) -> None: ...

    def refresh(self, card: Any) -> None: ...

    def answered(self, item: int, mine: bool) -> None: ...

    def handle(self, request: SessionRequest) -> Job[int | None]:
        """A request that only its half knows. It may return an item to put on the card."""


class Session(ABC):
    """An item is a sample's id, or a query's number."""

    def __init__(self, turns: Turns) -> None:
        self.prompts = PromptQueue(self.waiting)
        self.viewers: list[Viewer] = []
        self.playing = False
        self.dropped = False  # after a failure, and not to be used again
        self.used_at = time.monotonic()
        self.turns = turns
        self._unheard: deque[list[str]] = deque(maxlen=_UNHEARD)  # by programs
        self._unseen: deque[events.Notice] = deque(maxlen=_UNHEARD)  # by consoles

    @property
    @abstractmethod
    def record(self) -> SessionRecord: ...

    @property
    @abstractmethod
    def follows(self) -> bool:
        """Whether it takes in files as they come."""

    @property
    @abstractmethod
    def progress(self) -> Progress | None:
        """Of work that all its consoles should see."""

    @abstractmethod
    def waiting(self) -> Collection[int]:
        """The items with open prompts, in the order in which to ask them."""

    @abstractmethod
    def step(self, interrupted: Callable[[], bool]) -> float:
        """One short slice of its own work. Returns the seconds until there is more."""

    @abstractmethod
    def status(self) -> events.Status: ...

    @abstractmethod
    def card(self, item: int, rank: int | None, is_next: bool) -> Inspection | MatchView: ...

    def outdated(self, card: Any) -> tuple[int, int | None] | None:
        """The item and rank to show in place of a card that its own work has overtaken."""
        return None

    @abstractmethod
    def answer(self, card: Any, given: GiveAnswer, operator: str) -> Job[int | None]:
        """On disk when it ends. Returns the item to show next, or None for the next prompt."""

    @abstractmethod
    def undo(self, operator: str) -> Job[tuple[int, int | None] | None]:
        """Returns the item and rank whose answer was taken back."""

    @abstractmethod
    def adjust(self, controls: Controls) -> None: ...

    @abstractmethod
    def listing(self, emit: events.Emit) -> Listing: ...

    @abstractmethod
    def rows(self) -> Iterator[Rows]:
        """A command's output from its start, a page at a time. An empty one means none yet."""

    @abstractmethod
    def finished(self) -> events.Finished: ...

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def read_again(self, forgetting: bool = False) -> None:
        """After the log was changed from outside. With `forgetting`, some of it was deleted."""

    def move_to(self, device: "torch.device") -> None:
        """Whatever models it does not share."""
        return

    @property
    def running(self) -> bool:
        """Whether it has work of its own to come, with nobody asking."""
        return self.status().stream not in ("paused", "ended")

    @property
    def usable(self) -> bool:
        """False while its models are in the middle of a change."""
        return True

    def ready(self) -> Job[None]:
        while not self.usable:
            yield Waiting("")

    def play(self, playing: bool) -> None:
        self.playing = playing

    def set_pace(self, pace: SetPace, watched: bool) -> None:
        """`watched` by a window, whose operator may want to undo."""
        return

    def halt(self, error: RlguiError) -> None:
        self.play(False)
        self.notify(str(error), "error")

    def notify(self, text: str, level: Literal["warning", "error"] = "warning") -> None:
        self.notify_all([text], level)

    def notify_all(self, lines: list[str], level: Literal["warning", "error"] = "warning") -> None:
        if lines:
            self._unheard.append(lines)
            self._unseen.append(events.Notice("\n".join(lines), level))
            self.tell_viewers()

    def tell_viewers(self) -> None:
        while self.viewers and self._unseen:
            notice = self._unseen.popleft()
            for viewer in self.viewers:
                viewer.emit(notice)
            if self.record.source.get("origin", {}).get("kind") != "program":
                self._unheard.clear()

    def take_warnings(self) -> tuple[str, ...]:
        warnings = tuple(line for lines in self._unheard for line in lines)
        self._unheard.clear()
        return warnings

    def drop_notices(self) -> None:
        """They may name someone who has been erased."""
        self._unheard.clear()
        self._unseen.clear()

    def _announce(self, item: int) -> None:
        for viewer in self.viewers:
            viewer.answered(item)

    def show_everyone(self) -> None:
        for viewer in self.viewers:
            viewer.show_everything()
