"""Everything that decides how a verification run behaves. It is stored with the session."""

from dataclasses import dataclass
from enum import StrEnum

from rlgui.protocol.dqn import DqnSettings
from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.constants import DEFAULTS, Constants

# Raised by any change to what a model stores, or to what it learns from a given log.
MODEL_VERSION = 3
MIN_ENROLMENT = 5

_DEFAULT_DQN = DqnSettings(batch_size=256, update_every=4, target_every=20, epsilon_updates=75)
_PAPER_DQN = DqnSettings(
    learning_rate=0.05,
    optimiser="sgd",
    batch_size=32,
    replay_size=1000,
    epsilon_start=0.2,
    epsilon_end=0.05,
    hidden=32,
)


class EditPolicy(StrEnum):
    """Who picks each tree's edit. All but the DQN are there to compare it with."""

    DQN = "dqn"
    RULE = "rule"
    RANDOM = "random"
    NONE = "none"


class Copies(StrEnum):
    """It says what becomes of a sample that repeats an earlier one."""

    REJECT = "reject"
    FLAG = "flag"  # it is scored, and teaches nothing
    ALLOW = "allow"  # for features so coarse that honest samples coincide


@dataclass(frozen=True)
class Settings:
    profile: Profile = Profile.DEFAULT
    policy: EditPolicy = EditPolicy.DQN
    edits_only: bool = False
    budget: float = 0.1
    seed: int = 0
    strictness: float = 0.0  # lowers the threshold by this, in log odds
    identify: bool = False  # the samples make no claim
    passwords: bool = False  # everyone types one of their own
    copies: Copies = Copies.REJECT
    model_version: int = MODEL_VERSION  # that the session began with

    trees: int = 30  # M
    max_depth: int = 9
    min_depth: int = 1

    # The default profile.
    constants: Constants = DEFAULTS
    default_dqn: DqnSettings = _DEFAULT_DQN

    # The paper profile.
    paper_terminal_depth: int = 8
    density_step: float = 0.02  # β
    refresh_window: int = 20  # φ
    refresh_weight: float = 0.2  # ρ
    global_reward_weight: float = 0.5  # σ
    paper_dqn: DqnSettings = _PAPER_DQN

    @property
    def whole_default(self) -> bool:
        return self.profile == Profile.DEFAULT and not self.edits_only
