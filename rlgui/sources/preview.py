"""What a session would make of some files, found out before it starts."""

from collections import Counter
from itertools import islice

from rlgui.errors import RlguiError
from rlgui.jobs import Job
from rlgui.names import listed
from rlgui.sources.choices import Role
from rlgui.sources.enrolment import Enrolment
from rlgui.sources.opening import open_origin, read_layout, table_paths
from rlgui.sources.origin import STANDARD_INPUT, Column, Origin, Preview
from rlgui.sources.stream import Stream
from rlgui.sources.table import column_key

ROWS_CHECKED = 5_000
_EXAMPLES, _BAD_ROWS_SHOWN = 6, 5


def preview(origin: Origin) -> Job[Preview]:
    columns: dict[str, Column] = {}
    try:
        for path in table_paths(origin):
            layout, _ = read_layout(path, origin.roles)
            rows = list(islice(layout.table.rows(), _EXAMPLES))
            for at, (name, role) in enumerate(zip(layout.table.names, layout.roles, strict=True)):
                # The enrolment alone decides what is a feature.
                role = (
                    Role.CONTEXT
                    if role == Role.FEATURE and path != table_paths(origin)[0]
                    else role
                )
                cells = tuple(row.cells[at] for row in rows)
                columns.setdefault(column_key(name), Column(name, role, cells))
        enrolment, stream = yield from open_origin(origin, seed=0)
        problems = [] if origin.location == STANDARD_INPUT else _problems(enrolment, stream)
    except RlguiError as error:
        return Preview(origin, tuple(columns.values()), str(error))
    samples = sum(map(len, enrolment.people.values()))
    checked = "as they come" if stream.total is None else f"{stream.total:,}"
    summary = (
        f"People: {len(enrolment.people):,}. Features: {len(enrolment.features):,}. "
        f"Samples to enrol on: {samples:,}. Claims to check: {checked}."
    )
    return Preview(origin, tuple(columns.values()), None, summary, (*stream.warnings, *problems))


def _problems(enrolment: Enrolment, stream: Stream) -> list[str]:
    arrivals = list(islice(stream, ROWS_CHECKED))
    bad = [
        f"{a.file}, row {a.row}: {a.problem}; it will not be scored" for a in arrivals if a.problem
    ]
    problems = bad[:_BAD_ROWS_SHOWN]
    if more := len(bad) - len(problems):
        problems.append(f"{more:,} more of the first {len(arrivals):,} rows are bad")
    claimed = Counter(arrival.claimed for arrival in arrivals if not arrival.problem)
    if strangers := [name for name, _ in claimed.most_common() if name not in enrolment.people]:
        problems.append(f"claimed but not enrolled, so not scored: {listed(strangers)}")
    return problems
