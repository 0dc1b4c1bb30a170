"""Turns a motion recording into windows of features that do not depend on how the phone sits."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats

RATE = 50
WINDOW_SECONDS = 5.0
HOP_SECONDS = 2.5
STILL_BELOW_G = 0.03

_HARMONICS = 8
_STRIDE_SECONDS = (0.75, 1.65)
_TINY = 1e-9


@dataclass(frozen=True)
class Motion:
    """Evenly spaced readings, each (readings, 3), in any one frame fixed to the phone."""

    rate: float
    acceleration: Floats  # in g
    has_gravity: bool
    rotation: Floats | None = None  # in rad/s
    start: float = 0.0  # seconds into the recording


class Window(NamedTuple):
    start: float  # seconds
    features: dict[str, float]
    signal: Floats  # the vertical acceleration


def gait_windows(motion: Motion) -> Iterator[Window]:
    """Yields the windows in which the phone moves during every second."""
    if len(motion.acceleration) < (WINDOW_SECONDS - 1) * motion.rate:
        return
    acceleration = _resampled(motion.acceleration, motion.rate)
    rotation = None if motion.rotation is None else _resampled(motion.rotation, motion.rate)
    length = round(WINDOW_SECONDS * RATE)
    for start in range(0, len(acceleration) - length + 1, round(HOP_SECONDS * RATE)):
        readings = acceleration[start : start + length]
        if np.sqrt(readings.reshape(-1, RATE, 3).var(1).sum(1)).min() >= STILL_BELOW_G:
            turning = None if rotation is None else rotation[start : start + length]
            yield Window(
                round(motion.start + start / RATE, 3),
                _features(readings, turning, motion.has_gravity),
                (readings - readings.mean(0)) @ _vertical(readings, motion.has_gravity),
            )


def _resampled(readings: Floats, rate: float) -> Floats:
    if rate == RATE:
        return readings
    # scipy.signal takes a second to import, which a recording at this rate need not pay.
    from scipy.signal import resample_poly

    ratio = Fraction(RATE / rate).limit_denominator(1000)
    return np.asarray(resample_poly(readings, ratio.numerator, ratio.denominator, padtype="mean"))


def _features(acceleration: Floats, rotation: Floats | None, has_gravity: bool) -> dict[str, float]:
    moving = acceleration - acceleration.mean(0)
    up = _vertical(acceleration, has_gravity)
    stride = _stride_seconds(moving)
    features = {"stride_seconds": stride}
    channels = {"acc": np.linalg.norm(acceleration, axis=1)}
    channels |= _body_channels("acc", moving, up)
    if rotation is not None:
        channels["gyro"] = np.linalg.norm(rotation, axis=1)
        channels |= _body_channels("gyro", rotation - rotation.mean(0), up)
    for name, signal in channels.items():
        # The sign of the other axes depends on the phone's handedness, or on nothing at all.
        signed = name in ("acc", "gyro", "acc_vertical")
        features |= {f"{name}_{key}": value for key, value in _describe(signal, stride, signed)}
    for name, signal in channels.items():
        if name != "acc_vertical":
            link = _standard(signal) @ _standard(channels["acc_vertical"]) / len(signal)
            features[f"{name}_with_vertical"] = float(link if "_" not in name else abs(link))
    return features


def _vertical(acceleration: Floats, has_gravity: bool) -> Floats:
    """The direction of gravity; without it, the axis of most movement, toward the heel strikes."""
    if has_gravity:
        mean = acceleration.mean(0)
        return np.asarray(mean / (np.linalg.norm(mean) + _TINY))
    moving = acceleration - acceleration.mean(0)
    axis = np.linalg.eigh(moving.T @ moving)[1][:, -1]
    return np.asarray(axis if ((moving @ axis) ** 3).sum() >= 0 else -axis)


def _body_channels(sensor: str, readings: Floats, up: Floats) -> dict[str, Floats]:
    """Returns the readings along the vertical and along the major and minor horizontal axes."""
    vertical = readings @ up
    level = readings - np.outer(vertical, up)
    axes = np.linalg.eigh(level.T @ level)[1]
    return {
        f"{sensor}_vertical": vertical,
        f"{sensor}_major": level @ axes[:, 2],
        f"{sensor}_minor": level @ axes[:, 1],
    }


def _stride_seconds(moving: Floats) -> float:
    """Returns the lag of two steps, at which the movement best repeats itself."""
    shortest, longest = (round(seconds * RATE) for seconds in _STRIDE_SECONDS)
    lags = np.arange(shortest - 1, longest + 2)
    match = np.array([(moving[lag:] * moving[:-lag]).sum() for lag in lags])
    peak = int(match[1:-1].argmax()) + 1
    before, at, after = match[peak - 1 : peak + 2]
    between = 0.5 * (before - after) / min(before - 2 * at + after, -_TINY)
    return float((lags[peak] + np.clip(between, -0.5, 0.5)) / RATE)


def _describe(signal: Floats, stride: float, signed: bool) -> Iterator[tuple[str, float]]:
    shape = _standard(signal)
    yield "spread", float(np.log(signal.std() + _TINY))
    yield "jerk", float(np.log(np.diff(shape).std() + _TINY))
    skew = float((shape**3).mean())
    yield "skew", skew if signed else abs(skew)
    yield "peakedness", float(np.log((shape**4).mean() + _TINY))
    if signed:
        ordered = np.sort(shape)
        for percent in (5, 25, 50, 75, 95):
            yield f"p{percent}", float(ordered[len(ordered) * percent // 100])
        yield "rise", float((_standard(np.diff(shape)) ** 3).mean())
    step = round(stride * RATE / 2)
    yield "step_symmetry", float((shape[step:] * shape[:-step]).mean())

    power = np.abs(np.fft.rfft(shape * np.hanning(len(shape)), 1024)) ** 2
    frequency = np.fft.rfftfreq(1024, 1 / RATE)
    share = power / (power.sum() + _TINY)
    nearest_harmonic = np.minimum(np.rint(frequency * stride), _HARMONICS + 1).astype(int)
    shares = np.bincount(nearest_harmonic, share)
    for harmonic in range(1, _HARMONICS + 1):
        yield f"harmonic{harmonic}", float(np.sqrt(shares[harmonic]))
    yield "treble", float(np.log(shares[-1] + _TINY))


def _standard(signal: Floats) -> Floats:
    centred = signal - signal.mean()
    return np.asarray(centred / (np.sqrt(centred @ centred / len(signal)) + _TINY))
