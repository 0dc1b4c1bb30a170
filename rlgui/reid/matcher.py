"""Plays a query's episodes across the gallery in batches, ranks the candidates, and decides."""

from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.jobs import Job, Progress
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import GALLERY, QUERY
from rlgui.protocol.reid.steps import STEP, Action, Steps
from rlgui.reid.agent import Agent
from rlgui.reid.calibration import FRAMES, calibration_tracklets
from rlgui.reid.episode import Pairs, dot, unit
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.judge import SHORTLIST, PairJudgement, judge
from rlgui.reid.lineup import Lineup, LineupMembers
from rlgui.reid.ranking import Ranking
from rlgui.reid.scale import Scale, measure_scale, pooled

_FRAMES_AT_ONCE = 20_000
_LEAST_CONTENDERS = 3
# Only the operator, or `all_frames`, takes an episode past this.
_LONGEST = 64
_LONGEST_SHORTLIST = 256
_NEWEST = 128


@dataclass(frozen=True)
class TrackletMatcher:
    bank: FramePoints
    whitening: Floats
    scale: Scale
    agent: Agent
    sample: Ints  # the tracklets that the scale was measured on
    measured: int  # how many tracklets there were then

    @classmethod
    def of(cls, bank: FramePoints, whitening: Floats, agent: Agent) -> Job["TrackletMatcher"]:
        sides, sampled, count = [], calibration_tracklets(bank.cameras), len(bank.cameras)
        for tracklets in sampled:
            sides.append((yield from bank.read(tracklets, FRAMES, whitening)))
        scale = measure_scale(*sides)
        return cls(bank, whitening, scale, agent, np.concatenate(sampled), count)

    def rank(self, query: int, effort: float, strictness: float = 0.0) -> Job[Ranking]:
        settings = self.agent.settings
        gallery = np.flatnonzero(self.bank.cameras == GALLERY)
        lengths = np.maximum(self.bank.lengths[query], self.bank.lengths[gallery])
        at_least = lengths if settings.all_frames else np.ones_like(lengths)
        episodes = yield from self.play(query, gallery, at_least, effort)
        scores = np.array([steps["score"][-1] for steps in episodes])
        used = np.array([len(steps) for steps in episodes])
        while settings.profile == Profile.DEFAULT:
            chosen = self._contenders(scores, used, lengths.clip(max=_LONGEST), effort)
            if not len(chosen):
                break
            longer = yield from self.play(query, gallery[chosen], 2 * used[chosen], effort)
            for index, steps in zip(chosen, longer, strict=True):
                episodes[index], scores[index], used[index] = steps, steps["score"][-1], len(steps)
        order = np.argsort(-scores, kind="stable")
        gallery, episodes = gallery[order], [episodes[index] for index in order]
        if settings.profile == Profile.PAPER:
            return Ranking(query, gallery, episodes, _last_actions(episodes), None)

        judgement = yield from self._judge_down(query, gallery, strictness)
        # The agent may have turned a likely match down on one poor pair of frames.
        disputed = judgement.possible(strictness) & (_last_actions(episodes) != Action.SAME)
        chosen = np.flatnonzero(disputed & (used[order] < FRAMES))
        longer = yield from self.play(query, gallery[chosen], np.full_like(chosen, FRAMES), effort)
        for index, steps in zip(chosen, longer, strict=True):
            episodes[index], scores[order[index]] = steps, steps["score"][-1]
        order = np.argsort(-scores[order], kind="stable")
        episodes, judgement = [episodes[index] for index in order], judgement.of(order)
        decisions = judgement.decisions(_last_actions(episodes), strictness)
        return Ranking(query, gallery[order], episodes, decisions, judgement)

    def decide(
        self, query: int, candidate: int, steps: Steps, leaders: Ints, strictness: float
    ) -> Job[Action]:
        """Decides an episode that was played again. `leaders` are the query's best candidates."""
        actions = _last_actions([steps])
        if self.agent.settings.profile == Profile.DEFAULT:
            lineup = yield from self.lineup(np.r_[query, candidate, leaders])
            actions = judge(lineup, query, np.array([candidate])).decisions(actions, strictness)
        return Action(actions[0])

    def play(
        self, query: int | Ints, gallery: Ints, at_least: Ints, effort: float
    ) -> Job[list[Steps]]:
        """Each episode runs this many steps, and on until the agent decides or times out.

        They share one query, or have one each.
        """
        lengths = np.maximum(self.bank.lengths[query], self.bank.lengths[gallery])
        limits = lengths.clip(max=self.agent.settings.max_steps)
        due = np.minimum(at_least, lengths)
        running = np.ones(len(gallery), bool)
        episodes: dict[int, Steps] = {}
        while running.any():
            steps = int(due[running].min())
            batch = np.flatnonzero(running & (due == steps))[: _FRAMES_AT_ONCE // steps + 1]
            queries = query[batch] if isinstance(query, np.ndarray) else np.array([query])
            records = yield from self._record(queries, gallery[batch], steps, effort)
            waits = (records["action"][:, -1] == Action.UNSURE) & (steps < limits[batch])
            due[batch] += waits
            running[batch] = waits
            episodes.update(zip(batch[~waits].tolist(), records[~waits], strict=True))
            if len(batch) * steps >= _FRAMES_AT_ONCE // 2:
                yield Progress("Matching")
        return [episodes[index] for index in range(len(gallery))]

    def _judge_down(self, query: int, ranked: Ints, strictness: float) -> Job[PairJudgement]:
        """Judges the best few, and more for as long as the last of them could be the person."""
        count = SHORTLIST
        while True:
            lineup = yield from self.lineup(np.r_[query, ranked[:count]])
            found = judge(lineup, query, ranked[:count])
            more = found.possible(strictness)[count // 2 :].any()
            if not more or count >= min(len(ranked), _LONGEST_SHORTLIST):
                return found.padded(len(ranked))
            count *= 2

    def lineup(self, wanted: Ints) -> Job[Lineup]:
        """Returns these tracklets, the sample, and the newest of those that have come since."""
        cameras, sides = self.bank.cameras, []
        known = np.union1d(self.sample, wanted)
        for camera in (QUERY, GALLERY):
            seen = np.flatnonzero(cameras == camera)
            newest = seen[seen >= self.measured][-_NEWEST:]
            numbers = np.union1d(known[cameras[known] == camera], newest)
            side = yield from self.bank.read(numbers, FRAMES)
            points = unit(pooled(side) @ self.whitening)
            sides.append(LineupMembers(numbers, points, side.lengths.clip(max=FRAMES), len(seen)))
        return Lineup(sides[0], sides[1], self.scale)

    def _record(self, queries: Ints, gallery: Ints, steps: int, effort: float) -> Job[Steps]:
        pairs = Pairs(
            (yield from self.bank.read(queries, steps, self.whitening)),
            (yield from self.bank.read(gallery, steps, self.whitening)),
        )
        episode = self.agent.unroll(pairs, self.scale)
        records = np.zeros((len(gallery), steps), STEP)
        records["query_frame"] = self.bank.frames(queries, steps)
        records["gallery_frame"] = self.bank.frames(gallery, steps)
        records["q"], records["weight"] = episode.q_values, episode.weights
        records["action"] = self.agent.choose(episode.q_values, effort)
        averaged = self.agent.settings.all_frames and self.agent.settings.profile == Profile.PAPER
        records["score"] = _averaged(pairs) if averaged else episode.scores
        return records

    def _contenders(self, scores: Floats, used: Ints, lengths: Ints, effort: float) -> Ints:
        """Returns the unfinished episodes that their unread frames could still bring to the top."""
        unread = np.sqrt((1 / used - 1 / lengths).clip(0))
        reach = (0.5 + 4 * effort) * self.scale.noise * self.scale.spread * unread
        leader = scores.argmax()
        close = scores + reach >= scores[leader] - reach[leader] / 2
        if close.sum() < 2:
            return np.zeros(0, np.intp)
        # A longer episode must be nearer the top, which bounds the frames that a query can take.
        places = np.argsort(np.argsort(-scores, kind="stable"))
        room = np.maximum(len(scores) * (0.1 + effort**2) / used, _LEAST_CONTENDERS)
        return np.flatnonzero(close & (used < lengths) & (places < room))


def _last_actions(episodes: list[Steps]) -> Ints:
    return np.array([steps["action"][-1] for steps in episodes], np.intp)


def _averaged(pairs: Pairs) -> Floats:
    """Equation 1, the paper's baseline, over the frames read so far."""
    means = [
        (unit(side.points) * side.fresh[..., None]).cumsum(1) / side.fresh.cumsum(1)[..., None]
        for side in pairs
    ]
    return dot(*means)
