"""How linking's time, memory and disk grow with the number of tracklets, on simulated features."""

import csv
from collections import Counter
from pathlib import Path
from time import perf_counter

import numpy as np

from rlgui.benchmark.speed.memory import watched_python
from rlgui.benchmark.trial import Trial
from rlgui.inputs.cameras.folders import SIMULATED_MARKER
from rlgui.jobs import Job, Progress

_LARGE, _CAMERAS, _WIDTH, _FRAMES = 50_000, 4, 128, 8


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
        trial.results.add("Linking", f"{count:,} tracklets", figures)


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
