"""Gathers an experiment's figures over its repeats, and writes them out."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints, State
from rlgui.charts import Chart, ChartLine, draw
from rlgui.files import replacing

_RESAMPLES = 2000


class Term(NamedTuple):
    """This is a weighted mean. A figure is the sum of one or more."""

    people: Ints  # whom each value is about
    values: Bools | Floats | Ints
    weight: float = 1.0


class Pooled:
    """People are resampled whole, since the trials of one person are far from independent."""

    def __init__(self) -> None:
        self._repeats: list[Sequence[Term]] = []

    def add(self, terms: Sequence[Term]) -> None:
        self._repeats.append(terms)

    def summary(self) -> State:
        """Returns the figure and its 95% interval. A plain share also has its counts."""
        terms = [
            Term(
                np.concatenate([each.people for each in same]),
                np.concatenate([each.values for each in same]),
                same[0].weight,
            )
            for same in zip(*self._repeats, strict=True)
        ]
        people = np.unique(np.concatenate([term.people for term in terms]))
        even = np.full(len(people), 1 / len(people))
        drawn = np.random.default_rng(0).multinomial(len(people), even, _RESAMPLES)
        resampled = np.zeros(_RESAMPLES)
        for term in terms:
            rows = np.searchsorted(people, term.people)
            sums, counts = (np.bincount(rows, each, len(people)) for each in (term.values, None))
            resampled += term.weight * (drawn @ sums) / (drawn @ counts).clip(1)
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        mean = sum(term.weight * float(term.values.mean()) for term in terms)
        found = {"mean": mean, "low": low, "high": high, "people": len(people)}
        if len(terms) == 1 and (values := terms[0].values).dtype == bool:
            found |= {"count": int(values.sum()), "of": len(values)}
        return found

    def text(self) -> str:
        """What never happened, or always did, has no interval: resampling cannot give one."""
        found = self.summary()
        notes = [f"{found['count']:,} of {found['of']:,}"] if "count" in found else []
        if found["low"] < found["high"]:
            notes.append(f"{found['low']:.3f} to {found['high']:.3f}")
        return f"{found['mean']:.3f}" + (f" ({'; '.join(notes)})" if notes else "")


_Points = dict[Hashable, list[tuple[float, float]]]
_Cell = list[float] | Pooled


class Results:
    def __init__(self) -> None:
        self.simulated = False
        self.tables: dict[str, dict[str, dict[str, _Cell]]] = defaultdict(dict)
        self._charts: dict[Chart, dict[str, _Points]] = defaultdict(dict)

    def add(self, table: str, row: str, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            if np.isfinite(value):
                cell = self.tables[table].setdefault(row, {}).setdefault(name, [])
                assert isinstance(cell, list)
                cell.append(float(value))

    def pool(self, table: str, row: str, column: str, *terms: Term) -> None:
        """For a figure of rare events, whose trials are counted together over the repeats."""
        cell = self.tables[table].setdefault(row, {}).setdefault(column, Pooled())
        assert isinstance(cell, Pooled)
        cell.add(terms)

    def point(self, chart: Chart, line: str, x: float, y: float, key: Hashable = None) -> None:
        """Points with one key, which is x unless given, are averaged over the repeats."""
        if np.isfinite(y):
            points = self._charts[chart].setdefault(line, {})
            points.setdefault(x if key is None else key, []).append((float(x), float(y)))

    def curve(self, chart: Chart, line: str, xs: Iterable[float], ys: Iterable[float]) -> None:
        for x, y in zip(xs, ys, strict=True):
            self.point(chart, line, x, y)

    def text(self) -> str:
        """Markdown. A cell is the mean ± the standard deviation over the repeats.

        A pooled one has its counts and its 95% interval in brackets.
        """
        lines = []
        for title, rows in self.tables.items():
            columns = list(dict.fromkeys(name for row in rows.values() for name in row))
            lines += [f"## {self._labelled(title)}", "", _row("", *columns)]
            lines.append("|---" * (len(columns) + 1) + "|")
            for name, row in rows.items():
                lines.append(_row(name, *(_cell(row.get(column, [])) for column in columns)))
            lines.append("")
        return "\n".join(lines)

    def write(self, folder: Path, about: State) -> None:
        tables = {
            title: {
                name: {column: _summary(values) for column, values in row.items()}
                for name, row in rows.items()
            }
            for title, rows in self.tables.items()
        }
        files, charts = {"results.md": self.text()}, {}
        for chart, held in self._charts.items():
            lines = {name: _line(points) for name, points in held.items()}
            name = re.sub(r"\W+", "-", chart.title.lower()).strip("-")
            files[f"{name}.svg"] = draw(chart._replace(title=self._labelled(chart.title)), lines)
            charts[chart.title] = {
                name: dict(zip(("x", "y", "sd"), np.array(line).tolist(), strict=True))
                for name, line in lines.items()
            }
        whole = about | {"simulated": self.simulated, "tables": tables, "charts": charts}
        files["results.json"] = json.dumps(whole, indent=1, ensure_ascii=False)
        for name, content in files.items():
            with replacing(folder / name) as draft:
                draft.write_text(content, encoding="utf-8")

    def _labelled(self, title: str) -> str:
        return title + (" (simulated data)" if self.simulated else "")


def _deviation(values: Iterable[float]) -> float:
    values = list(values)
    return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0


def _summary(values: _Cell) -> State:
    if isinstance(values, Pooled):
        return values.summary()
    return {"mean": float(np.mean(values)), "sd": _deviation(values), "values": values}


def _line(points: _Points) -> ChartLine:
    rows = sorted((*np.mean(at, 0), _deviation(y for _, y in at)) for at in points.values())
    return ChartLine(*np.transpose(rows))


def _cell(values: _Cell) -> str:
    if isinstance(values, Pooled):
        return values.text()
    if not values:
        return ""
    mean = float(np.mean(values))
    places = 3 - sum(abs(mean) > limit for limit in (1, 10, 100))
    spread = f" ± {_deviation(values):.{places}f}" if len(values) > 1 else ""
    return f"{mean:.{places}f}{spread}"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"
