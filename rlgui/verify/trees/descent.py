"""Takes one point down all trees, several levels at a time.

For one point a NumPy call costs more than its work, so it is quicker to test every node of a small
subtree, and then look up which way out those results lead.
"""

from functools import cache

import numpy as np

from rlgui.arrays import Floats, Ints

_TOP_LEVELS, _LEVELS = 5, 4


class Descent:
    """A copy of a forest's splits, with a row for each subtree."""

    def __init__(self, feature: Ints, split: Floats) -> None:
        trees, depth = len(feature), feature.shape[1].bit_length() - 1
        top = depth - _LEVELS * -(-max(depth - _TOP_LEVELS, 0) // _LEVELS)
        self._turns = _turns(top)
        self._feature, self._split = feature[:, : 1 << top].astype(np.intp), split[:, : 1 << top]
        # Node 0 is unused. Made to test true always, it brings in the bias of `_turns`.
        self._split = self._split.copy()
        self._split[:, 0] = -np.inf
        self._first_rows = np.arange(trees) << top
        self._below = [
            (feature[:, nodes].reshape(-1, 1 << _LEVELS), split[:, nodes].reshape(-1, 1 << _LEVELS))
            for nodes in map(_subtrees, range(top, depth, _LEVELS))
        ]
        self._to_leaf = (1 - np.arange(trees)) << depth
        self._shift, self._ways = np.full(trees, _LEVELS), _ways()

    def leaves(self, point: Floats) -> Ints:
        # Wrapping, which never happens, is quicker than a check of the bounds.
        right = point.take(self._feature, None, None, "wrap") > self._split
        row = right.astype(np.float32).dot(self._turns).argmax(1) + self._first_rows
        for feature, split in self._below:
            right = point.take(feature.take(row, 0), None, None, "wrap") > split.take(row, 0)
            row <<= self._shift
            row += self._ways.take(np.packbits(right).view(np.uint16))
        return np.asarray(row + self._to_leaf)


def _subtrees(top: int) -> Ints:
    """For each node at this depth, the nodes of the subtree under it in heap order, from 1."""
    inner = np.arange(1 << _LEVELS).clip(1)
    return np.asarray((np.arange(1 << top, 2 << top)[:, None] - 1 << _depths(inner)) + inner)


def _depths(nodes: Ints) -> Ints:
    return np.asarray(np.log2(nodes), np.intp)


@cache
def _turns(levels: int) -> Floats:
    """Times a subtree's results, it gives 0 for the way taken and less for every other."""
    inner = np.arange(1, 1 << levels)[:, None]
    child = np.arange(1 << levels, 2 << levels) >> (levels - 1 - _depths(inner))
    turns = np.where(child >> 1 == inner, 2 * (child & 1) - 1, 0)
    return np.vstack([-(turns > 0).sum(0), turns]).astype(np.float32)


@cache
def _ways() -> Ints:
    """The way out of a subtree, for each pattern of its results as bits."""
    size = 1 << _LEVELS
    patterns = np.arange(1 << size, dtype=np.uint16).view(">u2")
    node = np.ones(1 << size, np.intp)
    for _ in range(_LEVELS):
        node += node + (patterns >> (size - 1 - node) & 1)
    return node - size
