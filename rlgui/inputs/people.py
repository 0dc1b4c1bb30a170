"""Reads names, photos and contact details: from a table, or from a folder of photos."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rlgui.errors import InputError
from rlgui.inputs.columns import PERSON_NAMES
from rlgui.inputs.leavers import leaver_test
from rlgui.inputs.photos import SUFFIXES, photo_path, read_photo
from rlgui.inputs.tables.header import column_key, find_header, header_with_roles, name_and_unit
from rlgui.inputs.tables.table import COLUMN_ADVICE, Row, Table
from rlgui.inputs.tables.text import Text, read_text
from rlgui.jobs import Job, Progress
from rlgui.names import listed, natural, tidy_name
from rlgui.protocol.message import MOST_NAME, MOST_NOTE
from rlgui.protocol.verify.context import PHOTO_NAMES

_MOST_ROWS = 20_000
# The best first. A login is taken only where there is no name.
_WHOLE_NAMES, _LOGINS = ("name", "fullname", "displayname"), PERSON_NAMES
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_NAMES = *_WHOLE_NAMES, *_LAST_NAMES, *_LOGINS
_PHOTOS = (*PHOTO_NAMES, "picture", "image")
_CONTACTS = "contact", "phone", "telephone", "mobile", "extension", "ext", "email", "emailaddress"
_NOTES = "notes", "note", "comment", "comments"
ROLES = {role: role for role in ("name", "photo", "contact", "notes", "status")}
ROLES |= {"first-name": "firstname", "last-name": "lastname", "left": "leavingdate", "ignore": ""}


class Details(NamedTuple):
    """None leaves a detail as it is."""

    name: str
    contact: str | None = None
    notes: str | None = None
    photo: bytes | None = None
    suspended: bool | None = None


def read_people(
    path: Path, roles: Mapping[str, str] | None = None
) -> Job[tuple[list[Details], list[str]]]:
    """Returns the people and the warnings.

    One bad row or photo refuses it all, so that it can be mended first.
    """
    if path.is_dir():
        return (yield from _from_photos(path))
    text, warnings = read_text(path), list[str]()
    header = header_with_roles(text, roles or {}, ROLES, _names_people)
    table = Table(text, header)
    table.warnings.pass_to(warnings.append)
    if missing := [each for each in roles or () if not each.isdecimal() and not _has(text, each)]:
        raise table.lacking(f"column {listed(missing)}")
    if table.text.length > _MOST_ROWS:
        raise InputError(path, f"has more than the limit of {_MOST_ROWS:,} rows")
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
    if header.is_numbered:
        warnings.append(
            f"{table.file}: was taken to have no header, so '{next(iter(people))}' is a person. "
            "If it has one, give the columns by their names"
        )
    if columns.unused:
        warnings.append(f"{table.file}: these columns were not used: {listed(columns.unused)}")
    return list(people.values()), warnings


def _names_people(names: list[str]) -> bool:
    return any(_key(name) in _NAMES for name in names)


def _has(text: Text, column: str) -> bool:
    def has_it(names: list[str]) -> bool:
        return column_key(column) in map(column_key, names)

    return has_it(find_header(text, has_it).names)


class _Columns:
    def __init__(self, table: Table) -> None:
        def find(*names: str) -> list[int]:
            return [keys.index(name) for name in names if name in keys]

        keys = list(map(_key, table.names))
        parts = find(*_FIRST_NAMES)[:1] + find(*_LAST_NAMES)[:1]
        self._name = find(*_WHOLE_NAMES)[:1] or (parts if len(parts) > 1 else find(*_LOGINS)[:1])
        if not self._name:
            raise table.lacking(
                "column 'name', or one for the first name and one for the last", COLUMN_ADVICE
            )
        self._table, self._photo = table, find(*_PHOTOS)[:1]
        self._contact = sorted(find(*_CONTACTS))
        self._notes = find(*_NOTES)
        used = {*self._name, *self._photo, *self._contact, *self._notes}
        cells = zip(*(row.cells for row in table.rows()), strict=True)
        others = ((at, own) for at, own in enumerate(cells) if keys[at] and at not in used)
        self._status = {at: test for at, own in others if (test := leaver_test(keys[at], own))}
        used |= set(self._status)
        self.unused = [name for at, name in enumerate(table.names) if name and at not in used]

    def read(self, row: Row) -> Details:
        if row.problem:
            raise ValueError(row.problem)
        name = " ".join(row.cells[at] for at in self._name)
        photo, contact, notes = (
            ", ".join(filter(None, (row.cells[at] for at in columns)))
            for columns in (self._photo, self._contact, self._notes)
        )
        if not 0 < len(name := tidy_name(name)) <= MOST_NAME:
            raise ValueError(f"a name needs 1 to {MOST_NAME} characters")
        if not any(map(str.isalnum, name)):
            raise ValueError(f"the name '{name}' has no letter or digit")
        if max(len(contact), len(notes)) > MOST_NOTE:
            raise ValueError(f"a contact or a note is over the limit of {MOST_NOTE:,} characters")
        said = [is_out(row.cells[at]) for at, is_out in self._status.items() if row.cells[at]]
        image = read_photo(photo_path(self._table.file, photo)) if photo else None
        return Details(name, contact or None, notes or None, image, any(said) if said else None)


def _key(name: str) -> str:
    """A remark in brackets, such as [Required], is no part of a column's name."""
    return name_and_unit(name)[0]


def _from_photos(folder: Path) -> Job[tuple[list[Details], list[str]]]:
    """Each file's name is its person's."""
    files = sorted((p for p in folder.iterdir() if p.name[0] != "."), key=lambda p: natural(p.name))
    photos = [path for path in files if path.suffix.lower() in SUFFIXES]
    if not 0 < len(photos) <= _MOST_ROWS:
        raise InputError(
            folder, f"needs 1 to {_MOST_ROWS:,} JPEG, PNG or HEIC files, named after people"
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
