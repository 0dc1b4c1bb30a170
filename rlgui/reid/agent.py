"""What the two profiles' agents have in common."""

from abc import ABC, abstractmethod

from rlgui.arrays import Bools, Floats
from rlgui.dqn.learner import Learner
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.context import Context
from rlgui.reid.episode import Pairs, Rollout

# Each round of training replaces the whole replay memory.
EPISODES_PER_ROUND = 512


class Agent(ABC):
    def __init__(self, settings: ReidSettings, learner: Learner) -> None:
        self.settings = settings
        self.learner = learner

    @abstractmethod
    def unroll(self, pairs: Pairs, context: Context | None) -> Rollout:
        """Returns every step of each episode, as if the agent had been unsure until then."""

    @abstractmethod
    def weigh(self, q_values: Floats, last: Bools, effort: float, strictness: float) -> Floats:
        """Returns the Q-values under the operator's settings. The highest is the action."""
