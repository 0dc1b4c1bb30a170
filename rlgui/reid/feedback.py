"""Learns from the operator's verdicts.

The result depends only on the calibration and the verdicts that stand, so an undo is exact.
"""

from dataclasses import replace

import numpy as np

from rlgui.arrays import Bools, Ints
from rlgui.jobs import Job, Progress, labelled
from rlgui.reid.agent import Agent
from rlgui.reid.calibration import FRAMES, calibration_tracklets
from rlgui.reid.episode import Side, unit
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.model import new_agent
from rlgui.reid.scale import pooled
from rlgui.reid.training.agent import TrainingPairs, train_agent

TASK = "Learning from your answers"

_ROUNDS = 2
# After this many verdicts, the agent is halfway from where it began to what they taught.
_HALFWAY_VERDICTS = 20


def learn(start: TrackletMatcher, verdicts: dict[tuple[int, int], bool]) -> Job[TrackletMatcher]:
    """`verdicts` says, for a query and a gallery tracklet, whether they are one person."""
    if not verdicts:
        return start
    yield Progress(TASK, 0)
    judged, same = np.array(list(verdicts)), np.array(list(verdicts.values()))
    means = []
    for tracklets in judged[same].T:
        side = yield from start.bank.read(tracklets, FRAMES)
        means.append(pooled(side) / side.fresh.sum(1, keepdims=True))
    whitening = start.bank.space.whitening(means[0] - means[1])
    agent = yield from _retrained(start, judged, same)
    taught = yield from TrackletMatcher.of(start.bank, whitening, agent)
    # The metric is fitted to the confirmed pairs, so they would overstate what a match looks like.
    return replace(taught, scale=replace(taught.scale, match=start.scale.match))


def _retrained(start: TrackletMatcher, judged: Ints, same: Bools) -> Job[Agent]:
    """It practises under the old metric, in which the confirmed pairs are as hard as they were."""
    sides, rows = [], []
    for sampled, asked in zip(calibration_tracklets(start.bank.cameras), judged.T, strict=True):
        tracklets = np.union1d(sampled, asked)
        sides.append((yield from start.bank.read(tracklets, FRAMES, start.whitening)))
        rows.append(np.searchsorted(tracklets, asked))
    # Verdicts are few and all hard, so the footage's own plain cases are rehearsed beside them.
    believed = _mutual_best(*sides)
    believed[rows[0][same]] = False
    believed[rows[0], rows[1]] = same
    if believed.all() or not believed.any():
        return start.agent
    # A No is drawn as often as a quarter of one query's other strangers together.
    denied = np.repeat(np.transpose(rows)[~same], believed.shape[1] // 4 + 1, 0)
    alike = np.vstack([np.argwhere(believed), np.transpose(rows)[same]])
    world = TrainingPairs(
        sides[0], sides[1], start.scale, alike, np.vstack([np.argwhere(~believed), denied])
    )

    settings, before = start.agent.settings, start.agent.learner.weights()
    agent = new_agent(settings, len(start.whitening), before, start.agent.learner.device)
    yield from labelled(TASK, train_agent(agent, [world], _ROUNDS, settings.seed))
    share = len(same) / (len(same) + _HALFWAY_VERDICTS)
    after = agent.learner.weights()
    agent.learner.load_weights({n: old + share * (after[n] - old) for n, old in before.items()})
    return agent


def _mutual_best(query: Side, gallery: Side) -> Bools:
    similarity = unit(pooled(query)) @ unit(pooled(gallery)).T
    return np.asarray(
        (similarity == similarity.max(0)) & (similarity == similarity.max(1, keepdims=True))
    )
