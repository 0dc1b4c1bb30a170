"""The loop that both profiles share: score, then turn an answer into edits (algorithm 2)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.dqn.learner import Learner
from rlgui.protocol.verify.cards import EditPlan
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.flags import Alarm, Flag
from rlgui.protocol.verify.settings import Copies, Policy, Settings
from rlgui.verify.memory import Memory
from rlgui.verify.outcomes import Assessment, Feedback, UpdateReport
from rlgui.verify.reliability import AnswerWeight, Reliability
from rlgui.verify.screen import Screen
from rlgui.verify.trees.edits import feasible
from rlgui.verify.trees.forest import Forest

_CANDIDATES = 3


class BaseVerifier(ABC):
    """People are known by number. Nothing here can be told the truth except through `learn`."""

    memory: Memory
    forests: dict[int, Forest]

    def __init__(self, width: int, settings: Settings, learner: Learner) -> None:
        self.settings = settings
        self.learner = learner
        self.reliability = Reliability()
        self.screen = Screen(width)
        self.strictness, self.copies = settings.strictness, settings.copies
        self._rng = np.random.default_rng([settings.seed, 1])

    @abstractmethod
    def _enrol(self, people: dict[int, Floats]) -> Iterator[float]: ...

    @abstractmethod
    def assess(self, person: int, values: Floats) -> Assessment:
        """Score a claim. Changes nothing."""

    @abstractmethod
    def observe(self, assessment: Assessment) -> None:
        """Learn what can be learned, without an answer, from a sample that was just scored."""

    @abstractmethod
    def node_outputs(self, person: int, tree: int) -> Floats:
        """What each node of a tree would put out if it were terminal."""

    @abstractmethod
    def tree_threshold(self, person: int) -> float:
        """The output from which a single tree counts as rejecting."""

    @abstractmethod
    def _states(self, assessment: Assessment, genuine: bool) -> Floats:
        """Each tree's state as the DQN sees it once this answer is given. Changes nothing."""

    @abstractmethod
    def _edit(self, told: Feedback, states: Floats, actions: Ints, edits: Ints) -> Floats:
        """Make the edits, store the transitions, and return each tree's reward."""

    @abstractmethod
    def _absorb(self, told: Feedback) -> None:
        """Learn from an answer in every way but the edits."""

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        """Add people, or start them over. The model is unusable until all shares are yielded."""
        self.screen.enrol(people.values())
        yield from self._enrol(people)

    def check(self, claimed: int | None, values: Floats) -> Assessment:
        """Score a sample as it arrives, and only then learn from it, unless it is flagged.

        With no claim, the likeliest person stands in for one.
        """
        if not (found := self.screened(claimed, values)).flag:
            self.observe(found)
        return found

    def screened(self, claimed: int | None, values: Floats) -> Assessment:
        """As `check`, but it only notes that the sample has been seen."""
        found = self.identify(values)[0] if claimed is None else self.assess(claimed, values)
        if self.screen.ranges.nonsense(values):
            return found._replace(flag=Flag.NONSENSE, score=1.0, alarm=None)
        copy = self.screen.seen_before(values) or self._nearly_a_copy(found)
        if copy and self.copies != Copies.ALLOW:
            score = 1.0 if self.copies == Copies.REJECT else found.score
            return found._replace(flag=Flag.COPY, score=score, alarm=Alarm.COPIES)
        return found

    def _nearly_a_copy(self, assessment: Assessment) -> bool:
        return False

    def identify(self, values: Floats, count: int = _CANDIDATES) -> list[Assessment]:
        """The likeliest people for a sample with no claim, best first. Changes nothing."""
        found = [self.assess(person, values) for person in self._shortlist(values, count)]
        return sorted(found, key=lambda each: each.score - each.threshold)[:count]

    def _shortlist(self, values: Floats, count: int) -> list[int]:
        return list(self.forests)

    def learn_name(
        self, person: int, values: Floats, mistaken_for: int, operator: str | None
    ) -> None:
        """After a No, take who it was instead. Someone new is enrolled on this one sample."""
        # Held as an impostor's as well, it would count against its owner.
        self.memory.discard(mistaken_for, values)
        if person in self.forests:
            self.learn(person, values, True, False, operator)
        else:
            list(self.enrol({person: values[None]}))

    def preview(self, assessment: Assessment, genuine: bool) -> EditPlan:
        """What an answer would lead to, exploration aside. Changes nothing."""
        if self.settings.policy != Policy.DQN:
            return EditPlan(self._fixed_actions(genuine), None)
        q_values = self.learner.q_values(self._states(assessment, genuine))
        return EditPlan(q_values.argmax(1), q_values)

    def learn(
        self,
        person: int,
        values: Floats,
        genuine: bool,
        prompted: bool = True,
        operator: str | None = None,
        accepted: bool | None = None,
    ) -> UpdateReport:
        """Take an answer. `prompted` is False for a row that the operator picked out unasked.

        It is weighed by the reliability of its `operator`, and without one is taken as certain.
        `accepted` is the decision that the operator saw, if the model may have moved since.
        """
        self._set_aside(person, values)
        before = self.assess(person, values)
        told = Feedback(before, genuine, prompted, AnswerWeight())
        if operator is not None:
            seen = before.accepted if accepted is None else accepted
            told = told._replace(belief=self._weigh(told, operator, seen))
        if not (belief := told.belief).weight:
            return self.no_update(before, belief)
        forest = self.forests[person]
        states = self._states(before, genuine)
        plan = self._plan(states, genuine)
        nodes = forest.terminals(before.leaves)
        edits = feasible(forest, before.leaves, plan.actions, self.settings.min_depth)
        rewards = self._edit(told, states, plan.actions, edits)
        loss = self.learner.update_if_due() if self.settings.policy == Policy.DQN else None
        self._absorb(told)
        after = self.assess(person, values)
        return UpdateReport(plan, edits, nodes, rewards, loss, before.score, after.score, belief)

    def no_update(self, assessment: Assessment, belief: AnswerWeight) -> UpdateReport:
        """For an answer that teaches nothing."""
        same, score = np.full(self.settings.trees, Edit.MAINTAIN.value), assessment.score
        nodes = self.forests[assessment.person].terminals(assessment.leaves)
        return UpdateReport(
            EditPlan(same, None), same, nodes, 0.0 * same, None, score, score, belief
        )

    def _set_aside(self, person: int, values: Floats) -> None:
        """Forget what was assumed of a sample that now has an answer."""
        return

    def _weigh(self, told: Feedback, operator: str, accepted: bool) -> AnswerWeight:
        return AnswerWeight()

    def expected_errors(self, strictnesses: Floats) -> Floats:
        """As `forecast.expected_errors`, in a profile that has a strictness."""
        return np.full((2, len(strictnesses)), np.nan)

    def alarms(self) -> dict[int, Alarm]:
        """Those that stand, by person."""
        return {}

    def _plan(self, states: Floats, genuine: bool) -> EditPlan:
        if self.settings.policy == Policy.DQN:
            q_values = self.learner.q_values(states)
            return EditPlan(self.learner.explore(q_values), q_values)
        if self.settings.policy == Policy.RANDOM:
            return EditPlan(self._rng.integers(len(Edit), size=len(states)), None)
        return EditPlan(self._fixed_actions(genuine), None)

    def _fixed_actions(self, genuine: bool) -> Ints:
        action = Edit.MAINTAIN
        if self.settings.policy == Policy.RULE:
            action = Edit.INCREASE if genuine else Edit.DECREASE
        return np.full(self.settings.trees, action.value)

    def state(self) -> State:
        """Views of the live arrays: save or copy them before the model is used again."""
        return {
            "rng": dict(self._rng.bit_generator.state),
            "learner": self.learner.state(),
            "strictness": self.strictness,
            "copies": self.copies.value,
            "screen": self.screen.state(),
            "reliability": self.reliability.state(),
            "memory": self.memory.state(),
            "forests": {str(person): forest.state() for person, forest in self.forests.items()},
        }

    def restore(self, state: State) -> None:
        """Become the model that `state` came from. Call it on a model with nobody enrolled."""
        self._rng.bit_generator.state = state["rng"]
        self.learner.restore(state["learner"])
        self.strictness, self.copies = state["strictness"], Copies(state["copies"])
        self.screen.restore(state["screen"])
        self.reliability.restore(state["reliability"])
        self.memory.restore(state["memory"])
        for person in self.memory.rows:
            self.forests[person] = Forest(**state["forests"][str(person)])
