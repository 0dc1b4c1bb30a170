"""The ten classifiers of RLTIR's table II, scaled Manhattan, and river's HalfSpaceTrees.

Each is fitted to one person's enrolment, beside other people's if it takes two classes. It gives a
scorer, on which a claim under 0 is accepted. Settings are the libraries' own unless stated.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from river.anomaly import HalfSpaceTrees
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, OneClassSVM
from torch import nn
from xgboost import XGBClassifier

from rlgui.arrays import Bools, Floats
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.gate import Gate

# A one-class peer's threshold accepts this share of the person's own enrolment.
_OWN_SHARE = 0.9
_BLOCK = 20


class Lessons(NamedTuple):
    """Standardised on the enrolment. `others` has a few times as many rows as `own`."""

    own: Floats
    others: Floats
    seed: int

    def balanced(self) -> tuple[Floats, Bools]:
        own = np.resize(self.own, self.others.shape)
        return np.vstack([own, self.others]), np.arange(2 * len(own)) >= len(own)


# Given claims and a way to ask whether the one at an index is genuine, it gives their margins.
Scorer = Callable[[Floats, Callable[[int], bool]], Floats]
Peer = Callable[[Lessons], Scorer]


def _one_class(own: Floats, score: Callable[[Floats], Floats]) -> Scorer:
    threshold = np.quantile(score(own), _OWN_SHARE)
    return lambda claims, _: score(claims) - threshold


def _two_class(build: Callable[[int], Any]) -> Peer:
    def fit(lessons: Lessons) -> Scorer:
        model = build(lessons.seed).fit(*lessons.balanced())
        if isinstance(model, SVC):
            return lambda claims, _: model.decision_function(claims)
        return lambda claims, _: model.predict_proba(claims)[:, 1] - 0.5

    return fit


def scaled_manhattan(lessons: Lessons) -> Scorer:
    mean = lessons.own.mean(0)
    deviation = np.abs(lessons.own - mean).mean(0).clip(1e-9)
    return _one_class(lessons.own, lambda rows: (np.abs(rows - mean) / deviation).sum(1))


def _isolation_forest(lessons: Lessons) -> Scorer:
    model = IsolationForest(random_state=lessons.seed).fit(lessons.own)
    return _one_class(lessons.own, lambda rows: -model.score_samples(rows))


def _one_class_svm(lessons: Lessons) -> Scorer:
    model = OneClassSVM().fit(lessons.own)
    return _one_class(lessons.own, lambda rows: -model.score_samples(rows))


def half_space_trees(own: Floats, seed: int) -> Any:
    """Builds river's forest with as many trees as ours, and as deep."""
    limits: Any = dict(enumerate(zip(own.min(0).tolist(), own.max(0).tolist(), strict=True)))
    model: Any = HalfSpaceTrees(Settings.trees, Settings.max_depth, len(own), limits, seed)
    for row in as_dicts(own):
        model.learn_one(row)
    return model


def as_dicts(rows: Floats) -> list[Any]:
    return [dict(enumerate(row)) for row in rows.tolist()]


def _river(lessons: Lessons) -> Scorer:
    model = half_space_trees(lessons.own, lessons.seed)
    return _one_class(lessons.own, lambda rows: np.array([*map(model.score_one, as_dicts(rows))]))


def _perceptron(seed: int) -> MLPClassifier:
    return MLPClassifier((64, 32), learning_rate_init=0.005, max_iter=30, random_state=seed)


def _convolutional(lessons: Lessons) -> Scorer:
    rows, false = (torch.tensor(each, dtype=torch.float32) for each in lessons.balanced())
    torch.manual_seed(lessons.seed)
    layers = nn.Conv1d(1, 8, 3, padding=1), nn.ReLU(), nn.Conv1d(8, 8, 3, padding=1), nn.ReLU()
    network = nn.Sequential(*layers, nn.Flatten(), nn.Linear(8 * rows.shape[1], 1))
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for batch in torch.randint(len(rows), (80, 64)):
        logits = network(rows[batch, None])[:, 0]
        optimiser.zero_grad()
        torch.autograd.backward(
            nn.functional.binary_cross_entropy_with_logits(logits, false[batch])
        )
        optimiser.step()
    network.requires_grad_(False)
    return lambda claims, _: network(torch.tensor(claims[:, None]).float())[:, 0].numpy()


def _active_learner(lessons: Lessons) -> Scorer:
    """Returns the perceptron, asking about its most doubtful claims with our gate and budget."""
    rows, false = lessons.balanced()
    model, gate = _perceptron(lessons.seed).fit(rows, false), Gate(Settings.budget)
    rng = np.random.default_rng(lessons.seed)

    def score(claims: Floats, is_genuine: Callable[[int], bool]) -> Floats:
        margins = np.zeros(len(claims))
        answers: dict[int, bool] = {}
        for block in np.array_split(np.arange(len(claims)), len(claims) // _BLOCK + 1):
            margins[block] = model.predict_proba(claims[block])[:, 1] - 0.5
            answers |= {at: not is_genuine(at) for at in block if gate.consider(-abs(margins[at]))}
            for _ in range(3 if answers else 0):
                new, old = rng.choice(list(answers), 100), rng.integers(len(rows), size=100)
                labels = [*map(answers.get, new), *false[old]]
                model.partial_fit(np.vstack([claims[new], rows[old]]), labels)
        return margins

    return score


def _adaptive_mixture(lessons: Lessons) -> Scorer:
    """Refitted every few claims to the latest samples that it accepted."""

    def fitted(own: Floats) -> Scorer:
        model = GaussianMixture(
            2, covariance_type="diag", reg_covar=0.01, random_state=lessons.seed
        )
        model.fit(own)
        return _one_class(own, lambda rows: -model.score_samples(rows))

    def score(claims: Floats, is_genuine: Callable[[int], bool]) -> Floats:
        own, margins = lessons.own, []
        for block in np.array_split(claims, len(claims) // (2 * _BLOCK) + 1):
            margins.append(fitted(own)(block, is_genuine))
            own = np.vstack([own, block[margins[-1] < 0]])[-3 * len(lessons.own) :]
        return np.concatenate(margins)

    return score


PEERS: dict[str, Peer] = {
    "Isolation forest": _isolation_forest,
    "Random forest": _two_class(lambda seed: RandomForestClassifier(random_state=seed)),
    "XGBoost": _two_class(lambda seed: XGBClassifier(n_jobs=1, random_state=seed)),
    "One-class SVM": _one_class_svm,
    "SVM": _two_class(lambda _: SVC()),
    "kNN": _two_class(lambda _: KNeighborsClassifier()),
    "MLP": _two_class(_perceptron),
    "CNN": _convolutional,
    "Deep active learning": _active_learner,
    "Adaptive GMM": _adaptive_mixture,
    "Scaled Manhattan": scaled_manhattan,
    "HalfSpaceTrees": _river,
}
