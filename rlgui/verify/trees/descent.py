"""Takes points down all of a forest's trees. For one point, NumPy's calls would cost more."""

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.verify.compiled import compiled


@compiled
def descend(feature: Ints, split: Floats, points: Floats) -> Ints:
    """The leaf that each point reaches in each tree."""
    trees, leaf_count = feature.shape
    leaves = np.ones((len(points), trees), np.intp)
    for row in range(len(points)):
        point, nodes = points[row], leaves[row]
        # A level of all trees at a time, so that their reads from memory overlap.
        while nodes[0] < leaf_count:
            for tree in range(trees):
                node = nodes[tree]
                nodes[tree] = 2 * node + (point[feature[tree, node]] > split[tree, node])
    return leaves
