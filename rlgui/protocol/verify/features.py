"""Puts the names of features into words. One that is not known is shown as it is."""

import re
from collections.abc import Sequence

_KEYS = {"period": ".", "five": "5", "␣": "space", "Shift.r": "R"}
# As in the CMU set, and then as rlgui names them.
_CMU = re.compile(r"(H|DD|UD)\.(Shift\.\w|[^.]+)(?:\.(.+))?")
_OWN = re.compile(r"(hold|flight|interval) (?:(\d+) )?(.+?)(?:→(.+))?")
_TIMINGS = {
    **dict.fromkeys(("H", "hold"), "Holding {}"),
    **dict.fromkeys(("UD", "flight"), "Gap from {} to {}"),
    **dict.fromkeys(("DD", "interval"), "Press of {} to press of {}"),
}
_GAIT = re.compile(r"(acc|gyro)(?:_(vertical|major|minor))?_(.+)")
_SENSORS = {"acc": "movement", "gyro": "turning"}
_AXES = {None: "Overall", "vertical": "Vertical", "major": "Main level", "minor": "Cross level"}
_MEASURES = {
    "spread": "strength",
    "jerk": "jerkiness",
    "skew": "lopsidedness",
    "peakedness": "sharpness of peaks",
    "rise": "steepness of rises",
    "step_symmetry": "likeness of left and right steps",
    "treble": "fine shaking",
    "with_vertical": "timing with the bounce",
}


def feature_label(name: str) -> str:
    """
    >>> [feature_label(name) for name in ("UD.five.Shift.r", "hold 3 i", "acc_vertical_jerk", "x")]
    ['Gap from “5” to “R”', 'Holding “i” (key 3)', 'Vertical movement: jerkiness', 'x']
    """
    if name == "stride_seconds":
        return "Seconds a stride"
    if gait := _GAIT.fullmatch(name):
        measure = re.sub(r"^p(\d+)$", r"\1th percentile", _MEASURES.get(gait[3], gait[3]))
        measure = re.sub(r"^harmonic(\d+)$", r"rhythm at \1 a stride", measure)
        return f"{_AXES[gait[2]]} {_SENSORS[gait[1]]}: {measure}"
    if cmu := _CMU.fullmatch(name):
        return _timing(cmu[1], cmu[2], cmu[3]) or name
    if own := _OWN.fullmatch(name):
        return (_timing(own[1], own[3], own[4]) or name) + f" (key {own[2]})" * bool(own[2])
    return name


def kind_of(features: Sequence[str]) -> str:
    if "stride_seconds" in features:
        return "gait"
    typed = all(_CMU.fullmatch(name) or _OWN.fullmatch(name) for name in features)
    return "typing" if typed else "samples"


def _timing(kind: str, *keys: str | None) -> str | None:
    named = [f"“{_KEYS.get(key, key)}”" for key in keys if key]
    return _TIMINGS[kind].format(*named) if _TIMINGS[kind].count("{}") == len(named) else None
