"""Everything that decides how tracklets are matched. It is stored with the session."""

from dataclasses import dataclass

from rlgui.errors import RlguiError
from rlgui.protocol.controls import MOST_STRICTNESS
from rlgui.protocol.profile import Profile

DEFAULT_ENCODER = "resnet18.a1_in1k"
COLOUR_ENCODER = "colour"
FRAME_HEIGHT, FRAME_WIDTH = 128, 64
STRIPES = 8
FRAMES = 16  # of a tracklet, that make its mean
MAX_FEATURES = 16_384

QUERY, GALLERY, ERASED = 0, 1, -1


@dataclass(frozen=True)
class ReidSettings:
    profile: Profile = Profile.DEFAULT
    budget: float = 0.1
    seed: int = 0
    effort: float = 0.5  # from 0, fewest frames, to 1, most accurate
    all_frames: bool = False
    strictness: float = 0.0  # the log odds that "same" needs are higher by this

    max_steps: int = 8  # t_max, in the paper profile
    step_reward: float = -0.01  # r_p, in the default profile
    paper_unsure_reward: float = 0.2

    @property
    def last_step(self) -> int:
        return self.max_steps if self.profile == Profile.PAPER else FRAMES

    @property
    def unsure_reward(self) -> float:
        paper = self.profile == Profile.PAPER
        return self.paper_unsure_reward if paper else self.step_reward


def check_strictness(profile: Profile, strictness: float) -> None:
    if not abs(strictness) <= MOST_STRICTNESS:
        raise RlguiError(f"Strictness runs from -{MOST_STRICTNESS} to {MOST_STRICTNESS}.")
    if strictness and profile == Profile.PAPER:
        raise RlguiError("The paper profile has no strictness: its agent decides alone.")
