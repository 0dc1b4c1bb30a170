"""The default profile's agent. It reads a pair's frames in the context of everyone else."""

import hashlib
from importlib.resources import files

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn

from rlgui.arrays import Bools, Floats, Ints, packaged
from rlgui.dqn.learner import Learner
from rlgui.protocol.dqn import DqnSettings
from rlgui.protocol.reid.settings import FRAMES, ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.reid.agent import Agent
from rlgui.reid.context import ACCOUNT, CONTEXT, Context
from rlgui.reid.episode import Pairs, Rollout, Side, dot, unit
from rlgui.reid.lineup import SIMILARITIES, Crowd

PRETRAINED = files("rlgui.reid") / "pretrained.npz"
# What being unsure at the last step earns. It puts the pair to the operator, who is always right.
ASKING_REWARD = 0.15
_READING, _HIDDEN = SIMILARITIES + 4, 48
STATE_SIZE = _READING + CONTEXT + 1
_CPU = torch.device("cpu")

DQN = DqnSettings(discount=1.0, optimiser="sgd", batch_size=256, replay_size=4096)


def pretrained_weights() -> dict[str, Floats]:
    return packaged(PRETRAINED)


class _Odds(nn.Module):
    """It gives the log odds of one person. They are the same whichever of the two comes first."""

    def __init__(self) -> None:
        super().__init__()
        self.side = nn.Linear(_READING + ACCOUNT, _HIDDEN)
        self.both = nn.Linear(_HIDDEN, _HIDDEN)
        self.odds = nn.Linear(_HIDDEN, 1)

    def forward(self, reading: Tensor, accounts: Tensor) -> Tensor:
        silu, sides = nn.functional.silu, accounts.chunk(2, -1)
        one, other = (silu(self.side(torch.cat([reading, each], -1))) for each in sides)
        return torch.as_tensor(self.odds(silu(self.both(one + other))))[..., 0]


class QNetwork(nn.Module):
    """It can only give Q-values that the rewards allow, so that the bars are a probability.

    With a chance p that it is one person, Q(same) is 2p − 1 and Q(different) is its opposite.
    Another pair of frames costs r_p, and can only raise the value of deciding, at most to 1.
    """

    def __init__(self, unsure_reward: float) -> None:
        super().__init__()
        self._unsure_reward = unsure_reward
        self.early, self.final = _Odds(), _Odds()
        self.gain = nn.Sequential(
            nn.Linear(_READING + ACCOUNT + 3, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, 1)
        )

    def log_odds(self, states: Tensor) -> Tensor:
        reading, early, final, left = torch.split(
            states, [_READING, 2 * ACCOUNT, 2 * ACCOUNT, 1], -1
        )
        return torch.where(left[..., 0] > 0, self.early(reading, early), self.final(reading, final))

    def forward(self, states: Tensor) -> Tensor:
        return self.q_values(states, self.log_odds(states))

    def q_values(self, states: Tensor, log_odds: Tensor) -> Tensor:
        same, left = torch.tanh(log_odds / 2), states[..., -1]
        now, lean = same.abs().detach().clamp(min=ASKING_REWARD), log_odds.detach()[..., None] / 4
        sizes = [_READING, ACCOUNT, ACCOUNT, 2 * ACCOUNT + 1]
        reading, one, other, _ = torch.split(states, sizes, -1)
        given = torch.cat([reading, one + other, states[..., -1:], lean, lean.abs()], -1)
        later = self._unsure_reward + now + (1 - now) * self.gain(given)[..., 0].sigmoid()
        return torch.stack([same, -same, torch.where(left > 0, later, ASKING_REWARD)], -1)


class DefaultAgent(Agent):
    def __init__(
        self, settings: ReidSettings, device: torch.device, dqn: DqnSettings = DQN
    ) -> None:
        learner = Learner(
            lambda: QNetwork(settings.unsure_reward), (STATE_SIZE,), dqn, device, settings.seed
        )
        super().__init__(settings, learner)

    def unroll(self, pairs: Pairs, context: Context | None) -> Rollout:
        assert context
        (first, weights), (second, more) = _pooled(pairs.query), _pooled(pairs.gallery)
        steps = np.arange(first.shape[1]) + 1
        lengths = pairs.query.lengths[:, None], pairs.gallery.lengths[:, None]
        sizes = np.sqrt(dot(first, first)), np.sqrt(dot(second, second))
        read = readings(context.crowd, dot(unit(first), unit(second)), sizes, lengths, steps)
        left = (pairs.limits(FRAMES)[:, None] - steps).clip(0)
        states = states_of(read, context.rows[:, None], left)
        return Rollout(states, self.learner.q_values(states), weights + more, self.log_odds(states))

    def final_states(self, context: Context, first: Ints, second: Ints) -> Floats:
        """Returns the last state of episodes that read all the frames of these tracklets' means."""
        crowd = context.crowd
        cosines = dot(crowd.directions[first], crowd.directions[second])
        lengths = crowd.lengths[first], crowd.lengths[second]
        read = readings(crowd, cosines, (crowd.sizes[first], crowd.sizes[second]), lengths, FRAMES)
        return states_of(read, context.rows, 0)

    def log_odds(self, states: Floats) -> Floats:
        network = self.learner.network
        assert isinstance(network, QNetwork)
        with torch.no_grad():
            return (
                network.log_odds(torch.as_tensor(states, device=self.learner.device)).cpu().numpy()
            )

    def weigh(self, q_values: Floats, last: Bools, effort: float, strictness: float) -> Floats:
        """Effort makes another pair ten times dearer or cheaper. Strictness takes from the odds.

        Being stricter takes from same alone, so it dismisses nobody by itself.
        """
        weighed = q_values.copy()
        if strictness:
            log_odds = logit((1 + q_values[..., Action.SAME].astype(float)) / 2)
            weighed[..., Action.SAME] = np.tanh((log_odds - strictness) / 2)
            weighed[..., Action.DIFFERENT] = -np.tanh((log_odds - min(strictness, 0)) / 2)
            # Waiting is worth what deciding later is, and so falls with that.
            before, after = (
                each[..., :2].max(-1).clip(ASKING_REWARD) for each in (q_values, weighed)
            )
            weighed[..., Action.UNSURE] += np.where(last, 0, after - before)
        dearer = self.settings.unsure_reward * (10 ** (1 - 2 * effort) - 1)
        weighed[..., Action.UNSURE] += np.where(last, 0, dearer)
        return weighed


def agent_version() -> str:
    """Identifies the weights that the default agent begins with."""
    digest = hashlib.sha256(
        b"".join(np.asarray(each).tobytes() for each in pretrained_weights().values())
    )
    return f"default@{digest.hexdigest()[:16]}"


def pretrained_agent(settings: ReidSettings, device: torch.device = _CPU) -> DefaultAgent:
    agent = DefaultAgent(settings, device)
    agent.learner.load_weights(pretrained_weights())
    return agent


def readings(
    crowd: Crowd,
    cosines: Floats,
    sizes: tuple[Floats, Floats],
    lengths: tuple[Ints, Ints],
    steps: Ints | int,
) -> Floats:
    """Describes two tracklets by the means of the frames that are read in so many steps."""
    read = [np.minimum(np.minimum(steps, each), FRAMES) for each in lengths]
    few = [each**-0.5 for each in read]
    unread = [np.sqrt(1 / r - 1 / n.clip(max=FRAMES)) for r, n in zip(read, lengths, strict=True)]
    features = [
        *crowd.similarities(cosines, *sizes),
        *(pick(*both) for both in (few, unread) for pick in (np.minimum, np.maximum)),
    ]
    return np.stack(np.broadcast_arrays(*features), -1, dtype=np.float32)


def states_of(read: Floats, context: Floats, left: Ints | int) -> Floats:
    """`left` is how many more steps the episode may take."""
    shape = read.shape[:-1]
    rest = np.broadcast_to(context, (*shape, CONTEXT)), np.broadcast_to(left, shape)[..., None]
    return np.concatenate([read, rest[0], np.log1p(rest[1])], -1, dtype=np.float32)


def _pooled(side: Side) -> tuple[Floats, Floats]:
    """Returns the mean of the frames that have been read at each step, and each frame's weight.

    Frames are pooled as they are, so one far from the camera's mean counts for more.
    """
    points = side.points * side.fresh[..., None]
    return points.cumsum(1) / side.fresh.cumsum(1)[..., None], np.sqrt(dot(points, points))
