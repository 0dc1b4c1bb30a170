import numpy as np
import pytest
from helpers import CPU, Crowd
from hypothesis import given
from hypothesis import strategies as st

from rlgui.engine.verify.pipeline import Pipeline
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Claim


@given(st.floats(0, 1), st.lists(st.floats(-10, 10), max_size=300))
def test_the_budget_holds_at_every_moment_but_for_three_prompts_in_hand(budget, uncertainties):
    gate, asked = Gate(budget), 0
    for seen, uncertainty in enumerate(uncertainties, 1):
        asked += gate.consider(uncertainty)
        assert asked <= 3 + budget * seen + 1e-9


@pytest.mark.parametrize("budget", [0.02, 0.1, 0.5])
def test_it_spends_its_budget_on_the_most_uncertain(budget):
    doubt, gate = np.random.default_rng(0).random(5000), Gate(budget)
    asked = np.array([gate.consider(value) for value in doubt])
    assert asked.mean() > 0.9 * budget
    asked[:60] = False  # it is eager at first
    assert doubt[asked].mean() > 1 - 0.75 * budget


@pytest.mark.parametrize("budget", [0, 1])
def test_never_and_always(budget):
    gate = Gate(budget)
    assert {gate.consider(value) for value in np.random.default_rng(0).random(500)} == {
        bool(budget)
    }


def test_it_can_ask_about_the_first_claim():
    assert Gate(0.1).consider(0.5)


def test_where_impostors_are_rare_it_asks_about_the_refusals_and_few_accepts():
    crowd, models = Crowd(10, drift=0), Pipeline.new(12, Settings(trees=10), CPU)
    list(models.verifier.enrol({person: crowd.samples(person, 30) for person in range(10)}))
    outcomes = []
    for at, (person, values, _) in enumerate(crowd.claims(10, 1500, false_share=0)):
        slip = crowd.rng.normal(0, 2, 12) if at % 40 == 39 else 0
        found, asked = models.check(Claim(person, values + slip))
        outcomes.append((found.accepted, asked))
        if asked:
            models.verifier.learn(Answered(found.claim, True, operator="careful"))
    accepted, asked = np.transpose(outcomes)
    assert (~accepted).sum() > 20
    assert asked[~accepted].mean() > 0.9
    assert asked[accepted].mean() < 0.04
    assert not models.verifier.reliability.standing("careful").discounted
