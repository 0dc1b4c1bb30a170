"""A simulated web login: everyone has a password of their own, and a few logins are strangers'."""

from datetime import datetime, timedelta
from itertools import accumulate

import numpy as np

from rlgui.arrays import Floats
from rlgui.features.keystrokes import Stroke
from rlgui.features.passwords import HIDDEN_KEY, PASSWORD_FEATURES, password_timings
from rlgui.inputs.columns import CLAIMED, SIMULATED, SUBJECT, Layout
from rlgui.inputs.feature_table import FeatureTable, Record
from rlgui.protocol.file_options import ColumnRole

_PEOPLE, _ENROLMENT, _LOGINS, _ENTRIES, _FALSE_SHARE = 10, 12, 300, 5, 0.1
_USUAL, _SPEEDS, _RHYTHMS, _SCATTER = np.array([[4.45, 5.2], [0.2, 0.25], [0.18, 0.4], [0.2, 0.27]])
_MONDAY = datetime(2026, 3, 2, 8)


def login_tables(title: str) -> list[Layout]:
    """Returns the enrolment and the stream. Each login has as many entries as it may need."""
    rng = np.random.default_rng(0)
    names = [f"sim-{at + 1:02}" for at in range(_PEOPLE)]
    rhythms = {name: rng.normal(0, _RHYTHMS, (rng.integers(8, 15), 2)) for name in names}
    habits = {name: own + rng.normal(_USUAL, _SPEEDS) for name, own in rhythms.items()}
    enrolment = [_entry(name, habits[name], rng) for name in names for _ in range(_ENROLMENT)]
    stream = []
    for login in range(_LOGINS):
        typist = claimed = names[rng.integers(_PEOPLE)]
        habits[claimed] += rng.normal(0, 0.02, habits[claimed].shape)
        habit = habits[claimed]
        if rng.random() < _FALSE_SHARE:
            own = rng.normal(_USUAL, _RHYTHMS, habit.shape) + rng.normal(0, _SPEEDS)
            typist, habit = "sim-stranger", own + rhythms[claimed] / 2
        for entry in range(_ENTRIES):
            moment = _MONDAY + timedelta(minutes=20 * login, seconds=8 * entry)
            about: Record = {CLAIMED: claimed, "login": login, "time": moment.isoformat()}
            stream.append(_entry(typist, habit, rng) | about)
    return [
        Layout(FeatureTable(enrolment).as_text(title), {}),
        Layout(FeatureTable(stream).as_text(title), {"login": ColumnRole.EPISODE}),
    ]


def _entry(typist: str, habit: Floats, rng: np.random.Generator) -> Record:
    holds, intervals = np.exp(rng.normal(habit, _SCATTER)).T.tolist()
    downs = accumulate(intervals, initial=0.0)
    strokes = [Stroke(HIDDEN_KEY, at, at + hold) for at, hold in zip(downs, holds, strict=False)]
    labels: Record = {SUBJECT: typist, SIMULATED: "yes"}
    return labels | dict(zip(PASSWORD_FEATURES, password_timings(strokes), strict=True))
