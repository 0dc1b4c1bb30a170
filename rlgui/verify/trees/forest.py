"""One person's trees, held in arrays. Both profiles use it."""

from dataclasses import dataclass, fields

import numpy as np

from rlgui.arrays import Floats, Ints, State
from rlgui.verify.compiled import compiled

GENUINE, IMPOSTOR = 0, 1


@compiled
def descend(feature: Ints, split: Floats, points: Floats) -> Ints:
    """Returns the leaf that each point reaches in each tree."""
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


@dataclass
class Forest:
    """Complete binary trees in heap order: the root is node 1, and node i has children 2i, 2i + 1.

    The terminal nodes are stored as a depth for each leaf, so that a path cannot have two or none.
    """

    feature: Ints  # (trees, leaves): the feature that each inner node tests
    split: Floats  # (trees, leaves): a greater value goes right
    mass: Floats  # (trees, nodes, 2): genuine and impostor mass
    terminal_depth: Ints  # (trees, leaves)

    @classmethod
    def unsplit(cls, trees: int, max_depth: int, terminal_depth: int) -> "Forest":
        leaves = 1 << max_depth
        return cls(
            np.zeros((trees, leaves), np.int16),
            np.zeros((trees, leaves), np.float32),
            np.zeros((trees, 2 * leaves, 2), np.float32),
            np.full((trees, leaves), terminal_depth, np.int8),
        )

    def __post_init__(self) -> None:
        count, self.leaf_count = self.feature.shape
        self.max_depth = self.leaf_count.bit_length() - 1
        self.trees = np.arange(count)
        self._offsets = self.trees * self.leaf_count
        self._bottom = np.full(count, self.max_depth)
        self.leaf_offsets = self._offsets - self.leaf_count
        self._mass_offsets = 2 * self._offsets

    def leaves(self, points: Floats) -> Ints:
        """The leaf that a point (features,) or each of (points, features) reaches in each tree."""
        leaves = descend(self.feature, self.split, np.ascontiguousarray(np.atleast_2d(points)))
        return leaves if points.ndim > 1 else leaves[0]

    def depths(self, leaves: Ints) -> Ints:
        """Returns the depth of the terminal node above each leaf."""
        return np.asarray(self.terminal_depth.take(leaves + self.leaf_offsets), np.intp)

    def ancestors(self, leaves: Ints, depths: Ints) -> Ints:
        return np.asarray(leaves >> (self._bottom - depths))

    def terminals(self, leaves: Ints) -> Ints:
        return self.ancestors(leaves, self.depths(leaves))

    def mass_at(self, nodes: Ints) -> Floats:
        """Returns the genuine and impostor mass of nodes (…, trees), on a new last axis."""
        return np.asarray(self.mass.reshape(-1, 2).take(nodes + self._mass_offsets, 0))

    def paths(self, leaves: Ints) -> Ints:
        """Returns the nodes from the root down to each leaf, along a new last axis."""
        return leaves[..., None] >> np.arange(self.max_depth, -1, -1)

    def visits(self, leaves: Ints) -> Floats:
        """(trees, nodes): how many of the points with these (points, trees) leaves pass by."""
        nodes = 2 * self.leaf_count
        flat = self.paths(leaves) + (self.trees * nodes)[:, None]
        counts = np.bincount(flat.ravel(), minlength=len(self.trees) * nodes)
        return counts.reshape(-1, nodes).astype(np.float32)

    def set_terminal_depth(self, tree: int, node: int, depth: int) -> None:
        """End every path through `node` at `depth`."""
        height = self.max_depth - (node.bit_length() - 1)
        first = (node << height) - self.leaf_count
        self.terminal_depth[tree, first : first + (1 << height)] = depth

    def replace(self, trees: Ints, new: "Forest") -> None:
        for field in fields(self):
            getattr(self, field.name)[trees] = getattr(new, field.name)

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}
