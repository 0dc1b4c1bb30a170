"""A gallery's people, by name and by number."""

from rlgui.names import tidy_name
from rlgui.store.directory import Directory, Entry
from rlgui.store.verify import people
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace


class Members:
    """It also holds the names that were only claimed."""

    def __init__(self, workspace: Workspace, journal: VerificationJournal) -> None:
        self._workspace, self._journal, self.id = workspace, journal, journal.session_id
        self._directory = Directory(workspace)
        self.read()

    def read(self) -> None:
        self._ids = people.ids_by_name(self._workspace, self.id)
        self.names = people.names_by_id(self._workspace, self.id)
        self.suspended = people.suspended(self._workspace, self.id)
        self._only_claimed = people.only_claimed(self._workspace, self.id)
        self._everywhere = self._directory.everywhere()
        self._suspended_names = self._directory.suspended_names()
        self._of_entry = people.ids_by_entry(self._workspace, self.id)

    def find(self, name: str) -> int | None:
        return self._ids.get(tidy_name(name))

    def is_taken(self, name: str) -> bool:
        """By a person. A name that was only claimed is free."""
        return (number := self.find(name)) is not None and number not in self._only_claimed

    def as_in_files(self, person: int) -> str:
        names = [name for name, whose in self._ids.items() if whose == person]
        return next((name for name in names if name != self.names[person]), names[0])

    def id_of_claimed(self, name: str) -> int:
        """Anyone can claim any name, so a new one gets a number but makes nobody a person."""
        if (name := tidy_name(name)) not in self._ids:
            self._add(name, self._everywhere.get(name))
        return self._ids[name]

    def id_of(self, name: str, entry: Entry | None = None) -> int:
        """For someone to be enrolled. They get an entry in the directory unless they have one."""
        if self.is_taken(name := tidy_name(name)):
            return self._ids[name]
        entry = entry or self._everywhere.get(name)
        entry = entry or self._journal.entry(name, name in self._suspended_names)
        if (number := self.find(name)) is None or entry.id in self._of_entry:
            self._add(name, entry)
        else:
            self._directory.take_over(entry.id, [number])
            self._only_claimed.remove(number)
            self._note(name, number, entry)
        return self._ids[name]

    def _add(self, name: str, entry: Entry | None) -> None:
        number = self._journal.person(name, entry)
        if entry:
            self._note(name, number, entry)
        else:
            self._ids[name], self.names[number] = number, name
            self._only_claimed.add(number)

    def _note(self, name: str, number: int, entry: Entry) -> None:
        number = self._of_entry.setdefault(entry.id, number)
        self._ids[name], self.names[number] = number, entry.name
        if entry.suspended:
            self.suspended.add(number)
