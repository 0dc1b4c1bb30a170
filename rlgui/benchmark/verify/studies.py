"""One thing varied at a time, on the drift protocol."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols, rates
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.run import product, run_split, split_of
from rlgui.charts import Chart
from rlgui.jobs import Job
from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.settings import EditPolicy, Settings
from rlgui.verify.gate import Gate

_Variation = Callable[[ClaimSplit, Settings, Any], tuple[ClaimSplit, Settings]]


class _Chance(Gate):
    def __init__(self, budget: float, seed: int) -> None:
        super().__init__(budget)
        self._rng = np.random.default_rng(seed)

    def consider(self, uncertainty: float, worth_asking: bool = True, wary: bool = False) -> bool:
        return self._rng.random() < self.budget


def policies(trial: Trial) -> Job[None]:
    split, found = split_of(trial, protocols.drift), {}
    for policy in EditPolicy:
        settings = Settings(policy=policy, edits_only=True, seed=trial.seed)
        outcome = yield from run_split(policy, split, product(trial, split, settings))
        found[policy] = rates.figures(split, outcome)
        trial.results.add("By tree edits alone", policy.value, found[policy])
    gain = found[EditPolicy.DQN]["F1"] - found[EditPolicy.RULE]["F1"]
    trial.results.add("By tree edits alone", "dqn less rule", {"F1": gain})


def asking(trial: Trial) -> Job[None]:
    split = split_of(trial, protocols.drift)
    chart = Chart("F1 by share asked", "Asked", "F1", "log")
    for budget in (0.01, 0.03, 0.1, 0.3):
        for name, gate in (("gate", None), ("chance", _Chance(budget, trial.seed))):
            settings, row = Settings(budget=budget, seed=trial.seed), f"{name}, {budget:.0%}"
            contender = product(trial, split, settings)
            contender.models.gate = gate or contender.models.gate
            found = rates.figures(split, (yield from run_split(row, split, contender)))
            trial.results.add("Who picks the prompts", row, found)
            trial.results.point(chart, name, found["Asked"], found["F1"], budget)


def depth(trial: Trial) -> Job[None]:
    def vary(split: ClaimSplit, settings: Settings, value: int) -> tuple[ClaimSplit, Settings]:
        constants = replace(settings.constants, terminal_depth=value * 2 // 3)
        return split, replace(
            settings, max_depth=value, constants=constants, paper_terminal_depth=value - 1
        )

    return _study(trial, "Depth", (3, 6, 9, 12), vary)


def trees(trial: Trial) -> Job[None]:
    return _study(trial, "Trees", (3, 10, 30, 60), _setting("trees"))


def enrolment(trial: Trial) -> Job[None]:
    def vary(split: ClaimSplit, settings: Settings, value: int) -> tuple[ClaimSplit, Settings]:
        latest = {person: rows[-value:] for person, rows in split.enrolment.items()}
        return split._replace(enrolment=latest), settings

    return _study(trial, "Samples enrolled, at most", (5, 10, 20, 50), vary)


def impostors(trial: Trial) -> Job[None]:
    def vary(_: ClaimSplit, settings: Settings, value: float) -> tuple[ClaimSplit, Settings]:
        return split_of(trial, partial(protocols.drift, impostors=value)), settings

    return _study(trial, "Share of false claims", (0.05, 0.2, 0.5, 0.8), vary)


def dqn(trial: Trial) -> Job[None]:
    """Rates the DQN by tree edits alone, since other learning would hide its share."""

    def vary(
        name: str, split: ClaimSplit, settings: Settings, value: float
    ) -> tuple[ClaimSplit, Settings]:
        own = f"{settings.profile}_dqn"
        held = getattr(settings, own)
        scaled: dict[str, Any] = {name: value * held.learning_rate if "rate" in name else value}
        changes: dict[str, Any] = {own: replace(held, **scaled)}
        return split, replace(settings, edits_only=settings.profile == Profile.DEFAULT, **changes)

    yield from _study(trial, "Discount γ", (0.1, 0.5, 0.9), partial(vary, "discount"))
    yield from _study(
        trial, "Learning rate, times the usual", (0.1, 10), partial(vary, "learning_rate")
    )
    yield from _study(trial, "Target period C", (5, 200), partial(vary, "target_every"))
    # The default profile's network comes trained at one width, and its reward has no σ.
    only = [Profile.PAPER]
    yield from _study(trial, "Layer width", (8, 64), partial(vary, "hidden"), only)
    yield from _study(trial, "Global reward σ", (0.0, 1.0), _setting("global_reward_weight"), only)


def _setting(name: str) -> _Variation:
    return lambda split, settings, value: (split, replace(settings, **{name: value}))


def _study(
    trial: Trial,
    what: str,
    values: Sequence[float],
    vary: _Variation,
    profiles: Sequence[Profile] = tuple(Profile),
) -> Job[None]:
    usual = split_of(trial, protocols.drift)
    for profile in profiles:
        for value in values:
            split, settings = vary(usual, Settings(profile, seed=trial.seed), value)
            row = f"{profile}, {value:g}"
            outcome = yield from run_split(f"{what}: {row}", split, product(trial, split, settings))
            found = rates.figures(split, outcome)
            trial.results.add(what, row, found | outcome.times)
            trial.results.point(Chart(what, what, "F1"), profile.value, value, found["F1"])
