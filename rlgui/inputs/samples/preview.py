"""What a session would make of some files, found out before it starts."""

import re
from collections import Counter
from itertools import islice

from rlgui.errors import RlguiError
from rlgui.inputs.columns import Layout
from rlgui.inputs.samples.enrolment import Enrolment, distinct, other_units, thin_enrolment
from rlgui.inputs.samples.origins import first_of_stream, open_origin, read_layout, table_paths
from rlgui.inputs.samples.stream import ClaimReader, Stream
from rlgui.inputs.tables.header import column_key
from rlgui.jobs import Job
from rlgui.names import listed
from rlgui.protocol.file_options import ColumnRole
from rlgui.protocol.sources import STANDARD_INPUT, Column, Preview, SourceSpec
from rlgui.verify.ranges import Ranges

ROWS_CHECKED = 5_000
_NUMBERS = re.compile(r"[-+\d.,eE ]*")
_EXAMPLES, _BAD_ROWS_SHOWN = 6, 5


def preview(origin: SourceSpec, enrolled: tuple[str, ...] = ()) -> Job[Preview]:
    """`enrolled` is as for `open_origin`."""
    columns: tuple[Column, ...] = ()
    try:
        layouts = [read_layout(path, origin.roles)[0] for path in table_paths(origin)]
        fed = first_of_stream(origin) if origin.kind == "feed" else []
        columns = _columns(layouts + fed)
        enrolment, stream = yield from open_origin(origin, 0, enrolled)
        for layout in fed:
            ClaimReader(layout, enrolment.features, {}, origin.identify)
        problems = [] if origin.location == STANDARD_INPUT else _problems(enrolment, stream)
    except RlguiError as error:
        return Preview(origin, columns, str(error))
    samples = sum(map(len, enrolment.people.values()))
    checked = "as they come" if stream.total is None else f"{stream.total:,}"
    task = "Samples to name" if origin.identify else "Claims to check"
    summary = (
        f"People: {len(enrolment.people):,}. Features: {len(enrolment.features):,}. "
        f"Samples to enrol on: {samples:,}. {task}: {checked}."
    )
    if enrolled:
        summary = (
            f"The people are enrolled already. Features: {len(enrolled):,}. {task}: {checked}."
        )
    counts = {name: distinct(own) for name, own in enrolment.people.items()}
    thin = thin_enrolment(counts, len(counts))
    return Preview(origin, columns, None, summary, (*stream.warnings, *thin, *problems))


def _columns(layouts: list[Layout]) -> tuple[Column, ...]:
    """Those of text come first, because they are the ones to be given a role."""
    columns: dict[str, Column] = {}
    for layout in layouts:
        rows = list(islice(layout.table.rows(), _EXAMPLES))
        for at, (name, role) in enumerate(zip(layout.table.names, layout.roles, strict=True)):
            # The enrolment alone decides what is a feature.
            role = (
                ColumnRole.CONTEXT
                if role == ColumnRole.FEATURE and layout is not layouts[0]
                else role
            )
            cells = tuple(row.cells[at] for row in rows)
            columns.setdefault(column_key(name), Column(name, role, cells))
    return tuple(
        sorted(columns.values(), key=lambda c: bool(_NUMBERS.fullmatch("".join(c.examples))))
    )


def _problems(enrolment: Enrolment, stream: Stream) -> list[str]:
    arrivals = [
        each._replace(problem=None) if enrolment.gaps and each.partial is not None else each
        for each in islice(stream, ROWS_CHECKED)
    ]
    bad = [
        f"{a.file}, row {a.row}: {a.problem}; it will not be scored" for a in arrivals if a.problem
    ]
    problems = bad[:_BAD_ROWS_SHOWN]
    if more := len(bad) - len(problems):
        problems.append(f"{more:,} more of the first {len(arrivals):,} rows are bad")
    if not enrolment.people:
        return problems
    claimed = Counter(
        arrival.claimed for arrival in arrivals if arrival.claimed and not arrival.problem
    )
    if strangers := [name for name, _ in claimed.most_common() if name not in enrolment.people]:
        problems.append(f"claimed but not enrolled, so not scored: {listed(strangers)}")
    ranges = Ranges.of(len(enrolment.features), enrolment.people.values())
    rows = [arrival.values for arrival in arrivals if arrival.values is not None]
    return problems + other_units(ranges, rows, enrolment.features)
