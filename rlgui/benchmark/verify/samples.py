"""A labelled data set: each person's samples in time order, and the visit of each."""

from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.errors import InputError
from rlgui.features.free_text import LEAST_KEYS
from rlgui.inputs.columns import SUBJECT, Layout
from rlgui.inputs.gait.walks import gait_table
from rlgui.inputs.keys.logs import NoPhrase, is_key_log, key_table
from rlgui.inputs.keys.text import text_table
from rlgui.inputs.samples.enrolment import person_column, read_enrolment
from rlgui.inputs.samples.labelled_table import in_time_order, visit_column
from rlgui.inputs.samples.origins import read_layout
from rlgui.inputs.tables.text import read_text
from rlgui.jobs import finish
from rlgui.names import natural
from rlgui.protocol.file_options import Units
from rlgui.protocol.sources import Walk
from rlgui.protocol.verify.settings import MIN_ENROLMENT

LEAST_PEOPLE, _VISITS = 4, 4
_MOST_TYPISTS = 300


class Samples(NamedTuple):
    values: Floats
    person: Ints  # from 0, in blocks
    visit: Ints  # from 0, for each person
    simulated: bool = False

    @property
    def people(self) -> list[Ints]:
        return [np.flatnonzero(self.person == each) for each in np.unique(self.person)]

    def of_people(self, chosen: range) -> "Samples":
        kept = np.isin(self.person, chosen)
        person = np.searchsorted(chosen, self.person[kept])
        return self._replace(values=self.values[kept], person=person, visit=self.visit[kept])

    def of_visits(self, *chosen: int) -> "Samples":
        kept = np.isin(self.visit, chosen)
        return Samples(self.values[kept], self.person[kept], self.visit[kept], self.simulated)


@cache
def read_samples(path: Path, folders: tuple[str, ...] = ()) -> Samples:
    """Reads a data set.

    For recordings, `folders` picks the visits and orders them. Otherwise their names do.
    """
    layout = _layout(path, folders)
    rows, named, column = in_time_order(layout), person_column(layout), visit_column(layout.table)
    enrolment = finish(read_enrolment(layout, rows))
    sizes = [len(own) for own in enrolment.people.values()]
    labels = defaultdict(list)
    for row in rows:
        labels[layout.name_in(row, named)].append("" if column is None else row.cells[column])
    visits = [_visits(labels[name]) for name in enrolment.people]
    if len(sizes) < LEAST_PEOPLE or min((own == 0).sum() for own in visits) < MIN_ENROLMENT:
        least = _VISITS * MIN_ENROLMENT
        raise InputError(path, f"needs {LEAST_PEOPLE} people, each with {least} samples")
    return Samples(
        np.concatenate(list(enrolment.people.values())),
        np.repeat(np.arange(len(sizes)), sizes),
        np.concatenate(visits),
        enrolment.simulated,
    )


def visit_folders(path: Path) -> list[str]:
    """Lists the visits of recordings that lie as <visit>/<person>.csv, in natural order."""
    return sorted({walk.parent.name for walk in path.glob("*/*.csv")}, key=natural)


def _layout(path: Path, folders: tuple[str, ...] = ()) -> Layout:
    """Returns a table, a folder that holds one, or recordings as <visit>/<person>.csv."""
    if path.is_file():
        return _free_text(path) or read_layout(path, {})[0]
    if named := [
        Walk(str(walk), walk.stem)
        for visit in folders or visit_folders(path)
        for walk in sorted((path / visit).glob("*.csv"), key=lambda walk: natural(walk.name))
    ]:
        return Layout(finish(gait_table(named, None, Units.AUTO)).as_text(str(path)), {})
    if len(tables := list(path.glob("*.csv"))) != 1:
        raise InputError(path, "holds neither one table nor recordings as <visit>/<person>.csv")
    return _layout(tables[0])


def _free_text(path: Path) -> Layout | None:
    """Windows that share no key. A typist's first five are their first visit."""
    if not is_key_log(text := read_text(path), {}):
        return None
    with suppress(NoPhrase):
        return Layout(key_table([text]).as_text(text.file), {})
    table, by_typist = finish(text_table([text], LEAST_KEYS)), defaultdict(list)
    for record in table.records:
        by_typist[record.get(SUBJECT)].append(record)
    enough = [own for own in by_typist.values() if len(own) >= 2 * MIN_ENROLMENT][:_MOST_TYPISTS]
    if not enough:
        raise InputError(path, f"needs typists with {2 * MIN_ENROLMENT * LEAST_KEYS} keys each")
    table.records = [
        record | {"session": int(at >= MIN_ENROLMENT)}
        for own in enough
        for at, record in enumerate(own)
    ]
    return Layout(table.as_text(text.file), {})


def _visits(labels: list[str]) -> Ints:
    """Quarters of the samples, unless the labels give a first visit long enough, and a later."""
    visits = np.cumsum(np.array(labels) != np.array(labels[:1] + labels[:-1]))
    usable = visits[-1] and not visits[MIN_ENROLMENT - 1]
    return visits if usable else np.arange(len(labels)) * _VISITS // len(labels)
