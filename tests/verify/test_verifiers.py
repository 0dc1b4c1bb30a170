"""That both profiles verify and learn, on simulated people."""

import math

import numpy as np
import pytest
from helpers import CPU, Crowd, fingerprint
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rlgui.dqn.replay import Transitions
from rlgui.protocol.verify.constants import Constants
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.settings import Settings
from rlgui.store.packing import pack, unpack
from rlgui.verify.default.pretraining import pretrain
from rlgui.verify.default.verifier import DefaultVerifier
from rlgui.verify.gate import Gate
from rlgui.verify.outcomes import Answered, Claim
from rlgui.verify.profiles import new_verifier
from rlgui.verify.records import Role
from rlgui.verify.trees.forest import GENUINE

both_profiles = pytest.mark.parametrize("profile", ["default", "paper"])


def error_rates(verifier, claims, budget=0.1):
    """False rejects and false accepts, of the decisions made before any answer."""
    gate, wrong = Gate(budget), {True: [], False: []}
    for person, values, genuine in claims:
        assessment = verifier.check(Claim(person, values))
        wrong[genuine].append(assessment.accepted != genuine)
        if gate.consider(assessment.uncertainty, assessment.worth_asking):
            verifier.learn(Answered(assessment.claim, genuine))
    return np.mean(wrong[True]), np.mean(wrong[False])


def drift_error(count=2000, budget=0.1, seed=0, **settings):
    crowd = Crowd(drift=1.5, seed=seed)
    return np.mean(error_rates(crowd.verifier(5, **settings), crowd.claims(5, count), budget))


def test_the_dqns_edits_beat_none_and_random_ones():
    errors = {p: drift_error(edits_only=True, policy=p) for p in ("none", "random", "rule", "dqn")}
    assert errors["dqn"] < 0.7 * min(errors["none"], errors["random"])
    assert errors["dqn"] < errors["rule"] + 0.02


def test_refresh_and_fusion_beat_edits_alone():
    whole, edits = (sum(drift_error(seed=s, edits_only=e) for s in range(3)) for e in (False, True))
    assert whole < 0.7 * edits


def test_the_papers_rnn_learns_to_read_the_answer_from_the_node_matrix():
    crowd = Crowd()
    verifier = crowd.verifier(2, profile="paper")
    learner, stranger = verifier.learner, crowd.samples(5, 8)

    def states(values, genuine):
        return verifier._states(verifier.assess(0, values), genuine)

    actions = np.arange(30) % len(Edit)
    for values in stranger[:6]:
        for genuine, best in ((True, Edit.INCREASE), (False, Edit.DECREASE)):
            seen = states(values, genuine)
            learner.replay.add(
                Transitions(seen, actions, 1.0 * (actions == best), seen, np.ones(30))
            )
    losses = [learner.update() for _ in range(600)]
    assert np.mean(losses[-50:]) < 0.5 * np.mean(losses[:10])
    yes, no = (learner.q_values(states(stranger[7], genuine)).mean(0) for genuine in (True, False))
    assert yes[Edit.INCREASE] > no[Edit.INCREASE]
    assert no[Edit.DECREASE] > yes[Edit.DECREASE]


def favourite(verifier, crowd, genuine):
    """The edit with the best mean Q-value, for samples on which the forest is wrong."""
    samples = crowd.samples(1 if genuine else 0, 10)
    plans = [verifier.preview(verifier.assess(0, values), genuine) for values in samples]
    return Edit(np.mean([plan.q_values.mean(0) for plan in plans], axis=0).argmax())


def test_the_shipped_dqn_is_useful_from_the_first_answer():
    crowd = Crowd()
    verifier = crowd.verifier(5)
    assert favourite(verifier, crowd, genuine=True) == Edit.INCREASE
    assert favourite(verifier, crowd, genuine=False) == Edit.DECREASE


def test_an_untrained_dqn_learns_which_edit_pays():
    def reward(weights):
        crowd = Crowd()
        verifier = DefaultVerifier(crowd.width, Settings(edits_only=True), CPU, pretrained=False)
        if weights:
            verifier.learner.load_weights(weights)
        list(verifier.enrol({person: crowd.samples(person, 40) for person in range(5)}))
        answers = [Answered(Claim(who, row), yes) for who, row, yes in crowd.claims(5, 20)]
        return np.mean([verifier.learn(answer).rewards.mean() for answer in answers])

    assert reward(pretrain(streams=2, claims=1000).weights()) > max(2 * reward(None), 0.05)


@pytest.mark.parametrize(("profile", "limit"), [("default", 0.1), ("paper", 0.4)])
@pytest.mark.parametrize("enrolled", [1, 2])
def test_one_or_two_people_are_enough(profile, limit, enrolled):
    crowds = [Crowd(drift=0.3, seed=seed) for seed in range(4)]
    rates = [
        error_rates(c.verifier(enrolled, profile=profile), c.claims(enrolled, 400)) for c in crowds
    ]
    assert np.mean(rates) < limit


def test_rare_impostors_are_still_caught():
    crowd = Crowd(people=12)
    assert max(error_rates(crowd.verifier(8), crowd.claims(8, 3000, false_share=0.05))) < 0.1


@pytest.mark.parametrize("enrolled", [1, 5])
def test_a_stranger_who_was_turned_away_can_be_enrolled(enrolled):
    rates = []
    # One run alone swings with the processor's rounding.
    for crowd in (Crowd(drift=0, seed=seed) for seed in range(4)):
        verifier = crowd.verifier(enrolled)
        error_rates(verifier, crowd.claims(enrolled, 600))
        list(verifier.enrol({7: crowd.samples(7, 30)}))
        claims = [(7, crowd.samples(actual, 1)[0], actual == 7) for actual in (7, 0, 7, 6) * 75]
        rates.append(error_rates(verifier, claims))
    assert max(np.mean(rates, axis=0)) < 0.15


def test_answers_keep_a_persistent_impostor_from_being_learned():
    crowd = Crowd(drift=0)
    verifier = crowd.verifier(5)
    error_rates(
        verifier, [(0, crowd.centres[0], True), *((0, v, False) for v in crowd.samples(6, 400))]
    )
    assert np.mean([verifier.assess(0, values).accepted for values in crowd.samples(6, 100)]) < 0.1


def test_a_no_takes_a_self_accepted_sample_out_of_memory():
    crowd = Crowd()
    verifier, values = crowd.verifier(5), crowd.centres[0]
    record, found = verifier.records[0], verifier.check(Claim(0, values))
    assert len(record.references) == 41
    verifier.learn(Answered(found.claim, genuine=False, prompted=False))
    assert len(record.references) == 40
    assert np.array_equal(record.values[record.roles == Role.IMPOSTOR], [values])


@both_profiles
def test_looking_changes_nothing(profile):
    crowd = Crowd()
    verifier = crowd.verifier(3, profile=profile)
    before = fingerprint(verifier)
    assessment = verifier.assess(0, crowd.centres[1])
    yes, no = (verifier.preview(assessment, genuine) for genuine in (True, False))
    assert not np.array_equal(yes.q_values, no.q_values)
    assert fingerprint(verifier) == before


@both_profiles
def test_an_answer_trains_the_dqn_on_a_transition_from_each_tree(profile):
    crowd = Crowd()
    verifier = crowd.verifier(3, profile=profile)
    found = verifier.check(Claim(0, crowd.centres[1]))
    preview = verifier.preview(found, genuine=True)
    update = verifier.learn(Answered(found.claim, genuine=True))
    assert np.array_equal(update.plan.q_values, preview.q_values)
    assert (len(verifier.learner.replay), verifier.learner.updates) == (30, 1)
    assert update.score_after == verifier.assess(0, crowd.centres[1]).score != update.score_before


def test_the_paper_score_is_equations_1_to_4_walked_node_by_node():
    crowd = Crowd()
    verifier = crowd.verifier(2, profile="paper")
    forest, held, values = verifier.forests[0], verifier.classifiers[0], crowd.samples(0, 1)[0]
    point, total = (values - held.low) / held.span, 0
    for tree in range(30):
        node = 1
        for _ in range(8):
            node = 2 * node + int(point[forest.feature[tree, node]] > forest.split[tree, node])
        gap = held.moments.mean[tree] - forest.mass[tree, node, GENUINE] * 2**8
        total += 1 - 1 / (1 + math.exp(3**0.5 * gap / (math.pi * held.moments.deviation[tree])))
    assert verifier.assess(0, values).score == pytest.approx(total / 30)


def test_the_paper_refresh_blends_a_window_of_accepted_samples():
    crowd = Crowd()
    verifier = crowd.verifier(2, profile="paper", refresh_window=2, refresh_weight=0.25)
    forest, assessment = verifier.forests[0], verifier.assess(0, crowd.centres[0])
    before = forest.mass[0, :, GENUINE].copy()
    verifier.observe(assessment)
    assert np.array_equal(forest.mass[0, :, GENUINE], before)
    verifier.observe(assessment)
    expected = 0.75 * before
    expected[forest.paths(assessment.leaves)[0]] += 0.25 * 40
    assert forest.mass[0, :, GENUINE] == pytest.approx(expected)


def test_units_do_not_matter():
    scores = []
    for scale in (1, np.geomspace(2.0**-10, 2.0**12, 12)):
        crowd, verifier = Crowd(), new_verifier(12, Settings(), CPU)
        list(verifier.enrol({person: crowd.samples(person, 30) * scale for person in range(5)}))
        scores.append([verifier.assess(0, values * scale).score for values in crowd.samples(0, 20)])
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


numbers = st.floats(-1e30, 1e30) | st.sampled_from([0.0, 1.0])


@both_profiles
@given(arrays(float, (2, 5, 3), elements=numbers), arrays(float, 3, elements=numbers))
def test_any_finite_numbers_give_a_finite_score(profile, people, values):
    verifier = new_verifier(3, Settings(profile=profile, trees=3), CPU)
    list(verifier.enrol(dict(enumerate(people))))
    update = verifier.learn(Answered(Claim(0, values), genuine=True))
    assert 0 <= update.score_before <= 1
    assert 0 <= update.score_after <= 1
    assert math.isfinite(update.loss)


@both_profiles
def test_a_restored_model_goes_on_exactly_as_the_saved_one(profile):
    crowd = Crowd()
    verifier, claims = crowd.verifier(5, profile=profile, trees=8), list(crowd.claims(5, 300))
    error_rates(verifier, claims[:200])
    restored = new_verifier(crowd.width, verifier.settings, CPU)
    restored.restore(unpack(pack(verifier.state())))
    assert error_rates(restored, claims[200:]) == error_rates(verifier, claims[200:])
    assert fingerprint(restored) == fingerprint(verifier)


def test_the_order_of_enrolment_does_not_matter():
    crowd = Crowd(20, drift=0)
    people, claims = {at: crowd.samples(at, 15) for at in range(10)}, list(crowd.claims(10, 400))
    margins = []
    for batches in ([people], [{at: people[at]} for at in reversed(people)]):
        verifier = new_verifier(crowd.width, Settings(), CPU)
        for batch in batches:
            list(verifier.enrol(batch))
        margins.append(np.array([verifier.assess(*claim[:2]).margin for claim in claims]))
    assert np.corrcoef(*margins)[0, 1] > 0.99
    assert np.mean((margins[0] < 0) != (margins[1] < 0)) < 0.02


def test_a_record_is_bounded_and_false_claims_push_out_no_reference():
    crowd, constants = Crowd(30, drift=0), Constants(references=50, unlearned=10, answered=5)
    verifier = crowd.verifier(5, trees=4, constants=constants)
    error_rates(verifier, ((0, crowd.samples(at % 30, 1)[0], at % 30 == 0) for at in range(900)))
    counts = np.bincount(verifier.records[0].roles, minlength=len(Role))
    assert counts[Role.ENROLLED] == 40
    assert (counts <= [50, 5, 50, 11, 11, 5]).all()
