"""A session's people by name and by number, enrolled or not."""

from rlgui.errors import NotFound, RlguiError
from rlgui.names import tidy_name
from rlgui.store.verify import people
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace


class Roster:
    def __init__(self, workspace: Workspace, journal: VerificationJournal) -> None:
        self._workspace, self._journal = workspace, journal
        self._read()

    def find(self, name: str) -> int | None:
        return self._ids.get(tidy_name(name))

    def id_of(self, name: str) -> int:
        """A new name gets a number, and goes in the log."""
        if (name := tidy_name(name)) not in self._ids:
            self._ids[name] = self._journal.person(name)
            self.names[self._ids[name]] = name
        return self._ids[name]

    def rename(self, person: int, name: str) -> None:
        name = tidy_name(name)
        if person not in self.names:
            raise NotFound(f"This session has no person {person}.")
        if not name or self._ids.get(name, person) != person:
            raise RlguiError(f"The name '{name}' is taken." if name else "A name cannot be empty.")
        self._journal.commit()
        people.rename(self._workspace, person, name)
        self._read()

    def _read(self) -> None:
        self._ids = people.ids_by_name(self._workspace, self._journal.session_id)
        self.names = people.names_by_id(self._workspace, self._journal.session_id)
