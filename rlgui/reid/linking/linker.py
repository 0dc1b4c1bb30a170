"""Links one site's tracklets, given what operators have settled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.jobs import Job
from rlgui.reid.linking.affinity import Affinities
from rlgui.reid.linking.constraints import Constraint, Constraints
from rlgui.reid.linking.grouping import Graph, centrality, group
from rlgui.reid.linking.questions import Question, questions

# Steps of wariness that answers can choose among, and the answers that each step must get right.
_WARINESS, _STEPS, _STEP_ANSWERS = 1.35, (0, -1, 1, -2, 2), 1.2


@dataclass(frozen=True)
class Linking:
    groups: Ints  # of the tracklets
    centrality: Floats  # how strongly each is tied to the rest of its group
    settled: Constraints
    graph: Graph

    def questions(self, most: int) -> list[Question]:
        """About tracklets."""
        units = self.settled.units
        best = np.lexsort((-self.centrality, units))
        spokes = best[np.unique(units[best], return_index=True)[1]]
        found = questions(self.graph, self.groups[spokes], most)
        return [q._replace(first=int(spokes[q.first]), second=int(spokes[q.second])) for q in found]


class Linker:
    """Its result depends only on the ties and the rulings that stand, so an undo is exact."""

    def __init__(self, affinities: Affinities) -> None:
        self.affinities, self._count = affinities, affinities.weights.shape[0]
        self._unaided: dict[int, Ints] = {}

    def link(
        self,
        constraints: Sequence[Constraint],
        strictness: float = 0.0,
        people: Bools | None = None,
    ) -> Job[Linking]:
        """Tracklets that are not `people` are tied to nobody."""
        step = yield from self._learned_step(constraints)
        settled = Constraints(self._count, constraints)
        graph = Graph.of(
            self.affinities if people is None or people.all() else self.affinities.among(people),
            settled,
            _WARINESS ** (step + strictness),
        )
        groups = (yield from group(graph))[settled.units]
        return Linking(groups, centrality(self.affinities.weights, groups), settled, graph)

    def _learned_step(self, constraints: Sequence[Constraint]) -> Job[int]:
        """That of the wariness which would have foreseen the most answers."""
        answers = np.array([(*r.first, *r.second, not r.second) for r in constraints if r.answered])
        if len(answers) <= _STEP_ANSWERS:
            return 0
        scores = {}
        for step in _STEPS:
            if step not in self._unaided:
                graph = Graph.of(self.affinities, Constraints(self._count, ()), _WARINESS**step)
                self._unaided[step] = yield from group(graph)
            joined = np.equal(*self._unaided[step][answers[:, :2].T])
            scores[step] = (joined == answers[:, 2]).sum() - _STEP_ANSWERS * abs(step)
        return max(scores, key=scores.__getitem__)
