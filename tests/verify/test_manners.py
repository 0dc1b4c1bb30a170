"""Another manner of one simulated person."""

import numpy as np
import pytest
from helpers import Crowd


def accepted(verifier, rows):
    return np.mean([verifier.assess(0, row).accepted for row in rows])


@pytest.fixture
def changed():
    """The last of the crowd is person 0 with the phone in another pocket."""
    crowd = Crowd(people=16, width=24, drift=0)
    verifier = crowd.verifier(10)
    for row in crowd.samples(15, 10):
        verifier.check(0, row)
    return crowd, verifier


def test_a_few_yes_answers_teach_a_manner_and_keep_strangers_out(changed):
    crowd, verifier = changed
    assert accepted(verifier, crowd.samples(15, 50)) == 0
    strangers = np.concatenate([crowd.samples(each, 20) for each in range(1, 15)])
    before = accepted(verifier, strangers)
    verifier.learn(0, crowd.samples(15, 1)[0], True, prompted=False)
    asked = [
        verifier.learn(0, row, True)
        for row in crowd.samples(15, 25)
        if verifier.check(0, row).urgent
    ]
    assert 1 <= len(asked) <= 5
    assert min(accepted(verifier, crowd.samples(each, 50)) for each in (0, 15)) >= 0.9
    assert accepted(verifier, strangers) <= before + 0.04


def test_one_mistaken_yes_opens_nothing(changed):
    crowd, verifier = changed
    first, second = crowd.samples(15, 2)
    verifier.learn(0, first, True, prompted=False)
    assert accepted(verifier, crowd.samples(15, 50)) <= 0.1
    verifier.learn(0, second, False)
    assert not any(verifier.assess(0, row).manner for row in crowd.samples(15, 20))


def test_a_stranger_with_the_same_keyboard_is_still_a_stranger():
    crowd = Crowd(people=16, width=24, drift=0)
    verifier, keyboard = crowd.verifier(10), crowd.rng.normal(0, 2.5, 24)
    strangers = np.concatenate([crowd.samples(each, 50) for each in range(10, 16)])
    at_home = accepted(verifier, strangers)
    for row in crowd.samples(0, 25) + keyboard:
        verifier.learn(0, row, True)
    assert accepted(verifier, crowd.samples(0, 100) + keyboard) > 0.7
    assert accepted(verifier, strangers + keyboard) < at_home + 0.1
