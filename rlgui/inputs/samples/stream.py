"""The claims that are to be checked."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rlgui.arrays import Floats
from rlgui.errors import InputError
from rlgui.inputs.columns import CLAIMED, SOURCE, START, Layout
from rlgui.inputs.signals import Signals, signal_key
from rlgui.inputs.tables.numbers import looks_numeric
from rlgui.inputs.tables.table import Row
from rlgui.inputs.tables.times import TimeColumn
from rlgui.names import listed
from rlgui.notices import EarlyWarnings
from rlgui.protocol.file_options import ColumnRole

# In seconds since 1970. A smaller number may be a duration, or start again with each visit.
LEAST_DATE, _MOST_DATE = 5e8, 5e9
_UNUSED = "so the claims' own times are not used for holds"
_Claim = tuple[Row, str | None]
_ROWS_TO_JUDGE_BY = 20
_NO_CLAIMS = ". Choose the column of claims (--claim), or identify the samples without any"


class ClaimTimes:
    """Call it on the rows in order. A row with no time of its own has that of the one before."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._column: TimeColumn | None = None
        self._last: float | None = None
        self._warned = False
        if layout.time is not None:
            try:
                # As the service reads a time, since one hold goes for the claims of both.
                self._column = TimeColumn(layout.table, layout.time, local=True)
            except InputError as error:
                layout.warnings.add(f"{error}; {_UNUSED}")

    def __call__(self, row: Row) -> float | None:
        if self._column is None or self._layout.time is None or row.problem:
            return self._last
        cell = row.cells[self._layout.time]
        # With a date alone, a hold would last for the rest of the day.
        if not cell or not (looks_numeric(cell) or any(sign in cell for sign in ":T ")):
            return self._last
        try:
            value = self._column(row)
        except ValueError as error:
            if not self._warned:
                where = f"{self._layout.table.file}, row {row.number}"
                self._layout.warnings.add(f"{where}: {error}; such times are not used for holds")
            self._warned = True
            return self._last
        seconds = (value * unit for unit in (1, 1e-3, 1e-6, 1e-9))
        self._last = next((each for each in seconds if LEAST_DATE < each < _MOST_DATE), self._last)
        return self._last


class Cursor(NamedTuple):
    """It says how far one file of a feed has been read."""

    key: str  # of the file's name and first row
    row: int
    digest: str  # of the rows up to there


class Sender(NamedTuple):
    """It says who sent a claim that came by the service."""

    source: str  # the token's name
    key: str | None


class Sample(NamedTuple):
    """A sample is one row of a stream. A bad one has a `problem` and no `values`."""

    row: int
    claimed: str
    values: Floats | None
    context: dict[str, str]
    problem: str | None = None
    truth: str | None = None  # for the simulated operator and the reports; never for a model
    signal: Floats | None = None  # what the features were taken from, for the card
    file: str = ""
    cursor: Cursor | None = None
    sender: Sender | None = None
    photo: bytes | None = None
    partial: Floats | None = None  # with NaN, of a row whose only problem is a few missing cells
    episode: str | None = None  # its sender's name for the attempt that it is part of
    time: float | None = None  # its own, in seconds since 1970
    consent: bool = False  # to its counting towards their enrolment
    credential: str | None = None  # a keyed digest of what changes with their password


class ClaimReader:
    """Turns the rows of one table into arrivals."""

    def __init__(
        self,
        layout: Layout,
        features: tuple[str, ...],
        signals: Signals,
        identify: bool,
        replayed: bool = False,
    ) -> None:
        table = layout.table
        if layout.claim is None and not (replayed or identify):
            raise table.lacking(f"column '{CLAIMED}'", _NO_CLAIMS)
        if layout.episode is None and layout.wants_episodes:
            raise table.lacking(f"column '{layout.wants_episodes}' for the episodes")
        self.layout, self._signals, self._identify = layout, signals, identify
        self._features = layout.match(features)
        self._recording = table.column(SOURCE), table.column(START)
        # In a replay, a recording's path would give away who it is.
        hidden = {*self._features, self._recording[0] if replayed else None}
        roles = ColumnRole.TIME, ColumnRole.EPISODE, ColumnRole.CONTEXT, ColumnRole.FEATURE
        shown = (at for role in roles for at in layout.columns(role))
        self.context = {table.names[at]: at for at in shown if at not in hidden}
        self._time_of = ClaimTimes(layout)
        extra = layout.extra_numbers(self._features)
        warning = f"{table.file}: not in the enrolment, so shown as context only: {listed(extra)}"
        self.warnings = [warning] if extra else []

    def arrival(self, row: Row, claimed: str | None = None) -> Sample:
        time, column = self._time_of(row), self.layout.episode
        sample = self._sample(row, claimed)._replace(time=time)
        if column is None or not (episode := self.layout.name_in(row, column)):
            return sample
        return sample._replace(episode=episode)

    def pass_over(self, rows: Iterable[Row]) -> None:
        """Those just before the next, which may have no time of its own."""
        for row in rows:
            self._time_of(row)

    @property
    def timed(self) -> bool:
        """Says whether the table's first rows have times of their own."""
        return any(map(self._time_of, islice(self.layout.table.rows(), _ROWS_TO_JUDGE_BY)))

    def _sample(self, row: Row, claimed: str | None) -> Sample:
        layout, file = self.layout, self.layout.table.file
        claimed = layout.name_in(row, layout.claim) if claimed is None else claimed
        claimed = "" if self._identify else claimed
        context = {name: row.cells[at] for name, at in self.context.items() if row.cells[at]}
        truth = layout.name_in(row, layout.person) or None
        try:
            values = layout.table.numbers(row, self._features)
            if not claimed and not self._identify:
                raise ValueError("the row names nobody")
        except ValueError as error:
            bad = Sample(row.number, claimed, None, context, str(error), truth, file=file)
            with suppress(ValueError):
                if claimed or self._identify:
                    return bad._replace(partial=layout.with_gaps(row, self._features))
            return bad
        signal, photo = self._signal(row), layout.photo_of(row)
        return Sample(row.number, claimed, values, context, None, truth, signal, file, photo=photo)

    def _signal(self, row: Row) -> Floats | None:
        source, start = self._recording
        if source is None or start is None:
            return None
        return self._signals.get(signal_key(row.cells[source], row.cells[start]))


class Stream:
    """By itself it never delivers and never ends: the session's samples are handed in."""

    def __init__(self) -> None:
        self.file = self.digest = ""
        self.total: int | None = None  # None where it cannot be known
        self.ended = False
        self.context_names: list[str] = []
        self.has_truth = self.simulated = False
        self.timed = False  # it is finished, and its claims have their own times
        self.made_up = False  # some of its claims are false ones that rlgui put in
        self.warnings = EarlyWarnings()

    def poll(self) -> Sample | None:
        """Returns the next sample, if one is ready. It never waits."""
        return None

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.poll, None)

    def resume(self, seen: int, cursors: Iterable[Cursor]) -> None:
        """Go on after what the log has."""

    def _describe(self, reader: ClaimReader) -> None:
        self.context_names = list(dict.fromkeys([*self.context_names, *reader.context]))
        self.has_truth |= reader.layout.person is not None
        self.simulated |= reader.layout.simulated
        reader.layout.warnings.pass_to(self.warnings.add)


class TableStream(Stream):
    def __init__(self, reader: ClaimReader, claims: Iterable[_Claim], total: int) -> None:
        """With None for a claim, the row has its own."""
        super().__init__()
        self._reader, self._claims, self._left = reader, iter(claims), total
        self.file, self.digest = reader.layout.table.file, reader.layout.table.text.digest
        self.total, self.timed = total, reader.timed
        self.warnings += reader.warnings
        self._describe(reader)

    def poll(self) -> Sample | None:
        if self.ended:
            return None
        self.ended = True
        if (claim := next(self._claims, None)) is None:
            raise InputError(self.file, "has changed since the session began")
        self._left -= 1
        self.ended = not self._left
        return self._reader.arrival(*claim)

    def resume(self, seen: int, cursors: Iterable[Cursor]) -> None:
        self._claims, self._left = self._after(seen, self._claims), self._left - seen
        self.warnings.clear()

    def _after(self, seen: int, claims: Iterator[_Claim]) -> Iterator[_Claim]:
        passed = deque(islice(claims, seen), _ROWS_TO_JUDGE_BY)
        self._reader.pass_over(row for row, _ in passed)
        yield from claims
