"""How linking's time, memory and disk grow with the number of tracklets, on simulated features."""

import csv
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from rlgui.benchmark.speed.memory import watched_python
from rlgui.benchmark.trial import Trial
from rlgui.client.command import run_session
from rlgui.client.workspace import WorkspaceClient
from rlgui.inputs.cameras.folders import SIMULATED_MARKER
from rlgui.jobs import Job, Progress
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import Footage, Source
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.sessions import StartCameras

_LARGE, _CAMERAS, _WIDTH, _FRAMES = 50_000, 4, 128, 8
_ADDED, _ADDITIONS = 100, 3


def measure(trial: Trial) -> Job[None]:
    trial.results.simulated, large = True, trial.claims or _LARGE
    for count in (large // 10, large):
        folder = trial.scratch.path / f"site-{trial.seed}-{count}"
        yield from _draw(folder, count, trial.seed)
        cameras = [str(folder / f"camera{at}") for at in range(_CAMERAS)]
        options = "--workspace", str(folder / "workspace"), "--out", str(folder / "identities.csv")
        began, command = perf_counter(), ("-m", "rlgui", "reid", "link", *cameras, *options)
        ran = yield from watched_python(f"Linking {count:,} tracklets", *command)
        disk = sum(path.stat().st_size for path in (folder / "workspace").rglob("*"))
        figures = {
            "Seconds": perf_counter() - began,
            "Memory, MB": ran.peak / 1e6,
            "Disk, MB": disk / 1e6,
        }
        figures["People linked exactly"] = _exact_share(folder / "identities.csv")
        figures[f"Then adding {_ADDED}, seconds"] = yield from _adding(folder, trial.seed)
        trial.results.add("Linking", f"{count:,} tracklets", figures)


def _adding(folder: Path, seed: int) -> Job[float]:
    """Times additions to an engine that has the site open. The first only opens it."""
    client, taken = WorkspaceClient(folder / "workspace", Device.CPU), []
    with closing(client):
        for addition in range(1, _ADDITIONS + 2):
            yield from _draw(more := folder / f"more-{addition}", _ADDED, 1000 * addition + seed)
            sources = tuple(
                Source(path) for path in sorted(more.iterdir()) if any(path.glob("*.npy"))
            )
            began, start = perf_counter(), StartCameras(Footage(sources), ReidSettings())
            yield from run_session(client, start, len, len, threading.Event())
            taken.append(perf_counter() - began)
    return median(taken[1:])


def _draw(folder: Path, count: int, seed: int) -> Job[None]:
    """Each person passes one camera or more."""
    rng, person = np.random.default_rng(seed), 0
    for at in range(_CAMERAS):
        (folder / f"camera{at}").mkdir(parents=True)
        (folder / f"camera{at}" / SIMULATED_MARKER).touch()
    while count > 0:
        yield Progress("Drawing tracklets")
        looks, person = rng.normal(size=_WIDTH), person + 1
        for at in rng.permutation(_CAMERAS)[: min(rng.integers(1, _CAMERAS + 1), count)]:
            frames = looks + rng.normal(0, 0.6, _WIDTH) + rng.normal(size=(_FRAMES, _WIDTH))
            np.save(folder / f"camera{at}" / f"{person}.npy", frames.astype(np.float16))
            count -= 1


def _exact_share(path: Path) -> float:
    with path.open(encoding="utf-8-sig", newline="") as file:
        pairs = {(row["tracklet"], row["identity"]) for row in csv.DictReader(file)}
    people, identities = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    return sum(people[one] == identities[other] == 1 for one, other in pairs) / len(people)
