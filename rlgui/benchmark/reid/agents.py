"""The agents against pooling, the sweep of r_p and t_max, and the ablations."""

from dataclasses import replace

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import nn

from rlgui.arrays import Floats
from rlgui.benchmark.reid.footage import EncodedSet, images_used
from rlgui.benchmark.trial import Trial
from rlgui.charts import Chart
from rlgui.dqn.learner import Learner
from rlgui.jobs import Job, labelled
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import GALLERY, ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.reid.context import Context
from rlgui.reid.episode import Pairs, Rollout, unit
from rlgui.reid.frame_points import reading_order
from rlgui.reid.metrics import RANKS
from rlgui.reid.model import Model
from rlgui.reid.paper_agent import PaperAgent, pair_weight
from rlgui.reid.ranking import Ranking
from rlgui.reid.training.agent import train_agent
from rlgui.reid.training.model import ROUNDS, learn_metric, train

_TRADE = Chart("Rank-1 by images used", "Images a pair", "Rank-1", "log")
_HISTOGRAM = Chart("Images used", "Images a pair (the last: or more)", "Share of episodes")
_CMC = Chart("CMC", "Rank", "Share of queries")
_MOST_IMAGES = 18
_UNSURE_REWARDS = 0.2, 0.1, 0.0, -0.1, -0.2


class WithoutStatistics(PaperAgent):
    def observe(self, pairs: Pairs) -> tuple[Floats, Floats]:
        observations, statistics = super().observe(pairs)
        return observations, np.zeros_like(statistics)


class _RecurrentNetwork(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first, self.memory = nn.Linear(inputs, 128), nn.LSTM(128, 128, batch_first=True)
        self.head = nn.Linear(128, len(Action))

    def forward(self, histories: torch.Tensor) -> torch.Tensor:
        q_values: torch.Tensor = self.head(self.memory(self.first(histories).relu())[0][:, -1])
        return q_values


class Recurrent(PaperAgent):
    """DRQN: an LSTM in place of the last dense layer and of the weighted history.

    A state is the last t_max observations, after zeros where there are fewer.
    """

    def __init__(self, settings: ReidSettings, width: int, device: torch.device) -> None:
        super().__init__(settings, width, device)
        dqn = self.learner.settings
        # A state holds a whole episode, so a batch of this size sees more pairs already.
        dqn, shape = replace(dqn, batch_size=dqn.batch_size // 4), (settings.max_steps, width + 3)
        self.learner = Learner(
            lambda: _RecurrentNetwork(shape[1]), shape, dqn, device, settings.seed
        )

    def unroll(self, pairs: Pairs, context: Context | None = None) -> Rollout:
        seen, most = np.concatenate(self.observe(pairs), -1), self.settings.max_steps
        padded = np.pad(seen.astype(np.float32), ((0, 0), (most - 1, 0), (0, 0)))
        states = sliding_window_view(padded, most, 1).swapaxes(2, 3).copy()
        q = self.learner.q_values(states.reshape(-1, *states.shape[2:]))
        q = q.reshape(*seen.shape[:2], -1)
        return Rollout(states, q, pair_weight(q), q[..., Action.SAME] - q[..., Action.DIFFERENT])


def compare(trial: Trial) -> Job[None]:
    footage = EncodedSet(trial)
    yield from footage.encode_with(trial.encoder)
    default = ReidSettings(seed=trial.seed)
    matcher = yield from footage.matcher(default, None)
    _report(footage, "default, no labels", (yield from footage.rank(matcher)))
    features = yield from footage.training_features()
    for profile in Profile:
        settings = replace(default, profile=profile)
        model = yield from train(features, footage.people, settings, trial.device)
        matcher = yield from footage.matcher(settings, model)
        for effort in (0.0, 0.5, 1.0) if profile == Profile.DEFAULT else (0.5,):
            rankings = yield from footage.rank(matcher, effort)
            _report(footage, f"{profile}, effort {effort:g}", rankings, f"{profile} agent")
        for frames, figures in (yield from pool(footage, settings, model)).items():
            row = f"{profile}, {f'{frames} random' if frames else 'all'} frames pooled"
            trial.results.add("Pooling, with each profile's metric", row, figures)
            line = f"{profile}, pooled"
            trial.results.point(_TRADE, line, figures["Images"], figures["Rank-1"], row)


def sweep(trial: Trial) -> Job[None]:
    footage = EncodedSet(trial)
    yield from footage.encode_with(trial.encoder)
    paper = ReidSettings(Profile.PAPER, seed=trial.seed)
    features = yield from footage.training_features()
    scatter, worlds = yield from learn_metric(features, footage.people, paper)
    width = worlds[0].query.points.shape[-1]
    plain = PaperAgent(paper, width, trial.device)
    model = Model(paper, scatter, plain.learner.weights())
    matcher = yield from footage.matcher(paper, model)
    agents: dict[str, PaperAgent] = {}
    for steps, rewards in ((8, _UNSURE_REWARDS), (4, (0.2, 0.0)), (16, (0.2, 0.0))):
        for reward in rewards:
            varied = replace(paper, max_steps=steps, paper_unsure_reward=reward)
            agent = plain if varied == paper else PaperAgent(varied, width, trial.device)
            agents[f"t_max {steps}, r_p {reward:g}"] = agent
    agents["No distance statistics"] = WithoutStatistics(paper, width, trial.device)
    agents["DRQN"] = Recurrent(paper, width, trial.device)
    for name, agent in agents.items():
        yield from labelled(name, train_agent(agent, worlds, ROUNDS, trial.seed))
        rankings = yield from footage.rank(replace(matcher, agent=agent))
        _report(footage, name, rankings, name.split(",")[0])
    in_sequence = yield from footage.matcher(paper, model, list(map(np.arange, footage.lengths)))
    rankings = yield from footage.rank(replace(in_sequence, agent=plain))
    _report(footage, "Frames in sequence", rankings)


def pool(
    footage: EncodedSet, settings: ReidSettings, model: Model | None
) -> Job[dict[int | None, dict[str, float]]]:
    """Returns the figures for so many random frames a tracklet; under None, for all of them."""
    rng = np.random.default_rng(settings.seed)
    orders = [reading_order(length, rng) for length in footage.lengths]
    matcher, found = (yield from footage.matcher(settings, model, orders)), {}
    bank, queries = matcher.bank, np.array(footage.queries)
    everyone, gallery = np.arange(len(orders)), np.flatnonzero(bank.cameras == GALLERY)
    for frames in (1, 2, 4, 8, None):
        lengths = bank.lengths.clip(max=frames or bank.lengths.max())
        # No agent and no context, which would bring in what it has read of other frames.
        points = unit((yield from bank.means(everyone, lengths.max())) @ matcher.whitening)
        ranked = ((at, gallery[np.argsort(-points[gallery] @ points[at])]) for at in queries)
        images = float(lengths[queries].mean() + lengths[gallery].mean())
        found[frames] = footage.retrieval(ranked) | {"Images": images}
    return found


def _report(footage: EncodedSet, row: str, rankings: list[Ranking], line: str = "") -> None:
    results, figures = footage.trial.results, footage.figures(rankings)
    results.add("Agents", row, figures)
    results.point(_TRADE, line or row, figures["Images"], figures["Rank-1"], row)
    results.curve(_CMC, row, RANKS, [figures[f"Rank-{rank}"] for rank in RANKS])
    steps = (np.clip(images_used(rankings), 0, _MOST_IMAGES) + 1) // 2
    shares = np.bincount(steps, minlength=_MOST_IMAGES // 2 + 1)[1:] / len(steps)
    results.curve(_HISTOGRAM, row, range(2, _MOST_IMAGES + 1, 2), shares)
