"""Ranks one camera's tracklets for each of another's, and learns from the answers."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from rlgui.arrays import Ints
from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.pacing import Every
from rlgui.engine.session import Rows
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.watched import WatchedCamera
from rlgui.jobs import Job, Progress, reported_as
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import Tally
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.records import EpisodeRecord
from rlgui.protocol.reid.settings import GALLERY, QUERY
from rlgui.protocol.reid.steps import Steps
from rlgui.reid import feedback
from rlgui.reid.calibration import CameraCalibration, calibrate, reading_orders
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.model import new_agent
from rlgui.reid.ranking import uncertainty
from rlgui.reid.training.practice import TASK
from rlgui.store.export.camera_rows import MATCH_COLUMNS, match_rows
from rlgui.store.reid.model_files import load_model

# A camera that had fewer tracklets is calibrated anew whenever their number passes a power of two.
_SETTLED_TRACKLETS = 256
# Prompts are chosen among this many queries at a time, so that a long run has some early.
_ASK_EVERY = 50
# Two candidates whose scores are within this much are close rivals.
_SCORE_SPREADS, _COSINE_SPREAD = {Profile.DEFAULT: 1.5, Profile.PAPER: 0.25}, 0.1


class FolderWatcher:
    def __init__(self, session: CameraSession) -> None:
        self._session, self._due = session, Every(0.5)
        names = np.array([tracklet.name for tracklet in session.features.tracklets], object)
        self._cameras = [
            WatchedCamera(Path(folder), names[session.cameras == camera])
            for camera, folder in enumerate(session.record.source.watched)
        ]

    def due(self) -> bool:
        return bool(self._cameras) and self._due()

    def take_in(self) -> Job[bool]:
        """Says whether a camera has grown enough to be calibrated anew."""
        session = self._session
        before = self._sizes()
        # The gallery first, so that a query meets a match that came at the same time.
        for camera, watched in reversed(list(enumerate(self._cameras))):
            found = yield from watched.look()
            refusals = list(map(session.features.refusal, found))
            for warning in [*watched.warnings, *(f"{why}; left out" for why in refusals if why)]:
                session.warn(warning)
            watched.warnings.clear()
            if usable := [each for each, why in zip(found, refusals, strict=True) if not why]:
                self._add(usable, camera)
        return self._sizes() != before

    def _add(self, tracklets: list[Tracklet], camera: int) -> None:
        session, cameras = self._session, np.full(len(tracklets), camera)
        session.journal.tracklets(tracklets, cameras, len(session.cameras))
        side = "total" if camera == QUERY else "gallery"
        session.revise(**{side: getattr(session.record.source, side) + len(tracklets)})
        session.cameras = np.concatenate([session.cameras, cameras])
        session.features.tracklets += tracklets

    def _sizes(self) -> list[int]:
        counts = (int(np.sum(self._session.cameras == camera)) for camera in (QUERY, GALLERY))
        return [min(count, _SETTLED_TRACKLETS).bit_length() for count in counts]


class Ranker:
    def __init__(self, session: CameraSession) -> None:
        self.session = session
        self._first: TrackletMatcher | None = None
        self._taught: tuple[dict[tuple[int, int], bool], TrackletMatcher] | None = None
        self._watcher, self._to_match = FolderWatcher(session), deque(self.unmatched)

    @property
    def pending(self) -> bool:
        return bool(self._to_match)

    @property
    def unmatched(self) -> list[int]:
        queries = np.flatnonzero(self.session.cameras == QUERY).tolist()
        return [query for query in queries if query not in self.session.queries]

    def waiting(self) -> list[int]:
        """Returns the most doubtful first."""
        prompts = [number for number, query in self.session.queries.items() if query.waiting]
        return sorted(prompts, key=lambda number: -self.session.queries[number].doubt)

    @property
    def verdicts(self) -> dict[tuple[int, int], bool]:
        return {
            (number, gallery): same
            for number, query in sorted(self.session.queries.items())
            for gallery, same in sorted(query.verdicts.items())
            if self.session.cameras[gallery] == GALLERY
        }

    def matcher(self) -> Job[TrackletMatcher]:
        """Returns the metric and the agent, having learned from the answers that stand."""
        session = self.session
        if (first := self._first) is None:
            self._first = first = yield from self._calibrated()
            self._taught = None
        if (known := len(first.bank.cameras)) < len(session.cameras):
            first.bank.extend(self.orders()[known:], session.cameras[known:])
            self._first, self._taught = (first := replace(first, originals=self._originals())), None
        verdicts = self.verdicts
        if self._taught is None or self._taught[0] != verdicts:
            matcher = yield from feedback.learn(first, verdicts)
            self._taught = verdicts, matcher
            session.updates += matcher.agent.learner.updates
        return self._taught[1]

    def match(self, query: int) -> Job[None]:
        """Rank the gallery for a query, and put that on disk."""
        session = self.session
        matcher = yield from self.matcher()
        ranking = yield from matcher.rank(
            query, session.settings.effort, session.settings.strictness
        )
        settings = session.settings
        is_cosine = settings.profile == Profile.PAPER and settings.all_frames
        spread = _COSINE_SPREAD if is_cosine else _SCORE_SPREADS[settings.profile]
        session.journal.ranking(ranking, *uncertainty(ranking, spread))
        session.refresh([query])
        if len(session.queries) % _ASK_EVERY == 0 or len(session.queries) == np.sum(
            session.cameras == QUERY
        ):
            self.ask()

    def calibrate_anew(self) -> Job[CameraCalibration]:
        session = self.session
        if not {QUERY, GALLERY} <= set(session.cameras.tolist()):
            raise RlguiError("All of a camera's tracklets have been erased.")
        path = session.record.source.model
        model, made = load_model(Path(path)) if path else (None, None)
        if path and made and made.encoder_identity != session.features.identity:
            raise InputError(path, "has changed since the session began")
        job = calibrate(
            self.orders(), session.cameras, session.features.fetch, session.settings, model
        )
        calibration = yield from job
        session.journal.calibration(calibration.state())
        session.journal.commit()
        self._first = self._taught = None
        return calibration

    def orders(self) -> list[Ints]:
        return reading_orders(
            [each.length for each in self.session.features.tracklets], self.session.settings
        )

    def play_again(self, episode: EpisodeRecord, steps: int) -> Job[Steps]:
        matcher, settings = (yield from self.matcher()), self.session.settings
        candidates = np.array([episode.gallery])
        playing = matcher.play(
            episode.query, candidates, steps, settings.effort, settings.strictness
        )
        return (yield from playing)[0]

    def _originals(self) -> dict[int, int]:
        """Returns for each gallery tracklet with the very frames of a query that query's number."""
        seen = list(
            enumerate(zip(self.session.features.tracklets, self.session.cameras, strict=True))
        )
        queries = {each.key: at for at, (each, camera) in seen if camera == QUERY}
        return {
            at: queries[each.key]
            for at, (each, camera) in seen
            if camera == GALLERY and each.key in queries
        }

    def _calibrated(self) -> Job[TrackletMatcher]:
        session = self.session
        if state := session.log.calibration():
            calibration = CameraCalibration.from_state(state)
        else:
            calibration = yield from self.calibrate_anew()
        space = calibration.space
        bank = FramePoints(self.orders(), session.cameras, space, session.features.fetch)
        agent = new_agent(session.settings, len(space.within), calibration.weights, session.device)
        return TrackletMatcher(bank, space.whitening(), agent, originals=self._originals())

    def ask(self) -> None:
        """The gate: the most doubtful of the unsettled queries, as far as the budget goes."""
        session = self.session
        queries = session.queries
        known = session.constraints().implied(session.features.tracklets, session.cameras)
        room = session.allowance(len(queries)) - sum(q.asked for q in queries.values())
        unasked = [
            number
            for number, q in queries.items()
            if not q.asked and q.outcome is None and q.best.gallery not in known.get(number, ())
        ]
        chosen = sorted(unasked, key=lambda number: -queries[number].doubt)[: max(room, 0)]
        for number in chosen:
            session.journal.prompt(number)
        session.refresh(chosen)

    def counted(self, tally: Tally) -> Tally:
        return tally

    def next_job(self) -> Job[None] | None:
        return self._match_all() if self._to_match or self._watcher.due() else None

    def start_over(self) -> None:
        unconfirmed = [n for n, query in self.session.queries.items() if not query.confirmed]
        self._to_match = deque(sorted(unconfirmed + self.unmatched))
        self.session.jobs.pop("matching", None)

    def learn(self) -> None:
        self.session.jobs.pop("learning", None)
        self.session.jobs["learning"] = reported_as(Progress(TASK, 0.5), self.matcher())

    def rows(self) -> Iterator[Rows]:
        session = self.session
        written: set[int] = set()
        while True:
            for number in [number for number in session.queries if number not in written]:
                written.add(number)
                # It may have been erased since the last page.
                if query := session.queries.get(number):
                    rows = match_rows(session.log, query)
                    yield [list(row[: len(MATCH_COLUMNS)]) for row in rows]
            if written >= session.queries.keys():
                yield []

    def _match_all(self) -> Job[None]:
        if not self._to_match:
            if (yield from self._watcher.take_in()):
                try:
                    yield from self.calibrate_anew()
                except InputError as error:
                    self.session.warn(f"The earlier calibration stands. {error}")
            self._to_match.extend(self.unmatched)
        total = len(self._to_match)
        while self._to_match:
            progress = Progress("Matching", 1 - len(self._to_match) / total)
            yield from reported_as(progress, self.match(self._to_match[0]))
            self._to_match.popleft()
