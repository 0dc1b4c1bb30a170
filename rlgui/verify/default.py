"""The default profile: cohort forests, one DQN for all trees, refresh and fusion."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.resources import files

import numpy as np
import torch
from scipy.special import expit, logit

from rlgui.arrays import Floats, Ints, State
from rlgui.dqn.learner import Learner
from rlgui.dqn.replay import Transitions
from rlgui.verify import default_agent
from rlgui.verify.cohort import Cohort, impostor_share, tree_outputs
from rlgui.verify.edits import add_mass, move_terminals
from rlgui.verify.memory import Shelf
from rlgui.verify.networks import summary_network
from rlgui.verify.outcomes import Assessment
from rlgui.verify.settings import Settings
from rlgui.verify.threshold import Threshold, calibrate
from rlgui.verify.verifier import Verifier

PRETRAINED = files("rlgui.verify") / "pretrained.npz"

# Margins from the threshold, in log odds, past which a sample is trusted without an answer.
_SURELY_GENUINE = 1.0
_SURELY_IMPOSTOR = 1.5
# Scores are squashed log odds; this keeps them from crowding at 0 and 1.
_TEMPERATURE = 2.0
# A space fitted on fewer people than this is refitted whenever their number has doubled.
_SETTLED_PEOPLE = 16


@dataclass
class _Progress:
    """One person's latest answers, newest first, and their place in the refresh cycle."""

    recent_values: Floats
    recent_genuine: Floats
    new_samples: int = 0
    oldest_tree: int = 0


class DefaultVerifier(Verifier):
    def __init__(
        self, width: int, settings: Settings, device: torch.device, pretrained: bool = True
    ) -> None:
        size = default_agent.STATE_SIZE
        learner = Learner(
            lambda: summary_network(size), (size,), settings.default_dqn, device, settings.seed
        )
        if pretrained:
            with PRETRAINED.open("rb") as file:
                learner.load_weights(dict(np.load(file, allow_pickle=False)))
        super().__init__(settings, learner)
        self.cohort = Cohort(width, settings, self._rng)
        self.memory, self.forests = self.cohort.memory, self.cohort.forests
        self.threshold = Threshold()
        self._progress: dict[int, _Progress] = {}
        self._fitted_people = 0

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        total = len(self.forests) + len(people)
        if total >= 2 * self._fitted_people and self._fitted_people < _SETTLED_PEOPLE:
            everyone = [*map(self.memory.genuine_values, self.forests), *people.values()]
            self.cohort.fit_space(everyone)
            self._fitted_people = total
            if not self.settings.edits_only:
                self.threshold.log_odds = calibrate(everyone, self.settings, self._rng)
                self.threshold.answers = 0
            for person in self.forests:
                self.forests[person] = self.cohort.grow(person, self.settings.trees)
        self.cohort.remember(people)
        for done, person in enumerate(people, 1):
            self.cohort.plant(person)
            self._progress[person] = _Progress(people[person][:0], np.zeros(0))
            yield done / len(people)

    def assess(self, person: int, values: Floats) -> Assessment:
        point = self.cohort.space.project(values)
        leaves = self.forests[person].leaves(point)
        outputs = tree_outputs(self.forests[person], leaves)
        # Rounding can carry the output of a very heavy node to exactly 0 or 1.
        score = min(max(float(outputs.mean()), 1e-6), 1 - 1e-6)
        if self.settings.edits_only:
            return Assessment(person, values, point, leaves, outputs, score, 0.5, -abs(score - 0.5))
        log_odds = self.cohort.fused_log_odds(person, point, score)
        score = float(expit(log_odds / _TEMPERATURE))
        threshold = float(expit(self.threshold.log_odds / _TEMPERATURE))
        uncertainty = -abs(log_odds - self.threshold.log_odds)
        return Assessment(person, values, point, leaves, outputs, score, threshold, uncertainty)

    def observe(self, assessment: Assessment) -> None:
        if self.settings.edits_only:
            return
        self.threshold.observe(not assessment.accepted)
        margin = -assessment.uncertainty
        if assessment.accepted:
            if margin > _SURELY_GENUINE:
                self._remember(assessment, Shelf.GENUINE)
        elif margin > _SURELY_IMPOSTOR and not self.cohort.resembles_someone(assessment.point):
            self.memory.add(assessment.person, Shelf.SUSPECTS, assessment.values, assessment.point)

    def node_outputs(self, person: int, tree: int) -> Floats:
        return impostor_share(self.forests[person].mass[tree])

    def tree_threshold(self, person: int) -> float:
        return 0.5

    def _states(self, assessment: Assessment, genuine: bool) -> Floats:
        forest = self.forests[assessment.person]
        recent = self._recent(assessment, genuine)
        return default_agent.states(forest, recent, self.settings)

    def _edit(
        self, assessment: Assessment, genuine: bool, states: Floats, actions: Ints, edits: Ints
    ) -> Floats:
        forest, progress = self.forests[assessment.person], self._progress[assessment.person]
        recent = self._recent(assessment, genuine)
        loss_before = default_agent.losses(forest, recent)
        add_mass(forest, assessment.leaves, edits, self.settings.mass_step)
        move_terminals(forest, assessment.leaves, edits)
        rewards = loss_before - default_agent.losses(forest, recent)
        next_states = default_agent.states(forest, recent, self.settings)
        self.learner.replay.add(Transitions.ongoing(states, actions, rewards, next_states))

        keep = default_agent.RECENT_ANSWERS
        progress.recent_values = np.vstack([assessment.values, progress.recent_values])[:keep]
        progress.recent_genuine = recent.genuine[:keep]
        return rewards

    def _recent(self, assessment: Assessment, genuine: bool) -> default_agent.Answers:
        progress = self._progress[assessment.person]
        points = self.cohort.space.project(progress.recent_values)
        leaves = np.vstack([assessment.leaves, self.forests[assessment.person].leaves(points)])
        return default_agent.Answers(leaves, np.append(float(genuine), progress.recent_genuine))

    def _absorb(self, assessment: Assessment, genuine: bool, prompted: bool) -> None:
        if self.settings.edits_only:
            return
        # Rows that the operator picks out are mostly errors, and would drag the threshold.
        if prompted:
            self.threshold.follow(float(logit(assessment.score)) * _TEMPERATURE, genuine)
        self.memory.discard(assessment.person, assessment.values)
        self._remember(assessment, Shelf.GENUINE if genuine else Shelf.IMPOSTORS)

    def _remember(self, assessment: Assessment, shelf: Shelf) -> None:
        """Shelve a sample, and every so often regrow the person's oldest trees from memory."""
        person, settings = assessment.person, self.settings
        self.memory.add(person, shelf, assessment.values, assessment.point)
        progress = self._progress[person]
        progress.new_samples += 1
        if progress.new_samples % settings.regrow_every == 0:
            count = min(settings.regrow_trees, settings.trees)
            trees = (progress.oldest_tree + np.arange(count)) % settings.trees
            self.forests[person].replace(trees, self.cohort.grow(person, count))
            progress.oldest_tree += count

    def state(self) -> State:
        return super().state() | {
            "cohort": self.cohort.state(),
            "threshold": asdict(self.threshold),
            "progress": {str(person): vars(held) for person, held in self._progress.items()},
            "fitted_people": self._fitted_people,
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self.cohort.restore(state["cohort"])
        self.threshold = Threshold(**state["threshold"])
        self._progress = {
            person: _Progress(**state["progress"][str(person)]) for person in self.forests
        }
        self._fitted_people = state["fitted_people"]
