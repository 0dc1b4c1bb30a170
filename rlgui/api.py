"""The Python API: enrol, score, answer and match. docs/api.md has examples."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from rlgui.arrays import Floats
from rlgui.dqn.device import choose_device
from rlgui.dqn.settings import Device
from rlgui.errors import RlguiError
from rlgui.jobs import finish
from rlgui.names import tidy_name
from rlgui.profile import Profile
from rlgui.reid.settings import ReidSettings
from rlgui.session.earlier import earlier_session
from rlgui.session.reid.preparation import prepare
from rlgui.session.reid.review import ReviewSession
from rlgui.session.verification import VerificationSession
from rlgui.sources.numbers import LARGEST
from rlgui.sources.origin import Origin
from rlgui.sources.stream import Arrival
from rlgui.sources.table import MAX_COLUMNS
from rlgui.sources.tracklet import Cameras
from rlgui.store.records import OPERATOR, Answer
from rlgui.store.reid.export import MATCH_COLUMNS, match_rows
from rlgui.store.retention import open_workspace
from rlgui.store.workspace import Workspace
from rlgui.verify.settings import MIN_ENROLMENT, Settings

__all__ = ["Match", "Result", "RlguiError", "Verifier", "match"]

_Path = str | PathLike[str]


@dataclass(frozen=True)
class Result:
    """One claim, as decided before any answer. It is in the log by the time you have it."""

    id: int
    claimed: str
    decision: str  # accept, reject or not_enrolled
    score: float | None  # from 0 to 1; higher means impostor
    threshold: float | None
    asked: bool  # whether the gate would like an answer

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"


@dataclass(frozen=True)
class Match:
    query: str
    gallery: str
    rank: int
    score: float  # higher means more alike
    decision: str  # same, different or unsure
    images: int


class Verifier:
    """Checks claims and learns from answers. Use it from the thread that made it.

    With a `workspace`, one of the same `name` and `features` goes on where the last one stopped.
    Without, nothing is kept.
    """

    def __init__(
        self,
        features: Sequence[str],
        workspace: _Path | None = None,
        *,
        name: str = "Python",
        budget: float = Settings.budget,
        profile: str = "default",
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        if isinstance(features, str) or not 1 <= len(features) <= MAX_COLUMNS:
            raise RlguiError(f"features must list 1 to {MAX_COLUMNS:,} names.")
        _check_share("budget", budget)
        origin = Origin("program", name, features=tuple(map(str, features)))
        settings, chosen = (
            Settings(Profile(profile), budget=budget, seed=seed),
            choose_device(Device(device)),
        )
        with ExitStack() as opened:
            held = _open_workspace(workspace, opened)
            if earlier := earlier_session(held, origin):
                self._session = finish(VerificationSession.resume(held, earlier, chosen))
                self._session.set_budget(budget)
            else:
                self._session = finish(VerificationSession.start(held, origin, settings, chosen))
            opened.callback(self._session.close)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def people(self) -> list[str]:
        """Those who are enrolled."""
        return self._session.enrolled_names()

    @property
    def waiting(self) -> list[Result]:
        """The claims that were asked about and have no answer yet, oldest first."""
        return list(map(self._result, self._session.waiting))

    def enrol(self, people: Mapping[str, ArrayLike]) -> None:
        """Each person needs at least five samples, a row for each."""
        samples = {_name(name): self._numbers(rows, 2) for name, rows in people.items()}
        for name, rows in samples.items():
            if len(rows) < MIN_ENROLMENT:
                raise RlguiError(f"'{name}' needs {MIN_ENROLMENT} samples, and has {len(rows)}.")
        if samples:
            finish(self._session.enrol(samples))

    def score(self, claimed: str, sample: ArrayLike) -> Result:
        arrival = Arrival(
            self._session.tally.seen + 1, _name(claimed), self._numbers(sample, 1), {}
        )
        checked = self._session.check(arrival)
        self._session.commit()
        return self._result(checked.sample_id)

    def answer(self, result: Result, genuine: bool, operator: str = OPERATOR) -> None:
        """Whether it was the claimed person, asked or not. A second answer replaces the first."""
        if genuine not in (True, False):
            raise RlguiError(f"genuine must be True or False, not {genuine!r}.")
        if not self._session.log.has(result.id) or self._result(result.id).score != result.score:
            raise RlguiError("That result is from another Verifier.")
        finish(
            self._session.answer(result.id, Answer.YES if genuine else Answer.NO, _name(operator))
        )

    def _result(self, sample_id: int) -> Result:
        sample = self._session.log.get(sample_id)
        decision = sample.decision.value
        return Result(
            sample.id, sample.claimed, decision, sample.score, sample.threshold, sample.asked
        )

    def _numbers(self, given: ArrayLike, axes: int) -> Floats:
        width = len(self._session.features)
        try:
            values = np.array(given, float)
        except (TypeError, ValueError) as error:
            raise RlguiError(f"A sample must be {width} numbers: {error}") from error
        if values.ndim != axes or values.shape[-1] != width:
            wanted = f"({width},)" if axes == 1 else f"(samples, {width})"
            raise RlguiError(f"The shape must be {wanted}, not {values.shape}.")
        if not (np.abs(values) <= LARGEST).all():
            raise RlguiError(f"A sample has NaN, or a number beyond ±{LARGEST:g}.")
        return values


def match(
    query: _Path,
    gallery: _Path,
    workspace: _Path | None = None,
    *,
    model: _Path | None = None,
    encoder: str | None = None,
    effort: float = ReidSettings.effort,
    device: str = "auto",
) -> list[Match]:
    """Rank the tracklets of the `gallery` folder for each of the `query` folder, best first."""
    _check_share("effort", effort)
    source = Cameras(Path(query), Path(gallery), Path(model) if model else None, encoder)
    chosen, matches = choose_device(Device(device)), []
    with ExitStack() as opened:
        held = _open_workspace(workspace, opened)
        prepared = finish(prepare(held, source, ReidSettings(effort=effort), chosen))
        for warning in prepared.warnings:
            warn(warning, stacklevel=2)
        session = ReviewSession.start(held, prepared, chosen)
        for number in session.unmatched:
            finish(session.match(number))
            rows: list[Any] = match_rows(session.log, session.queries[number])
            matches += [Match(*row[: len(MATCH_COLUMNS)]) for row in rows]
    return matches


def _open_workspace(path: _Path | None, opened: ExitStack) -> Workspace:
    folder = path or opened.enter_context(tempfile.TemporaryDirectory(prefix="rlgui-"))
    return opened.enter_context(open_workspace(Path(folder)))


def _name(given: str) -> str:
    if not (name := tidy_name(str(given))):
        raise RlguiError("A name cannot be empty.")
    return name


def _check_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise RlguiError(f"{name} must be from 0 to 1, not {value}.")
