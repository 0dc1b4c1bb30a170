"""What rlgui needs to know about a kind of sample, and the kinds that are installed.

A package adds one by naming a class under the entry point group `rlgui.modalities`.
CONTRIBUTING.md has the steps, and examples/pointer is such a package.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import ArgumentError, InputError, RlguiError
from rlgui.inputs.columns import CLAIMED, SIMULATED, SUBJECT, Layout
from rlgui.inputs.feature_table import FeatureTable, Record
from rlgui.inputs.tables.bad_rows import BadRows
from rlgui.inputs.tables.header import column_key, find_header
from rlgui.inputs.tables.table import Table
from rlgui.inputs.tables.text import Text
from rlgui.names import listed
from rlgui.protocol.controls import Controls
from rlgui.protocol.message import MOST_VALUE

GROUP = "rlgui.modalities"
_BUILT_IN = (
    "rlgui.inputs.keys.modalities:Phrase",
    "rlgui.inputs.keys.modalities:FreeText",
    "rlgui.inputs.keys.passwords:Password",
    "rlgui.inputs.gait.modality:Gait",
)


class RawFile(NamedTuple):
    """This is a table that a user gave, which may hold raw recordings in place of features."""

    text: Text
    roles: Mapping[str, str]  # of the columns that the user named
    enrols: bool  # its samples may overlap, which those of a stream must not

    def measure_each(
        self, key: str, columns: Sequence[str], measure: Callable[[Floats], dict[str, float]]
    ) -> FeatureTable | None:
        """Reads a file with a row for each point, or returns None if it lacks these columns.

        The rows of one recording have the same `key`, person and claim. `measure` is given their
        numbers and returns the features. If it raises `ValueError`, the recording is left out.
        """
        wanted = set(map(column_key, (key, *columns)))
        header = find_header(self.text, lambda names: wanted <= set(map(column_key, names)))
        if not wanted <= set(map(column_key, header.names)):
            return None
        layout = Layout(self.text, self.roles)
        table, bad = Table(self.text, header), BadRows(self.text.file)
        grouping, *places = (cast(int, table.column(name)) for name in (key, *columns))
        roles = {SUBJECT: layout.person, CLAIMED: layout.claim, SIMULATED: table.column(SIMULATED)}
        labels = {name: at for name, at in roles.items() if at is not None}
        recordings = defaultdict(list)
        for row in table.rows():
            recordings[tuple(row.cells[at] for at in (grouping, *labels.values()))].append(row)
        if layout.time is not None and layout.time not in places:
            labels["time"] = layout.time
        records: list[Record] = []
        for rows in recordings.values():
            points = []
            for row in rows:
                with bad.leaving_out(row.number):
                    points.append(table.numbers(row, places))
            with bad.leaving_out(rows[0].number):
                features = measure(np.array(points).reshape(-1, len(places)))
                about: Record = {name: rows[0].cells[at] for name, at in labels.items()}
                records.append(about | features)
        return FeatureTable(records, bad.warnings())


class Modality(Protocol):
    """This is a kind of sample. A class that inherits from this gets the defaults."""

    name: str  # as shown, and as `raw` in the request that starts a session
    features: tuple[str, ...] = ()  # none if they differ from session to session
    in_entries: bool = False  # each recording is one sample, and can be left out by itself
    controls: Controls = Controls()  # for a new session, where its user chooses no others

    def read(self, file: RawFile) -> FeatureTable | None:
        """Returns the samples in a file of raw recordings, or None if it is not of this kind.

        Each record has the features, and `subject` or `claimed`. `RawFile.measure_each` makes them.
        """

    def extract(self, recordings: list[Any], features: Sequence[str]) -> list[dict[str, float]]:
        """Returns the samples in what a door has sent, the latest last.

        Each recording is JSON as it came. Raise `ValueError` with the cause for one that is bad.
        """

    def label(self, feature: str) -> str:
        """Puts a feature's name into words for the operator."""
        return feature

    def describes(self, features: Sequence[str]) -> bool:
        """Says whether a table with these features holds samples of this kind."""
        return set(features) <= set(self.features)


@cache
def modalities() -> dict[str, Modality]:
    found: dict[str, Modality] = {}
    for point in (*(EntryPoint("", each, GROUP) for each in _BUILT_IN), *entry_points(group=GROUP)):
        try:
            modality = point.load()()
            found.setdefault(modality.name, modality)
        except Exception as error:  # another's package must not keep the doors shut
            logging.getLogger(__name__).warning("%s cannot be used: %r", point.value, error)
    return found


def modality_named(name: str) -> Modality:
    if name not in modalities():
        known = listed(list(modalities()))
        raise ArgumentError(f"No kind of sample called '{name}' is installed. There are {known}.")
    return modalities()[name]


def modality_of(features: Sequence[str]) -> Modality | None:
    return next((each for each in modalities().values() if each.describes(features)), None)


def read_raw(file: RawFile) -> FeatureTable | None:
    try:
        table = next(filter(None, (each.read(file) for each in modalities().values())), None)
    except ValueError as error:
        if isinstance(error, RlguiError):
            raise
        raise InputError(file.text.file, str(error)) from None
    if table and not table.records:
        raise InputError(file.text.file, " ".join(["holds no whole sample.", *table.warnings]))
    return table


def extract_rows(
    name: str | None, recordings: list[Any], features: Sequence[str]
) -> list[list[float]]:
    """Returns a row of these features for each sample in the recordings."""
    if name is None:
        raise ArgumentError("This session's features are of no known kind, so it takes values.")
    try:
        samples = modality_named(name).extract(recordings, features)
    except (ValueError, TypeError, LookupError) as error:
        raise error if isinstance(error, RlguiError) else ArgumentError(f"raw: {error}") from None
    if not samples:
        raise ArgumentError("The recording holds no whole sample.")
    if lacking := [each for each in features if each not in samples[0]]:
        raise ArgumentError(
            f"This session needs features that these do not give: {listed(lacking)}."
        )
    rows = [[float(sample[each]) for each in features] for sample in samples]
    if not all(abs(value) <= MOST_VALUE for row in rows for value in row):
        raise ArgumentError("The recording gives features that are not finite numbers.")
    return rows
