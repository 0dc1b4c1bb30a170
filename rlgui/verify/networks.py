"""The Q-networks of verification."""

import torch
from torch import nn

from rlgui.protocol.verify.edits import Edit


def summary_network(inputs: int, hidden: int, actions: int = len(Edit)) -> nn.Module:
    """Returns a small perceptron over a summary of one tree, or of one episode."""
    return nn.Sequential(
        *(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()),
        nn.Linear(hidden, actions),
    )


class NodeMatrixNetwork(nn.Module):
    """This is the paper's: a simple RNN down the rows of the node matrix, then two dense layers.

    The output is linear, because the paper's softmax could not hold a negative Q-value.
    """

    def __init__(self, columns: int, hidden: int) -> None:
        super().__init__()
        self.recurrent = nn.RNN(columns, hidden, nonlinearity="relu", batch_first=True)
        self.dense = nn.Sequential(
            nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, len(Edit))
        )

    def forward(self, nodes: torch.Tensor) -> torch.Tensor:
        _, last = self.recurrent(nodes)
        q_values: torch.Tensor = self.dense(last[0])
        return q_values
