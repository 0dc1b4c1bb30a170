"""What the two profiles' agents have in common."""

from abc import ABC, abstractmethod

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.dqn.learner import Learner
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.reid.episode import Pairs, Rollout
from rlgui.reid.scale import Scale

# Each round of training replaces the whole replay memory.
EPISODES_PER_ROUND = 512


class Agent(ABC):
    def __init__(self, settings: ReidSettings, learner: Learner) -> None:
        self.settings = settings
        self.learner = learner

    @abstractmethod
    def unroll(self, pairs: Pairs, scale: Scale) -> Rollout:
        """Returns every step of each episode, as if the agent had been unsure until then."""

    @abstractmethod
    def patience(self, effort: float) -> float:
        """What is added to Q(unsure) before choosing. It is 0 at the middle effort."""

    def choose(self, q_values: Floats, effort: float) -> Ints:
        bonus = self.patience(effort) * (np.arange(len(Action)) == Action.UNSURE)
        return np.asarray((q_values + bonus).argmax(-1))
