"""Reads the samples that a program hands in: by label if they have labels, and else by position."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import ArgumentError, RlguiError
from rlgui.inputs.arguments import as_name, refuse_collisions
from rlgui.inputs.tables.header import column_key
from rlgui.names import listed, tidy_name
from rlgui.protocol.message import MOST_VALUE
from rlgui.protocol.verify.settings import MIN_ENROLMENT


class SampleReader:
    def __init__(
        self, features: Sequence[str], stored: Sequence[str], warn: Callable[[str], object]
    ) -> None:
        """The program has `features`; its session has the same names in the order `stored`."""
        self._features, self._warn = list(map(tidy_name, features)), warn
        self._order = [self._features.index(tidy_name(name)) for name in stored]

    def sample(self, given: object) -> Floats:
        values = self._numbers(given)
        # A frame of one row.
        if values.shape[:-1] == (1,) and _columns(given) is not None:
            values = values[0]
        return self._checked(values, 1)

    def enrolment(self, people: Any) -> dict[str, Floats]:
        if not hasattr(people, "items"):
            kind = type(people).__name__
            raise ArgumentError(f"people must map each name to its samples, and is a {kind}.")
        given = list(people.items())
        samples = {as_name(name): self._checked(self._numbers(rows), 2) for name, rows in given}
        refuse_collisions("people", (name for name, _ in given))
        for name, rows in samples.items():
            if len(rows) < MIN_ENROLMENT:
                raise ArgumentError(f"'{name}' needs {MIN_ENROLMENT} samples, and has {len(rows)}.")
        return samples

    def _numbers(self, given: Any) -> Floats:
        """Returns the values in the program's order of features."""
        # Only if it has them all: pandas renames the fields of a named tuple as it sees fit.
        if hasattr(given, "_asdict") and not self._missing(given._fields):
            given = given._asdict()
        try:
            if (columns := _columns(given)) is not None:
                picked = self._pick(columns, isinstance(given, Mapping))
                return np.stack([_floats(column) for column in picked], -1)
            if isinstance(given, list | tuple) and given and not np.isscalar(given[0]):
                return np.array([self._numbers(row) for row in given])
            return _floats(given)
        except RlguiError:
            raise
        except (TypeError, ValueError, OverflowError, RuntimeError) as error:
            width = len(self._features)
            raise ArgumentError(f"A sample must be {width} numbers: {error}") from error

    def _pick(self, columns: list[tuple[object, object]], needs_labels: bool) -> list[object]:
        labels = [tidy_name(str(label)) for label, _ in columns]
        # As in a table's header, case and spacing count only where they have to.
        for key in (str, column_key):
            places: dict[str, list[int]] = {key(name): [] for name in self._features}
            for at, label in enumerate(labels):
                places.get(key(label), []).append(at)
            if len(places) == len(self._features) and all(len(p) == 1 for p in places.values()):
                return [columns[at][1] for [at] in places.values()]
        missing = self._missing(labels)
        if not needs_labels and len(columns) == len(self._features):
            # Numbers are what pandas calls columns that were given no names.
            numbered = all(isinstance(label, Integral) for label, _ in columns)
            if not numbered and missing == self._features:
                self._warn(f"No label is a feature's, so these are read in order: {listed(labels)}")
            if numbered or missing == self._features:
                return [column for _, column in columns]
        if missing:
            raise ArgumentError(f"A sample is read by its labels, and lacks {listed(missing)}.")
        keys = list(map(column_key, labels))
        twice = [name for name in self._features if keys.count(column_key(name)) > 1]
        raise ArgumentError(f"A sample has these labels more than once: {listed(twice)}.")

    def _missing(self, labels: Sequence[str]) -> list[str]:
        keys = set(map(column_key, labels))
        return [name for name in self._features if column_key(name) not in keys]

    def _checked(self, values: Floats, axes: int) -> Floats:
        width = len(self._features)
        if values.ndim != axes or values.shape[-1] != width:
            wanted = f"({width},)" if axes == 1 else f"(samples, {width})"
            raise ArgumentError(f"The shape must be {wanted}, not {values.shape}.")
        if not (np.abs(values) <= MOST_VALUE).all():
            raise ArgumentError(f"A sample has NaN, or a number beyond ±{MOST_VALUE:g}.")
        return values.take(self._order, -1)


def _columns(given: Any) -> list[tuple[object, object]] | None:
    """Returns each label with its value or values, if there are labels."""
    if isinstance(given, np.ndarray | np.void):
        return [(name, given[name]) for name in given.dtype.names] if given.dtype.names else None
    if hasattr(given, "items"):
        return list(given.items())
    if hasattr(given, "columns"):
        return [(name, given[name]) for name in given.columns]
    return None


def _floats(given: Any) -> Floats:
    if np.iscomplexobj(given):
        raise TypeError("complex ones will not do")
    if np.ma.is_masked(given):
        raise ValueError("some are masked")
    return np.array(given, float)
