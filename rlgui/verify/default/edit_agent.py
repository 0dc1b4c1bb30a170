"""What the default profile's DQN sees of a tree, and what it is rewarded for."""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.default.forests import impostor_share, tree_outputs
from rlgui.verify.trees.forest import Forest

RECENT_ANSWERS = 16
STATE_SIZE = 15

_WEIGHTS = np.append(1.0, 0.3 * 0.9 ** np.arange(RECENT_ANSWERS))
_SELF_PARENT_CHILD = np.array([[0], [-1], [1]])


class Answers(NamedTuple):
    """The answers about one person, newest first. The first is the one being acted on."""

    leaves: Ints  # (answers, trees)
    genuine: Floats  # (answers,): 1 for Yes, 0 for No

    @property
    def weights(self) -> Floats:
        return _WEIGHTS[: len(self.genuine)]


def losses(forest: Forest, answers: Answers) -> Floats:
    """Each tree's weighted error on the answers. An edit's reward is the fall in it."""
    errors = np.abs(tree_outputs(forest, answers.leaves) - (1 - answers.genuine[:, None]))
    return answers.weights @ errors


def states(forest: Forest, answers: Answers, settings: Settings) -> Floats:
    """(trees, STATE_SIZE): the answer, and the terminal node with its parent and child."""
    leaves, genuine = answers.leaves[0], answers.genuine[0]
    depths = forest.depths(leaves)
    levels = np.minimum(np.maximum(depths + _SELF_PARENT_CHILD, 0), forest.max_depth)
    nodes = forest.ancestors(answers.leaves[:, None], levels)
    mass = forest.mass_at(nodes[0])
    # Signed by the answer, so that Yes and No share what is learned about being wrong.
    errors = np.abs(impostor_share(mass) - (1 - genuine))
    step = settings.constants.mass_step
    pliability = step / (mass[..., 0] + mass[..., 1] + step)
    agreement = answers.weights[1:] * np.where(answers.genuine[1:] == genuine, 1, -1)
    together = (nodes[1:] == nodes[0]).reshape(-1, levels.size)
    state = np.empty((STATE_SIZE, len(depths)), np.float32)
    state[0], state[1] = 2 * genuine - 1, errors[0].sum() / len(depths)
    state[2:5], state[5:8] = errors, pliability
    state[8:11] = np.tanh(agreement @ together).reshape(levels.shape)
    state[11], state[12] = errors[0] * pliability[0], depths / forest.max_depth
    state[13], state[14] = depths >= forest.max_depth, depths <= settings.min_depth
    return state.T
