"""What the default profile's DQN sees of a tree, and what it is rewarded for."""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.verify.cohort import impostor_share, tree_outputs
from rlgui.verify.forest import Forest
from rlgui.verify.settings import Settings

RECENT_ANSWERS = 16
STATE_SIZE = 15

_EARLIER_WEIGHT = 0.3
_FADING = 0.9


class Answers(NamedTuple):
    """The answers about one person, newest first. The first is the one being acted on."""

    leaves: Ints  # (answers, trees)
    genuine: Floats  # (answers,): 1 for Yes, 0 for No

    @property
    def weights(self) -> Floats:
        return np.append(1.0, _EARLIER_WEIGHT * _FADING ** np.arange(len(self.genuine) - 1))


def losses(forest: Forest, answers: Answers) -> Floats:
    """Each tree's weighted error on the answers. An edit's reward is the fall in it."""
    errors = np.abs(tree_outputs(forest, answers.leaves) - (1 - answers.genuine[:, None]))
    return answers.weights @ errors


def states(forest: Forest, answers: Answers, settings: Settings) -> Floats:
    """(trees, STATE_SIZE): the answer, and the terminal node with its parent and child."""
    leaves, genuine = answers.leaves[0], answers.genuine[0]
    depths = forest.depths(leaves)
    levels = np.clip(depths + np.array([[0], [-1], [1]]), 0, forest.max_depth)
    nodes = forest.ancestors(leaves, levels)
    mass = forest.mass[forest.trees, nodes]
    # Signed by the answer, so that Yes and No share what is learned about being wrong.
    errors = np.abs(impostor_share(mass) - (1 - genuine))
    pliability = settings.mass_step / (mass.sum(-1) + settings.mass_step)
    agreement = answers.weights[1:] * np.where(answers.genuine[1:] == genuine, 1, -1)
    together = forest.ancestors(answers.leaves[1:, None], levels) == nodes
    support = np.tanh(np.tensordot(agreement, together, 1))
    columns = [
        np.full(len(depths), 2 * genuine - 1),
        np.full(len(depths), errors[0].mean()),
        *errors,
        *pliability,
        *support,
        errors[0] * pliability[0],
        depths / forest.max_depth,
        depths >= forest.max_depth,
        depths <= settings.min_depth,
    ]
    return np.stack(columns, 1, dtype=np.float32)
