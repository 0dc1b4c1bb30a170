"""Checks a key log against how people type. That gives its unit of time, and shows its faults."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rlgui.features.keystrokes import Stroke
from rlgui.inputs.tables.times import TICKS, UNIT_ADVICE, USUAL_UNITS, guess_unit, unit_in_words

# In seconds, of the median. The ranges are so narrow that a unit ten times as large falls outside.
_HOLD, _GAP = (0.025, 0.35), (0.05, 1.5)
_HIDDEN_KINDS = 4  # Space, Enter and Backspace may still have their names
_LEAST_HOLD_SHARE = 0.02  # of the gap. A keyboard on a screen sends both events as a finger lifts


def unit_of_time(runs: Sequence[Sequence[Stroke]], stated: float | None) -> tuple[float, list[str]]:
    """Returns it in seconds, or 0 if no time passes; and what to say about the file."""
    steps = np.concatenate([[], *(np.diff([stroke.down for stroke in run]) for run in runs)])
    if not (steps > 0).any():
        return 0, []
    gap, notes = float(np.median(steps[steps > 0])), []
    holds = [stroke.up - stroke.down for run in runs for stroke in run if stroke.up is not None]
    span, (least, most), what = gap, _GAP, "from one press to the next"
    if holds and (hold := float(np.median(holds))) >= _LEAST_HOLD_SHARE * gap:
        span, (least, most), what = hold, _HOLD, "for which a key is held"
    elif holds:
        notes.append(
            "its keys are held for next to no time, as a keyboard on a screen reports them"
        )
    fitting = (each for each in (*USUAL_UNITS, *TICKS) if least <= span * each <= most)
    unit = stated or next(fitting, None) or guess_unit(gap, 0.01)
    if not least <= span * unit <= most:
        usual = f"the usual time {what} is {span * unit:.2g} s, which is unlike typing"
        notes.append(f"with {unit_in_words(unit)} as its unit of time, {usual}. {UNIT_ADVICE}")
    elif not stated and unit in TICKS:
        notes.append(f"took {unit_in_words(unit)} for its unit of time. {UNIT_ADVICE}")
    return unit, notes


def about_the_keys(runs: Sequence[Sequence[Stroke]]) -> list[str]:
    """For free text, most of which is letters."""
    keys = Counter(stroke.key for run in runs for stroke in run)
    letters = sum(count for key, count in keys.items() if len(key) == 1 and key.isalpha())
    if 3 * letters >= keys.total():
        return []
    if len(keys) <= _HIDDEN_KINDS:
        return ["names no keys, as a keyboard on a screen does, so they cannot be told apart"]
    return [
        "few of its keys are letters, so the features of hands and fingers say little. Name the "
        "keys as browsers do, or by their Windows codes"
    ]
