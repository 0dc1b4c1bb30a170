"""The default profile: a matcher, a policy and learning, around one record for each person."""

from collections.abc import Collection, Iterator
from importlib.resources import files
from statistics import fmean

import numpy as np
import torch

from rlgui.arrays import Floats, Ints, State, packaged
from rlgui.dqn.learner import Learner
from rlgui.dqn.replay import Transitions
from rlgui.features.passwords import same_length
from rlgui.protocol.verify.episodes import Episode, EpisodeAction
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default import edit_agent
from rlgui.verify.default.calibration import Calibration, expected_errors
from rlgui.verify.default.forests import impostor_share, vote
from rlgui.verify.default.learning import Learning
from rlgui.verify.default.matcher import Matcher
from rlgui.verify.default.passwords import PasswordMatcher
from rlgui.verify.default.policy import Policy
from rlgui.verify.default.sources import Sources
from rlgui.verify.networks import summary_network
from rlgui.verify.outcomes import Answered, Assessment, Claim, Feedback, squashed
from rlgui.verify.records import Role
from rlgui.verify.reliability import AnswerWeight
from rlgui.verify.stopping import agent as stopping
from rlgui.verify.trees.edits import add_mass, move_terminals
from rlgui.verify.trees.forest import Forest
from rlgui.verify.verifier import BaseVerifier

PRETRAINED = files("rlgui.verify") / "pretrained.npz"


class DefaultVerifier(BaseVerifier):
    def __init__(
        self, width: int, settings: Settings, device: torch.device, pretrained: bool = True
    ) -> None:
        size = edit_agent.STATE_SIZE
        learner = Learner(
            lambda: summary_network(size, settings.default_dqn.hidden),
            (size,),
            settings.default_dqn,
            device,
            settings.seed,
        )
        if pretrained:
            learner.load_weights(packaged(PRETRAINED))
        super().__init__(width, settings, learner)
        self._constants = settings.constants
        self.matcher = (PasswordMatcher if settings.passwords else Matcher)(
            self.records, width, settings
        )
        self._policy = Policy(self.matcher, self.reliability, settings)
        self._sources = Sources(self.matcher.references, settings.constants)
        self._learning = Learning(self.matcher, settings.constants)

    def _enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        return self.matcher.enrol(people)

    def _prepare(self, person: int) -> None:
        self.matcher.forests.use(person)

    def _assess(self, person: int, claim: Claim) -> Assessment:
        point = self.matcher.references.space.project(claim.values)
        if self.settings.edits_only:
            leaves, outputs, score = vote(self.forest(person), point)
            return Assessment(person, claim, point, leaves, outputs, score, 0.5, -abs(score - 0.5))
        found = self.matcher.compare(person, claim.values, point)
        margin, doubt, alarm = self._policy.judge(person, claim, point, found)
        worth = self._policy.worth_of_answer(doubt, accepted=margin + self.strictness < 0)
        return Assessment(
            person,
            claim,
            point,
            found.leaves,
            found.tree_outputs,
            score=squashed(margin),
            threshold=squashed(-self.strictness),
            uncertainty=worth,
            worth_asking=worth > self._constants.prompt_cost,
            evidence=found.evidence,
            margin=margin,
            doubt=doubt,
            unknown=found.unknown,
            alarm=alarm,
        )

    def observe(self, assessment: Assessment) -> None:
        self.matcher.note_claim(assessment.evidence, assessment.claim.sample)
        self._settle(assessment, [assessment.claim.sample], assessment.margin)

    def check_in(self, episode: Episode, claim: Claim, row: int) -> tuple[Assessment, Episode]:
        """Checks the next sample of an episode. The score is that of all so far."""
        found = self.screened(claim)
        references = int(self.records[found.person].is_reference.sum())
        episode = episode._replace(references=references)
        if found.flag and found.score == 1.0:
            return found, stopping.refuse(episode, row, found.claim.sample)
        margin = found.margin + self.strictness
        if found.flag:  # a copy is no evidence for the claim, or a replay could be piled up
            margin = max(margin, 0.0)
        before, episode = episode, stopping.look(episode, row, found.claim.sample, margin)
        # Nor may it use up the limit, since a flagged sample is never put to the operator.
        if found.flag and episode.verdict == EpisodeAction.ACCEPT:
            return found._replace(score=1.0), stopping.refuse(before, row, found.claim.sample)
        self.observe_in(episode, found)
        accepted = episode.verdict == EpisodeAction.ACCEPT
        worth = self._policy.worth_of_answer(episode.log_odds, accepted)
        past = _on_side_of(episode.verdict, fmean(episode.margins))
        return found._replace(
            score=squashed(past - self.strictness),
            uncertainty=worth,
            worth_asking=worth > self._constants.prompt_cost,
            alarm=None if accepted else found.alarm,
        ), episode

    def observe_in(self, episode: Episode, assessment: Assessment) -> None:
        """Nothing is learned until an episode ends, or one sample would vouch for the next."""
        if assessment.flag:
            return
        if len(episode.looks) == 1:  # later samples come only after doubt
            self.matcher.note_claim(assessment.evidence, assessment.claim.sample)
        if episode.verdict != EpisodeAction.UNSURE:
            margin = _on_side_of(episode.verdict, fmean(episode.margins) - self.strictness)
            self._settle(assessment, {*episode.samples, assessment.claim.sample}, margin)

    def _settle(self, assessment: Assessment, samples: Collection[int], margin: float) -> None:
        if not self.settings.edits_only and self._policy.may_learn(assessment, margin < 0):
            self._learning.unconfirmed(assessment.person, samples, margin, assessment.unknown)

    def _is_copy(self, assessment: Assessment) -> bool:
        person, values, point = assessment.person, assessment.claim.values, assessment.point
        return super()._is_copy(assessment) or self._sources.nearly_a_copy(person, values, point)

    def shortlist(self, values: Floats, count: int) -> list[int]:
        if self.settings.passwords:  # nobody else types this one
            return []
        references = self.matcher.references
        nearest = references.nearest_people(references.space.project(values), without=())
        return [person for _, person in nearest[:count]]

    def expected_errors(self, strictnesses: Floats) -> Floats:
        return expected_errors(
            self.matcher.calibration, self._constants, len(self.records), strictnesses
        )

    def forest(self, person: int) -> Forest:
        return self.matcher.forests.of(person)

    def node_outputs(self, person: int, tree: int) -> Floats:
        return impostor_share(self.forest(person).mass[tree])

    def tree_threshold(self, person: int) -> float:
        return 0.5

    def _teaches(self, answered: Answered) -> bool:
        """A prompt can outlive the password that it is about."""
        person, values, *_ = answered.claim
        if self.settings.passwords and person is not None:
            is_current = same_length(values, self.records[person].references[-1])
            return is_current and super()._teaches(answered)
        return super()._teaches(answered)

    def _set_aside(self, person: int, answered: Answered) -> None:
        # Left as a reference, it would be its own nearest neighbour, and the model would seem sure.
        self._learning.set_aside(person, answered.samples)

    def _weigh(self, answered: Answered, assessment: Assessment) -> AnswerWeight:
        if answered.operator is None or self.settings.edits_only:
            return AnswerWeight()
        accepted = assessment.accepted if answered.accepted is None else answered.accepted
        margin = answered.episode.log_odds if answered.episode else assessment.doubt
        chance = self._policy.owner_chance(margin)
        operator, genuine, reliability = answered.operator, answered.genuine, self.reliability
        about = assessment.person, answered.samples, assessment.point
        if genuine and not accepted and self._sources.is_one_of_a_run(*about):
            return reliability.bear_out(operator)
        # A row that the operator picked out is one that the model may well have wrong.
        if not (answered.prompted or reliability.answers_everything(operator, genuine == accepted)):
            return reliability.weigh(operator, genuine, accepted, 0.5)
        # Where the model's view rests on earlier answers, it is no test of an operator either.
        if (accepted or not genuine) and self._sources.was_just_answered(*about):
            return reliability.weigh(operator, genuine, accepted, 0.5)
        weight = reliability.weigh(operator, genuine, accepted, chance)
        # Where refusals are few, it is no fault of anyone if every one of them is an owner's.
        quiet = self.matcher.calibration.impostor_share <= self._constants.few_refusals
        if accepted or not quiet:
            reliability.observe(operator, genuine, accepted, chance)
        if quiet:
            reliability.settle(operator)
        return weight

    def _states(self, assessment: Assessment, genuine: bool) -> Floats:
        forest = self.forest(assessment.person)
        return edit_agent.states(forest, self._answers(assessment, genuine), self.settings)

    def _edit(self, feedback: Feedback, states: Floats, actions: Ints, edits: Ints) -> Floats:
        assessment = feedback.assessment
        forest = self.forest(assessment.person)
        answers = self._answers(assessment, feedback.answered.genuine)
        loss_before = edit_agent.losses(forest, answers)
        step = self._constants.mass_step * feedback.weight.weight**2
        add_mass(forest, assessment.leaves, edits, step)
        move_terminals(forest, assessment.leaves, edits)
        rewards = loss_before - edit_agent.losses(forest, answers)
        next_states = edit_agent.states(forest, answers, self.settings)
        self.learner.replay.add(Transitions.ongoing(states, actions, rewards, next_states))
        return rewards

    def _answers(self, assessment: Assessment, genuine: bool) -> edit_agent.Answers:
        """This one, and then the latest earlier ones about the person."""
        record = self.records[assessment.person]
        latest = np.flatnonzero(record.is_answered)[::-1][: edit_agent.RECENT_ANSWERS]
        leaves = self.forest(assessment.person).leaves(record.points[latest])
        return edit_agent.Answers(
            np.concatenate([assessment.leaves[None], leaves]),
            np.concatenate([[genuine], record.roles[latest] == Role.CONFIRMED]).astype(float),
        )

    def _absorb(self, feedback: Feedback) -> None:
        answered, assessment = feedback.answered, feedback.assessment
        person, samples, weight = assessment.person, answered.samples, feedback.weight.weight
        if self.settings.edits_only:  # only the rewards look at these
            record = self.records[person]
            role = Role.CONFIRMED if answered.genuine else Role.IMPOSTOR
            record.roles[record.rows_of(samples)] = role
        elif weight < self._constants.trusted_weight:
            self._settle(assessment, samples, assessment.margin)
        elif answered.genuine:
            if answered.accepted is False and answered.claim.time is not None:
                self._policy.note_correction(answered.claim.time)
            self._learning.confirm(
                person, samples, overturns=assessment.margin >= 0 or answered.accepted is False
            )
        elif answered.named is None:  # or else it becomes a reference of theirs, and so a rival
            got_in = answered.accepted or assessment.evidence < 0
            # One slip at a prompt must not wipe out what was learned of an owner.
            deliberate = not answered.prompted or answered.operator is None
            undo = got_in and (
                deliberate or self._sources.was_just_answered(person, samples, assessment.point)
            )
            self._learning.deny(person, samples, assessment.unknown, undo)
        self.matcher.calibration.note_answers(self.records[person])

    def state(self) -> State:
        return super().state() | {
            "corrected_at": self._policy.corrected_at,
            "calibration": vars(self.matcher.calibration),
            "matcher": self.matcher.state(),
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self._policy.corrected_at = state.get("corrected_at")
        self.matcher.calibration = Calibration(**state["calibration"])
        if "matcher" in state:
            self.matcher.restore(state["matcher"])

    def derive(self) -> Iterator[float]:
        if self.records and not self.matcher.references.people:
            yield from self.matcher.fit()


def _on_side_of(verdict: EpisodeAction, margin: float) -> float:
    """The DQN may go against an episode's mean margin, and scores and learning must follow it."""
    if verdict == EpisodeAction.UNSURE:
        return margin
    return min(margin, -1e-6) if verdict == EpisodeAction.ACCEPT else max(margin, 0.0)
