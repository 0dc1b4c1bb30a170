"""Brings a stored model up to `MODEL_VERSION`, one version at a time.

A step uses only what the stored model holds: the log behind it may have been thinned since.
"""

from dataclasses import asdict

import numpy as np

from rlgui.arrays import State
from rlgui.protocol.verify.settings import MODEL_VERSION, Copies
from rlgui.verify.default.anchor import Anchor
from rlgui.verify.default.threshold import Threshold
from rlgui.verify.memory import Memory
from rlgui.verify.reliability import Reliability, from_error_rate
from rlgui.verify.screen import Screen


def upgraded(state: State, version: int) -> State:
    """Of a verifier."""
    for step in range(version, MODEL_VERSION):
        state = _STEPS[step](state)
    return state


def _from_1(state: State) -> State:
    """Trees, memory, DQN and threshold stay. What is new starts from the remembered samples."""
    memory = Memory(width := state["memory"]["values"].shape[-1])
    memory.restore(state["memory"])
    screen = Screen(width)
    screen.enrol(map(memory.genuine_values, memory.people))
    old = state["reliability"]
    chances = [from_error_rate(np.max(evidence, (0, 1))) for evidence in old["evidence"]]
    state = state | {
        "copies": Copies.FLAG.value,
        "screen": screen.state(),
        "reliability": Reliability().state() | {"operators": old["operators"], "chances": chances},
    }
    if "cohort" not in state:
        return state
    log_odds, spread = state["threshold"]["log_odds"], state["cohort"]["spread"]
    return state | {
        "threshold": asdict(Threshold(log_odds, log_odds, answers=state["threshold"]["answers"])),
        "anchors": [vars(Anchor.at(centre, spread)) for centre in memory.centres],
    }


_STEPS = {1: _from_1}
