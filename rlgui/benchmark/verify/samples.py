"""A labelled data set: each person's samples in time order, and the visit of each."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.errors import InputError
from rlgui.inputs.gait.walks import gait_table
from rlgui.inputs.samples.columns import Layout
from rlgui.inputs.samples.enrolment import person_column, read_enrolment
from rlgui.inputs.samples.labelled_table import in_time_order, visit_column
from rlgui.inputs.samples.opening import read_layout
from rlgui.jobs import finish
from rlgui.names import natural
from rlgui.protocol.file_options import Units
from rlgui.protocol.sources import Walk
from rlgui.protocol.verify.settings import MIN_ENROLMENT

LEAST_PEOPLE, _LEAST_SAMPLES = 4, 20


class Samples(NamedTuple):
    values: Floats
    person: Ints  # from 0, in blocks
    visit: Ints  # from 0, for each person
    simulated: bool = False
    features: tuple[str, ...] = ()

    @property
    def people(self) -> list[Ints]:
        return [np.flatnonzero(self.person == each) for each in np.unique(self.person)]

    def of_people(self, chosen: range) -> "Samples":
        kept = np.isin(self.person, chosen)
        person = np.searchsorted(chosen, self.person[kept])
        return self._replace(values=self.values[kept], person=person, visit=self.visit[kept])


@cache
def read_samples(path: Path) -> Samples:
    layout = _layout(path)
    rows, named, column = in_time_order(layout), person_column(layout), visit_column(layout.table)
    enrolment = finish(read_enrolment(layout, rows))
    sizes = [len(own) for own in enrolment.people.values()]
    if len(sizes) < LEAST_PEOPLE or min(sizes) < _LEAST_SAMPLES:
        raise InputError(path, f"needs {LEAST_PEOPLE} people, each with {_LEAST_SAMPLES} samples")
    labels = defaultdict(list)
    for row in rows:
        labels[layout.name_in(row, named)].append("" if column is None else row.cells[column])
    return Samples(
        np.concatenate(list(enrolment.people.values())),
        np.repeat(np.arange(len(sizes)), sizes),
        np.concatenate([_visits(labels[name]) for name in enrolment.people]),
        enrolment.simulated,
        enrolment.features,
    )


def _layout(path: Path) -> Layout:
    """A table, a folder that holds one, or recordings as <visit>/<person>.csv."""
    if path.is_file():
        return read_layout(path, {})[0]
    if walks := sorted(path.glob("*/*.csv"), key=lambda walk: natural(str(walk))):
        named = [Walk(str(walk), walk.stem) for walk in walks]
        return Layout(finish(gait_table(named, None, Units.AUTO)).as_text(str(path)), {})
    if len(tables := list(path.glob("*.csv"))) != 1:
        raise InputError(path, "holds neither one table nor recordings as <visit>/<person>.csv")
    return _layout(tables[0])


def _visits(labels: list[str]) -> Ints:
    """Quarters of the samples, unless the labels give a first visit long enough, and a later."""
    visits = np.cumsum(np.array(labels) != np.array(labels[:1] + labels[:-1]))
    usable = visits[-1] and not visits[MIN_ENROLMENT - 1]
    return visits if usable else np.arange(len(labels)) * 4 // len(labels)
