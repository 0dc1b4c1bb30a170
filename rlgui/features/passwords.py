"""Lays out the timings of a password, whose keys are unknown and whose length varies."""

from collections.abc import Sequence
from itertools import pairwise

from rlgui.arrays import Floats
from rlgui.features.keystrokes import Stroke

PASSWORD = "password"
HIDDEN_KEY = "•"
LEAST_PASSWORD_KEYS, MOST_KEYS = 6, 32  # of a longer password, the first ones count
PASSWORD_FEATURES = (
    *(f"password hold {at}" for at in range(1, MOST_KEYS + 1)),
    *(f"password interval {at}" for at in range(1, MOST_KEYS)),
)


def password_timings(strokes: Sequence[Stroke]) -> list[float]:
    """Returns milliseconds. A key that the password does not have is 0, and no other is."""
    strokes = strokes[:MOST_KEYS]
    holds = [max((each.up or 0) - each.down, 1.0) for each in strokes]
    intervals = [max(second.down - first.down, 1.0) for first, second in pairwise(strokes)]
    absent = [0.0] * (MOST_KEYS - len(strokes))
    return [round(span, 2) for span in (*holds, *absent, *intervals, *absent)]


def is_password(timings: Sequence[float]) -> bool:
    """Says whether `password_timings` could have given these."""
    count = sum(span != 0 for span in timings[:MOST_KEYS])
    typed = [*timings[:count], *timings[MOST_KEYS : MOST_KEYS + count - 1]]
    return (
        count >= LEAST_PASSWORD_KEYS
        and min(typed) >= 1
        and not any(timings[MOST_KEYS + count - 1 :])
    )


def same_length(first: Floats, second: Floats) -> bool:
    """Says whether two samples have the same number of keys."""
    return bool((first > 0).sum() == (second > 0).sum())
