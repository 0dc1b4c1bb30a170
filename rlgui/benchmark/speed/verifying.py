"""Scoring beside river, and a whole replay beside an import of torch."""

import numpy as np

from rlgui.benchmark.timing import least_seconds, python, seconds, torch_import_seconds
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.peers import as_dicts, half_space_trees
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.run import split_of
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.forests import tree_outputs, vote
from rlgui.verify.default.verifier import DefaultVerifier

_SCORED = 500


def measure(trial: Trial) -> Job[None]:
    split = split_of(trial, protocols.drift)
    yield from _scoring(trial, split)
    yield Progress("Replaying")
    folder = trial.scratch.path / f"replay-{trial.seed}"
    command = ["-m", "rlgui", "verify", *split.save(folder), "--simulate-operator"]
    command += ["--workspace", folder, "--out", folder / "out.csv", "--device", trial.device.type]
    before, taken = torch_import_seconds(), seconds(lambda: python(*command))
    importing = (before + torch_import_seconds()) / 2
    figures = {"rlgui, s": taken, "import torch, s": importing, "Ratio": taken / importing}
    trial.results.add(
        "The replay, with learning and log", f"{len(split.claimed):,} claims", figures
    )


def _scoring(trial: Trial, split: ClaimSplit) -> Job[None]:
    verifier = DefaultVerifier(split.values.shape[1], Settings(seed=trial.seed), trial.device)
    yield from labelled("Enrolling", verifier.enrol(split.enrolment))
    yield Progress("Scoring")
    person = int(np.bincount(split.claimed).argmax())
    values, matcher = split.values[split.claimed == person][:_SCORED], verifier.matcher
    points, forest = matcher.references.space.project(values), matcher.forests.use(person)
    river, rows = half_space_trees(split.enrolment[person], trial.seed), as_dicts(values)
    ours = {
        "The trees, singly": lambda: [vote(forest, point) for point in points],
        "The trees, in a batch": lambda: tree_outputs(forest, forest.leaves(points)).mean(1),
        "With projection and neighbours": lambda: [verifier.assess(person, row) for row in values],
    }
    peer, *taken = least_seconds(lambda: list(map(river.score_one, rows)), *ours.values())
    for name, own in zip(ours, taken, strict=True):
        figures = {"rlgui, µs": 1e6 * own / len(rows), "river, µs": 1e6 * peer / len(rows)}
        trial.results.add("Scoring a sample", name, figures | {"Times as fast": peer / own})
