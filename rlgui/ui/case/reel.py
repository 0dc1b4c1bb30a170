"""One camera's screen in the player, with the frames that it has fetched ahead."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from rlgui.errors import RlguiError
from rlgui.protocol.reid.case import FootageRecord
from rlgui.protocol.requests.cases import ShowFrame, ShowVideo, Still
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.screen import Screen
from rlgui.ui.theme import SMALL
from rlgui.ui.widgets.basics import Line, column

_AHEAD, _NEXT_FRAME = 20, 0.002  # stills; seconds


class Reel(QWidget):
    def __init__(self, bridge: Bridge, name: str) -> None:
        super().__init__()
        self._bridge = bridge
        self.view, self.caption = Screen(name), Line("muted")
        self.footage: FootageRecord | None = None
        self.ended = False  # it has fetched all that there is
        self._stills: deque[Still] = deque()
        self._asked: object | None = None  # stands for the request whose reply is wanted
        self._fetched: float | None = None  # up to this time
        self.setLayout(column((self.view, 1), self.caption, spacing=SMALL))

    @property
    def still(self) -> Still | None:
        return self.view.still

    @property
    def is_out(self) -> bool:
        return self.ended and not self._stills

    def load(self, footage: FootageRecord | None, otherwise: str = "") -> None:
        """Drops what it has fetched ahead."""
        if not (footage and self.footage and footage.id == self.footage.id):
            self.view.show_still(None, "" if footage else otherwise)
            self.caption.setText("")
        self.footage, self.ended, self._asked, self._fetched = footage, False, None, None
        self._stills.clear()

    def pause_at(self, seconds: float, step: int = 0, then: Callable[[Still], object] = id) -> None:
        def take(still: Still | None) -> None:
            if asked is self._asked:
                self._asked = None
                self._show(still)
                if still:
                    then(still)

        self.load(self.footage)
        if self.footage:
            self._asked = asked = object()
            request = ShowFrame(self.footage.id, max(seconds, 0), step)
            self._bridge.send(request, take, partial(self._refused, asked))

    def play_to(self, seconds: float, speed: float) -> bool:
        """Shows what is due. Says whether it could go on, or has to wait for frames."""
        if self.footage is None:
            return True
        due = None
        while self._stills and self._stills[0].seconds <= seconds:
            due = self._stills.popleft()
        if due:
            self._show(due)
        if not (self.ended or self._asked) and len(self._stills) < _AHEAD:
            self._asked = asked = object()
            since = max(seconds, 0) if self._fetched is None else self._fetched + _NEXT_FRAME
            request = ShowVideo(self.footage.id, since, speed)
            self._bridge.send(request, partial(self._take, asked), partial(self._refused, asked))
        return self.ended or bool(self._stills)

    def _take(self, asked: object, stills: list[Still]) -> None:
        if asked is self._asked:
            self._stills += stills
            self._asked, self.ended = None, not stills
            self._fetched = stills[-1].seconds if stills else self._fetched

    def _refused(self, asked: object, error: RlguiError) -> None:
        if asked is self._asked:
            self._asked, self.ended = None, True
            self.view.show_still(None, str(error))

    def _show(self, still: Still | None) -> None:
        self.view.show_still(still, "There is no picture at this time.")
        if still and self.footage:
            self.caption.setText(f"{self.footage.camera}  ·  {self.footage.time_at(still.seconds)}")
