"""Joins confirmed matches into identities, and finds verdicts that cannot all be right."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from rlgui.arrays import Ints
from rlgui.protocol.reid.settings import GALLERY, QUERY
from rlgui.reid.linking.constraints import Constraint, Constraints


class Seen(NamedTuple):
    """A tracklet, known by its content."""

    key: str
    path: str  # where it last lay; empty once erased


class Link(NamedTuple):
    """A verdict on two tracklets."""

    first: Seen
    second: Seen
    same: bool
    answer: int = 0  # its place in the log


class Identities:
    def __init__(self, links: Iterable[Link]) -> None:
        """Of several links between two tracklets, the last counts."""
        latest = {frozenset(link[:2]): link for link in links}
        self._neighbours: dict[Seen, list[Seen]] = defaultdict(list)
        numbers: dict[Seen, int] = {}
        count = 0
        for first, second, *_ in (link for link in latest.values() if link.same):
            self._neighbours[first].append(second)
            self._neighbours[second].append(first)
            if first not in numbers and second not in numbers:
                count += 1
            for tracklet in (first, second):
                numbers.setdefault(tracklet, numbers.get(first) or numbers.get(second) or count)
        # Those that were merged or erased keep their numbers taken, so that no other's changes.
        self.groups: dict[int, list[Seen]] = {}
        self.group_of: dict[Seen, int] = {}
        for tracklet, number in numbers.items():
            if tracklet not in self.group_of:
                members = list(self._routes(tracklet))
                self.group_of |= dict.fromkeys(members, number)
                if len(kept := [each for each in members if each.path]) > 1:
                    self.groups[number] = kept
        self.links = {pair: link for pair, link in latest.items() if all(e.path for e in pair)}

    def contradictions(self) -> list[tuple[Seen, ...]]:
        """Chains of confirmed matches whose two ends were said to be different people."""
        return [
            self._routes(first)[second]
            for first, second, same, _ in self.links.values()
            if not same and self.group_of.get(first, -1) == self.group_of.get(second)
        ]

    def _routes(self, start: Seen) -> dict[Seen, tuple[Seen, ...]]:
        """The shortest chain of confirmations to each tracklet that can be reached."""
        routes: dict[Seen, tuple[Seen, ...]] = {start: (start,)}
        queue = deque([start])
        while queue:
            here = queue.popleft()
            for other in self._neighbours[here]:
                if other not in routes:
                    routes[other] = (*routes[here], other)
                    queue.append(other)
        return routes


def implied_verdicts(
    links: list[Link], keys: list[str], cameras: Ints
) -> dict[int, dict[int, bool]]:
    """For each query, what follows from these about gallery tracklets. `keys` are the session's."""
    places = {key: at for at, key in enumerate({end.key for link in links for end in link[:2]})}
    constraints = (
        Constraint.on_pair(places[a.key], places[b.key], same) for a, b, same, _ in links
    )
    settled, gallery = Constraints(len(places), constraints), defaultdict[int, list[int]](list)
    known = [(at, int(settled.units[places[key]])) for at, key in enumerate(keys) if key in places]
    for at, unit in known:
        gallery[unit] += [at] * int(cameras[at] == GALLERY)
    others = defaultdict[int, list[int]](list)
    for unit, other in settled.apart.tolist():
        others[unit] += gallery[other]
    return {
        at: dict.fromkeys(others[unit], False) | dict.fromkeys(gallery[unit], True)
        for at, unit in known
        if cameras[at] == QUERY
    }
