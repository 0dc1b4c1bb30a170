"""Simulated typing of any text."""

import numpy as np

WORDS = "the of and to in is that for it as with was on be by at this have from or zebra".split()  # noqa: SIM905


def typed(person, text, rng):
    """Each key with its press and release, in milliseconds."""
    habit = np.random.default_rng(person)
    holds, gaps = habit.uniform(60, 150) * habit.lognormal(0, 0.2, 128), habit.uniform(120, 260)
    gaps *= habit.lognormal(0, 0.25, 128)
    now, keys = 1000.0, []
    for key in text:
        keys.append({"key": key, "down": now, "up": now + holds[ord(key)] * rng.lognormal(0, 0.08)})
        now += max(gaps[ord(key)] * rng.lognormal(0, 0.12), 1)
    return keys


def prose(length, rng):
    return " ".join(rng.choice(WORDS, length))[:length]


def hidden(person, password, rng):
    """As a password field reports it."""
    return [key | {"key": "•"} for key in typed(person, password, rng)]
