"""The loop that both profiles share: score, then turn an answer into edits (algorithm 2)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.dqn.learner import Learner
from rlgui.protocol.inspection import EditPlan
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.flags import Alarm, Flag
from rlgui.protocol.verify.settings import Copies, EditPolicy, Settings
from rlgui.verify.outcomes import Answered, Assessment, Claim, Feedback, UpdateReport
from rlgui.verify.ranges import Ranges
from rlgui.verify.records import Record
from rlgui.verify.reliability import AnswerWeight, Reliability
from rlgui.verify.trees.edits import feasible
from rlgui.verify.trees.forest import Forest

_CANDIDATES = 3


class BaseVerifier(ABC):
    """People are known by number. Nothing here can be told the truth except through `learn`."""

    def __init__(self, width: int, settings: Settings, learner: Learner) -> None:
        self.settings, self.learner = settings, learner
        self.records: dict[int, Record] = {}
        self.reliability = Reliability(settings.constants)
        self.ranges = Ranges.empty(width)
        self.strictness, self.copies = settings.strictness, settings.copies
        self._rng = np.random.default_rng([settings.seed, 1])
        self._last_sample = 0

    @abstractmethod
    def _enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        """Their records are there already."""

    @abstractmethod
    def _assess(self, person: int, claim: Claim) -> Assessment: ...

    @abstractmethod
    def observe(self, assessment: Assessment) -> None:
        """Learn what can be learned, without an answer, from a sample that was just scored."""

    @abstractmethod
    def forest(self, person: int) -> Forest: ...

    @abstractmethod
    def node_outputs(self, person: int, tree: int) -> Floats:
        """What each node of a tree would put out if it were terminal."""

    @abstractmethod
    def tree_threshold(self, person: int) -> float:
        """Returns the output from which a single tree counts as rejecting."""

    @abstractmethod
    def _states(self, assessment: Assessment, genuine: bool) -> Floats:
        """Each tree's state as the DQN sees it once this answer is given. Changes nothing."""

    @abstractmethod
    def _edit(self, feedback: Feedback, states: Floats, actions: Ints, edits: Ints) -> Floats:
        """Make the edits, store the transitions, and return each tree's reward."""

    @abstractmethod
    def _absorb(self, feedback: Feedback) -> None:
        """Learn from an answer in every way but the edits."""

    def enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        """Add people, or start them over. The model is unusable until all shares are yielded."""
        for person, samples in people.items():
            self.ranges = self.ranges.including(samples)
            record = Record.enrolled(samples, self.settings.constants)
            if earlier := self.records.get(person):  # or their old samples could be replayed
                record.digests = np.concatenate([earlier.digests, record.digests])
            self.records[person] = record
        yield from self._enrol(people)

    def assess(self, person: int, values: Floats, time: float | None = None) -> Assessment:
        """Score a sample as a person's. Changes nothing. `time` is as in a `Claim`."""
        return self._assess(person, Claim(person, values, time=time))

    def check(self, claim: Claim) -> Assessment:
        """Score a sample as it arrives, and only then learn from it, unless it is flagged.

        With no person claimed, the likeliest stands in for one.
        """
        if not (found := self.screened(claim)).flag:
            self.observe(found)
        return found

    def screened(self, claim: Claim) -> Assessment:
        """As `check`, but it only notes that the sample has been seen."""
        claim = self._numbered(claim)
        # Also where the person is given, so that a replay of the log leaves the same models.
        for each in self.shortlist(claim.values, _CANDIDATES) if self.settings.identify else ():
            self._prepare(each)
        if (person := claim.person) is None:
            person = self.identify(claim.values)[0].person
        self._prepare(person)
        found, record = self._assess(person, claim._replace(person=person)), self.records[person]
        if self.ranges.nonsense(claim.values):
            return found._replace(flag=Flag.NONSENSE, score=1.0, alarm=None)
        if self.copies != Copies.ALLOW and self._is_copy(found):
            score = 1.0 if self.copies == Copies.REJECT else found.score
            return found._replace(flag=Flag.COPY, score=score, alarm=Alarm.COPIES)
        record.trim(self.settings.constants)
        record.add(claim.values, found.point.astype(np.float32), claim.sample, claim.time)
        return found

    def identify(self, values: Floats, count: int = _CANDIDATES) -> list[Assessment]:
        """Returns the likeliest people for a sample with no claim, best first. Changes nothing."""
        found = [self.assess(person, values) for person in self.shortlist(values, count)]
        return sorted(found, key=lambda each: each.score - each.threshold)[:count]

    def shortlist(self, values: Floats, count: int) -> list[int]:
        """People among whom are the `count` who are most like the sample."""
        return list(self.records)

    def preview(self, assessment: Assessment, genuine: bool) -> EditPlan:
        """What an answer would lead to, exploration aside. Changes nothing."""
        if self.settings.policy != EditPolicy.DQN:
            return EditPlan(self._fixed_actions(genuine), None)
        q_values = self.learner.q_values(self._states(assessment, genuine))
        return EditPlan(q_values.argmax(1), q_values)

    def learn(self, answered: Answered) -> UpdateReport:
        """Take an answer. With a No that names someone, it is also a Yes for them."""
        person, values = answered.claim.person, answered.claim.values
        assert person is not None
        if not self._teaches(answered):
            return self._no_update(self.assess(person, values), AnswerWeight(weight=0.0))
        answered = answered._replace(claim=self._recalled(person, answered.claim))
        report = self._learn(person, answered)
        if answered.named is not None and report.belief.weight:
            self._learn_name(answered.named, answered)
        return report

    def _teaches(self, answered: Answered) -> bool:
        """A Yes for someone who was locked out does, unless its sample would have been flagged."""
        claim = answered.claim
        if answered.flag == Flag.HELD and answered.genuine and claim.person is not None:
            is_copy = self._is_copy(self._assess(claim.person, claim))
            return not is_copy and not self.ranges.nonsense(claim.values)
        return answered.flag is None

    def _learn(self, person: int, answered: Answered) -> UpdateReport:
        self._prepare(person)
        self._set_aside(person, answered)
        before = self.assess(person, answered.claim.values)
        feedback = Feedback(answered, before, self._weigh(answered, before))
        if not feedback.weight.weight:
            self._absorb(feedback)
            return self._no_update(before, feedback.weight)
        forest = self.forest(person)
        states = self._states(before, answered.genuine)
        plan = self._plan(states, answered.genuine)
        nodes = forest.terminals(before.leaves)
        edits = feasible(forest, before.leaves, plan.actions, self.settings.min_depth)
        rewards = self._edit(feedback, states, plan.actions, edits)
        loss = self.learner.update_if_due() if self.settings.policy == EditPolicy.DQN else None
        self._absorb(feedback)
        after = self.assess(person, answered.claim.values).score
        return UpdateReport(plan, edits, nodes, rewards, loss, before.score, after, feedback.weight)

    def _learn_name(self, person: int, answered: Answered) -> None:
        """Someone new is enrolled on this one sample."""
        claim = answered.claim._replace(person=person)
        if person in self.records:
            self.learn(Answered(claim, True, prompted=False, operator=answered.operator))
        else:
            list(self.enrol({person: claim.values[None]}))
            self.records[person].samples[:] = claim.sample

    def _numbered(self, claim: Claim) -> Claim:
        claim = claim._replace(sample=claim.sample or self._last_sample + 1)
        self._last_sample = max(self._last_sample, claim.sample)
        return claim

    def _recalled(self, person: int, claim: Claim) -> Claim:
        """Returns the claim with its sample's id.

        A sample that the record has forgotten is put back.
        """
        record = self.records[person]
        held = record.samples[(record.values == claim.values).all(1) & (record.samples > 0)]
        if len(held) and (not claim.sample or claim.sample in held):
            return claim._replace(sample=claim.sample or int(held[-1]))
        claim = self._numbered(claim)
        point = self.assess(person, claim.values).point.astype(np.float32)
        record.add(claim.values, point, claim.sample, claim.time)
        return claim

    def _no_update(self, assessment: Assessment, belief: AnswerWeight) -> UpdateReport:
        same, score = np.full(self.settings.trees, Edit.MAINTAIN.value), assessment.score
        nodes = self.forest(assessment.person).terminals(assessment.leaves)
        return UpdateReport(
            EditPlan(same, None), same, nodes, 0.0 * same, None, score, score, belief
        )

    def _is_copy(self, assessment: Assessment) -> bool:
        """Of a sample that came under the same name. Under another, it is no replay."""
        return self.records[assessment.person].has_seen(assessment.claim.values)

    def _prepare(self, person: int) -> None:
        """Before a claim or an answer, make ready whatever of the person's is made on demand."""
        return

    def _set_aside(self, person: int, answered: Answered) -> None:
        """Forget what was assumed of a sample that now has an answer."""
        return

    def _weigh(self, answered: Answered, assessment: Assessment) -> AnswerWeight:
        return AnswerWeight()

    def expected_errors(self, strictnesses: Floats) -> Floats:
        """As `calibration.expected_errors`, in a profile that has a strictness."""
        return np.full((2, len(strictnesses)), np.nan)

    def _plan(self, states: Floats, genuine: bool) -> EditPlan:
        if self.settings.policy == EditPolicy.DQN:
            q_values = self.learner.q_values(states)
            return EditPlan(self.learner.explore(q_values), q_values)
        if self.settings.policy == EditPolicy.RANDOM:
            return EditPlan(self._rng.integers(len(Edit), size=len(states)), None)
        return EditPlan(self._fixed_actions(genuine), None)

    def _fixed_actions(self, genuine: bool) -> Ints:
        action = Edit.MAINTAIN
        if self.settings.policy == EditPolicy.RULE:
            action = Edit.INCREASE if genuine else Edit.DECREASE
        return np.full(self.settings.trees, action.value)

    def state(self) -> State:
        """Views of the live arrays: save or copy them before the model is used again."""
        return {
            "rng": dict(self._rng.bit_generator.state),
            "learner": self.learner.state(),
            "ranges": self.ranges.state(),
            "reliability": self.reliability.state(),
            "records": [(person, record.state()) for person, record in self.records.items()],
            "last_sample": self._last_sample,
        }

    def restore(self, state: State) -> None:
        """Become the model that `state` came from. Call it on a model with nobody enrolled."""
        self._rng.bit_generator.state = state["rng"]
        self.learner.restore(state["learner"])
        self.reliability.restore(state["reliability"])
        self.records.update((person, Record.restored(held)) for person, held in state["records"])
        self._last_sample = state["last_sample"]
        if "ranges" in state:
            self.ranges = Ranges(**state["ranges"])
        else:
            trusted = (each.values[each.is_trusted] for each in self.records.values())
            self.ranges = Ranges.of(len(self.ranges.low), trusted)

    def derive(self) -> Iterator[float]:
        """Makes what a restored state lacked. Yields the share that is done."""
        yield from ()
