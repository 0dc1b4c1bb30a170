"""The DQN that ends episodes, and the sequential rule beside it."""

from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files

import numpy as np
import torch

from rlgui.arrays import Floats, State, packaged
from rlgui.dqn.learner import Learner
from rlgui.protocol.dqn import DqnSettings
from rlgui.protocol.verify.episodes import BOUND, Course, Look, Verdict, evidence
from rlgui.verify.networks import summary_network
from rlgui.verify.stopping import experience

PRETRAINED = files("rlgui.verify.stopping") / "pretrained.npz"
DQN = DqnSettings(discount=1.0, learning_rate=1e-5, batch_size=256, replay_size=6000, hidden=48)
_REHEARSED = 300  # simulated episodes, so that a few answers cannot undo what it began with


def new_learner(settings: DqnSettings, device: torch.device, seed: int) -> Learner:
    size = experience.STATE_SIZE
    return Learner(
        lambda: summary_network(size, settings.hidden, len(Verdict)),
        (size,),
        settings,
        device,
        seed,
    )


class Stopper:
    """It costs nothing, and stores nothing, until there is an episode."""

    def __init__(self, device: torch.device, seed: int) -> None:
        self._device, self._seed = device, seed

    @cached_property
    def learner(self) -> Learner:
        learner = new_learner(DQN, self._device, self._seed)
        learner.load_weights(packaged(PRETRAINED))
        learner.replay.add(experience.simulated(np.random.default_rng(self._seed), _REHEARSED))
        return learner

    def q_values(self, margins: Sequence[float], limit: int) -> Floats:
        """After each of these samples."""
        return self.learner.q_values(experience.states(np.array([margins]), np.array([limit]))[0])

    def look(self, course: Course, row: int, margin: float) -> Course:
        """The DQN chooses when to stop. The side is the evidence's, so that strictness holds."""
        margins = [*course.margins, min(max(margin, -experience.MOST), experience.MOST)]
        q_values, weight = self.q_values(margins, course.limit)[-1], evidence(margins)
        side = Verdict.ACCEPT if weight < 0 else Verdict.REJECT
        unsure = q_values[Verdict.UNSURE] > q_values[side] if course.by_dqn else abs(weight) < BOUND
        verdict = Verdict.UNSURE if unsure and len(margins) < course.limit else side
        look = Look(row, margins[-1], tuple(round(q, 4) for q in q_values.tolist()), verdict)
        return course._replace(looks=(*course.looks, look))

    def refuse(self, course: Course, row: int) -> Course:
        """For a sample that must be rejected, whatever came before it."""
        *earlier, last = self.look(course, row, experience.MOST).looks
        return course._replace(
            looks=(*earlier, last._replace(verdict=Verdict.REJECT)), refused=True
        )

    def learn(self, course: Course, genuine: bool) -> None:
        """An answer tells what accepting and rejecting would have earned at every step."""
        margins = np.array([course.margins])
        chance = np.full(margins.shape, float(genuine))
        self.learner.replay.add(experience.transitions(margins, np.array([course.limit]), chance))
        self.learner.update()

    def state(self) -> State:
        learned = "learner" in vars(self) and self.learner.updates
        return {"stopper": self.learner.state()} if learned else {}

    def restore(self, state: State) -> None:
        if "stopper" in state:
            self.learner.restore(state["stopper"])
