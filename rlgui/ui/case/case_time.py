"""Puts a case's footage on one clock, and that on an axis whose empty hours are folded."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np

from rlgui.arrays import Floats
from rlgui.names import natural
from rlgui.protocol.reid.case import FootageRecord, clock

_LEAST_FOLD, _AROUND = 600.0, 10.0  # seconds
_FOLDS_SHARE, _FOLD_SHARE = 0.3, 0.03  # of the axis: for all folds together, and for one


class CaseClock:
    """Footage whose start is not known is placed as if it began with the earliest that is."""

    def __init__(self, footage: Sequence[FootageRecord] = ()) -> None:
        self.footage = {each.id: each for each in footage}
        dated = {f.id: datetime.fromisoformat(f.began).timestamp() for f in footage if f.began}
        self.is_dated, earliest = bool(dated), min(dated.values(), default=0.0)
        self.zero = {each.id: dated.get(each.id, earliest) for each in footage}
        undated = Counter(each.camera for each in footage if not each.began)
        self.lane = {}
        for each in footage:
            file = f", {each.name}" if undated[each.camera] > 1 else ""
            mark = " (no time)" if dated else ""
            self.lane[each.id] = each.camera + ("" if each.began else file + mark)

    def footage_at(self, lane: str, moment: float) -> int | None:
        """Returns the lane's latest that has begun and has not ended."""
        running = (
            at
            for at, each in self.footage.items()
            if self.lane[at] == lane and 0 <= moment - self.zero[at] < (each.seconds or np.inf)
        )
        return max(running, key=self.zero.__getitem__, default=None)

    def lanes(self, footage: Iterable[int]) -> list[str]:
        return sorted({self.lane[each] for each in footage if each in self.lane}, key=natural)

    def label(self, moment: float, with_date: bool) -> str:
        if not self.is_dated:
            return clock(max(moment, 0))
        return f"{datetime.fromtimestamp(moment):{'%Y-%m-%d ' if with_date else ''}%H:%M:%S}"


class FoldedAxis:
    """It maps moments to shares from 0 to 1. A long time with nobody takes little room."""

    def __init__(self, starts: Floats, ends: Floats) -> None:
        order = np.argsort(starts)
        starts, ends = starts[order], np.maximum.accumulate(ends[order])
        breaks = np.flatnonzero(starts[1:] - ends[:-1] > _LEAST_FOLD)
        edges = np.column_stack([starts[np.r_[0, breaks + 1]], ends[np.r_[breaks, -1]]])
        margins = np.minimum(np.diff(edges) / 50 + 0.5, _AROUND) * [-1, 1]
        self._moments = (edges + margins).ravel()
        widths, fold = np.diff(self._moments), min(_FOLD_SHARE, _FOLDS_SHARE / max(len(breaks), 1))
        widths[::2] *= (1 - fold * len(breaks)) / widths[::2].sum()
        widths[1::2] = fold
        self._shares = np.r_[0, np.cumsum(widths)]

    @property
    def folds(self) -> list[tuple[float, float]]:
        """Returns the shares at which each begins and ends."""
        return [(since, until) for since, until in self._shares[1:-1].reshape(-1, 2).tolist()]

    def share_of(self, moments: Floats | float) -> Floats:
        return np.asarray(np.interp(moments, self._moments, self._shares))

    def moment_at(self, share: float) -> float:
        return float(np.interp(share, self._shares, self._moments))
