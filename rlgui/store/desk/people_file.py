"""People with what was learned about them, as one safetensors file for another workspace."""

from dataclasses import asdict, dataclass
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from annotated_types import Len
from pydantic import TypeAdapter

from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.inputs.arguments import as_features
from rlgui.names import tidy_name
from rlgui.protocol.message import MOST_VALUE, Name, Photo
from rlgui.protocol.verify.settings import MIN_ENROLMENT
from rlgui.store.encryption import decrypt, encrypt, is_encrypted
from rlgui.store.packing import pack, unpack

PEOPLE_FORMAT = 1
_MOST_BYTES = 2_000_000_000
_Text = Annotated[str, Len(0, 100_000)]


@dataclass(frozen=True)
class SavedPerson:
    name: Name
    contact: _Text
    notes: _Text
    photo: Photo | None
    suspended: bool
    everywhere: bool


@dataclass(frozen=True)
class SavedSamples:
    person: int  # their place among the file's people
    name: Name  # as claims have it
    samples: Any  # the remembered genuine ones, oldest first


@dataclass(frozen=True)
class SavedGallery:
    phrase: Name | None  # that its people type in the console
    features: list[Name]
    simulated: bool
    enrolments: list[SavedSamples]


@dataclass(frozen=True)
class PeopleFile:
    people: list[SavedPerson]
    rosters: list[SavedGallery]


def write_people(path: Path, saved: PeopleFile, passphrase: str | None = None) -> None:
    content = pack({"people_format": PEOPLE_FORMAT, **asdict(saved)})
    with replacing(path) as draft:
        if passphrase:
            encrypt(BytesIO(content), draft, passphrase)
        else:
            draft.write_bytes(content)


def read_people_file(path: Path, passphrase: str | None = None) -> PeopleFile:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(path, f"is over the limit of {_MOST_BYTES // 10**9} GB")
    if locked := is_encrypted(path):
        decrypt(path, plain := BytesIO(), passphrase)
    try:
        state = unpack(plain.getvalue() if locked else path.read_bytes())
        if state["people_format"] > PEOPLE_FORMAT:
            raise InputError(path, "was saved by a newer rlgui. Upgrade to import it")
        saved = TypeAdapter(PeopleFile).validate_python(state)
        for roster in saved.rosters:
            _check(roster, len(saved.people))
        if not all(tidy_name(person.name) for person in saved.people):
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(path, "is damaged, or is not an export of people") from None
    return saved


def _check(roster: SavedGallery, people: int) -> None:
    width, enrolments = len(as_features(roster.features)), roster.enrolments
    for each in enrolments:
        shaped = each.samples.shape[1:] == (width,) and len(each.samples) >= MIN_ENROLMENT
        if not (
            shaped and 0 <= each.person < people and (np.abs(each.samples) <= MOST_VALUE).all()
        ):
            raise ValueError
    names = {tidy_name(each.name) for each in enrolments} - {""}
    if not len(names) == len({each.person for each in enrolments}) == len(enrolments):
        raise ValueError
