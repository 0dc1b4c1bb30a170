"""The five edits that an answer can make to a tree: algorithm 1 of the paper."""

import numpy as np

from rlgui.arrays import Ints
from rlgui.protocol.verify.edits import Edit
from rlgui.verify.trees.forest import GENUINE, IMPOSTOR, Forest


def feasible(forest: Forest, leaves: Ints, actions: Ints, min_depth: int) -> Ints:
    """Expanding at the bottom becomes a decrease, and collapsing at the top an increase."""
    depths = forest.depths(leaves)
    edits = actions.copy()
    edits[(actions == Edit.EXPAND) & (depths >= forest.max_depth)] = Edit.DECREASE
    edits[(actions == Edit.COLLAPSE) & (depths <= min_depth)] = Edit.INCREASE
    return edits


def move_terminals(forest: Forest, leaves: Ints, edits: Ints) -> None:
    """Expand and collapse. A collapse retires the sibling's whole subtree as well."""
    depths = forest.depths(leaves)
    nodes = forest.ancestors(leaves, depths)
    for tree in np.flatnonzero(edits == Edit.EXPAND).tolist():
        forest.set_terminal_depth(tree, int(nodes[tree]), depths[tree] + 1)
    for tree in np.flatnonzero(edits == Edit.COLLAPSE).tolist():
        forest.set_terminal_depth(tree, int(nodes[tree]) // 2, depths[tree] - 1)


def shift_density(forest: Forest, leaves: Ints, edits: Ints, step: float) -> None:
    """The paper's increase and decrease: v ± β·2^h at the terminal node, never below zero.

    `leaves` are of one sample, or have a row for each of several.
    """
    depths = forest.depths(leaves)
    at = forest.trees, forest.ancestors(leaves, depths), GENUINE
    sign = (edits == Edit.INCREASE).astype(float) - (edits == Edit.DECREASE)
    np.add.at(forest.mass, at, sign * step * 2.0**depths)  # type: ignore[arg-type]
    forest.mass[at] = np.maximum(forest.mass[at], 0)


def add_mass(forest: Forest, leaves: Ints, edits: Ints, step: float) -> None:
    """The default increase and decrease: genuine or impostor mass along the sample's path.

    The whole path gets it, so that a later expand or collapse does not forget the answer.
    """
    paths = forest.paths(leaves)
    for edit, side in ((Edit.INCREASE, GENUINE), (Edit.DECREASE, IMPOSTOR)):
        trees = np.flatnonzero(edits == edit)
        forest.mass[trees[:, None], paths[trees], side] += step
