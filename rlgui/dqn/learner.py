"""A Q-network with its target copy, replay memory and update step."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.optim.adam import adam

from rlgui.arrays import Floats, Ints, State
from rlgui.dqn.replay import Replay, Transitions
from rlgui.dqn.settings import DqnSettings

_MAX_GRADIENT_NORM = 10.0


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
        self.replay = Replay(settings.replay_size, state_shape, device)
        self._weights: list[torch.Tensor] = list(self.network.parameters())
        # Adam's moments are kept here as plain tensors, so that a checkpoint needs no pickle.
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]

    def q_values(self, states: Floats) -> Floats:
        with torch.no_grad():
            batch = torch.as_tensor(states, dtype=torch.float32, device=self.device)
            return np.asarray(self.network(batch).cpu().numpy())

    def explore(self, q_values: Floats) -> Ints:
        """An ε-greedy action for each row."""
        count, actions = q_values.shape
        wander = self._rng.random(count) < self.settings.epsilon(self.updates)
        return np.where(wander, self._rng.integers(actions, size=count), q_values.argmax(1))

    def loss(self, batch: Transitions) -> torch.Tensor:
        """Equation 7 of RLTIR, bootstrapped from θ⁻ so that its gradient is equation 8."""
        with torch.no_grad():
            future = self.target(batch.next_states).amax(1) * (1 - batch.ended)
        taken = self.network(batch.states).gather(1, batch.actions[:, None])[:, 0]
        return nn.functional.mse_loss(taken, batch.rewards + self.settings.discount * future)

    def update(self) -> float | None:
        """One gradient step on a random minibatch. Returns its loss; None if nothing is stored."""
        if not len(self.replay):
            return None
        loss = self.loss(self.replay.sample(self.settings.batch_size, self._rng))
        gradients = list(torch.autograd.grad(loss, self._weights))
        with torch.no_grad():
            self._descend(gradients)
        self.updates += 1
        if self.updates % self.settings.target_every == 0:
            self.target.load_state_dict(self.network.state_dict())
        return loss.item()

    def _descend(self, gradients: list[torch.Tensor]) -> None:
        norm = nn.utils.get_total_norm(gradients)
        scale = (_MAX_GRADIENT_NORM / norm).clamp(max=1.0)
        gradients = [gradient * scale for gradient in gradients]
        if self.settings.optimiser == "sgd":
            for weight, gradient in zip(self._weights, gradients, strict=True):
                weight.sub_(gradient, alpha=self.settings.learning_rate)
            return
        steps = list(torch.full((len(self._weights),), float(self.updates), device=self.device))
        adam(
            *(self._weights, gradients, self._means, self._squares, [], steps),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.settings.learning_rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )

    def weights(self) -> dict[str, Floats]:
        return {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}

    def load_weights(self, weights: dict[str, Floats]) -> None:
        tensors = {name: torch.tensor(value) for name, value in weights.items()}
        self.network.load_state_dict(tensors)
        self.target.load_state_dict(tensors)

    def _tensors(self) -> dict[str, torch.Tensor]:
        groups: dict[str, list[torch.Tensor]] = {
            "network": self._weights,
            "target": [*self.target.parameters()],
            "means": self._means,
            "squares": self._squares,
        }
        return {f"{name}{i}": t.detach() for name, ts in groups.items() for i, t in enumerate(ts)}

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
        self.replay.restore(state["replay"])
        self.updates = state["updates"]
        self._rng.bit_generator.state = state["rng"]
