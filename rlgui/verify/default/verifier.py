"""The default profile: cohort forests, one DQN for all trees, refresh and fusion."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.resources import files
from itertools import chain

import numpy as np
import torch

from rlgui.arrays import Bools, Floats, Ints, State, packaged
from rlgui.dqn.learner import Learner
from rlgui.dqn.replay import Transitions
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.settings import MIN_ENROLMENT, Settings
from rlgui.verify.default import agent as default_agent
from rlgui.verify.default import anchor, forecast, manners
from rlgui.verify.default.anchor import Anchor
from rlgui.verify.default.calibration import calibrate, stranger_scores
from rlgui.verify.default.cohort import FULL_COHORT, Cohort, impostor_share
from rlgui.verify.default.episodic import Episodic
from rlgui.verify.default.impostor_alarm import ImpostorAlarm
from rlgui.verify.default.manners import Manners
from rlgui.verify.default.template import Template
from rlgui.verify.default.threshold import Threshold
from rlgui.verify.memory import SampleKind
from rlgui.verify.networks import summary_network
from rlgui.verify.outcomes import Assessment, Feedback, squashed
from rlgui.verify.reliability import AnswerWeight
from rlgui.verify.trees.edits import add_mass, move_terminals
from rlgui.verify.verifier import BaseVerifier

PRETRAINED = files("rlgui.verify") / "pretrained.npz"

# Margins from the threshold, in log odds, past which a sample is trusted without an answer.
_SURELY_GENUINE, _SURELY_IMPOSTOR = 1.0, 1.5
# With no claim to bear it out, or while an impostor may be at work, it takes more.
_SURELY_NAMED, _SURELY_DESPITE_ALARM = 2.2, 3.0
_MIGHT_BE_NEIGHBOUR, _MIGHT_BE_NAMED = 0.45, 0.6  # outputs of their forest
_KEPT_ON_RETREAT = 10  # samples
# Within this share of a person's spread a sample is a copy, if chance could hardly put it there.
_NEAR_COPY, _BY_CHANCE = 0.02, 1e-8
# A space fitted on fewer people than this is refitted whenever their number has doubled.
_SETTLED_PEOPLE = 16


@dataclass
class _Progress:
    """One person's latest answers, newest first, and their place in the refresh cycle."""

    recent_points: Floats
    recent_genuine: Floats
    new_samples: int = 0
    oldest_tree: int = 0


class DefaultVerifier(BaseVerifier):
    def __init__(
        self, width: int, settings: Settings, device: torch.device, pretrained: bool = True
    ) -> None:
        size = default_agent.STATE_SIZE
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
        self.cohort = Cohort(width, settings, self._rng)
        self.memory, self.forests = self.cohort.memory, self.cohort.forests
        self.threshold, self.episodic = Threshold(), Episodic(self)
        self._progress: dict[int, _Progress] = {}
        self._alarms: dict[int, ImpostorAlarm] = {}
        self._anchors: dict[int, Anchor] = {}
        self._manners: dict[int, Manners] = {}
        self._templates: dict[int, Template] = {}
        self._recent_leaves: dict[int, Ints] = {}
        self._fitted_people = 0

    def _enrol(self, people: dict[int, Floats]) -> Iterator[float]:
        total = len(self.forests.keys() | people.keys())
        due = total >= 2 * self._fitted_people and self._fitted_people < _SETTLED_PEOPLE
        known = chain(map(self.memory.genuine_values, self.forests), people.values())
        if due and (everyone := [own for own in known if len(own) >= MIN_ENROLMENT]):
            self.cohort.fit_space(everyone)
            self._fitted_people = total
            if not self.settings.edits_only:
                first = calibrate(everyone, self.settings, self._rng)
                self.threshold = Threshold(first, first)
            for person in self.forests:
                self.forests[person] = self.cohort.grow(person, self.settings.trees)
                self._start_over(person)
        self.cohort.remember(people)
        for done, person in enumerate(people, 1):
            self.cohort.plant(person)
            self.threshold.leeway.pop(str(person), None)
            self._start_over(person)
            yield done / len(people)

    def assess(self, person: int, values: Floats) -> Assessment:
        point = self.cohort.space.project(values)
        leaves, outputs, score = self.cohort.vote(person, point)
        if self.settings.edits_only:
            return Assessment(person, values, point, leaves, outputs, score, 0.5, -abs(score - 0.5))
        compared, neighbour, nearest = self.cohort.compare(person, point, score)
        cut = self.threshold.log_odds + self.threshold.leeway_of(person)
        margin, vouched = max(compared - cut, self._past_ceiling(person, values)), 0
        if person in self._manners:
            vouched = int(self._manner_of(person, point).sum())
            if (at_home := self._taken_home(person, point, values)) is not None:
                # Nobody else is enrolled out there, so there anyone would pass for this person.
                moved = self.cohort.space.project(at_home)
                there = self.cohort.compare(person, moved, self.cohort.vote(person, moved)[2])
                home = max(there.log_odds - cut, self._past_ceiling(person, at_home))
                margin = home if vouched >= manners.NEEDED else max(margin, home)
        alarm, urgent = self._concern(person, point, margin)
        if vouched >= manners.NEEDED and margin < 0:
            alarm, urgent = None, False
        elif vouched and margin >= 0:
            urgent = vouched < 2 * manners.NEEDED
        score, threshold = squashed(cut + margin), squashed(cut - self.strictness)
        uncertainty = 0.0 if urgent else -abs(margin)
        return Assessment(
            *(person, values, point, leaves, outputs, score, threshold, uncertainty),
            *(neighbour, margin, compared, nearest, alarm, urgent, vouched),
        )

    def _manner_of(self, person: int, point: Floats) -> Bools:
        held = self._anchors[person]
        return self._manners[person].like(point, held.confirmed, self._scatter(person))

    def _taken_home(self, person: int, point: Floats, values: Floats) -> Floats | None:
        """The sample without what its manner adds, if it lies towards another manner."""
        known = self._manners[person]
        if not (side := known.like(point, self._anchors[person].confirmed, math.inf)).any():
            return None
        return np.asarray(values - known.values[side].mean(0) + known.home)

    def _scatter(self, person: int) -> float:
        return max(self._anchors[person].scatter, self.cohort.spread)

    def _past_ceiling(self, person: int, values: Floats) -> float:
        if person not in self._templates:
            self._templates[person] = Template.of(self.memory.genuine_values(person))
        return self._templates[person].margin(values, len(self.memory.people))

    def _concern(self, person: int, point: Floats, margin: float) -> tuple[Alarm | None, bool]:
        """The alarm that a sample is part of, and whether to ask however sure the model is."""
        watch, centre = self._alarms[person], self.memory.centres[self.memory.rows[person]]
        if watch.from_source(point, centre, self.cohort.spread):
            return Alarm.ONE_SOURCE, watch.wants_answer
        if margin >= 0:
            return None, False
        strayed = self._strayed(person, point)
        urgent = strayed > anchor.ASK or self._anchors[person].disputed > 0
        return Alarm.DRIFT if strayed > anchor.ALERT else None, urgent

    def _strayed(self, person: int, point: Floats) -> float:
        """How far the person has moved unconfirmed, if this point is part of that move."""
        return self._anchors[person].strayed_towards(point, self.cohort.spread)

    def _nearly_a_copy(self, assessment: Assessment) -> bool:
        by_chance = _BY_CHANCE ** (2 / len(assessment.values))
        least = min(_NEAR_COPY, by_chance) * self.cohort.spread
        # The distances are in single precision.
        return bool(least > 1e-2 and assessment.nearest < least)

    def observe(self, assessment: Assessment) -> None:
        if not self.settings.edits_only:
            self.calibrate_on(assessment)
            self.self_train(assessment)

    def calibrate_on(self, assessment: Assessment) -> None:
        if not self.settings.identify:
            if self.threshold.wants_strangers and len(self.forests) > FULL_COHORT:
                self.threshold.add_strangers(*stranger_scores(self.cohort, self._rng))
            self.threshold.observe(assessment.person, assessment.compared)

    def shelve(self, person: int, values: Floats, genuine: bool) -> None:
        """Remember a sample by an answer about another of its episode."""
        self._set_aside(person, values)
        shelf = SampleKind.GENUINE if genuine else SampleKind.IMPOSTORS
        self._remember(self.assess(person, values), shelf)

    def self_train(self, assessment: Assessment, haste: int = 1) -> None:
        """With `haste`, the sample counts that many times towards regrowing trees."""
        person, point, rejected = assessment.person, assessment.point, assessment.margin >= 0
        watch, held, sure = self._alarms[person], self._anchors[person], _SURELY_NAMED
        watch.observe(point, rejected, assessment.persistent, self.cohort.spread)
        if not self.settings.identify:
            sure = _SURELY_DESPITE_ALARM if watch.alarm else _SURELY_GENUINE
        if assessment.margin < -sure and not assessment.persistent:
            if not assessment.manner and held.allows(point, self.cohort.spread):
                self._remember(assessment, SampleKind.GENUINE, haste)
        elif assessment.margin > _SURELY_IMPOSTOR and not self._might_be_enrolled(assessment):
            self.memory.add(person, SampleKind.SUSPECTS, assessment.values, point)
        held.disputed -= held.disputed > 0 and not rejected

    def _might_be_enrolled(self, assessment: Assessment) -> bool:
        """Held as a stranger's, such a sample would count against its owner."""
        if assessment.manner:
            return True
        assert assessment.neighbour is not None
        output = self.cohort.vote(assessment.neighbour, assessment.point)[2]
        return output < (_MIGHT_BE_NAMED if self.settings.identify else _MIGHT_BE_NEIGHBOUR)

    def _shortlist(self, values: Floats, count: int) -> list[int]:
        return self.memory.nearest_people(self.cohort.space.project(values), count)

    def expected_errors(self, strictnesses: Floats) -> Floats:
        return forecast.expected_errors(self.threshold, len(self.forests), strictnesses)

    def alarms(self) -> dict[int, Alarm]:
        spread, anchors = self.cohort.spread, self._anchors.items()
        found = {who: Alarm.DRIFT for who, held in anchors if held.strayed(spread) > anchor.ALERT}
        return found | {who: Alarm.ONE_SOURCE for who, held in self._alarms.items() if held.alarm}

    def _set_aside(self, person: int, values: Floats) -> None:
        # Left in memory, it would be its own nearest neighbour, and the model would seem sure.
        if not self.settings.edits_only:
            self.memory.discard(person, values)
            self._templates.pop(person, None)

    def _weigh(self, told: Feedback, operator: str, accepted: bool) -> AnswerWeight:
        assessment, genuine = told[:2]
        usual = told.prompted or self.reliability.answers_everything(operator, genuine == accepted)
        # A row that was picked out, or that keeps failing, is one that the model may have wrong.
        if self.settings.edits_only or assessment.persistent or assessment.manner or not usual:
            return self.reliability.weigh(operator, genuine, accepted, 0.0)
        answer = operator, genuine, accepted, assessment.margin
        belief = self.reliability.weigh(*answer)
        if not assessment.urgent:
            self.reliability.observe(*answer, self.threshold.impostor_share)
        return belief

    def node_outputs(self, person: int, tree: int) -> Floats:
        return impostor_share(self.forests[person].mass[tree])

    def tree_threshold(self, person: int) -> float:
        return 0.5

    def _states(self, assessment: Assessment, genuine: bool) -> Floats:
        forest = self.forests[assessment.person]
        recent = self._recent(assessment, genuine)
        return default_agent.states(forest, recent, self.settings)

    def _edit(self, told: Feedback, states: Floats, actions: Ints, edits: Ints) -> Floats:
        assessment, genuine = told[:2]
        forest, progress = self.forests[assessment.person], self._progress[assessment.person]
        recent = self._recent(assessment, genuine)
        loss_before = default_agent.losses(forest, recent)
        add_mass(forest, assessment.leaves, edits, self.settings.mass_step * told.belief.weight**2)
        move_terminals(forest, assessment.leaves, edits)
        rewards = loss_before - default_agent.losses(forest, recent)
        next_states = default_agent.states(forest, recent, self.settings)
        self.learner.replay.add(Transitions.ongoing(states, actions, rewards, next_states))

        keep = default_agent.RECENT_ANSWERS
        points = np.concatenate([assessment.point[None], progress.recent_points])
        progress.recent_points = points[:keep]
        self._recent_leaves[assessment.person] = recent.leaves[:keep]
        progress.recent_genuine = recent.genuine[:keep]
        return rewards

    def _recent(self, assessment: Assessment, genuine: bool) -> default_agent.Answers:
        person, progress = assessment.person, self._progress[assessment.person]
        if person not in self._recent_leaves:
            self._recent_leaves[person] = self.forests[person].leaves(progress.recent_points)
        leaves = np.concatenate([assessment.leaves[None], self._recent_leaves[person]])
        return default_agent.Answers(leaves, np.concatenate([[genuine], progress.recent_genuine]))

    def _absorb(self, told: Feedback) -> None:
        assessment, genuine = told[:2]
        if self.settings.edits_only:
            return
        # Rows that the operator picks out are mostly errors, and would drag the threshold.
        if told.prompted and not assessment.persistent and not assessment.urgent:
            move = self.threshold.follow if self.settings.identify else self.threshold.heed
            log_odds = self.threshold.log_odds + assessment.margin
            move(log_odds, genuine, told.belief.error_rate)
        # A doubtful call is no surer for being repeated.
        hearsay = told.belief.maybe_echo and abs(assessment.margin) < _SURELY_IMPOSTOR
        if not told.belief.worth_keeping or hearsay:
            return
        person, point = assessment.person, assessment.point
        if self._take_manner(assessment, genuine):
            return
        if genuine:
            self._anchors[person].confirm(point)
        elif assessment.margin < -_SURELY_GENUINE:
            if assessment.urgent and self._strayed(person, point) > anchor.ASK / 2:
                self._retreat(person)
            self._anchors[person].dispute()
        self._remember(assessment, SampleKind.GENUINE if genuine else SampleKind.IMPOSTORS)
        if genuine and assessment.persistent and told.belief.weight == 1:
            self._alarms[person].clear()

    def _take_manner(self, assessment: Assessment, genuine: bool) -> bool:
        """Whether a Yes was for another manner. A No ends one that has only begun."""
        person, point, home = assessment.person, assessment.point, self._anchors[assessment.person]
        if not genuine:
            if 0 < assessment.manner < manners.NEEDED:
                self._manners[person].drop(self._manner_of(person, point))
            return False
        rejected = assessment.margin > _SURELY_IMPOSTOR
        far = manners.is_far(point, home.confirmed, self._scatter(person), rejected)
        if not (assessment.manner or far):
            return False
        known = self._manners.setdefault(person, Manners.none(self.memory.genuine_values(person)))
        known.add(point, assessment.values)
        if assessment.manner + 1 >= manners.NEEDED:
            self._alarms[person].clear()
        return True

    def _retreat(self, person: int) -> None:
        """They have been led towards someone else: forget the samples on that side."""
        held = self._anchors[person]
        beyond = held.beyond(self.memory.shelf(self.memory.points, person, SampleKind.GENUINE))
        self.memory.forget(person, beyond > max(np.sort(beyond)[:_KEPT_ON_RETREAT][-1], 0))
        held.learned = held.confirmed.copy()
        self.forests[person] = self.cohort.grow(person, self.settings.trees)
        self._templates.pop(person, None)
        self._regrown(person)

    def _remember(self, assessment: Assessment, shelf: SampleKind, haste: int = 1) -> None:
        """Shelve a sample, and every so often regrow the person's oldest trees from memory."""
        person, settings = assessment.person, self.settings
        self.memory.add(person, shelf, assessment.values, assessment.point)
        if shelf == SampleKind.GENUINE:
            self._anchors[person].follow(assessment.point)
            self._templates.pop(person, None)
        progress = self._progress[person]
        progress.new_samples += haste
        if progress.new_samples % settings.regrow_every < haste:
            count = min(settings.regrow_trees, settings.trees)
            trees = (progress.oldest_tree + np.arange(count)) % settings.trees
            self.forests[person].replace(trees, self.cohort.grow(person, count))
            self._regrown(person)
            progress.oldest_tree += count

    def _regrown(self, person: int) -> None:
        self._recent_leaves.pop(person, None)

    def _start_over(self, person: int) -> None:
        self._manners.pop(person, None)
        self._regrown(person)
        self._templates.pop(person, None)
        width = self.memory.values.shape[-1]
        self._progress[person] = _Progress(np.zeros((0, width), np.float32), np.zeros(0))
        self._alarms[person] = ImpostorAlarm.new(width)
        centre = self.memory.centres[self.memory.rows[person]]
        self._anchors[person] = Anchor.at(centre, self.cohort.spread)

    def state(self) -> State:
        return super().state() | {
            "cohort": self.cohort.state(),
            "threshold": asdict(self.threshold),
            "progress": {str(person): vars(held) for person, held in self._progress.items()},
            "watches": [vars(self._alarms[person]) for person in self.forests],
            "anchors": [vars(self._anchors[person]) for person in self.forests],
            "fitted_people": self._fitted_people,
            "manners": {str(person): vars(held) for person, held in self._manners.items()},
            **self.episodic.state(),
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self.cohort.restore(state["cohort"])
        self.episodic.restore(state)
        self.threshold = Threshold(**state["threshold"])
        self._progress = {
            person: _Progress(**state["progress"][str(person)]) for person in self.forests
        }
        watches = zip(self.forests, state["watches"], strict=True)
        self._alarms = {person: ImpostorAlarm(**held) for person, held in watches}
        anchors = zip(self.forests, state["anchors"], strict=True)
        self._anchors = {person: Anchor(**held) for person, held in anchors}
        self._fitted_people = state["fitted_people"]
        self._manners = {
            int(who): Manners(**held) for who, held in state.get("manners", {}).items()
        }
