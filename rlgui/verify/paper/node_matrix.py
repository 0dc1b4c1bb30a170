"""The paper's DQN state: a row (h, v, p, n, k, τ, type, flag) for each node of a tree in use."""

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.verify.trees.forest import GENUINE, Forest

ROWS, COLUMNS = 128, 8


def node_matrices(forest: Forest, feedback: Floats, leaves: Ints, width: int) -> Floats:
    """(trees, ROWS, COLUMNS), with `feedback` holding each node's p and n.

    Rows run breadth first, but the sample's path comes last, where a simple RNN still remembers
    it. A smaller tree is padded with leading zeros; a larger one loses its deepest other nodes.
    """
    nodes = np.arange(1, 2 * forest.leaf_count)
    depth = np.floor(np.log2(nodes)).astype(np.intp)
    first_leaf = (nodes << (forest.max_depth - depth)) - forest.leaf_count
    terminal_depth = forest.terminal_depth[:, first_leaf]
    in_use = depth <= terminal_depth
    on_path = in_use & (leaves[:, None] >> (forest.max_depth - depth) == nodes)

    matrices = np.zeros((len(leaves), ROWS, COLUMNS), np.float32)
    for tree in forest.trees:
        path = np.flatnonzero(on_path[tree])
        others = np.flatnonzero(in_use[tree] & ~on_path[tree])[: ROWS - len(path)]
        rows = np.concatenate([others, path])
        node = nodes[rows]
        inner = node < forest.leaf_count
        columns = [
            depth[rows] / forest.max_depth,
            np.log1p(forest.mass[tree, node, GENUINE]) / 4,
            *np.log1p(feedback[tree, node].T) / 4,
            forest.feature[tree, node * inner] / width,
            forest.split[tree, node * inner],
            depth[rows] == terminal_depth[tree, rows],
            on_path[tree, rows],
        ]
        matrices[tree, -len(rows) :] = np.stack(columns, 1)
    return matrices
