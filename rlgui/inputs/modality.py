"""What rlgui needs to know about a kind of sample, and the kinds that are installed.

A package adds one by naming a class under the entry point group `rlgui.modalities`.
CONTRIBUTING.md has the steps, and examples/pointer is such a package.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from rlgui.errors import ArgumentError, RlguiError
from rlgui.inputs.feature_table import FeatureTable
from rlgui.inputs.tables.table import column_key, find_header, read_rows
from rlgui.inputs.tables.text import Text
from rlgui.names import listed
from rlgui.protocol.controls import Controls
from rlgui.protocol.message import MOST_VALUE

GROUP = "rlgui.modalities"
_BUILT_IN = (
    "rlgui.inputs.keys.modalities:Phrase",
    "rlgui.inputs.keys.modalities:FreeText",
    "rlgui.inputs.gait.modality:Gait",
)


class RawFile(NamedTuple):
    """This is a table that a user gave, which may hold raw recordings in place of features."""

    text: Text
    roles: Mapping[str, str]  # of the columns that the user named
    enrols: bool  # its samples may overlap, which those of a stream must not

    def has_columns(self, *names: str) -> bool:
        return set(names) <= set(
            map(column_key, find_header(self.text, lambda h: len(h) > 1).names)
        )

    def rows(self, *names: str) -> Iterator[tuple[int, list[str]]]:
        """Yields each row's number, and its cells in these columns. A bad row is refused."""
        return read_rows(Path(self.text.file), names)


class Modality(Protocol):
    """This is a kind of sample. A class that inherits from this gets the defaults."""

    name: str  # as shown, and as `raw` in the request that starts a session
    features: tuple[str, ...] = ()  # none if they differ from session to session
    controls: Controls = Controls()  # for a new session, where its user chooses no others

    def read(self, file: RawFile) -> FeatureTable | None:
        """Returns the samples in a file of raw recordings, or None if it is not of this kind."""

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
    return next(filter(None, (each.read(file) for each in modalities().values())), None)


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
