"""Reads names, photos and contact details: from a table, or from a folder of photos."""

from pathlib import Path
from typing import NamedTuple

from rlgui.errors import InputError
from rlgui.inputs.columns import PERSON_NAMES
from rlgui.inputs.photos import SUFFIXES, photo_path, read_photo
from rlgui.inputs.tables.table import Row, Table, column_key
from rlgui.inputs.tables.text import read_text
from rlgui.jobs import Job, Progress
from rlgui.names import listed, natural, tidy_name
from rlgui.protocol.message import MOST_NAME, MOST_NOTE
from rlgui.protocol.verify.context import PHOTO_NAMES

MOST_LISTED = 20_000
_NAMES = ("name", "fullname", *PERSON_NAMES)
_PHOTOS = (*PHOTO_NAMES, "picture", "image")
_CONTACTS = "contact", "phone", "telephone", "mobile", "extension", "ext", "email"
_NOTES = "notes", "note", "comment", "comments"
_SUSPENDED = {"active": False, "suspended": True}


class Details(NamedTuple):
    """None leaves a detail as it is."""

    name: str
    contact: str | None = None
    notes: str | None = None
    photo: bytes | None = None
    suspended: bool | None = None


def read_people(path: Path) -> Job[tuple[list[Details], list[str]]]:
    """Returns the people and the warnings.

    One bad row or photo refuses it all, so that it can be mended first.
    """
    if path.is_dir():
        return (yield from _from_photos(path))
    table = Table.of(read_text(path), lambda names: any(column_key(n) in _NAMES for n in names))
    if table.text.length > MOST_LISTED:
        raise InputError(path, f"has more than the limit of {MOST_LISTED:,} rows")
    columns = _Columns(table)
    people: dict[str, Details] = {}
    for row in table.rows():
        yield Progress("Reading people", min(row.number / (table.text.length + 1), 1))
        try:
            if (details := columns.read(row)).name in people:
                raise ValueError(f"'{details.name}' is in an earlier row too")
        except (ValueError, InputError) as error:
            raise InputError(table.file, str(error), row.number) from None
        people[details.name] = details
    if not people:
        raise InputError(table.file, "has a header but nobody under it")
    unused = [f"{table.file}: these columns were not used: {listed(columns.unused)}"]
    return list(people.values()), unused if columns.unused else []


class _Columns:
    def __init__(self, table: Table) -> None:
        def find(*names: str) -> list[int]:
            return [at for name in names if (at := table.column(name)) is not None]

        if not find(*_NAMES):
            raise table.lacking("column 'name'")
        self._table, self._name, self._photo = table, find(*_NAMES)[:1], find(*_PHOTOS)[:1]
        self._contact = sorted(find(*_CONTACTS))
        self._notes = find(*_NOTES)
        self._status = find("status")
        used = {*self._name, *self._photo, *self._contact, *self._notes, *self._status}
        self.unused = [name for at, name in enumerate(table.names) if name and at not in used]

    def read(self, row: Row) -> Details:
        if row.problem:
            raise ValueError(row.problem)
        name, photo, contact, notes, status = (
            ", ".join(filter(None, (row.cells[at] for at in columns)))
            for columns in (self._name, self._photo, self._contact, self._notes, self._status)
        )
        if not 0 < len(name := tidy_name(name)) <= MOST_NAME:
            raise ValueError(f"a name needs 1 to {MOST_NAME} characters")
        if max(len(contact), len(notes)) > MOST_NOTE:
            raise ValueError(f"a contact or a note is over the limit of {MOST_NOTE:,} characters")
        if status and status.casefold() not in _SUSPENDED:
            raise ValueError(f"the status is '{status[:40]}', and must be active or suspended")
        image = read_photo(photo_path(self._table.file, photo)) if photo else None
        return Details(
            name, contact or None, notes or None, image, _SUSPENDED.get(status.casefold())
        )


def _from_photos(folder: Path) -> Job[tuple[list[Details], list[str]]]:
    """Each file's name is its person's."""
    files = sorted((p for p in folder.iterdir() if p.name[0] != "."), key=lambda p: natural(p.name))
    photos = [path for path in files if path.suffix.lower() in SUFFIXES]
    if not 0 < len(photos) <= MOST_LISTED:
        raise InputError(
            folder, f"needs 1 to {MOST_LISTED:,} JPEG or PNG files, named after people"
        )
    people: dict[str, Details] = {}
    for done, path in enumerate(photos):
        yield Progress("Reading photos", done / len(photos))
        if not (name := tidy_name(path.stem)[:MOST_NAME]) or name in people:
            raise InputError(path, "its name is empty, or is that of another photo")
        people[name] = Details(name, photo=read_photo(path))
    others = [path.name for path in files if path.suffix.lower() not in SUFFIXES]
    return list(people.values()), (
        [f"{folder}: not photos, so left out: {listed(others)}"] if others else []
    )
