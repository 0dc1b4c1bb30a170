"""Lets a recording or a log lose a few rows, and says how many."""

from collections.abc import Iterator
from contextlib import contextmanager

from rlgui.errors import InputError

_MOST_BAD = 0.2


class BadRows:
    def __init__(self, file: str) -> None:
        self._file, self._tried, self._count = file, 0, 0
        self._first: tuple[str, int] | None = None

    @contextmanager
    def leaving_out(self, row: int) -> Iterator[None]:
        """A ValueError within it gives the cause."""
        self._tried += 1
        try:
            yield
        except ValueError as error:
            self._count, self._first = self._count + 1, self._first or (str(error), row)

    def warnings(self) -> list[str]:
        """With many bad rows, it is the file that is wrong, and that is refused."""
        if self._first is None:
            return []
        cause, row = self._first
        if self._count > _MOST_BAD * self._tried:
            raise InputError(self._file, cause, row)
        return [
            f"{self._file}: bad rows left out: {self._count:,}. The first is row {row}: {cause}"
        ]
