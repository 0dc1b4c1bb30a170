"""The DQN that ends episodes, and the sequential rule beside it."""

from functools import cache
from importlib.resources import files

import numpy as np
import torch

from rlgui.arrays import Floats, packaged
from rlgui.protocol.verify.episodes import BOUND, Course, Look, Verdict, evidence
from rlgui.verify.stopping.network import MOST, StoppingNetwork, states

PRETRAINED = files("rlgui.verify.stopping") / "pretrained.npz"


def look(course: Course, row: int, sample: int, margin: float) -> Course:
    """The episode with one more sample. If the DQN decides, its highest Q-value is the verdict."""
    margins = [*course.margins, min(max(margin, -MOST), MOST)]
    q_values = tuple(round(q, 5) for q in q_values_of(course, margins).tolist())
    verdict = Verdict(int(np.argmax(q_values))) if course.by_dqn else _by_rule(course, margins)
    return course._replace(looks=(*course.looks, Look(row, margins[-1], q_values, verdict, sample)))


def refuse(course: Course, row: int, sample: int) -> Course:
    """For a sample that must be rejected, whatever came before it. No other verdict is right."""
    last = Look(row, MOST, (-1.0, 1.0, -1.0), Verdict.REJECT, sample)
    return course._replace(looks=(*course.looks, last), refused=True)


def q_values_of(course: Course, margins: list[float]) -> Floats:
    """Of each verdict after these margins, in an episode with the course's limit and background."""
    background = (np.array([each]) for each in (course.limit, course.failures, course.references))
    latest = states(np.array([margins]), *background)[:, -1]
    with torch.no_grad():
        return np.asarray(shipped_network()(torch.from_numpy(latest))[0].numpy())


def _by_rule(course: Course, margins: list[float]) -> Verdict:
    weight = evidence(margins)
    if abs(weight) < BOUND and len(margins) < course.limit:
        return Verdict.UNSURE
    return Verdict.ACCEPT if weight < 0 else Verdict.REJECT


@cache
def shipped_network() -> StoppingNetwork:
    """It stays on the CPU, where so small a network is quickest and decides alike everywhere."""
    with torch.random.fork_rng(devices=[]):
        network = StoppingNetwork()
    network.load_state_dict(
        {name: torch.tensor(each) for name, each in packaged(PRETRAINED).items()}
    )
    return network
