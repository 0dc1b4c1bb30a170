"""The workspace's directory, which has an entry for each person."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, exists, func, insert, null, select, true, update

from rlgui.errors import Conflict, NotFound
from rlgui.names import fold, tidy_name
from rlgui.store.journal import now
from rlgui.store.schema import directory, people, sessions
from rlgui.store.workspace import Workspace


class Entry(NamedTuple):
    id: int
    name: str
    contact: str = ""
    notes: str = ""
    everywhere: bool = False
    suspended: bool = False
    photo: bytes | None = None  # only where one entry was asked for


class Directory:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def get(self, entry_id: int) -> Entry:
        if not (found := self._entries(directory.c.id == entry_id, photos=True)):
            raise NotFound(f"There is no person {entry_id}. They may have been merged or erased.")
        return found[0]

    def of_person(self, person: int) -> Entry:
        """Finds a person by their number in a gallery."""
        if not (entry := self.behind(person)):
            raise NotFound("Nobody is enrolled under this name.")
        return entry

    def behind(self, person: int) -> Entry | None:
        """Returns None for a name that was only claimed."""
        query = select(people.c.entry_id).where(people.c.id == person)
        entry_id = self._workspace.read(query)[0].entry_id
        return None if entry_id is None else self.get(entry_id)

    def everyone(self) -> list[Entry]:
        return self._entries(true())

    def everywhere(self) -> dict[str, Entry]:
        """Returns those whose names mean them in every gallery."""
        return {tidy_name(e.name): e for e in self._entries(directory.c.everywhere.is_(True))}

    def at_doors(self, name: str) -> Entry | None:
        """Returns the one person of this name whom a program or the service has enrolled."""
        handed_in = sessions.c.source["origin"]["kind"].as_string() == "program"
        doors = select(sessions.c.gallery_id).where(handed_in, ~sessions.c.simulated)
        theirs = exists().where(people.c.entry_id == directory.c.id, people.c.gallery_id.in_(doors))
        found = self._entries((directory.c.name == name) & theirs)
        return found[0] if len(found) == 1 else None

    def names(self) -> dict[int, set[str]]:
        """Returns each one's, with those that the files have for them."""
        names = {each.id: {tidy_name(each.name)} for each in self.everyone()}
        for entry, alias in self._workspace.read(select(*people.c["entry_id", "alias"])):
            if alias is not None and entry in names:
                names[entry].add(tidy_name(alias))
        return names

    def former_names(self, entry_id: int) -> set[str]:
        query = select(directory.c.former_names).where(directory.c.id == entry_id)
        return set(self._workspace.read(query)[0].former_names or ())

    def called(self, name: str) -> list[Entry]:
        return self._entries(directory.c.name == name)

    def suspended_names(self) -> set[str]:
        return {each.name for each in self._entries(directory.c.suspended.is_(True))}

    def search(self, words: str) -> list[Entry]:
        names, wanted = self.names(), fold(words).split()
        texts = ((e, fold(" ".join([*names[e.id], e.contact, e.notes]))) for e in self.everyone())
        return [entry for entry, text in texts if all(word in text for word in wanted)]

    def persons(self, entry_id: int) -> dict[int, int]:
        """Returns their number in each gallery that knows them."""
        query = select(people.c.gallery_id, func.min(people.c.id)).group_by(people.c.gallery_id)
        rows = self._workspace.read(query.where(people.c.entry_id == entry_id))
        return {row[0]: row[1] for row in rows}

    def add(self, name: str, **details: Any) -> int:
        number, name = self._workspace.next_id(directory), tidy_name(name)
        if any(each.suspended for each in self.called(name)):
            details.setdefault("suspended", True)
        self._workspace.write(
            insert(directory), [{"id": number, "name": name, "changed_at": now()}]
        )
        if details:
            self.change(number, **details)
        return number

    def change(self, entry_id: int, **details: Any) -> None:
        """A refusal changes nothing. A suspension goes by the name, and so does its end."""
        entry = self.get(entry_id)
        if (name := details.get("name", entry.name)) != entry.name:
            self.refuse_taken(name, self.persons(entry_id), entry_id)
            details["former_names"] = sorted(self.former_names(entry_id) | {entry.name})
        everywhere = details.get("everywhere", entry.everywhere)
        if everywhere and details.keys() & {"name", "everywhere"}:
            self.refuse_namesake(name, entry_id)
        self._workspace.write(update(people).where(people.c.entry_id == entry_id).values(name=name))
        whom = update(directory).where(directory.c.id == entry_id)
        self._workspace.write(whom.values(**details, changed_at=now()))
        if "suspended" in details:
            namesakes = update(directory).where(directory.c.name == name)
            self._workspace.write(namesakes.values(suspended=details["suspended"]))
        if everywhere:
            elsewhere = people.c.gallery_id.not_in(list(self.persons(entry_id)))
            claimed = people.c.entry_id.is_(None), people.c.name == name, elsewhere
            rows = self._workspace.read(select(people.c.id).where(*claimed))
            self.take_over(entry_id, [row.id for row in rows])

    def take_over(self, entry_id: int, claimed: list[int]) -> None:
        """Names that were only claimed become theirs, with those claims."""
        name = select(directory.c.name).where(directory.c.id == entry_id).scalar_subquery()
        theirs = update(people).where(people.c.id.in_(claimed))
        self._workspace.write(theirs.values(entry_id=entry_id, name=name))

    def refuse_namesake(self, name: str, entry_id: int | None = None) -> None:
        others = self._entries(directory.c.everywhere.is_(True) & (directory.c.name == name))
        if any(each.id != entry_id for each in others):
            raise Conflict(f"The name '{name}' means someone else in every session already.")

    def refuse_taken(self, name: str, galleries: Iterable[int], *entries: int) -> None:
        """Refuses a name that anyone else has in these galleries.

        A name that was only claimed is free.
        """
        beside = people.c.gallery_id.in_(list(galleries)), people.c.entry_id.not_in(entries)
        for names in self._workspace.read(select(*people.c["name", "alias"]).where(*beside)):
            if names.name is not None and name in map(tidy_name, names):
                raise Conflict(f"The name '{name}' is taken. If they are one person, merge them.")

    def _entries(self, which: ColumnElement[bool], photos: bool = False) -> list[Entry]:
        query = select(*directory.c[Entry._fields[:-1]], directory.c.photo if photos else null())
        rows = self._workspace.read(query.where(which, directory.c.name.is_not(None)))
        return [
            Entry(number, name, contact or "", notes or "", bool(everywhere), bool(barred), photo)
            for number, name, contact, notes, everywhere, barred, photo in rows
        ]
