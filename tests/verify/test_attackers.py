"""Patient attackers, on simulated people: one who persists, and one who slides."""

import numpy as np
from helpers import Crowd

from rlgui.protocol.verify.constants import Constants
from rlgui.protocol.verify.flags import Alarm
from rlgui.verify.outcomes import Answered, Claim

MINUTE, HOUR = 60, 3600


def accepted(verifier, rows, time=None):
    return np.mean([verifier.assess(0, row, time).accepted for row in rows])


def towards_stranger(crowd, share, count=1):
    return crowd.samples(0, count) + share * (crowd.centres[9] - crowd.centres[0])


def persist(timed):
    """The share of a lookalike's claims that get in at first and later, and then the owner's."""
    crowd = Crowd(30, width=20, drift=0)
    verifier, lookalike, owner = crowd.verifier(8, trees=10), [], []
    for at in range(240):
        time = 1e9 + at * HOUR if timed else None
        for found, row in ((lookalike, towards_stranger(crowd, 0.6)), (owner, crowd.samples(0, 1))):
            found.append(verifier.check(Claim(0, row[0], time=time)).accepted)
    return np.mean(lookalike[:40]), np.mean(lookalike[-80:]), np.mean(owner)


def test_a_lookalike_gains_nothing_by_persisting():
    first, later, owner = persist(timed=True)
    assert later <= first + 0.05
    assert later < persist(timed=False)[1] / 2
    assert owner > 0.85


def test_one_source_that_keeps_failing_raises_an_alarm_and_many_impostors_do_not():
    crowd = Crowd(30, width=20, drift=0)
    verifier = crowd.verifier(6, trees=10)
    many = [verifier.check(Claim(0, crowd.samples(6 + at % 24, 1)[0])) for at in range(200)]
    assert not any(each.alarm for each in many)
    assert Alarm.ONE_SOURCE in {verifier.check(Claim(1, row)).alarm for row in crowd.samples(9, 16)}


def slide(seconds, attended=False, far=1.0, **settings):
    """Returns the verifier, its alarms, and the share of the stranger's claims that then get in."""
    crowd = Crowd(12, drift=0)
    verifier, alarms, time = crowd.verifier(6, trees=10, **settings), set(), None
    for at, share in enumerate(np.linspace(0, far, int(400 * far))):
        time = seconds and 1e9 + at * seconds
        found = verifier.check(Claim(0, towards_stranger(crowd, share)[0], time=time))
        alarms.add(found.alarm)
        if attended and found.worth_asking:
            verifier.learn(Answered(found.claim, bool(share < 0.3), operator="careful"))
    assert accepted(verifier, crowd.samples(0, 100), time) > 0.7
    return verifier, alarms, accepted(verifier, towards_stranger(crowd, far, 100), time)


def test_a_slide_within_a_day_gains_nothing():
    assert slide(MINUTE)[2] <= 0.05


def test_however_slow_a_slide_the_person_moves_only_so_far():
    _, alarms, bounded = slide(None, far=2)
    assert Alarm.DRIFT in alarms
    assert bounded <= 0.1 < 0.5 < slide(None, far=2, constants=Constants(leash=np.inf))[2]


def test_an_operator_who_refuses_a_slow_slide_ends_it_and_keeps_their_standing():
    verifier, _, stranger = slide(3 * HOUR, attended=True)
    assert stranger <= 0.05
    assert not verifier.reliability.standing("careful").discounted
