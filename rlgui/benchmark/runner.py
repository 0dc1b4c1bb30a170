"""Repeats an experiment, and records how it was run."""

import importlib
import os
import platform
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import torch

from rlgui import __version__
from rlgui.benchmark.catalogue import EXPERIMENTS
from rlgui.benchmark.results import Results
from rlgui.benchmark.trial import Trial
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress
from rlgui.store.workspace import Workspace

_PEERS = {"sklearn", "xgboost", "river"}
_LIBRARIES = "numpy", "scipy", "torch", "timm", "scikit-learn", "xgboost", "xgboost-cpu", "river"


def run_experiment(
    name: str, data: Path, seeds: range, device: torch.device, out: Path, **options: Any
) -> Job[Results]:
    """`out` is rewritten after each repeat, so a run that is broken off keeps those that ended."""
    module, function = EXPERIMENTS[name].function.rsplit(".", 1)
    try:
        experiment = getattr(importlib.import_module(f"rlgui.benchmark.{module}"), function)
    except ModuleNotFoundError as error:
        if (error.name or "").split(".")[0] not in _PEERS:
            raise
        advice = "In rlgui's folder, run: pip install '.[benchmark]'"
        raise RlguiError(f"'{name}' needs its peers, such as {error.name}. {advice}") from error
    results = Results()
    about = {
        "experiment": name,
        "data": data.name,
        "options": options,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "machine": _machine(device),
        "versions": _versions(),
    }
    with tempfile.TemporaryDirectory(prefix="rlgui-") as folder, Workspace(Path(folder)) as scratch:
        # First of all, so that a folder that cannot be written costs no run.
        results.write(out, about | {"seeds": []})
        for done, seed in enumerate(seeds, 1):
            for task, share in experiment(Trial(data, seed, device, scratch, results, **options)):
                yield Progress(f"Repeat {done} of {len(seeds)}: {task}", share)
            results.write(out, about | {"seeds": list(seeds[:done])})
    return results


def _machine(device: torch.device) -> dict[str, object]:
    return {
        "system": platform.platform(),
        "cores": os.cpu_count(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
    }


def _versions() -> dict[str, str]:
    versions = {"rlgui": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions
