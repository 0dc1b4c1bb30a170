"""What the command line asks of the window."""

from dataclasses import dataclass
from pathlib import Path

from rlgui.dqn.settings import Device
from rlgui.profile import Profile
from rlgui.sources.origin import Origin
from rlgui.sources.tracklet import Benchmark, Cameras

PROBE_VARIABLE = "RLGUI_PROBE"  # set by the benchmark, to have the window time itself


@dataclass(frozen=True)
class Launch:
    """None leaves a choice to the saved preferences, or else to its default."""

    workspace: Path | None = None
    device: Device | None = None
    origin: Origin | Cameras | Benchmark | None = None
    profile: Profile | None = None
    budget: float | None = None
    seed: int = 0
    effort: float | None = None
    fresh: bool = False
    strictness: float | None = None
