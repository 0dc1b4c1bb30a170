"""Filters and pseudonymises the rows of an export, by the names of its columns."""

from collections.abc import Callable, Sequence
from functools import cache

from rlgui.errors import RlguiError
from rlgui.names import tidy_name
from rlgui.protocol.exports import Outcome, Selection, log_time
from rlgui.protocol.records import ERASED_NAME
from rlgui.store.workspace import Workspace

Row = Sequence[object]
_PEOPLE = "claimed", "truth", "named", "query", "gallery", "tracklet", "name"
# Free text and file names, any of which may name someone.
_REVEALING = "note", "path", "camera", "query_frame", "gallery_frame", "key"


def pseudonyms(workspace: Workspace) -> Callable[[str], str]:
    @cache
    def pseudonym(name: str) -> str:
        return name if name in ("", ERASED_NAME) else f"id-{workspace.digest(name)[:10]}"

    return pseudonym


class Selector:
    def __init__(self, workspace: Workspace, columns: Sequence[str], selection: Selection) -> None:
        self._all, self._hide = list(columns), selection.pseudonymise and pseudonyms(workspace)
        self.columns = [
            name
            for name in columns
            if not (self._hide and (name in _REVEALING or name.startswith("context.")))
        ]
        self._tests: list[Callable[[Row], bool]] = []
        if selection.since or selection.until:
            [at] = self._places("time", "time")
            since, until = (end and log_time(end) for end in (selection.since, selection.until))
            self._tests.append(lambda row: (since or "") <= str(row[at]) < (until or "~"))
        if selection.person:
            name, places = tidy_name(selection.person), self._places("person", *_PEOPLE)
            is_theirs = cache(lambda cell: tidy_name(cell or "") == name)
            self._tests.append(lambda row: any(is_theirs(row[at]) for at in places))
        if selection.outcome == Outcome.CORRECTED:
            self._require(True, self._places("correction", "corrected"))
        elif selection.outcome:
            decision = "final" if "final" in columns else "decision"
            self._require(selection.outcome, self._places("outcome", decision, "answer", "action"))

    def __call__(self, row: Row) -> Row | None:
        if not all(test(row) for test in self._tests):
            return None
        if not self._hide:
            return row
        cells = dict(zip(self._all, row, strict=True))
        for name in {*_PEOPLE, "operator", "undone_by", "source"} & set(cells):
            cells[name] = cells[name] and self._hide(str(cells[name]))
        return [cells[name] for name in self.columns]

    def _require(self, value: object, places: list[int]) -> None:
        self._tests.append(lambda row: any(row[at] == value for at in places))

    def _places(self, what: str, *names: str) -> list[int]:
        if not (places := [at for at, name in enumerate(self._all) if name in names]):
            raise RlguiError(f"This table has no {what} to filter by.")
        return places
