"""What the command line asks of the window."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rlgui.protocol.controls import EpisodeRule, Lockout
from rlgui.protocol.dqn import Device
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.sources import SourceSpec

PROBE_VARIABLE = "RLGUI_PROBE"  # set by the benchmark, to have the window time itself


class Remote(NamedTuple):
    url: str
    token: str
    certificate: Path | None = None


@dataclass(frozen=True)
class Launch:
    """None leaves a choice to the saved preferences, or else to its default."""

    workspace: Path | None = None
    device: Device | None = None
    origin: SourceSpec | Cameras | Benchmark | Footage | None = None
    profile: Profile | None = None
    budget: float | None = None
    seed: int = 0
    effort: float | None = None
    fresh: bool = False
    strictness: float | None = None
    remote: Remote | None = None  # a service, in place of a workspace
    hold: Lockout | None = None
    episodes: EpisodeRule | None = None
