"""Operators who err, guess or rubber-stamp."""

import numpy as np
import pytest
from helpers import Crowd, fingerprint
from scipy.special import expit

from rlgui.protocol.verify.flags import Manner, Standing
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Claim
from rlgui.verify.reliability import Reliability

# From the truth, the model's decision and a random number, to the answer.
OPERATORS = {
    "careful": lambda genuine, accepted, chance: genuine,
    "tired": lambda genuine, accepted, chance: genuine != (chance < 0.3),
    "guesser": lambda genuine, accepted, chance: chance < 0.5,
    "stamper": lambda genuine, accepted, chance: True,
    "echo": lambda genuine, accepted, chance: accepted,
}


def judged(prompts=500, seed=0):
    """One prompt in four is plain, and the others lie near the threshold."""
    rng, reliability = np.random.default_rng(seed), Reliability()
    for at in range(prompts):
        margin = rng.choice([-1, 1]) * (rng.uniform(0, 1.2) if at % 4 else rng.uniform(4, 8))
        chance = float(expit(-2.2 * margin))
        genuine, accepted = bool(rng.random() < chance), bool(margin < 0)
        for name, operator in OPERATORS.items():
            reliability.observe(name, operator(genuine, accepted, rng.random()), accepted, chance)
    return reliability


def test_each_operators_manner_is_found_without_the_truth():
    standings = judged().standings()
    assert [each.manner for each in standings.values()] == [
        Manner.CAREFUL,
        Manner.ERRS,
        Manner.GUESSES,
        Manner.ALWAYS_YES,
        Manner.REPEATS_MODEL,
    ]
    assert standings["tired"].error_rate == pytest.approx(0.3, abs=0.051)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_dozen_guesses_are_never_taken_for_care(seed):
    standings = judged(44, seed).standings()
    assert standings["guesser"].error_rate >= 0.2
    assert not standings["careful"].discounted


def test_where_no_claim_is_false_saying_yes_is_no_habit():
    reliability = Reliability()
    for margin in np.random.default_rng(0).normal(-1.5, 1, 400):
        reliability.observe("careful", True, margin < 0, float(expit(6 - margin)))
    assert not reliability.standing("careful").discounted


def test_an_answer_is_weighed_by_who_gave_it_and_what_the_model_thought():
    reliability = judged()
    weights = [reliability.weigh("tired", True, p > 0.5, p).weight for p in (0.01, 0.5, 0.99)]
    assert weights[0] < 0.5 < weights[1] < weights[2] < 1
    against_a_sure_model = reliability.weigh("careful", True, False, 0.001)
    assert (against_a_sure_model.weight, against_a_sure_model.suspicious) == (1, True)
    assert not reliability.weigh("newcomer", True, False, 0.3).suspicious
    assert reliability.weigh("stamper", False, True, 0.7).weight == 1


def among_impostors(crowd):
    verifier = crowd.verifier(5)
    verifier.reliability.restore(judged().state())
    verifier.matcher.calibration.impostor_share = 0.5
    return verifier


def test_a_doubted_yes_does_not_join_the_persons_memory():
    stranger, sizes = Crowd().samples(7, 1)[0], {}
    for operator in ("careful", "tired"):
        verifier = among_impostors(Crowd())
        verifier.learn(Answered(Claim(0, stranger), True, operator=operator))
        sizes[operator] = int(verifier.records[0].is_trusted.sum())
    assert sizes == {"careful": 41, "tired": 40}


@pytest.mark.parametrize("operator", ["guesser", "stamper"])
def test_a_discounted_operator_teaches_nothing(operator):
    crowd = Crowd()
    verifier = among_impostors(crowd)
    claim = verifier.check(Claim(0, crowd.samples(7, 1)[0])).claim
    before = fingerprint(verifier.forest(0))
    assert verifier.learn(Answered(claim, True, operator=operator)).belief.weight == 0
    assert (fingerprint(verifier.forest(0)), len(verifier.records[0].references)) == (before, 40)


@pytest.mark.parametrize(("wary", "least", "most"), [(False, 0.02, 0.1), (True, 0.15, 0.4)])
def test_spot_checks_are_within_the_budget_and_few_unless_it_is_wary(wary, least, most):
    gate, doubts = Gate(0.1, spot_checks=True), np.random.default_rng(0).random(10_000)
    asked = doubts[[gate.consider(doubt, wary=wary) for doubt in doubts]]
    assert len(asked) <= 1003
    assert least < np.mean(asked < 0.5) < most


def test_whoever_says_yes_to_every_claim_unasked_is_noticed_but_not_whoever_picks_errors():
    crowd = Crowd(12, drift=0)
    verifier = crowd.verifier(8, trees=8)
    for claimed, values, genuine in crowd.claims(8, 300, false_share=0.3):
        found = verifier.check(Claim(claimed, values))
        verifier.learn(Answered(found.claim, True, False, "stamper", accepted=found.accepted))
        if found.accepted != genuine:
            verifier.learn(Answered(found.claim, genuine, False, "picker", accepted=found.accepted))
    assert verifier.reliability.standing("stamper").manner == Manner.ALWAYS_YES
    assert verifier.reliability.standing("picker") == Standing()


def test_whoever_refuses_lookalikes_that_fool_the_model_is_not_taken_for_a_guesser():
    rng, reliability = np.random.default_rng(0), Reliability()
    for at in range(400):
        margin = rng.choice([-1, 1]) * (rng.uniform(0, 1.2) if at % 4 else rng.uniform(2, 5))
        genuine = bool(rng.random() < 0.7 * expit(-1 - 2.2 * margin))
        reliability.observe("careful", genuine, margin < 0, float(expit(2.2 - margin)))
    assert not reliability.standing("careful").discounted


def test_answers_that_keep_going_against_the_model_impeach_it_and_not_the_operator():
    rng, reliability = np.random.default_rng(0), Reliability()
    before, impeached = reliability.owner_chance(0.01), []
    for _ in range(60):  # everyone is refused, and seven in ten are owners
        reliability.observe("careful", bool(rng.random() < 0.7), False, 0.01)
        impeached.append(reliability.model_fails)
    assert any(impeached[:10])
    assert reliability.owner_chance(0.01) > 10 * before
    assert not reliability.standing("careful").discounted
    for at in range(40):
        reliability.observe("careful", at % 2 == 0, at % 2 == 0, 0.01 if at % 2 else 0.99)
    assert not reliability.model_fails
