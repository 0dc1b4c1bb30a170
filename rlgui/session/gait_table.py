"""Turns motion recordings into one table of gait features."""

from pathlib import Path

from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress
from rlgui.sources.choices import SubjectFrom, Units
from rlgui.sources.columns import SUBJECT
from rlgui.sources.gait_features import WINDOW_SECONDS, gait_windows
from rlgui.sources.motion import read_motion
from rlgui.store.writers import DATA_CSV, writing


def write_gait_table(
    files: list[str], out: Path, rate: float | None, units: Units, subject_from: SubjectFrom | None
) -> Job[tuple[int, list[str]]]:
    """Returns the number of windows, and warnings."""
    rows: list[dict[str, object]] = []
    warnings, gravity = [], set()
    for done, file in enumerate(files):
        yield Progress("Reading recordings", done / len(files))
        path = Path(file)
        motion = read_motion(path, rate, units)
        gravity.add(motion.has_gravity)
        subject = path.stem if subject_from == SubjectFrom.FILE else path.resolve().parent.name
        labels = {SUBJECT: subject} if subject_from else {}
        windows = [
            {"source": file, "start": start, **labels, **features}
            for start, features in gait_windows(motion)
        ]
        if not windows:
            short = len(motion.acceleration) < WINDOW_SECONDS * motion.rate
            cause = f"it is shorter than {WINDOW_SECONDS:g} s" if short else "the phone is still"
            warnings.append(f"{file}: no windows, because {cause}")
        rows += windows
    if not rows:
        raise RlguiError("\n".join(warnings))

    narrowest = min(rows, key=len)
    columns = list(narrowest)
    if any(len(row) > len(narrowest) for row in rows):
        warnings.append("only some recordings have a gyroscope, so its features are left out")
    if len(gravity) > 1:
        warnings.append("only some recordings include gravity, so their features do not compare")
    with writing(out, columns, DATA_CSV) as write:
        for row in rows:
            write([row[name] for name in columns])
    return len(rows), warnings
