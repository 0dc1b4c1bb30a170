"""Turns motion recordings into tables of gait features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from rlgui.errors import InputError, RlguiError
from rlgui.inputs.columns import CLAIMED, SOURCE, START, SUBJECT
from rlgui.inputs.feature_table import FeatureTable
from rlgui.inputs.gait.features import HOP_SECONDS, WINDOW_SECONDS, Window, gait_windows
from rlgui.inputs.gait.motion import read_motion
from rlgui.inputs.signals import Signals, signal_key
from rlgui.inputs.tables.text import Text, unreadable
from rlgui.jobs import Job, Progress
from rlgui.protocol.file_options import Units
from rlgui.protocol.sources import SourceSpec, Walk
from rlgui.protocol.verify.settings import MIN_ENROLMENT


def gait_table(
    walks: Sequence[Walk],
    rate: float | None,
    units: Units,
    roles: Mapping[str, str] | None = None,
    time_unit: float | None = None,
) -> Job[FeatureTable]:
    """It has a `subject` if the walks name their people."""
    table, with_gravity = FeatureTable([]), {}
    for done, (file, person, _) in enumerate(walks):
        yield Progress("Reading recordings", done / len(walks))
        try:
            # An app's export may be a folder, whose own time says nothing of its files.
            statuses = [each.stat() for each in (Path(file), *sorted(Path(file).rglob("*")))]
        except OSError as error:
            raise unreadable(file, error) from error
        version = tuple((each.st_ino, each.st_size, each.st_mtime_ns) for each in statuses)
        chosen = tuple((roles or {}).items())
        windows, has_gravity, why_none, notes = _windows(
            file, version, rate, units, chosen, time_unit
        )
        table.warnings += notes
        if not windows:
            table.warnings.append(f"{file}: no windows, because {why_none}")
        for start, features, signal in windows:
            labels = {SOURCE: file, START: start} | ({SUBJECT: person} if person else {})
            table.records.append({**labels, **features})
            table.signals[signal_key(file, start)] = signal
            with_gravity[has_gravity] = file
    if not table.records:
        raise RlguiError("\n".join(table.warnings))
    narrowest = min(table.records, key=len)
    if any(len(record) > len(narrowest) for record in table.records):
        table.warnings.append("only some recordings have a gyroscope, so its features are left out")
        table.records = [{name: record[name] for name in narrowest} for record in table.records]
    if len(with_gravity) > 1:
        table.warnings.append(
            f"{with_gravity[True]} includes gravity and {with_gravity[False]} does not, so their "
            "features do not compare"
        )
    return table


def walk_tables(origin: SourceSpec) -> Job[tuple[list[Text], Signals, list[str]]]:
    """The enrolment's table, and the stream's if some walks are claims; signals; warnings."""
    if nameless := [walk.path for walk in origin.walks if not walk.person]:
        raise InputError(nameless[0], "needs the name of its person")
    table = yield from gait_table(origin.walks, origin.rate, Units.AUTO, origin.roles)
    claiming = {walk.path for walk in origin.walks if walk.is_claim}
    enrolling = [record for record in table.records if record[SOURCE] not in claiming]
    claims = [
        {CLAIMED if name == SUBJECT else name: value for name, value in record.items()}
        for record in table.records
        if record[SOURCE] in claiming
    ]
    for path, person, is_claim in origin.walks:
        count = sum(record[SUBJECT] == person for record in enrolling)
        if not is_claim and count < MIN_ENROLMENT:
            needed = WINDOW_SECONDS + (MIN_ENROLMENT - 1) * HOP_SECONDS
            raise InputError(path, f"enrolling '{person}' takes {needed:g} s of steady walking")
    if not enrolling:
        raise RlguiError("Nobody is enrolled: use at least one recording for that.")
    if claiming and not claims:
        raise RlguiError("\n".join(table.warnings))
    parts = [replace(table, records=records) for records in (enrolling, claims) if records]
    return [part.as_text(origin.title) for part in parts], table.signals, table.warnings


# The import dialog checks the same recordings again after each change.
@lru_cache(maxsize=200)
def _windows(
    file: str,
    _version: object,
    rate: float | None,
    units: Units,
    roles: tuple[tuple[str, str], ...],
    time_unit: float | None,
) -> tuple[list[Window], bool, str, list[str]]:
    notes: list[str] = []
    motions = read_motion(Path(file), rate, units, dict(roles), notes, time_unit)
    windows = [window for motion in motions for window in gait_windows(motion)]
    if any(len(motion.acceleration) >= WINDOW_SECONDS * motion.rate for motion in motions):
        return windows, motions[0].has_gravity, "the phone is still", notes
    return [], False, f"it has no {WINDOW_SECONDS:g} s of movement without a gap", notes
