"""Opens the enrolment and the stream that an origin names."""

from pathlib import Path

from rlgui.errors import InputError
from rlgui.sources.columns import CLAIMED, SUBJECT
from rlgui.sources.enrolment import Enrolment, person_name, read_enrolment
from rlgui.sources.origin import Origin
from rlgui.sources.replay import split_table
from rlgui.sources.simulated import demo_text
from rlgui.sources.stream import Stream
from rlgui.sources.table import Table


def open_origin(origin: Origin, seed: int) -> tuple[Enrolment, Stream]:
    if origin.enrolment is not None:
        enrolment = read_enrolment(Path(origin.enrolment))
        return enrolment, _read_stream(Path(origin.location), enrolment.features)
    if origin.kind == "demo":
        table = Table(origin.title, demo_text(origin.location), [SUBJECT])
    else:
        table = Table.read(Path(origin.location), [SUBJECT])
    return split_table(table, seed)


def reopen_stream(origin: Origin, seed: int, features: tuple[str, ...]) -> Stream:
    """The stream alone: the enrolment is in the log by now, and its file may be gone."""
    if origin.kind == "files":
        return _read_stream(Path(origin.location), features)
    return open_origin(origin, seed)[1]


def _read_stream(path: Path, features: tuple[str, ...]) -> Stream:
    table = Table.read(path, [CLAIMED])
    total = sum(1 for _ in table.rows())
    if not total:
        raise InputError(path, "has a header but no samples")
    claims = ((row, person_name(table, row, CLAIMED)) for row in table.rows())
    return Stream(table, features, claims, total)
