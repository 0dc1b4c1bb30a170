"""What a real desk brings: nonsense, copies, nobody answering, no impostors, a patient impostor."""

import numpy as np
import pytest
from helpers import CPU, Crowd, fingerprint
from hypothesis import given
from hypothesis import strategies as st

from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.flags import Alarm, Flag
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.verify.default.threshold import Threshold
from rlgui.verify.memory import SampleKind
from rlgui.verify.profiles import new_verifier
from rlgui.verify.ranges import Ranges


def timings(people=8):
    """All features are well above zero, as durations are."""
    crowd = Crowd(people, drift=0)
    crowd.centres += 12
    return crowd


def accepted(verifier, person, rows):
    return np.mean([verifier.assess(person, row).accepted for row in rows])


@pytest.mark.parametrize("profile", Profile)
def test_nonsense_is_rejected_at_any_strictness_and_changes_nothing(profile):
    crowd = timings()
    verifier, own = crowd.verifier(5, profile=profile, trees=8), crowd.samples(0, 1)[0]
    verifier.strictness = -4
    before = fingerprint(verifier)
    for row in (0 * own, 0 * own + 12, 0 * own + 1e30, 1000 * own, own / 1000, -own):
        found = verifier.check(0, row)
        assert (found.accepted, found.flag) == (False, Flag.NONSENSE)
    assert fingerprint(verifier) == before


def test_a_few_rows_of_nonsense_in_an_enrolment_do_not_blind_the_check():
    rng, samples = np.random.default_rng(0), timings().samples(0, 20)
    samples[:3] = rng.uniform(0, 1e-3, (3, 12))
    ranges = Ranges.empty(12).including(np.vstack([samples, np.zeros((100, 12))]))
    assert [ranges.nonsense(row) for row in (np.zeros(12), *samples[2:4])] == [True, True, False]


def test_strangers_are_not_nonsense():
    crowd = timings(30)
    verifier = crowd.verifier(2, trees=8)
    assert not any(verifier.check(0, crowd.samples(at, 1)[0]).flag for at in range(30))


@given(st.floats(1e-6, 1e6), st.integers(0, 100))
def test_what_counts_as_nonsense_does_not_depend_on_the_unit(unit, seed):
    rows = unit * np.random.default_rng(seed).lognormal(0, 0.3, (30, 8))
    ranges = Ranges.empty(8).including(rows[:20])
    assert not any(map(ranges.nonsense, rows[20:]))
    assert not ranges.out_of_scale(rows[20:])
    assert all(map(ranges.nonsense, 1000 * rows[20:]))
    assert list(ranges.out_of_scale(rows[20:] * np.r_[1000, np.ones(7)])) == [0]


@pytest.mark.parametrize("jitter", [0, 1e-4])
def test_copies_are_flagged_and_teach_nothing(jitter):
    crowd = timings()
    verifier, sample = crowd.verifier(5, trees=8), crowd.centres[0]
    assert verifier.check(0, sample).flag is None
    before = fingerprint(verifier.memory)
    copies = [verifier.check(0, sample + crowd.rng.normal(0, jitter, 12)) for _ in range(50)]
    assert {(each.flag, each.accepted) for each in copies} == {(Flag.COPY, True)}
    assert fingerprint(verifier.memory) == before


@pytest.mark.parametrize(
    ("copies", "expected"), [(Copies.REJECT, (Flag.COPY, False)), (Copies.ALLOW, (None, True))]
)
def test_the_setting_decides_what_becomes_of_a_copy_of_the_enrolment(copies, expected):
    verifier = timings().verifier(5, trees=8, copies=copies)
    found = verifier.check(0, verifier.memory.genuine_values(0)[0])
    assert (found.flag, found.accepted) == expected


def test_one_person_on_five_samples_keeps_strangers_out():
    crowd, own, others = timings(20), [], []
    for person in range(10):
        verifier = new_verifier(crowd.width, Settings(trees=8), CPU)
        list(verifier.enrol({0: crowd.samples(person, 5)}))
        own.append(accepted(verifier, 0, crowd.samples(person, 20)))
        others.append(accepted(verifier, 0, [crowd.samples(at, 1)[0] for at in range(10, 20)]))
    assert np.mean(own) > 0.75
    assert np.mean(others) < 0.3


def test_a_quiet_spell_does_not_let_strangers_in():
    crowd = Crowd(40, drift=0)
    verifier = crowd.verifier(12, trees=10)
    for person, values, _ in crowd.claims(12, 1500, false_share=0):
        if verifier.check(person, values).margin > -1.5:
            verifier.learn(person, values, True, operator="careful")
    burst = [verifier.assess(at % 12, crowd.samples(12 + at % 28, 1)[0]) for at in range(300)]
    assert np.mean([each.accepted for each in burst]) < 0.1


def test_with_no_answers_people_who_drift_are_followed():
    crowd = Crowd(20, drift=1.0)
    verifier, frozen = (Crowd(20).verifier(12, trees=10) for _ in range(2))
    crowd.rng = np.random.default_rng(1)
    claims = list(crowd.claims(12, 2000))
    right = [verifier.check(*claim[:2]).accepted == claim[2] for claim in claims][-500:]
    unlearned = [frozen.assess(*claim[:2]).accepted == claim[2] for claim in claims[-500:]]
    assert np.mean(right) > max(0.93, np.mean(unlearned) + 0.02)


def attack(claims):
    crowd = Crowd(30, drift=0)
    verifier, alarms = crowd.verifier(6), {}
    for values in claims(crowd):
        verifier.check(0, values)
        alarms |= verifier.alarms()
    return verifier, alarms


def test_a_lookalike_who_persists_is_noticed_and_not_learned():
    def lookalike(crowd):
        return crowd.samples(0, 400) + 0.75 * (crowd.centres[9] - crowd.centres[0])

    verifier, alarms = attack(lookalike)
    assert alarms == {0: Alarm.ONE_SOURCE}
    assert verifier.memory.added[0, SampleKind.GENUINE] - 40 < 20


def test_many_different_impostors_raise_no_alarm():
    _, alarms = attack(lambda crowd: [crowd.samples(6 + at % 24, 1)[0] for at in range(200)])
    assert not alarms


def test_answers_make_the_threshold_stricter_and_never_more_lenient():
    threshold, unanswered = Threshold(), Threshold()
    for _ in range(20):
        threshold.heed(0.5, genuine=True, error_rate=0)
    assert threshold.log_odds == 0
    for _ in range(20):
        threshold.heed(-2, genuine=False, error_rate=0)
    # Scores that would otherwise pass for a genuine person's, and pull it back.
    for score in np.random.default_rng(0).normal([-6, -1], 1, (200, 2)).ravel():
        threshold.observe(0, score)
        unanswered.observe(0, score)
    assert threshold.log_odds < unanswered.log_odds - 1


def slide(crowd, far=1.0, steps=1500):
    """From person 0 to a stranger, or past them. Yields the share of the way, and a sample."""
    for share in np.linspace(0, far, int(steps * far)):
        yield share, crowd.samples(0, 1)[0] + share * (crowd.centres[9] - crowd.centres[0])


def moved(verifier, crowd):
    """How far along that way the furthest tenth of what is remembered of person 0 lies."""
    way = crowd.centres[9] - crowd.centres[0]
    along = (verifier.memory.genuine_values(0) - crowd.centres[0]) @ way / (way @ way)
    return np.quantile(along, 0.9)


def test_a_slide_raises_an_alarm_before_the_stranger_is_let_in():
    crowd = Crowd(12, drift=0)
    verifier = crowd.verifier(6)
    assert any(verifier.check(0, values).alarm for _, values in slide(crowd, steps=200))
    assert accepted(verifier, 0, crowd.samples(9, 50)) < 0.3


def test_however_long_a_slide_goes_on_the_person_moves_only_so_far(monkeypatch):
    def after_a_long_slide():
        crowd = Crowd(12, drift=0)
        verifier = crowd.verifier(3, trees=10)
        for _, values in slide(crowd, far=3, steps=1000):
            verifier.check(0, values)
        return moved(verifier, crowd)

    bounded = after_a_long_slide()
    monkeypatch.setattr("rlgui.verify.default.anchor.LIMIT", np.inf)
    assert bounded < 1.2 < 2 < after_a_long_slide()


def test_an_operator_who_refuses_a_slide_ends_it_and_keeps_their_standing():
    crowd = Crowd(12, drift=0)
    verifier, unattended = crowd.verifier(6), Crowd(12, drift=0).verifier(6)
    for at, (share, values) in enumerate(slide(crowd)):
        unattended.check(0, values)
        if verifier.check(0, values).urgent and at % 5 == 0:
            verifier.learn(0, values, share < 0.3, operator="careful")
    assert moved(verifier, crowd) < moved(unattended, crowd) / 2
    assert accepted(verifier, 0, crowd.samples(0, 50)) > 0.9
    assert verifier.reliability.standing("careful").error_rate == 0


def test_expected_rates_are_within_a_factor_of_two_or_not_given():
    crowd, strictnesses = Crowd(30, drift=0), np.arange(-4.0, 5)
    verifier, claims = crowd.verifier(12, trees=10), list(crowd.claims(12, 2400))
    assert np.isnan(verifier.expected_errors(strictnesses)).all()
    for claim in claims[:1000]:
        verifier.check(*claim[:2])
    assert np.isnan(verifier.expected_errors(strictnesses)).all()
    for claim in claims[1000:1200]:
        verifier.check(*claim[:2])
        verifier.learn(*claim)
    expected = verifier.expected_errors(strictnesses)
    taken = np.array([verifier.check(*claim[:2]).margin for claim in claims[1200:]])
    taken, genuine = taken < -strictnesses[:, None], np.array([claim[2] for claim in claims[1200:]])
    ratios = np.array([taken[:, ~genuine].mean(1), 1 - taken[:, genuine].mean(1)]) / expected
    assert np.isfinite(ratios).any(1).all()
    assert 0.5 < np.nanmin(ratios) <= np.nanmax(ratios) < 2
