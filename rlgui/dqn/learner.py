"""A Q-network with its target copy, replay memory and update step."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from rlgui.arrays import Floats, Ints, State
from rlgui.dqn.replay import ReplayMemory, Transitions
from rlgui.protocol.dqn import DqnSettings

_MAX_GRADIENT_NORM = 10.0
_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999


class Learner:
    def __init__(
        self,
        build_network: Callable[[], nn.Module],
        state_shape: tuple[int, ...],
        settings: DqnSettings,
        device: torch.device,
        seed: int,
    ) -> None:
        self.settings = settings
        self.device = device
        self.updates = 0
        self._rng = np.random.default_rng(seed)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            network = build_network()
        self.target = copy.deepcopy(network).to(device).requires_grad_(False)
        self.network = network.to(device)
        self.replay = ReplayMemory(settings.replay_size, state_shape, device)
        self._weights: list[torch.Tensor] = list(self.network.parameters())
        # The networks are small, so a call costs more than its arithmetic. As one vector each,
        # a step is a handful of calls, and a checkpoint needs no pickle.
        self._vector, self._target_vector = _as_vector(self.network), _as_vector(self.target)
        self._means, self._squares = torch.zeros_like(self._vector), torch.zeros_like(self._vector)

    def q_values(self, states: Floats) -> Floats:
        with torch.no_grad():
            batch = torch.as_tensor(states, dtype=torch.float32, device=self.device)
            return np.asarray(self.network(batch).cpu().numpy())

    def explore(self, q_values: Floats) -> Ints:
        """Returns an ε-greedy action for each row."""
        count, actions = q_values.shape
        wander = self._rng.random(count) < self.settings.epsilon(self.updates)
        return np.where(wander, self._rng.integers(actions, size=count), q_values.argmax(1))

    def loss(self, batch: Transitions) -> torch.Tensor:
        """Equation 7 of RLTIR, bootstrapped from θ⁻ so that its gradient is equation 8."""
        with torch.no_grad():
            future = self.target(batch.next_states).amax(1) * (1 - batch.ended)
        taken = self.network(batch.states).gather(1, batch.actions[:, None])[:, 0]
        return nn.functional.mse_loss(taken, batch.rewards + self.settings.discount * future)

    def update_if_due(self) -> float | None:
        """Updates after the first addition to the replay memory, and then after every few."""
        return None if (self.replay.additions - 1) % self.settings.update_every else self.update()

    def update(self) -> float | None:
        """Takes one gradient step on a random minibatch.

        Returns its loss; None if nothing is stored.
        """
        if not len(self.replay):
            return None
        loss = self.loss(self.replay.sample(self.settings.batch_size, self._rng))
        gradients = torch.autograd.grad(loss, self._weights)
        self.updates += 1
        self._descend(torch.cat([gradient.reshape(-1) for gradient in gradients]))
        if self.updates % self.settings.target_every == 0:
            self.replace_target()
        return loss.item()

    def replace_target(self) -> None:
        self._target_vector.copy_(self._vector)

    def _descend(self, gradient: torch.Tensor) -> None:
        gradient *= (_MAX_GRADIENT_NORM / gradient.norm()).clamp_(max=1.0)
        rate = self.settings.learning_rate
        if self.settings.optimiser == "sgd":
            self._vector.sub_(gradient, alpha=rate)
            return
        # Adam. torch's own would first import its compiler, which takes seconds.
        self._means.lerp_(gradient, 1 - _MEAN_DECAY)
        self._squares.lerp_(gradient * gradient, 1 - _SQUARE_DECAY)
        spread = (self._squares / (1 - _SQUARE_DECAY**self.updates)).sqrt_().add_(1e-8)
        self._vector.addcdiv_(self._means, spread, value=-rate / (1 - _MEAN_DECAY**self.updates))

    def weights(self) -> dict[str, Floats]:
        return weights_of(self.network)

    def load_weights(self, weights: dict[str, Floats]) -> None:
        tensors = {name: torch.tensor(value) for name, value in weights.items()}
        self.network.load_state_dict(tensors)
        self.target.load_state_dict(tensors)

    def _tensors(self) -> dict[str, torch.Tensor]:
        return {
            "network": self._vector,
            "target": self._target_vector,
            "means": self._means,
            "squares": self._squares,
        }

    def state(self) -> State:
        return {
            "tensors": {name: tensor.cpu().numpy() for name, tensor in self._tensors().items()},
            "replay": self.replay.state(),
            "updates": self.updates,
            "rng": dict(self._rng.bit_generator.state),
        }

    def restore(self, state: State) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(state["tensors"][name]))
        if "replay" in state:
            self.replay.restore(state["replay"])
        self.updates = state["updates"]
        self._rng.bit_generator.state = state["rng"]


def _as_vector(network: nn.Module) -> torch.Tensor:
    """Makes every weight of the network a view of one vector."""
    vector = nn.utils.parameters_to_vector(network.parameters()).detach()
    nn.utils.vector_to_parameters(vector, network.parameters())
    return vector


def weights_of(network: torch.nn.Module) -> dict[str, Floats]:
    return {name: value.cpu().contiguous().numpy() for name, value in network.state_dict().items()}
