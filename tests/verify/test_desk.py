"""What a real desk brings: nonsense, copies, nobody answering, no impostors, strangers."""

import numpy as np
import pytest
from helpers import CPU, Crowd, fingerprint
from hypothesis import given
from hypothesis import strategies as st

from rlgui.protocol.profile import Profile
from rlgui.protocol.verify.constants import Constants
from rlgui.protocol.verify.flags import Flag
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.verify.outcomes import Answered, Claim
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
    before = verifier.records[0].values.copy(), verifier.assess(0, own).score
    for row in (0 * own, 0 * own + 12, 0 * own + 1e30, 1000 * own, own / 1000, -own):
        found = verifier.check(Claim(0, row))
        assert (found.accepted, found.flag) == (False, Flag.NONSENSE)
    assert np.array_equal(verifier.records[0].values, before[0])
    assert verifier.assess(0, own).score == before[1]


def test_a_few_rows_of_nonsense_in_an_enrolment_do_not_blind_the_check():
    rng, samples = np.random.default_rng(0), timings().samples(0, 20)
    samples[:3] = rng.uniform(0, 1e-3, (3, 12))
    ranges = Ranges.empty(12).including(np.vstack([samples, np.zeros((100, 12))]))
    assert [ranges.nonsense(row) for row in (np.zeros(12), *samples[2:4])] == [True, True, False]


def test_strangers_are_not_nonsense():
    crowd = timings(30)
    verifier = crowd.verifier(2, trees=8)
    assert not any(verifier.check(Claim(0, crowd.samples(at, 1)[0])).flag for at in range(30))


@given(st.floats(1e-6, 1e6), st.integers(0, 100))
def test_what_counts_as_nonsense_does_not_depend_on_the_unit(unit, seed):
    rows = unit * np.random.default_rng(seed).lognormal(0, 0.3, (30, 8))
    ranges = Ranges.empty(8).including(rows[:20])
    assert not any(map(ranges.nonsense, rows[20:]))
    assert not ranges.out_of_scale(rows[20:])
    assert all(map(ranges.nonsense, 1000 * rows[20:]))
    assert list(ranges.out_of_scale(rows[20:] * np.r_[1000, np.ones(7)])) == [0]


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_copies_are_rejected_and_teach_nothing(jitter):
    crowd = timings()
    verifier, sample = crowd.verifier(5, trees=8), crowd.centres[0]
    assert verifier.check(Claim(0, sample)).accepted
    before = fingerprint(verifier.records[0])
    copies = [verifier.check(Claim(0, sample + crowd.rng.normal(0, jitter, 12))) for _ in range(50)]
    assert {(each.flag, each.accepted) for each in copies} == {(Flag.COPY, False)}
    assert fingerprint(verifier.records[0]) == before


@pytest.mark.parametrize(
    ("copies", "expected"), [(Copies.FLAG, (Flag.COPY, True)), (Copies.ALLOW, (None, True))]
)
def test_the_setting_decides_what_becomes_of_a_copy_of_the_enrolment(copies, expected):
    verifier = timings().verifier(5, trees=8, copies=copies)
    found = verifier.check(Claim(0, verifier.records[0].references[0]))
    assert (found.flag, found.accepted) == expected


def test_one_sample_against_several_names_is_no_replay():
    crowd, right = timings(), []
    verifier = crowd.verifier(6, trees=8)
    for at in range(60):
        sample = crowd.samples(at % 6, 1)[0]
        found = [verifier.check(Claim(person, sample)) for person in range(6)]
        assert not any(each.flag for each in found)
        right.append(found[at % 6].accepted)
    assert np.mean(right) > 0.9


def test_enrolling_anew_does_not_let_old_samples_be_replayed():
    crowd = timings()
    verifier, sample = crowd.verifier(5, trees=8), crowd.samples(0, 1)[0]
    verifier.check(Claim(0, sample))
    list(verifier.enrol({0: crowd.samples(0, 20)}))
    assert verifier.check(Claim(0, sample)).flag == Flag.COPY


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
        if (found := verifier.check(Claim(person, values))).margin > -1.5:
            verifier.learn(Answered(found.claim, True, operator="careful"))
    burst = [verifier.assess(at % 12, crowd.samples(12 + at % 28, 1)[0]) for at in range(300)]
    assert np.mean([each.accepted for each in burst]) < 0.1


def test_with_no_answers_people_who_drift_are_followed():
    crowd = Crowd(20, drift=1.0)
    verifier, frozen = (Crowd(20).verifier(12, trees=10) for _ in range(2))
    crowd.rng = np.random.default_rng(1)
    claims = list(crowd.claims(12, 2000))
    right = [verifier.check(Claim(*claim[:2])).accepted == claim[2] for claim in claims][-500:]
    unlearned = [frozen.assess(*claim[:2]).accepted == claim[2] for claim in claims[-500:]]
    assert np.mean(right) > max(0.93, np.mean(unlearned) + 0.02)


def test_with_no_answers_identification_names_few_strangers():
    crowd = Crowd(30, width=20, drift=0.3)
    verifier, known, strangers = crowd.verifier(15, trees=10, identify=True), [], []
    for at in range(900):
        found = verifier.check(Claim(None, crowd.samples(at % 30, 1, at / 900)[0]))
        if at % 30 < 15:
            known.append(found.accepted and found.person == at % 30)
        else:
            strangers.append(found.accepted)
    assert np.mean(known) > 0.8
    assert np.mean(strangers) < 0.15


def test_expected_rates_are_within_a_factor_of_two_or_not_given():
    crowd, strictnesses = Crowd(30, drift=0), np.arange(-8.0, 9, 2)
    verifier, claims = crowd.verifier(12, trees=10), list(crowd.claims(12, 2400))
    assert np.isnan(verifier.expected_errors(strictnesses)).all()
    for claim in claims[:1200]:
        verifier.check(Claim(*claim[:2]))
    expected = verifier.expected_errors(strictnesses)
    taken = np.array([verifier.check(Claim(*claim[:2])).margin for claim in claims[1200:]])
    taken, genuine = taken < -strictnesses[:, None], np.array([claim[2] for claim in claims[1200:]])
    ratios = np.array([taken[:, ~genuine].mean(1), 1 - taken[:, genuine].mean(1)]) / expected
    assert np.isfinite(ratios).any(1).all()
    assert 0.5 < np.nanmin(ratios) <= np.nanmax(ratios) < 2


def test_a_stranger_who_went_unnamed_is_less_likely_to_be_named_later():
    def named(**constants):
        crowd = Crowd(20, width=20, drift=0)
        crowd.centres[10:] = crowd.centres[:10] + crowd.rng.normal(0, 1.3, (10, 20))
        verifier = crowd.verifier(10, trees=10, identify=True, constants=Constants(**constants))
        samples = (crowd.samples(at % 20, 1)[0] for at in range(800))
        accepted = np.reshape([verifier.check(Claim(None, s)).accepted for s in samples], (-1, 20))
        return accepted[20:, :10].mean(), accepted[20:, 10:].mean()

    (enrolled, strangers), (_, unsuspected) = named(), named(suspicion_weight=0)
    assert enrolled > 0.85
    assert strangers < 0.7 * unsuspected
