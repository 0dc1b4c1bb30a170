"""What one repeat of an experiment is given."""

from dataclasses import dataclass
from pathlib import Path

import torch

from rlgui.benchmark.catalogue import People
from rlgui.benchmark.results import Results
from rlgui.protocol.reid.footage import AUTO_DETECTOR
from rlgui.store.workspace import Workspace


@dataclass(frozen=True)
class Trial:
    data: Path
    seed: int
    device: torch.device
    scratch: Workspace  # lasts for all repeats, and so caches encoded frames
    results: Results
    claims: int | None = None  # a longer stream is thinned to this many
    steps: int | None = None  # of fine-tuning
    encoder: str | None = None
    detector: str = AUTO_DETECTOR
    people: People = People.ALL
