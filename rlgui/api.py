"""The Python API: enrol, score, answer and match. docs/api.md has examples."""

import secrets
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from numbers import Integral
from os import PathLike
from typing import Any, Literal, Self
from warnings import warn

from numpy.typing import ArrayLike

from rlgui.client import Client
from rlgui.client.command import run_session
from rlgui.client.workspace import LocalClient, WorkspaceClient
from rlgui.errors import ArgumentError, Forbidden, InputError, NotFound, RlguiError, Unavailable
from rlgui.inputs import arguments
from rlgui.inputs.samples.given_samples import SampleReader
from rlgui.jobs import finish
from rlgui.names import tidy_name
from rlgui.protocol.controls import MOST_STRICTNESS
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import Reply, Request
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import OPERATOR
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.claims import (
    ClaimOutcome,
    Enrol,
    FindSessions,
    GetClaim,
    GetPeople,
    GetPrompts,
    OpenSession,
    PutAnswer,
    ScoredClaim,
    SendClaim,
    SessionInfo,
)
from rlgui.protocol.requests.logins import ConfirmClaim, WithdrawConsent
from rlgui.protocol.requests.sessions import StartCameras
from rlgui.protocol.verify.settings import Copies

__all__ = ["Match", "Result", "RlguiError", "Verifier", "match"]

_Path = str | PathLike[str]
_Keys = Sequence[Mapping[str, object]]
_Samples = ArrayLike | Mapping[str, ArrayLike] | Sequence[Mapping[str, float]]


@dataclass(frozen=True)
class Result:
    """This is one claim, as decided before any answer. It is in the log by the time you have it.

    >>> Result(1, "p1", "accept", 0.2, 0.5, asked=False).accepted
    True
    """

    id: int
    claimed: str
    decision: str  # accept, reject, not_enrolled, unsure, unused, enrolling or unusable
    score: float | None  # from 0 to 1; higher means impostor. A door's token is not told
    threshold: float | None
    asked: bool  # whether the gate would like an answer
    flag: str | None = None  # nonsense, copy, suspended or held
    note: str | None = None  # the same in words, or why it was not scored

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"


@dataclass(frozen=True)
class Match:
    """This is one tracklet of the gallery, as ranked for one query. `match` returns these.

    >>> found = [Match("a", "x", 1, 0.9, "same", 4), Match("a", "y", 2, 0.1, "different", 2)]
    >>> [each.gallery for each in found if each.decision == "same"]
    ['x']
    """

    query: str
    gallery: str
    rank: int
    score: float  # higher means more alike
    decision: str  # same, different or unsure
    images: int


class Verifier:
    """Checks claims and learns from answers. Threads may share it.

    With a `workspace`, or a service's `url` and `token`, one of the same `name` goes on where the
    last one stopped. With neither, it is held in memory and nothing is kept.

    A new one can share the enrolled people of a session, given as `people_of`, or with "any" of
    whichever has these features. `hold` is the rejects in a row after which a person is held, and
    the seconds for which; (0, 0) turns off all that rests on a name's earlier failures.
    `max_samples`, `continuous` and `stopping` are the rule for episodes.

    For raw keys or readings, give a `phrase` or the kind `raw` in place of `features`. With
    `enrol_after`, people enrol by that many claims, and in `shadow` mode everyone is let in.

    >>> with Verifier(["hold", "flight"]) as verifier:
    ...     verifier.enrol({"p1": [[0.1 + n / 500, 0.2 + n % 4 / 100] for n in range(15)]})
    ...     verifier.score("p1", [0.9, 0.9]).decision
    'reject'
    """

    def __init__(
        self,
        features: Sequence[str] | None = None,
        workspace: _Path | None = None,
        *,
        name: str = "Python",
        budget: float | None = None,
        copies: str | None = None,
        profile: str = "default",
        seed: int = 0,
        device: str = "auto",
        url: str | None = None,
        token: str | None = None,
        certificate: _Path | None = None,
        people_of: int | Literal["any"] | None = None,
        hold: tuple[int, float] | None = None,
        max_samples: int | None = None,
        continuous: bool | None = None,
        stopping: str | None = None,
        phrase: str | None = None,
        raw: str | None = None,
        enrol_after: int | None = None,
        shadow: bool | None = None,
    ) -> None:
        features = () if features is None and (phrase or raw) else arguments.as_features(features)
        opening = OpenSession(
            arguments.as_text("name", name),
            list(features),
            None if budget is None else arguments.as_share("budget", budget),
            None if copies is None else arguments.as_choice("copies", Copies, copies),
            profile=arguments.as_choice("profile", Profile, profile),
            seed=arguments.as_seed(seed),
            hold=None if hold is None else arguments.as_hold(hold),
            enrolled=isinstance(people_of, str) and people_of == "any",
            people_of=arguments.as_session("people_of", people_of),
            episodes=arguments.as_episode_rule(max_samples, continuous, stopping),
        )
        more = {"phrase": phrase, "raw": raw, "enrol_after": enrol_after, "shadow": shadow}
        opening = arguments.with_fields(opening, more)
        chosen = arguments.as_choice("device", Device, device)
        self._warnings: list[str] = []
        self._people: list[str] = []
        self._client = _connect(workspace, chosen, url, token, certificate)
        # So that one which is dropped unclosed still frees its workspace.
        self._end = weakref.finalize(self, self._client.close)
        with ExitStack() as on_failure, self._calling():
            on_failure.callback(self._end)
            session = self._open(opening)
            self.session = session.id
            self._reader = SampleReader(
                features or session.features, session.features, self._warnings.append
            )
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._end.alive:
            with suppress(RlguiError):
                self._people = list(self._call(GetPeople(self.session)).names)
        warnings, self._warnings = [*self._warnings, *(self._end() or ())], []
        for warning in warnings:
            warn(warning, stacklevel=2)

    @property
    def people(self) -> list[str]:
        """Returns those who are enrolled."""
        if not self._end.alive:
            return self._people
        with self._calling():
            return list(self._call(GetPeople(self.session)).names)

    @property
    def waiting(self) -> list[Result]:
        """The claims that were asked about and have no answer yet, oldest first."""
        with self._calling():
            return list(map(_result, self._call(GetPrompts(self.session))))

    def enrol(
        self,
        people: Mapping[str, _Samples] | None = None,
        again: bool = False,
        *,
        keys: Mapping[str, Sequence[_Keys]] | None = None,
        motion: Mapping[str, Sequence[ArrayLike]] | None = None,
        raw: Mapping[str, Sequence[object]] | None = None,
    ) -> None:
        """Each person needs at least five samples, a row for each. `again` starts them over.

        `keys`, `motion` and `raw` hold each person's entries or recordings in place of rows.
        """
        with self._calling():
            given = self._reader.enrolment(
                {} if people is None and (keys or motion or raw) else people
            )
            rows = {name: own.tolist() for name, own in given.items()}
            enrolment = Enrol(self.session, rows, arguments.as_truth("again", again))
            self._call(
                arguments.with_fields(enrolment, {"keys": keys, "motion": motion, "raw": raw})
            )

    def score(
        self,
        claimed: str,
        sample: _Samples | None = None,
        context: Mapping[str, object] | None = None,
        *,
        episode: object = None,
        time: datetime | str | float | None = None,
        keys: _Keys | None = None,
        motion: ArrayLike | None = None,
        raw: object = None,
        photo: bytes | None = None,
        consent: bool = False,
        credential: str | None = None,
    ) -> Result:
        """`context` and the `photo`, a JPEG or PNG file, are shown to the operator.

        With a name for its `episode`, the decision may be unsure: score another under that name.
        `time` is the claim's own, on which holds run. Without it, that is now. The rest are as in
        a claim to the service.
        """
        with self._calling():
            name, is_raw = (
                arguments.as_name(claimed),
                any(e is not None for e in (keys, motion, raw)),
            )
            values = None if sample is None and is_raw else self._reader.sample(sample).tolist()
            # With a key, a claim that has to be sent again is not counted twice.
            key = None if self._client.in_process else secrets.token_hex(12)
            claim = SendClaim(self.session, name, values, key, arguments.as_context(context))
            more: dict[str, object] = {
                "episode": None if episode is None else arguments.as_name(episode),
                "time": None if time is None else arguments.as_time(time),
                "photo": None if photo is None else arguments.as_base_64("photo", photo),
                "consent": arguments.as_truth("consent", consent) or None,
            }
            more |= {"keys": keys, "motion": motion, "raw": raw, "credential": credential}
            return _result(self._call(arguments.with_fields(claim, more)))

    def confirm(self, result: Result) -> None:
        """Say that the person has passed your other check. It teaches, and ends a hold."""
        with self._calling():
            self._call(ConfirmClaim(self.session, self._own(result, 0).id))

    def withdraw(self, name: str) -> None:
        """Erase the enrolment and the samples of someone who takes back their consent."""
        with self._calling():
            self._call(WithdrawConsent(self.session, arguments.as_name(name)))

    def answer(self, result: Result, genuine: bool, operator: str = OPERATOR) -> None:
        """Whether it was the claimed person, asked or not. A second answer replaces the first."""
        yes, operator = arguments.as_truth("genuine", genuine), arguments.as_name(operator)
        with self._calling():
            claim = self.session, self._own(result, 0).id
            self._call(PutAnswer(*claim, "yes" if yes else "no", True, operator))

    def wait(self, result: Result, seconds: float = 30) -> bool:
        """Says whether to let them in: by an answer if one comes in time, or else by the model."""
        seconds = arguments.as_number("seconds", seconds, 0, 60)
        with self._calling():
            return self._own(result, seconds).final == "accept"

    def _own(self, result: Result, seconds: float) -> ClaimOutcome:
        if not isinstance(result, Result) or not isinstance(result.id, Integral):
            raise ArgumentError(f"result must be a Result from score, not {result!r:.60}.")
        with suppress(NotFound):
            if 0 < result.id < 2**53:
                held = self._call(GetClaim(self.session, int(result.id), seconds))
                if result.score in (None, _result(held).score):
                    return held
        raise ArgumentError("That result is from another Verifier.")

    def _open(self, opening: OpenSession) -> SessionInfo:
        try:
            return self._call(opening)
        except Forbidden:
            wanted = tidy_name(opening.name), sorted(map(tidy_name, opening.features))
            for each in reversed(self._call(FindSessions())):
                features = sorted(map(tidy_name, each.features)) if opening.features else []
                if (tidy_name(each.name), features) == wanted:
                    return each
            lacks = f"The service has no session '{opening.name}' with these features"
            raise NotFound(f"{lacks}, and only an admin can start one.") from None

    def _call(self, request: Request[Reply]) -> Reply:
        try:
            reply = self._client.call(request)
        except Unavailable:
            # The engine that had the workspace may have ended, and left it to this one.
            reply = self._client.call(request)
        self._warnings += getattr(reply, "warnings", ())
        return reply

    @contextmanager
    def _calling(self) -> Iterator[None]:
        """Wraps one call of the API, whose caller gets the warnings."""
        if not self._end.alive:
            raise ArgumentError("This Verifier is closed.")
        yield
        with suppress(IndexError):
            while True:
                warn(self._warnings.pop(0), stacklevel=4)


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
    chosen, matches = arguments.as_choice("device", Device, device), list[Match]()
    warnings: list[str] = []

    def take(rows: list[list[Any]]) -> None:
        matches.extend(Match(*row) for row in rows)

    with _bad_paths_in_words(), closing(_connect(workspace, chosen)) as client:
        start = StartCameras(source.absolute(), settings)
        finish(run_session(client, start, take, warnings.append, threading.Event()))
    for warning in warnings:
        warn(warning, stacklevel=2)
    return matches


def _connect(
    workspace: _Path | None,
    device: Device,
    url: str | None = None,
    token: str | None = None,
    certificate: _Path | None = None,
) -> Client:
    path = arguments.as_optional_path("workspace", workspace)
    if "://" in str(workspace) or (url is None) != (token is None) or (url and path):
        raise ArgumentError("Give a workspace, or else a service as url= and token=.")
    if url is not None:
        from rlgui.client.http import HttpClient

        address = arguments.as_text("url", url), arguments.as_text("token", token)
        return HttpClient(*address, arguments.as_optional_path("certificate", certificate))
    with _bad_paths_in_words():
        return WorkspaceClient(path, device, False) if path else LocalClient(None, device, False)


@contextmanager
def _bad_paths_in_words() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(error.filename, f"cannot be used: {error.strerror}") from error


def _result(claim: ClaimOutcome) -> Result:
    result = Result(
        claim.id, claim.claimed, claim.decision.value, None, None, claim.asked, note=claim.reason
    )
    if not isinstance(claim, ScoredClaim):
        return result
    flag = claim.flag and claim.flag.value
    return replace(result, score=claim.score, threshold=claim.threshold, flag=flag, note=claim.note)
