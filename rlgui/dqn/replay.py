"""The replay memory: a ring of transitions that lives on the training device."""

from typing import Any, NamedTuple, Self

import numpy as np
import torch

from rlgui.arrays import Floats, Ints, State


class Transitions(NamedTuple):
    """This is a batch of arrays or tensors, a row for each transition."""

    states: Any
    actions: Any
    rewards: Any
    next_states: Any
    ended: Any

    @classmethod
    def ongoing(cls, states: Floats, actions: Ints, rewards: Floats, next_states: Floats) -> Self:
        return cls(states, actions, rewards, next_states, np.zeros(len(actions)))


class ReplayMemory:
    def __init__(self, capacity: int, state_shape: tuple[int, ...], device: torch.device) -> None:
        self._capacity = capacity
        self._device = device
        self._added = self.additions = 0
        self._ring = Transitions(
            torch.zeros((capacity, *state_shape), device=device),
            torch.zeros(capacity, dtype=torch.int64, device=device),
            torch.zeros(capacity, device=device),
            torch.zeros((capacity, *state_shape), device=device),
            torch.zeros(capacity, device=device),
        )

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, batch: Transitions) -> None:
        count = len(batch.actions)
        first = self._added % self._capacity
        rows: Any = slice(first, first + count)
        if first + count > self._capacity:
            rows = torch.arange(first, first + count, device=self._device) % self._capacity
        for column, values in zip(self._ring, batch, strict=True):
            column[rows] = torch.as_tensor(values, dtype=column.dtype, device=self._device)
        self._added += count
        self.additions += 1

    def sample(self, count: int, rng: np.random.Generator) -> Transitions:
        rows = torch.as_tensor(rng.integers(len(self), size=count), device=self._device)
        return Transitions(*(column.index_select(0, rows) for column in self._ring))

    def state(self) -> State:
        filled = {
            name: rows[: len(self)].cpu().numpy() for name, rows in self._ring._asdict().items()
        }
        return {"added": self._added, "additions": self.additions, **filled}

    def restore(self, state: State) -> None:
        self._added, self.additions = state["added"], state["additions"]
        for name, column in self._ring._asdict().items():
            column[: len(self)] = torch.tensor(state[name], device=self._device)
