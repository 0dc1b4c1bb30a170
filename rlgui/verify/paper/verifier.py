"""The paper profile: RLTIR as published, with one-class random space trees."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from rlgui.arrays import Floats, Ints, State
from rlgui.dqn.learner import Learner
from rlgui.dqn.replay import Transitions
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.settings import EditPolicy, Settings
from rlgui.verify.networks import NodeMatrixNetwork
from rlgui.verify.outcomes import Assessment, Claim, Feedback
from rlgui.verify.paper import equations
from rlgui.verify.paper.equations import Welford
from rlgui.verify.paper.node_matrix import COLUMNS, ROWS, node_matrices
from rlgui.verify.records import Role
from rlgui.verify.trees.edits import move_terminals, shift_density
from rlgui.verify.trees.forest import GENUINE, IMPOSTOR, Forest
from rlgui.verify.trees.growth import grow_random_space_trees
from rlgui.verify.verifier import BaseVerifier

# Other people make up a fifth of a person's training set.
_OTHERS_PER_SAMPLE = 0.25
_ONE_CLASS_QUANTILE = 0.9


@dataclass
class _Classifier:
    """It says what the paper keeps for a person besides the trees."""

    low: Floats
    span: Floats
    feedback: Floats  # (trees, nodes, 2): p and n
    moments: Welford
    threshold: float
    window: Ints  # the leaves of the samples accepted since the last refresh
    own: Ints  # the leaves of the threshold's samples: the person's,
    foreign: Ints  # and other people's, confirmed impostors included

    def outputs(self, density: Floats) -> Floats:
        moments = self.moments
        return equations.tree_negative_probability(density, moments.mean, moments.deviation)

    def set_threshold(self, forest: Forest) -> None:
        genuine, impostor = (
            equations.negative_probability(self.outputs(density))
            for density in _training_densities(forest, self.own, self.foreign)
        )
        self.threshold = _best_threshold(genuine, impostor)


class PaperVerifier(BaseVerifier):
    def __init__(self, width: int, settings: Settings, device: torch.device) -> None:
        learner = Learner(
            lambda: NodeMatrixNetwork(COLUMNS, settings.paper_dqn.hidden),
            (ROWS, COLUMNS),
            settings.paper_dqn,
            device,
            settings.seed,
        )
        super().__init__(width, settings, learner)
        self.forests: dict[int, Forest] = {}
        self.classifiers: dict[int, _Classifier] = {}
        self._width = width

    def _enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        for done, (person, samples) in enumerate(people.items(), 1):
            self._build(person, samples, self._draw_others(person, len(samples)))
            yield done / len(people)

    def _draw_others(self, person: int, samples: int) -> Floats:
        others = [other for other in self.records if other != person]
        count = max(round(samples * _OTHERS_PER_SAMPLE), 2) if others else 0
        drawn = [
            self._rng.choice(self.records[other].references)
            for other in self._rng.choice(others, count)
        ]
        return np.reshape(drawn, (count, self._width))

    def _build(self, person: int, samples: Floats, others: Floats) -> None:
        settings = self.settings
        forest = Forest.unsplit(settings.trees, settings.max_depth, settings.paper_terminal_depth)
        grow_random_space_trees(forest, self._width, self._rng)
        low, span = samples.min(0), np.ptp(samples, axis=0)
        span = np.where(span > 1e-100, span, 1.0)
        own, foreign = (forest.leaves((rows - low) / span) for rows in (samples, others))
        forest.mass[..., GENUINE] = forest.visits(own)
        feedback = np.stack([forest.visits(own), forest.visits(foreign)], -1)
        self._decrease(forest, foreign)

        moments = Welford.of(np.concatenate(_training_densities(forest, own, foreign)))
        classifier = _Classifier(low, span, feedback, moments, 0.5, own[:0], own, foreign)
        classifier.set_threshold(forest)
        self.forests[person], self.classifiers[person] = forest, classifier

    def _decrease(self, forest: Forest, impostors: Ints) -> None:
        """Section II has feedback in training too, and an impostor's is a decrease."""
        decrease = np.full(self.settings.trees, Edit.DECREASE.value)
        shift_density(forest, impostors, decrease, self.settings.density_step)

    def _assess(self, person: int, claim: Claim) -> Assessment:
        forest, classifier = self.forests[person], self.classifiers[person]
        point = (claim.values - classifier.low) / classifier.span
        leaves = forest.leaves(point)
        outputs = classifier.outputs(_density(forest, leaves))
        positive, negative = classifier.feedback[forest.trees, forest.terminals(leaves)].T
        doubt = equations.uncertainty(equations.tree_uncertainty(outputs, positive, negative))
        score = float(equations.negative_probability(outputs))
        return Assessment(person, claim, point, leaves, outputs, score, classifier.threshold, doubt)

    def observe(self, assessment: Assessment) -> None:
        if self.settings.edits_only or not assessment.accepted:
            return
        forest, classifier = self.forests[assessment.person], self.classifiers[assessment.person]
        classifier.moments.add(_density(forest, assessment.leaves))
        classifier.window = np.vstack([classifier.window, assessment.leaves])
        if len(classifier.window) >= self.settings.refresh_window:
            self._refresh(forest, classifier)

    def _refresh(self, forest: Forest, classifier: _Classifier) -> None:
        """Blend in the counts that training on the window would give, impostors and all."""
        instances, window = forest.mass[..., GENUINE], classifier.window
        before = instances.copy()
        instances[:] = forest.visits(window) * len(classifier.own) / len(window)
        self._decrease(forest, classifier.foreign)
        instances += (1 - self.settings.refresh_weight) * (before - instances)
        # The threshold is fitted on these, so they must age as the counts do.
        replaced = min(round(self.settings.refresh_weight * len(classifier.own)), len(window))
        classifier.own = np.vstack([classifier.own[replaced:], window[len(window) - replaced :]])
        classifier.window = window[:0]
        classifier.set_threshold(forest)

    def forest(self, person: int) -> Forest:
        return self.forests[person]

    def node_outputs(self, person: int, tree: int) -> Floats:
        instances = self.forests[person].mass[tree, :, GENUINE]
        depths = np.log2(np.arange(len(instances)).clip(1)).astype(np.intp)
        moments = self.classifiers[person].moments
        return equations.tree_negative_probability(
            equations.density(instances, depths), moments.mean[tree], moments.deviation[tree]
        )

    def tree_threshold(self, person: int) -> float:
        return self.classifiers[person].threshold

    def _states(self, assessment: Assessment, genuine: bool) -> Floats:
        feedback = self._feedback_with(assessment, genuine)
        forest = self.forests[assessment.person]
        return node_matrices(forest, feedback, assessment.leaves, self._width)

    def _feedback_with(self, assessment: Assessment, genuine: bool) -> Floats:
        forest = self.forests[assessment.person]
        feedback = self.classifiers[assessment.person].feedback.copy()
        side = GENUINE if genuine else IMPOSTOR
        feedback[forest.trees[:, None], forest.paths(assessment.leaves), side] += 1
        return feedback

    def _edit(self, feedback: Feedback, states: Floats, actions: Ints, edits: Ints) -> Floats:
        assessment, genuine = feedback.assessment, feedback.answered.genuine
        forest, classifier = self.forests[assessment.person], self.classifiers[assessment.person]
        classifier.feedback = self._feedback_with(assessment, genuine)
        shift_density(forest, assessment.leaves, edits, self.settings.density_step)
        move_terminals(forest, assessment.leaves, edits)

        after = self.assess(assessment.person, assessment.claim.values)
        trees_right = (after.tree_outputs < after.threshold) == genuine
        weight = self.settings.global_reward_weight
        rewards = equations.reward(after.accepted == genuine, trees_right, weight)
        next_states = node_matrices(forest, classifier.feedback, assessment.leaves, self._width)
        self.learner.replay.add(Transitions.ongoing(states, actions, rewards, next_states))
        return rewards

    def _absorb(self, feedback: Feedback) -> None:
        assessment, genuine = feedback.assessment, feedback.answered.genuine
        classifier = self.classifiers[assessment.person]
        if self.settings.policy != EditPolicy.NONE:
            if not genuine:
                latest = np.vstack([classifier.foreign, assessment.leaves])
                classifier.foreign = latest[-len(classifier.own) :]
            # Edits shift every score; a threshold left behind would soon accept half the impostors.
            classifier.set_threshold(self.forests[assessment.person])
        if genuine:  # in this profile, references only feed the prompt card and newcomers
            record = self.records[assessment.person]
            record.roles[record.rows_of(feedback.answered.samples)] = Role.CONFIRMED

    def state(self) -> State:
        classifiers = {
            str(person): vars(held) | {"moments": vars(held.moments)}
            for person, held in self.classifiers.items()
        }
        forests = {str(person): forest.state() for person, forest in self.forests.items()}
        return super().state() | {"classifiers": classifiers, "forests": forests}

    def restore(self, state: State) -> None:
        super().restore(state)
        for person in self.records:
            self.forests[person] = Forest(**state["forests"][str(person)])
            held = state["classifiers"][str(person)]
            self.classifiers[person] = _Classifier(**held | {"moments": Welford(**held["moments"])})


def _density(forest: Forest, leaves: Ints, less: int = 0) -> Floats:
    instances = forest.mass[forest.trees, forest.terminals(leaves), GENUINE]
    return equations.density(np.maximum(instances - less, 0), forest.depths(leaves))


def _training_densities(forest: Forest, own: Ints, foreign: Ints) -> tuple[Floats, Floats]:
    """A person's own sample is left out of its node's count, as a new sample would be."""
    return _density(forest, own, less=1), _density(forest, foreign)


def _best_threshold(genuine: Floats, impostor: Floats) -> float:
    """Returns the cut with the least sum of both error rates on the training set."""
    if not len(impostor):
        return float(np.quantile(genuine, _ONE_CLASS_QUANTILE)) + 1e-9
    scores = np.sort(np.concatenate([genuine, impostor]))
    cuts = (scores[1:] + scores[:-1]) / 2
    errors = np.searchsorted(np.sort(impostor), cuts) / len(impostor)
    errors -= np.searchsorted(np.sort(genuine), cuts) / len(genuine)
    return float(cuts[errors.argmin()])
