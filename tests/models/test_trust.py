"""Operators who err, and impostors who persist."""

import numpy as np
import pytest
from helpers import Crowd
from scipy.special import expit

from rlgui.verify.gate import Gate
from rlgui.verify.memory import Shelf
from rlgui.verify.reliability import Reliability


def judged(**error_rates):
    rng, reliability = np.random.default_rng(0), Reliability()
    for margin in np.r_[rng.uniform(0, 1.2, 500), rng.uniform(4, 8, 60)]:
        for operator, rate in error_rates.items():
            agrees = (rng.random() < expit(2.5 * margin)) != (rng.random() < rate)
            reliability.observe(operator, margin if agrees else -margin)
    return reliability


def test_each_operators_error_rate_is_found_without_the_truth():
    rates = judged(careful=0, tired=0.3).error_rates()
    assert rates == {"careful": 0, "tired": pytest.approx(0.3, abs=0.051)}


def test_an_answer_is_weighed_by_who_gave_it_and_what_the_model_thought():
    reliability = judged(careful=0, tired=0.3)
    weights = [reliability.weigh("tired", agreement).weight for agreement in (-5, 0, 5)]
    assert weights[0] < 0.5 < weights[1] < weights[2] < 1
    against_a_sure_model = reliability.weigh("careful", -5)
    assert (against_a_sure_model.weight, against_a_sure_model.suspicious) == (1, True)
    assert not reliability.weigh("newcomer", -1).suspicious


def test_a_doubted_yes_does_not_join_the_persons_memory():
    crowd, sizes = Crowd(), {}
    stranger = crowd.samples(7, 1)[0]
    for operator in ("careful", "tired"):
        verifier = Crowd().verifier(5)
        verifier.reliability = judged(careful=0, tired=0.3)
        verifier.learn(0, stranger, True, operator=operator)
        sizes[operator] = verifier.memory.added[0, Shelf.GENUINE]
    assert sizes == {"careful": 41, "tired": 40}


def test_spot_checks_are_few_and_within_the_budget():
    gate, doubts = Gate(0.1, spot_checks=True), np.random.default_rng(0).random(10_000)
    asked = doubts[[gate.consider(doubt) for doubt in doubts]]
    assert len(asked) <= 1000
    assert 0.02 < np.mean(asked < 0.5) < 0.1


def attack(claims):
    crowd = Crowd(30, drift=0)
    verifier, alarmed = crowd.verifier(6), set()
    for values in claims(crowd):
        verifier.observe(verifier.assess(0, values))
        alarmed.update(verifier.alarms())
    return verifier, alarmed


def test_a_lookalike_who_persists_is_noticed_and_not_learned():
    def lookalike(crowd):
        return crowd.samples(0, 400) + 0.75 * (crowd.centres[9] - crowd.centres[0])

    verifier, alarmed = attack(lookalike)
    assert alarmed == {0}
    assert verifier.memory.added[0, Shelf.GENUINE] - 40 < 8


def test_many_different_impostors_raise_no_alarm():
    _, alarmed = attack(lambda crowd: [crowd.samples(6 + at % 24, 1)[0] for at in range(200)])
    assert not alarmed


def test_strictness_trades_the_two_errors_about_as_expected():
    crowd = Crowd(20, width=6, drift=0)
    verifier, claims = crowd.verifier(10), list(crowd.claims(10, 600))
    genuine, actual = np.array([claim[2] for claim in claims]), []
    for verifier.strictness in (-1.5, 1.5):
        found = [verifier.assess(*claim[:2]) for claim in claims]
        accepted = np.array([each.accepted for each in found])
        actual.append([accepted[~genuine].mean(), 1 - accepted[genuine].mean()])
    assert actual[0][0] > actual[1][0]
    assert actual[0][1] < actual[1][1]
    scores = np.array([each.score for each in found])
    expected = verifier.expected_errors(scores, np.array([-1.5, 1.5]))
    # The rate that each setting raises is foreseen; the one that it lowers is too hopeful.
    assert np.diag(expected) == pytest.approx(np.diag(actual), rel=0.3)
    assert max(expected[0, 1], expected[1, 0]) < 0.05
