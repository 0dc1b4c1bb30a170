"""Reads a key log as strokes: a row for each key with both its times, or a row for each event."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice, pairwise
from statistics import median

from rlgui.errors import InputError
from rlgui.features.keystrokes import Stroke
from rlgui.features.passwords import HIDDEN_KEY
from rlgui.inputs.columns import (
    CLAIM_NAMES,
    CLAIMED,
    PERSON_NAMES,
    REPEATS,
    SIMULATED,
    SUBJECT,
    VISITS,
)
from rlgui.inputs.keys.key_names import MODIFIER, key_called, key_of_code
from rlgui.inputs.keys.layout import (
    NEITHER,
    PRESS,
    RELEASE,
    ROWS_TO_JUDGE_BY,
    KeyColumns,
    key_columns,
    key_header,
    tells_events,
)
from rlgui.inputs.keys.plausibility import unit_of_time
from rlgui.inputs.tables.bad_rows import BadRows
from rlgui.inputs.tables.header import column_key
from rlgui.inputs.tables.table import COLUMN_ADVICE, Row, Table
from rlgui.inputs.tables.text import Text
from rlgui.inputs.tables.times import TimeColumn
from rlgui.names import listed, tidy_name

MAX_EVENTS = 5_000_000
_CODES = ("keycode", "code", "which", "vk")
_PASSED_BY_A_RESTART = 3  # presses
_LABELS = {
    SUBJECT: PERSON_NAMES,
    CLAIMED: CLAIM_NAMES,
    SIMULATED: (SIMULATED,),
    "session": (*VISITS[:-1], "testsectionid"),
    "entry": (*REPEATS, "sentence", "sentenceid"),
}


@dataclass
class KeyLog:
    unit: float  # of its times, in seconds
    has_releases: bool
    # In the order pressed, under the values of the columns that tell typists and visits apart.
    strokes: dict[tuple[tuple[str, str], ...], list[Stroke]] = field(default_factory=dict)
    stray_releases: int = 0
    coded: bool = False  # its keys are given as the numbers that browsers and Windows have for them
    warnings: list[str] = field(default_factory=list)


def read_key_log(
    text: Text, roles: Mapping[str, str] | None = None, unit: float | None = None
) -> KeyLog:
    """`unit` is that of its times in seconds, if the user gave it."""
    table, log = Table(text, header := key_header(text, roles or {})), KeyLog(1.0, False)
    table.warnings.pass_to(log.warnings.append)
    if (columns := key_columns(table.names)) is None:
        what = "column 'key' with 'press' and 'release', or with 'time' and 'event'"
        raise table.lacking(what, COLUMN_ADVICE)
    if header.is_numbered and not roles:
        log.warnings.append(
            f"{table.file}: has no header; took its columns for {listed(table.names)}"
        )
    if text.length > MAX_EVENTS:
        raise InputError(table.file, f"has more than the limit of {MAX_EVENTS:,} key events")
    cells = [row.cells[columns.key] for row in islice(table.rows(), ROWS_TO_JUDGE_BY)]
    # A single digit is that key, unless the column is one of codes. A browser's `code` has names.
    least = 1 if column_key(table.names[columns.key]) in _CODES else 2
    numbers = (key_called(cell) if cell.startswith("0x") else cell for cell in cells)
    log.coded = 2 * sum(each.isdecimal() and len(each) >= least for each in numbers) > len(cells)
    down = TimeColumn(table, columns.down, unit=unit)
    events = _events(table, _with_event(table, columns, log), down, log)
    log.has_releases = any(s.up is not None or not p for run in events.values() for s, p in run)
    for whose, run in events.items():
        log.strokes[whose] = _paired(run, log) if columns.up is None else _in_order(run)
    log.unit, notes = unit_of_time(list(log.strokes.values()), down.unit)
    if not log.unit:
        raise InputError(table.file, "has no two key presses at different times")
    log.warnings += [f"{table.file}: {note}" for note in notes]
    if log.stray_releases:
        log.warnings.append(
            f"{table.file}: releases without a press, ignored: {log.stray_releases:,}"
        )
    return log


def strokes_of(presses: Iterable[tuple[str, float, float | None]]) -> list[Stroke]:
    """Makes strokes from each key's name, press and release, as a log of them would be read."""
    strokes = (Stroke(key_called(key.strip()), down, up) for key, down, up in presses)
    return _merged(s for s in strokes if not MODIFIER.fullmatch(column_key(s.key)))


def _events(
    table: Table, columns: KeyColumns, down: TimeColumn, log: KeyLog
) -> dict[tuple[tuple[str, str], ...], list[tuple[Stroke, bool]]]:
    """Returns each stroke, and whether it is a press, under the values of its labels."""
    labels = {
        label: at
        for label, names in _LABELS.items()
        for name in reversed(names)
        if (at := table.column(name)) is not None
    }
    code = next((at for name in _CODES if (at := table.column(name)) is not None), None)
    up, bad = None if columns.up is None else TimeColumn(table, columns.up), BadRows(table.file)
    events, zero_is_down = defaultdict(list), _zero_is_down(table, columns, log)
    is_press = None if columns.event is None else _press_reader(table, columns.event, zero_is_down)
    for row in table.rows():
        with bad.leaving_out(row.number):
            name = row.cells[columns.key]
            stroke = Stroke(
                key_called(name) if name or code is None else key_of_code(row.cells[code]),
                down(row),
            )
            if up and columns.up is not None and row.cells[columns.up]:
                stroke.up = up(row)
            pressed = is_press is None or is_press(row)
            if pressed is not None and not MODIFIER.fullmatch(column_key(stroke.key)):
                whose = tuple((label, tidy_name(row.cells[at])) for label, at in labels.items())
                events[whose].append((stroke, pressed))
    log.warnings += bad.warnings()
    return events


def _with_event(table: Table, columns: KeyColumns, log: KeyLog) -> KeyColumns:
    """Where no name says which column tells presses from releases, its words may."""
    rows = [row.cells for row in islice(table.rows(), ROWS_TO_JUDGE_BY)]
    for at in range(len(table.names)) if columns.up is None and columns.event is None else ():
        words = {column_key(cells[at]) for cells in rows}
        # Zeros and ones may as well say whether Shift was down.
        if at != columns.key and tells_events(words) and any(map(RELEASE.fullmatch, words)):
            log.warnings.append(
                f"{table.file}: took '{table.names[at]}' to tell presses from releases"
            )
            return columns._replace(event=at)
    return columns


def _zero_is_down(table: Table, columns: KeyColumns, log: KeyLog) -> bool:
    """Loggers differ in this, but a key goes down before it comes up."""
    firsts: dict[str, str] = {}
    for row in islice(table.rows(), ROWS_TO_JUDGE_BY) if columns.event is not None else ():
        firsts.setdefault(row.cells[columns.key], column_key(row.cells[columns.event or 0]))
    zeros = sum(word in ("0", "false") for word in firsts.values())
    if found := 2 * zeros > len(firsts):
        log.warnings.append(
            f"{table.file}: took 0 for a press, since that comes first for its keys"
        )
    return found


def _press_reader(table: Table, column: int, zero_is_down: bool) -> Callable[[Row], bool | None]:
    """It tells a press from a release, and returns None for an event that is neither."""
    words = {column_key(row.cells[column]) for row in islice(table.rows(), ROWS_TO_JUDGE_BY)}
    # A browser's `keypress` only repeats its `keydown`, with the character's code.
    has_downs = any(word.endswith("down") for word in words)

    def is_press(row: Row) -> bool | None:
        word = column_key(row.cells[column])
        if word in ("0", "false", "1", "true"):
            return (word in ("0", "false")) == zero_is_down
        if NEITHER.fullmatch(word) or (has_downs and word.endswith("press")):
            return None
        if PRESS.fullmatch(word) or RELEASE.fullmatch(word):
            return bool(PRESS.fullmatch(word))
        raise ValueError(
            f"'{table.names[column]}' is '{row.cells[column][:40]}', not 'down' or 'up'"
        )

    return is_press


def _paired(events: list[tuple[Stroke, bool]], log: KeyLog) -> list[Stroke]:
    """A press of a key that is down already is auto-repeat."""
    strokes: list[Stroke] = []
    held: dict[str, Stroke] = {}
    for event, pressed in events:
        if pressed:
            if not (log.has_releases and event.key in held and strokes[-1] is held[event.key]):
                strokes.append(event)
                held[event.key] = event
            continue
        # With Shift let go first, the key that went down as ! comes up as 1.
        signs = [key for key in held if not key.isalpha() and not event.key.isalpha()]
        if stroke := held.pop(event.key if event.key in held or not signs else signs[-1], None):
            stroke.up = event.down
        else:
            log.stray_releases += 1
    return strokes


def _in_order(events: list[tuple[Stroke, bool]]) -> list[Stroke]:
    """Where the clock begins again, the parts stay apart. Rows in any other order are sorted."""
    strokes, parts = [stroke for stroke, _ in events], list[list[Stroke]]([[]])
    for stroke in strokes:
        latest = parts[-1][-_PASSED_BY_A_RESTART:]
        if len(latest) == _PASSED_BY_A_RESTART and all(stroke.down < each.down for each in latest):
            parts.append([])
        parts[-1].append(stroke)
    steps = [later.down >= earlier.down for earlier, later in pairwise(strokes)]
    is_by_key = median(len({stroke.key for stroke in part}) for part in parts) == 1
    if is_by_key or sum(steps) < 0.7 * len(steps):
        return _merged(strokes)
    return [stroke for part in parts for stroke in _merged(part)]


def _merged(unsorted: Iterable[Stroke]) -> list[Stroke]:
    strokes: list[Stroke] = []
    for stroke in sorted(unsorted, key=lambda stroke: stroke.down):
        last = strokes[-1] if strokes else None
        # Hidden keys all have one name, and often overlap.
        if (
            last
            and last.key == stroke.key != HIDDEN_KEY
            and (last.up is None or stroke.down < last.up)
        ):
            last.up = stroke.up
        else:
            strokes.append(stroke)
    return strokes
