"""Builds the verifier that a profile names, with settings that suit the features."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from rlgui.protocol.free_text import is_free_text
from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.verifier import DefaultVerifier
from rlgui.verify.paper.verifier import PaperVerifier
from rlgui.verify.verifier import BaseVerifier

_CENTRE_SHARE = 0.6


def new_verifier(width: int, settings: Settings, device: torch.device) -> BaseVerifier:
    build = PaperVerifier if settings.profile == Profile.PAPER else DefaultVerifier
    return build(width, settings, device)


def suited_to(features: Sequence[str], settings: Settings) -> Settings:
    """One window of free text is so noisy that a person's centre says more than their samples."""
    return replace(settings, centre_share=_CENTRE_SHARE) if is_free_text(features) else settings
