"""A real desk: the operator is away or careless, impostors are rare, and enrolment is thin."""

from functools import partial

import numpy as np

from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import operators, protocols, rates
from rlgui.benchmark.verify.comparisons import adaptive
from rlgui.benchmark.verify.protocols import ClaimSplit
from rlgui.benchmark.verify.run import go_on, product, run_split, samples_of, split_of
from rlgui.jobs import Job, labelled
from rlgui.protocol.records import SIMULATED_OPERATOR
from rlgui.protocol.verify.settings import Settings

_BURST = 300
_ALONE_CLAIMS = 20
_STRICTNESSES = np.arange(-8, 9) / 2
_FORECAST_EVERY, _FORECAST_AHEAD = 250, 1000


def desk(trial: Trial) -> Job[None]:
    usual, settings = split_of(trial, protocols.drift), Settings(seed=trial.seed)
    rare = split_of(trial, partial(protocols.drift, impostors=0.05))
    for table, split, operator in (
        ("Attended", usual, operators.truthful),
        ("Unattended", usual, operators.away),
        ("The operator repeats the model", usual, operators.repeats_model),
        ("Unattended, one claim in twenty false", rare, operators.away),
    ):
        for name, contender in adaptive(trial, split, settings).items():
            outcome = yield from run_split(f"{table}: {name}", split, contender, operator)
            trial.results.add(table, name, rates.figures(split, outcome))
    yield from _quiet(trial, usual)


def _quiet(trial: Trial, split: ClaimSplit) -> Job[None]:
    """Runs a spell of only genuine claims, with answers.

    Then strangers come, while nobody is at the desk.
    """
    calm, strangers = split.part(split.genuine), ~np.isin(split.truth, list(split.enrolment))
    rng = np.random.default_rng(trial.seed)
    burst = split.part(rng.permutation(np.flatnonzero(strangers))[:_BURST])
    for name, contender in adaptive(trial, split, Settings(seed=trial.seed)).items():
        before = yield from run_split(f"Quiet: {name}", calm, contender)
        after = yield from go_on(f"Quiet: {name}", burst, contender, operators.away)
        figures = {"FNR": (before.margins >= 0).mean(), "Then FPR": (after.margins < 0).mean()}
        trial.results.add("After a quiet spell", name, figures | {"Claims": len(calm.claimed)})


def alone(trial: Trial) -> Job[None]:
    """Each person in turn is the only one enrolled. Their next samples come, among strangers'."""
    samples, rng = samples_of(trial), np.random.default_rng(trial.seed)
    for count in (5, 15):
        genuine, accepted = [], []
        for person, own in enumerate(samples.people):
            first = rng.integers(max(len(own) - count - _ALONE_CLAIMS, 1))
            enrolling, later = np.split(own[first:][: count + _ALONE_CLAIMS], [count])
            others = rng.choice(np.flatnonzero(samples.person != person), len(later), replace=False)
            rows = rng.permutation(np.r_[later, others])
            claims = np.full(len(rows), person), samples.person[rows], samples.values[rows]
            split = ClaimSplit({person: samples.values[enrolling]}, *claims)
            outcome = yield from run_split("Alone", split, product(trial, split), operators.away)
            genuine.append(split.genuine)
            accepted.append(outcome.margins < 0)
        true, taken = np.concatenate(genuine), np.concatenate(accepted)
        figures = {"FNR": 1 - taken[true].mean(), "FPR": taken[~true].mean()}
        trial.results.add("One person enrolled", f"{count} samples", figures)


def operator_error(trial: Trial) -> Job[None]:
    split, clean = split_of(trial, protocols.drift), 0.0
    erring = {
        f"{rate:.0%} wrong": operators.erring(rate, trial.seed) for rate in (0, 0.1, 0.3, 0.5)
    }
    habits = {"Always Yes": operators.always_yes, "Repeats the model": operators.repeats_model}
    for row, operator in (erring | habits).items():
        contender = product(trial, split)
        found = rates.figures(split, (yield from run_split(row, split, contender, operator)))
        standing = contender.models.verifier.reliability.standing(SIMULATED_OPERATOR)
        clean = clean or found["F1"]
        found |= {"Fall in F1": clean - found["F1"], "Estimated error": standing.error_rate}
        trial.results.add("An operator who errs", row, found | {"Discounted": standing.discounted})


def forecast(trial: Trial) -> Job[None]:
    """Each rate that the Strictness dialog would show, beside that of the claims that follow."""
    for share, operator in (
        (0.5, operators.truthful),
        (0.2, operators.truthful),
        (0.05, operators.truthful),
        (0.2, operators.away),
    ):
        split = split_of(trial, partial(protocols.drift, impostors=share))
        contender, row = product(trial, split), f"{share:.0%} false, operator {operator.__name__}"
        verifier, promised = contender.models.verifier, {}
        yield from labelled(row, contender.enrol(split.enrolment))
        for start in range(0, len(split.claimed), _FORECAST_EVERY):
            promised[start] = verifier.expected_errors(_STRICTNESSES)
            part = split.part(slice(start, start + _FORECAST_EVERY))
            yield from go_on(row, part, contender, operator)
        ratios = []
        for start in range(0, len(split.claimed) - _FORECAST_AHEAD, _FORECAST_EVERY):
            ahead = slice(start, start + _FORECAST_AHEAD)
            accepted = np.array(contender.log_odds[ahead]) < -_STRICTNESSES[:, None]
            genuine = split.genuine[ahead]
            followed = [accepted[:, ~genuine].mean(1), 1 - accepted[:, genuine].mean(1)]
            ratios.append(np.divide(followed, promised[start]))
        for kind, name in enumerate(("false accepts", "false rejects")):
            every = np.array(ratios).reshape(-1, 2, len(_STRICTNESSES))[:, kind]
            shown = every[np.isfinite(every)]
            figures = {"Shown": len(shown) / max(every.size, 1)}
            if len(shown):
                figures["Within a factor of two"] = np.mean((shown >= 0.5) & (shown <= 2))
                figures |= {"Least ratio": shown.min(), "Greatest ratio": shown.max()}
            trial.results.add("Expected rates", f"{row}: {name}", figures)
