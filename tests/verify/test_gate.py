import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgui.verify.gate import Gate


@given(st.floats(0, 1), st.lists(st.floats(-10, 10), max_size=300))
def test_the_budget_holds_at_every_moment(budget, uncertainties):
    gate, asked = Gate(budget), 0
    for seen, uncertainty in enumerate(uncertainties, 1):
        asked += gate.consider(uncertainty)
        assert asked <= budget * seen + 1e-9


@pytest.mark.parametrize("budget", [0.02, 0.1, 0.5])
def test_it_spends_its_budget_on_the_most_uncertain(budget):
    doubt, gate = np.random.default_rng(0).random(5000), Gate(budget)
    asked = np.array([gate.consider(value) for value in doubt])
    assert asked.mean() > 0.9 * budget
    assert doubt[asked].mean() > 1 - 0.75 * budget


@pytest.mark.parametrize("budget", [0, 1])
def test_never_and_always(budget):
    gate = Gate(budget)
    assert {gate.consider(value) for value in np.random.default_rng(0).random(500)} == {
        bool(budget)
    }
