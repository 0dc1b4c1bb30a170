"""A trained model, and the starting point that it gives with some footage."""

from dataclasses import dataclass

import torch

from rlgui.arrays import Floats, Ints
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid import paper_agent
from rlgui.reid.agent import Agent
from rlgui.reid.default_agent import DefaultAgent, pretrained_weights
from rlgui.reid.space import Metric, Scatter, fit_space, fixed_space

Weights = dict[str, Floats]


@dataclass(frozen=True)
class Model:
    settings: ReidSettings
    scatter: Scatter
    weights: Weights


def new_agent(
    settings: ReidSettings, width: int, weights: Weights | None, device: torch.device
) -> Agent:
    agent: Agent
    if settings.profile == Profile.PAPER:
        agent = paper_agent.PaperAgent(settings, width, device)
    else:
        agent, weights = DefaultAgent(settings, device), weights or pretrained_weights()
    if weights:
        agent.learner.load_weights(weights)
    return agent


def new_space(
    profile: Profile, tracklets: list[Floats], cameras: Ints, taught: Scatter | None
) -> Metric:
    if profile == Profile.PAPER and taught:
        return fixed_space(tracklets, cameras, taught, paper_agent.WIDTH)
    return fit_space(tracklets, cameras, taught)
