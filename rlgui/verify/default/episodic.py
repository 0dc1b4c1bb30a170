"""Scores and learns the samples of an episode together."""

from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from rlgui.arrays import Floats, State
from rlgui.protocol.verify.episodes import Course, Verdict, evidence
from rlgui.verify.outcomes import Assessment, UpdateReport, score_past
from rlgui.verify.stopping.agent import Stopper

if TYPE_CHECKING:
    from rlgui.verify.default.verifier import DefaultVerifier

_HELD = 200  # episodes
# One sample's threshold is lenient towards a slip, which more samples undo. So each margin is
# raised by this share of how far accepted samples usually lie from the threshold.
_CAUTION = 0.1
_HASTE = 4  # few samples are taken, so the trees are regrown after fewer


class Episodic:
    """Nothing is learned until an episode ends, or its first sample would vouch for the rest."""

    def __init__(self, verifier: "DefaultVerifier") -> None:
        self._verifier = verifier
        self.stopper = Stopper(verifier.learner.device, verifier.settings.seed)
        self._samples: dict[str, Floats] = {}  # of the latest episodes

    def margin(self, found: Assessment) -> float:
        threshold = self._verifier.threshold
        caution = _CAUTION * max(threshold.log_odds - threshold.usual, 0.0)
        return found.margin + self._verifier.strictness + caution

    def check(
        self, course: Course, claimed: int, values: Floats, row: int
    ) -> tuple[Assessment, Course]:
        """The score is that of all the samples so far."""
        found = self._verifier.screened(claimed, values)
        if found.flag and found.score == 1.0:
            return found, self.stopper.refuse(course, row)
        margin = self.margin(found)
        # A copy is no evidence for the claim, or a replay could be piled up.
        before, course = (
            course,
            self.stopper.look(course, row, max(margin, 0.0) if found.flag else margin),
        )
        # Nor may it use up the limit, since a flagged sample is never put to the operator.
        if found.flag and course.verdict == Verdict.ACCEPT:
            return found._replace(score=1.0), self.stopper.refuse(before, row)
        self.observe(found, course)
        score = score_past(found.threshold, fmean(course.margins))
        if course.verdict == Verdict.REJECT:
            score = max(score, found.threshold)
        doubt = 0.0 if found.urgent or course.doubtful else -abs(evidence(course.margins))
        return found._replace(score=score, uncertainty=doubt), course

    def observe(self, found: Assessment, course: Course) -> None:
        if found.flag:
            return
        verifier, first = self._verifier, len(course.looks) == 1
        if first:
            # Later samples come only after doubt, and would crowd the threshold.
            verifier.calibrate_on(found)
        if first and course.verdict != Verdict.UNSURE:
            verifier.self_train(found, _HASTE)
            return
        name = _name(found.person, course)
        earlier = self._samples.pop(name, np.zeros((0, len(found.values))))
        self._samples[name] = np.vstack([earlier, found.values])
        if len(self._samples) > _HELD:
            del self._samples[next(iter(self._samples))]
        if course.verdict != Verdict.UNSURE and not course.doubtful:
            margin = evidence(course.margins)
            for each in [*(verifier.assess(found.person, values) for values in earlier), found]:
                verifier.self_train(each._replace(margin=margin), _HASTE)

    def learn(self, course: Course, person: int, genuine: bool, lesson: UpdateReport) -> None:
        """After an answer about the last sample, which goes for the earlier ones too."""
        if lesson.belief.worth_keeping:
            self.stopper.learn(course, genuine)
            for values in self._samples.get(_name(person, course), ())[:-1]:
                self._verifier.shelve(person, values, genuine)

    def state(self) -> State:
        held = {"episodes": list(self._samples.items())} if self._samples else {}
        return held | self.stopper.state()

    def restore(self, state: State) -> None:
        self._samples = dict(state.get("episodes", ()))
        self.stopper.restore(state)


def _name(person: int, course: Course) -> str:
    """Tells an episode from other recent ones."""
    return f"{person} {course.looks[0].row} {course.looks[0].margin}"
