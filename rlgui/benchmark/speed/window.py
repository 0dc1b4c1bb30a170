"""The real window in a process of its own: start-up, answers and stalls. It needs a display."""

import json
import time

import numpy as np

from rlgui.benchmark.timing import least_seconds, python, torch_import_seconds
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.run import split_of
from rlgui.jobs import Job, Progress
from rlgui.ui.launch import PROBE_VARIABLE


def measure(trial: Trial) -> Job[None]:
    yield Progress("Starting up")
    results, folder = trial.results, trial.scratch.path / f"window-{trial.seed}"
    [helping] = least_seconds(lambda: python("-m", "rlgui", "--help"), rounds=3)
    importing = torch_import_seconds()
    share = helping / importing
    results.add("Start-up", "rlgui --help", {"s": helping, "Of a torch import": share})
    files = split_of(trial, protocols.drift).save(folder)
    yield Progress("Using the window")
    began = time.time()
    options = "--workspace", folder, "--device", trial.device.type, "--budget", 0.1
    found = json.loads(python("-m", "rlgui", "open", *files, *options, **{PROBE_VARIABLE: "1"}))
    first = found["painted"] - began
    results.add("Start-up", "First window", {"s": first, "Of a torch import": first / importing})
    results.add("Memory", "The console's process", {"MB": found["memory"] / 1e6})
    for pace, measured in found["paces"].items():
        for what in ("Answer to updated screen", "Stall"):
            median, high = 1e3 * np.percentile(measured[what] or [np.nan], [50, 99])
            figures = {"Median, ms": median, "p99, ms": high, "Samples a second": measured["rate"]}
            results.add("In use", f"{what}, set to {pace} a second", figures)
