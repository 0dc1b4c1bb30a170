"""The Python API: enrol, score, answer and match. docs/api.md has examples."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import Any, Self
from warnings import warn

from numpy.typing import ArrayLike

from rlgui.dqn.device import choose_device
from rlgui.engine.reid.preparation import prepare
from rlgui.engine.reid.session import ReviewSession
from rlgui.engine.verify.program import ProgramSession
from rlgui.errors import ArgumentError, InputError, RlguiError
from rlgui.inputs import arguments
from rlgui.inputs.samples.given_samples import SampleReader
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import OPERATOR, Answer, SampleRecord
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import MOST_STRICTNESS, ReidSettings
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.store.privacy.retention import open_workspace
from rlgui.store.reid.export import MATCH_COLUMNS, match_rows
from rlgui.store.workspace import Workspace

__all__ = ["Match", "Result", "RlguiError", "Verifier", "match"]

_Path = str | PathLike[str]
_Samples = ArrayLike | Mapping[str, ArrayLike] | Sequence[Mapping[str, float]]


@dataclass(frozen=True)
class Result:
    """One claim, as decided before any answer. It is in the log by the time you have it."""

    id: int
    claimed: str
    decision: str  # accept, reject or not_enrolled
    score: float | None  # from 0 to 1; higher means impostor
    threshold: float | None
    asked: bool  # whether the gate would like an answer
    flag: str | None = None  # nonsense or copy
    note: str | None = None  # the same, in words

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
    """Checks claims and learns from answers. Threads may share it; their calls take turns.

    With a `workspace`, one of the same `name` goes on where the last one stopped. Without, it is
    held in memory and nothing is kept.
    """

    def __init__(
        self,
        features: Sequence[str],
        workspace: _Path | None = None,
        *,
        name: str = "Python",
        budget: float | None = None,
        copies: str | None = None,
        profile: str = "default",
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        features = arguments.as_features(features)
        origin = SourceSpec("program", arguments.as_text("name", name), features=features)
        settings = Settings(
            arguments.as_choice("profile", Profile, profile),
            budget=Settings.budget if budget is None else arguments.as_share("budget", budget),
            copies=Settings.copies
            if copies is None
            else arguments.as_choice("copies", Copies, copies),
            seed=arguments.as_seed(seed),
        )
        chosen = choose_device(arguments.as_choice("device", Device, device))
        with ExitStack() as on_failure:
            held = on_failure.enter_context(_open_workspace(workspace))
            self._program = ProgramSession(held, origin, settings, chosen)
            on_failure.callback(self._program.close)
            with self._program.call() as session:
                self._reader = SampleReader(
                    features, session.features, lambda text: held.warnings.append(text)
                )
                if budget is not None:
                    session.set_budget(settings.budget)
                if copies is not None:
                    session.set_copies(settings.copies)
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._program.close()

    @property
    def people(self) -> list[str]:
        """Those who are enrolled."""
        if self._program.closed.is_set():
            return self._program.people()
        with self._program.call() as session:
            return session.enrolled_names()

    @property
    def waiting(self) -> list[Result]:
        """The claims that were asked about and have no answer yet, oldest first."""
        with self._program.call() as session:
            return [_result(session.log.get(sample_id)) for sample_id in session.waiting]

    def enrol(self, people: Mapping[str, _Samples]) -> None:
        """Each person needs at least five samples, a row for each."""
        with self._program.call() as session:
            if samples := self._reader.enrolment(people):
                finish(session.enrol(samples))

    def score(self, claimed: str, sample: _Samples) -> Result:
        with self._program.call() as session:
            name, values = arguments.as_name(claimed), self._reader.sample(sample)
            checked = session.check(Sample(session.tally.seen + 1, name, values, {}))
            session.commit(checkpoint=False)
            return _result(session.log.get(checked.sample_id))

    def answer(self, result: Result, genuine: bool, operator: str = OPERATOR) -> None:
        """Whether it was the claimed person, asked or not. A second answer replaces the first."""
        if not isinstance(result, Result) or not isinstance(result.id, Integral):
            raise ArgumentError(f"result must be a Result from score, not {result!r:.60}.")
        answer = Answer.YES if arguments.as_truth("genuine", genuine) else Answer.NO
        sample_id, operator = int(result.id), arguments.as_name(operator)
        with self._program.call() as session:
            held = session.log.get(sample_id) if session.log.has(sample_id) else None
            if not held or (held.score, held.threshold) != (result.score, result.threshold):
                raise ArgumentError("That result is from another Verifier.")
            finish(session.answer(sample_id, answer, operator))


def match(
    query: _Path,
    gallery: _Path,
    workspace: _Path | None = None,
    *,
    model: _Path | None = None,
    encoder: str | None = None,
    effort: float = ReidSettings.effort,
    strictness: float = ReidSettings.strictness,
    device: str = "auto",
) -> list[Match]:
    """Rank the tracklets of the `gallery` folder for each of the `query` folder, best first."""
    source = Cameras(
        arguments.as_path("query", query),
        arguments.as_path("gallery", gallery),
        arguments.as_optional_path("model", model),
        None if encoder is None else arguments.as_text("encoder", encoder),
    )
    settings = ReidSettings(
        effort=arguments.as_share("effort", effort),
        strictness=arguments.as_number("strictness", strictness, -MOST_STRICTNESS, MOST_STRICTNESS),
    )
    chosen, matches = choose_device(arguments.as_choice("device", Device, device)), []
    with _open_workspace(workspace) as held, _bad_paths_in_words():
        prepared = finish(prepare(held, source, settings, chosen))
        for warning in held.take_warnings() + prepared.warnings:
            warn(warning, stacklevel=2)
        session = ReviewSession.start(held, prepared, chosen)
        for number in session.unmatched:
            finish(session.match(number))
            rows: list[Any] = match_rows(session.log, session.queries[number])
            matches += [Match(*row[: len(MATCH_COLUMNS)]) for row in rows]
    return matches


def _open_workspace(given: _Path | None) -> Workspace:
    path = arguments.as_optional_path("workspace", given)
    with _bad_paths_in_words():
        return open_workspace(path) if path else Workspace(None)


@contextmanager
def _bad_paths_in_words() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(error.filename, f"cannot be used: {error.strerror}") from error


def _result(sample: SampleRecord) -> Result:
    return Result(
        *(sample.id, sample.claimed, sample.decision.value, sample.score, sample.threshold),
        *(sample.asked, sample.flag and sample.flag.value, sample.note),
    )
