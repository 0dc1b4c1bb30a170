"""An operator puts the model right, on simulated people."""

import numpy as np
import pytest
from helpers import Crowd

from rlgui.verify.outcomes import Answered, Claim


def accepted(verifier, rows):
    return np.mean([verifier.assess(0, row).accepted for row in rows])


def answer(verifier, rows, genuine):
    """Returns how many of the claims the model had decided otherwise."""
    overturned = 0
    for row in rows:
        found = verifier.check(Claim(0, row))
        verifier.learn(Answered(found.claim, genuine, False, "operator", accepted=found.accepted))
        overturned += found.accepted != genuine
    return overturned


@pytest.fixture
def site():
    """The last of the crowd is person 0 with the phone in another pocket, or else a stranger."""
    crowd = Crowd(people=16, width=24, drift=0)
    verifier = crowd.verifier(10)
    assert accepted(verifier, crowd.samples(15, 50)) <= 0.05
    return crowd, verifier


def test_a_yes_teaches_at_once_and_keeps_strangers_out(site):
    crowd, verifier = site
    strangers = np.concatenate([crowd.samples(each, 20) for each in range(1, 15)])
    before = accepted(verifier, strangers)
    assert answer(verifier, crowd.samples(15, 8), genuine=True) <= 3
    assert min(accepted(verifier, crowd.samples(each, 50)) for each in (0, 15)) >= 0.9
    assert accepted(verifier, strangers) <= before + 0.04


def test_a_no_undoes_mistaken_yeses_and_what_was_learned_after_them(site):
    crowd, verifier = site
    answer(verifier, crowd.samples(15, 6), genuine=True)
    assert np.mean([verifier.check(Claim(0, row)).accepted for row in crowd.samples(15, 30)]) > 0.8
    assert answer(verifier, crowd.samples(15, 4), genuine=False) <= 2
    assert accepted(verifier, crowd.samples(15, 100)) <= 0.03
    assert accepted(verifier, crowd.samples(0, 100)) >= 0.95


def test_enrolling_others_takes_nothing_that_was_taught(site):
    crowd, verifier = site
    answer(verifier, crowd.samples(15, 8), genuine=True)
    for newcomer in range(10, 15):
        list(verifier.enrol({newcomer: crowd.samples(newcomer, 20)}))
    assert accepted(verifier, crowd.samples(15, 50)) >= 0.9


def test_a_stranger_with_the_same_keyboard_is_still_a_stranger():
    crowd = Crowd(people=16, width=24, drift=0)
    verifier, keyboard = crowd.verifier(10), crowd.rng.normal(0, 2.5, 24)
    strangers = np.concatenate([crowd.samples(each, 50) for each in range(10, 16)])
    at_home = accepted(verifier, strangers)
    answer(verifier, crowd.samples(0, 25) + keyboard, genuine=True)
    assert accepted(verifier, crowd.samples(0, 100) + keyboard) > 0.7
    assert accepted(verifier, strangers + keyboard) < at_home + 0.1
