"""Joins confirmed matches into identities, and finds verdicts that cannot all be right."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple


class Link(NamedTuple):
    """A verdict on two tracklets, each known by its path."""

    first: str
    second: str
    same: bool


class Identities:
    def __init__(self, links: Iterable[Link]) -> None:
        """Of several links between two tracklets, the last counts."""
        self.links = {frozenset(link[:2]): link for link in links}
        self._neighbours: dict[str, list[str]] = defaultdict(list)
        for first, second, same in self.links.values():
            if same:
                self._neighbours[first].append(second)
                self._neighbours[second].append(first)
        self.groups: list[list[str]] = []  # in the order of their first verdict
        self.group_of: dict[str, int] = {}
        for tracklet in self._neighbours:
            if tracklet not in self.group_of:
                members = list(self._routes(tracklet))
                self.group_of |= dict.fromkeys(members, len(self.groups))
                self.groups.append(members)

    def contradictions(self) -> list[tuple[str, ...]]:
        """Chains of confirmed matches whose two ends were said to be different people."""
        return [
            self._routes(first)[second]
            for first, second, same in self.links.values()
            if not same and self.group_of.get(first, -1) == self.group_of.get(second)
        ]

    def _routes(self, start: str) -> dict[str, tuple[str, ...]]:
        """The shortest chain of confirmations to each tracklet that can be reached."""
        routes: dict[str, tuple[str, ...]] = {start: (start,)}
        queue = deque([start])
        while queue:
            here = queue.popleft()
            for other in self._neighbours[here]:
                if other not in routes:
                    routes[other] = (*routes[here], other)
                    queue.append(other)
        return routes
