"""Cuts key logs into entries of one phrase, and gives a row of timings for each clean entry."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rlgui.errors import InputError, RlguiError
from rlgui.features.keystrokes import (
    BACKSPACE,
    PHRASE_LENGTHS,
    Stroke,
    feature_names,
    key_name,
    timings,
)
from rlgui.inputs.columns import SOURCE, SUBJECT
from rlgui.inputs.feature_table import FeatureTable, Record
from rlgui.inputs.keys.key_names import ENTER, as_coded
from rlgui.inputs.keys.layout import key_columns, key_header
from rlgui.inputs.keys.strokes import KeyLog, read_key_log
from rlgui.inputs.tables.text import Text
from rlgui.names import listed
from rlgui.protocol.file_options import SubjectFrom

# Besides Enter, a pause of one of these lengths in seconds may end an entry.
_PAUSES = (math.inf, 5.0, 2.0, 1.0)
# A wider table that has columns 'key' and 'time' is one of features.
_MOST_COLUMNS = 10
_LEAST_SHARE = 0.1  # of the entries, that the commonest must be
_SHOWN = {"space": " ", ENTER: "", BACKSPACE: "⌫"}


class _Entry(NamedTuple):
    file: str
    labels: dict[str, str]
    strokes: list[Stroke]
    unit: float

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(stroke.key for stroke in self.strokes)


class NoPhrase(InputError):
    """The log seems to be of free text."""


def is_key_log(text: Text, roles: Mapping[str, str]) -> bool:
    names = key_header(text, roles).names
    columns = key_columns(names)
    return columns is not None and (columns.up is not None or len(names) <= _MOST_COLUMNS)


def key_table(
    texts: Sequence[Text],
    phrase: str | None = None,
    subject_from: SubjectFrom | None = None,
    roles: Mapping[str, str] | None = None,
    unit: float | None = None,
) -> FeatureTable:
    """Without a phrase, it is the sequence of keys that was typed most often."""
    logs = {text.file: read_key_log(text, roles, unit) for text in texts}
    wanted = None if phrase is None else tuple(map(key_name, phrase))
    if wanted and all(log.coded for log in logs.values()):
        wanted = tuple(map(as_coded, wanted))
    cuts = [_entries(logs, pause) for pause in _PAUSES]
    keys, count, entries = max(((*_phrase(cut, wanted), cut) for cut in cuts), key=lambda c: c[1])
    if not count or (
        wanted is None and (count == 1 < len(entries) or count < _LEAST_SHARE * len(entries))
    ):
        typed = listed(
            ["".join(_SHOWN.get(key, key) for key in entry.keys) for entry in entries], 3
        )
        sought = f"no entry is '{phrase}'" if phrase else "no one phrase was typed over and over"
        advice = "For free text, use 'rlgui features text'"
        raise NoPhrase(texts[0].file, f"{sought}; the entries are {typed}. {advice}")
    releases = all(log.has_releases for log in logs.values())
    table, names = FeatureTable([]), feature_names(keys, releases)
    labels = dict.fromkeys(name for entry in entries for name in entry.labels if name != "entry")
    typos: Counter[str] = Counter()
    broken: Counter[str] = Counter()
    reps: Counter[str] = Counter()
    for entry in entries:
        record: Record = {SOURCE: entry.file} | {
            name: entry.labels.get(name, "") for name in labels
        }
        if subject_from:
            record[SUBJECT] = subject_from.name_of(Path(entry.file))
        reps[str(record)] += 1
        strokes = entry.strokes if releases else [Stroke(s.key, s.down) for s in entry.strokes]
        if entry.keys != keys:
            typos[entry.file] += 1
        elif releases and any(stroke.up is None or stroke.up < stroke.down for stroke in strokes):
            broken[entry.file] += 1
        else:
            values = dict(zip(names, timings(strokes, entry.unit), strict=True))
            table.records.append({**record, "rep": reps[str(record)], **values})
    totals = Counter(entry.file for entry in entries)
    for file, log in logs.items():
        for count, what in ((typos[file], "have typos"), (broken[file], "lack a key's release")):
            if count:
                left_out = f"{count:,} of {totals[file]:,} entries {what}, and are left out"
                table.warnings.append(f"{file}: {left_out}")
        table.warnings += log.warnings
        if not log.has_releases:
            table.warnings.append(f"{file}: has no releases, so only press-to-press times are used")
    if not table.records:
        raise RlguiError("\n".join(table.warnings))
    return table


def _entries(logs: dict[str, KeyLog], pause: float) -> list[_Entry]:
    entries: list[_Entry] = []
    for file, log in logs.items():
        for labels, strokes in log.strokes.items():
            last = None
            for stroke in strokes:
                # A log may start its clock again with each entry.
                if (
                    not last
                    or last.key == ENTER
                    or not 0 <= (stroke.down - last.down) * log.unit < pause
                ):
                    entries.append(_Entry(file, dict(labels), [], log.unit))
                entries[-1].strokes.append(stroke)
                last = stroke
    # Enter is often logged without its release, because it sends the form.
    enters = [entry.strokes[-1] for entry in entries if entry.keys[-1] == ENTER]
    if sum(stroke.up is not None for stroke in enters) < 0.9 * len(entries):
        entries = [e._replace(strokes=[s for s in e.strokes if s.key != ENTER]) for e in entries]
    return [entry for entry in entries if entry.keys not in ((), (ENTER,))]


def _phrase(entries: list[_Entry], wanted: tuple[str, ...] | None) -> tuple[tuple[str, ...], int]:
    counts = Counter(
        entry.keys
        for entry in entries
        if PHRASE_LENGTHS[0] <= len(entry.keys) <= PHRASE_LENGTHS[1]
        and (wanted is None or entry.keys in (wanted, (*wanted, ENTER)))
    )
    return next(iter(counts.most_common(1)), ((), 0))
