"""The one place where warnings wait until a console or a program has been told of them."""

from collections import deque
from collections.abc import Callable
from itertools import filterfalse
from typing import Literal, NamedTuple

Warn = Callable[[str], object]
Level = Literal["done", "warning", "error"]
_MOST = 200


class Pending(NamedTuple):
    """A notice is about one session, about one gallery, or else about the whole workspace."""

    lines: tuple[str, ...]
    level: Level
    session: int | None
    gallery: int | None

    def concerns(self, session: int | None, gallery: int | None) -> bool:
        return self.session in (None, session) and self.gallery in (None, gallery)


class Notices:
    """A program's session is of interest to both the program and any console that watches it."""

    def __init__(self) -> None:
        self.for_consoles: deque[Pending] = deque(maxlen=_MOST)
        self._for_programs: deque[Pending] = deque(maxlen=_MOST)

    def add(
        self,
        *lines: str,
        level: Level = "warning",
        session: int | None = None,
        gallery: int | None = None,
    ) -> None:
        if lines:
            self.for_consoles.append(notice := Pending(lines, level, session, gallery))
            self._for_programs.append(notice)

    def mark_shown(self, notice: Pending, keep_for_programs: bool) -> None:
        self.for_consoles.remove(notice)
        if not keep_for_programs and notice in self._for_programs:
            self._for_programs.remove(notice)

    def take(self, wanted: Callable[[Pending], bool] = lambda _: True) -> list[str]:
        """Returns the lines that no program has heard yet."""
        taken = list(filter(wanted, self._for_programs.copy()))  # a job's thread may be adding
        for notice in taken:
            self._for_programs.remove(notice)
        return [line for notice in taken for line in notice.lines]

    def take_over(self, wanted: Callable[[Pending], bool]) -> list[str]:
        """As `take`, for a reply that a console will show."""
        self.for_consoles = deque(filterfalse(wanted, self.for_consoles.copy()), _MOST)
        return self.take(wanted)

    def forget(self, session: int, gallery: int | None) -> None:
        """Drops those about a session, since they may name someone who has been erased."""
        for held in (self.for_consoles, self._for_programs):
            for notice in list(held):
                if notice.concerns(session, gallery) and not notice.concerns(None, None):
                    held.remove(notice)


class EarlyWarnings(list[str]):
    """Collects a reader's warnings until there is a session to pass them to."""

    _warn: Warn | None = None

    def add(self, text: str) -> None:
        (self._warn or self.append)(text)

    def pass_to(self, warn: Warn) -> None:
        self._warn = warn
        while self:
            warn(self.pop(0))
