"""The people who share one kind of sample and one set of models, by name and by number."""

from rlgui.names import tidy_name
from rlgui.store.desk.directory import Directory, Entry
from rlgui.store.verify import people
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace


class Roster:
    """It is known by the session that began it, and also holds names that were only claimed."""

    def __init__(self, workspace: Workspace, journal: VerificationJournal) -> None:
        self._workspace, self._journal, self.id = workspace, journal, journal.session_id
        self.read()

    def read(self) -> None:
        """The journal must be flushed."""
        self._ids = people.ids_by_name(self._workspace, self.id)
        self.names = people.names_by_id(self._workspace, self.id)
        self.suspended = people.suspended(self._workspace, self.id)
        self._everywhere = Directory(self._workspace).everywhere()
        self._of_entry = people.ids_by_entry(self._workspace, self.id)

    def find(self, name: str) -> int | None:
        return self._ids.get(tidy_name(name))

    def as_in_files(self, person: int) -> str:
        names = [name for name, whose in self._ids.items() if whose == person]
        return next((name for name in names if name != self.names[person]), names[0])

    def id_of(self, name: str, entry: Entry | None = None) -> int:
        """A new name gets a number, and an entry in the directory unless it has one."""
        if (name := tidy_name(name)) not in self._ids:
            entry = entry or self._everywhere.get(name)
            number = self._journal.person(name, entry)
            if entry:
                number = self._of_entry.setdefault(entry.id, number)
                self.suspended |= {number} if entry.suspended else set()
            self._ids[name], self.names[number] = number, entry.name if entry else name
        return self._ids[name]
