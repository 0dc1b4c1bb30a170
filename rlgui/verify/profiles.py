"""Builds the verifier that a profile names."""

import torch

from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.verifier import DefaultVerifier
from rlgui.verify.paper.verifier import PaperVerifier
from rlgui.verify.verifier import BaseVerifier


def new_verifier(width: int, settings: Settings, device: torch.device) -> BaseVerifier:
    build = PaperVerifier if settings.profile == Profile.PAPER else DefaultVerifier
    return build(width, settings, device)
