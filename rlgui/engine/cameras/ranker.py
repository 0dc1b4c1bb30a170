"""A session that matches two cameras."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch

from rlgui.arrays import Ints
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.preparation import Prepared, watched_folders
from rlgui.engine.cameras.session import AnswerableSession
from rlgui.errors import InputError, RlguiError
from rlgui.jobs import Job
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import Answer, EventKind, SessionRecord
from rlgui.protocol.reid.cameras import Cameras, Tracklet
from rlgui.protocol.reid.records import EpisodeRecord
from rlgui.protocol.reid.settings import (
    GALLERY,
    QUERY,
)
from rlgui.protocol.reid.steps import Action, Steps
from rlgui.reid import feedback
from rlgui.reid.calibration import Calibration, calibrate, reading_orders
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.identities import implied_verdicts
from rlgui.reid.judge import SHORTLIST
from rlgui.reid.matcher import Matcher
from rlgui.reid.model import new_agent
from rlgui.reid.uncertainty import uncertainty
from rlgui.store.reid.constraints import read_links
from rlgui.store.reid.journal import ReidJournal
from rlgui.store.reid.model_files import load_model
from rlgui.store.sessions import list_sessions
from rlgui.store.workspace import Workspace

# Prompts are chosen among this many queries at a time, so that a long run has some early.
_ASK_EVERY = 50
_PAPER_SCORE_SPREAD = 0.25
_NEWLY_JUDGED = (
    "This session began when the agent decided alone. Its results stand as they were. "
    "New ones weigh each pair against the other tracklets, and call fewer strangers same."
)


class ReviewSession(AnswerableSession):
    """Make one with `start` or `resume`."""

    def __init__(
        self, workspace: Workspace, record: SessionRecord, features: Features, device: torch.device
    ) -> None:
        super().__init__(workspace, record, features, device)
        self._first: Matcher | None = None
        self._taught: tuple[dict[tuple[int, int], bool], Matcher] | None = None
        self._inherited: dict[int, dict[int, bool]] = {}
        self.inherit()

    @classmethod
    def start(cls, workspace: Workspace, prepared: Prepared, device: torch.device) -> Self:
        features = prepared.features
        source = {
            "total": int(np.sum(prepared.cameras == QUERY)),
            "gallery": int(np.sum(prepared.cameras == GALLERY)),
            "encoder": [features.name, features.identity],
            "model": prepared.model and str(prepared.model.absolute()),
            "warnings": prepared.warnings,
            "watched": prepared.watched,
        }
        journal = ReidJournal(workspace)
        settings = asdict(prepared.settings)
        record = journal.start(prepared.title, prepared.simulated, settings, source)
        journal.tracklets(features.tracklets, prepared.cameras)
        journal.calibration(prepared.calibration.state())
        journal.commit()
        return cls(workspace, record, features, device)

    @classmethod
    def earlier(cls, workspace: Workspace, source: Cameras) -> int | None:
        """The latest session that watched these folders."""
        sessions, wanted = list_sessions(workspace), watched_folders(source)
        same = [each.id for each in sessions if wanted and each.source.get("watched") == wanted]
        return max(same, default=None)

    @property
    def upgrade_warnings(self) -> list[str]:
        """They stand until the log marks where the way of deciding changed."""
        judged = "strictness" in self.record.settings or self.settings.profile == Profile.PAPER
        marked = judged or self.log.last_set(EventKind.STRICTNESS) is not None
        return [] if marked else [_NEWLY_JUDGED]

    @property
    def unmatched(self) -> list[int]:
        queries = np.flatnonzero(self.cameras == QUERY).tolist()
        return [query for query in queries if query not in self.queries]

    @property
    def waiting(self) -> list[int]:
        """The most doubtful first."""
        prompts = [number for number, query in self.queries.items() if query.waiting]
        return sorted(prompts, key=lambda number: -self.queries[number].doubt)

    @property
    def verdicts(self) -> dict[tuple[int, int], bool]:
        return {
            (number, gallery): same
            for number, query in sorted(self.queries.items())
            for gallery, same in sorted(query.verdicts.items())
            if self.cameras[gallery] == GALLERY
        }

    def matcher(self) -> Job[Matcher]:
        """The metric and the agent, having learned from the answers that stand."""
        if (first := self._first) is None:
            self._first = first = yield from self._calibrated()
            self._taught = None
        if (known := len(first.bank.cameras)) < len(self.cameras):
            first.bank.extend(self.orders()[known:], self.cameras[known:])
        verdicts = self.verdicts
        if self._taught is None or self._taught[0] != verdicts:
            matcher = yield from feedback.learn(first, verdicts)
            self._taught = verdicts, matcher
            self.updates += matcher.agent.learner.updates
        return self._taught[1]

    def match(self, query: int) -> Job[None]:
        """Rank the gallery for a query, and put that on disk."""
        matcher = yield from self._deciding()
        ranking = yield from matcher.rank(query, self.effort, self.strictness)
        paper = self.settings.profile == Profile.PAPER and not self.settings.all_frames
        spread = _PAPER_SCORE_SPREAD if paper else matcher.scale.spread
        self._journal.ranking(ranking, *uncertainty(ranking, spread))
        self._commit([query])
        if len(self.queries) % _ASK_EVERY == 0 or len(self.queries) == np.sum(
            self.cameras == QUERY
        ):
            self._ask()

    def add(self, tracklets: list[Tracklet], camera: int) -> None:
        """Take in tracklets that a watched folder has gained."""
        cameras, side = np.full(len(tracklets), camera), "total" if camera == QUERY else "gallery"
        self._journal.tracklets(tracklets, cameras, len(self.cameras))
        source = self.record.source | {side: self.record.source[side] + len(tracklets)}
        self.record = replace(self.record, source=source)
        self._journal.revise(self.record)
        self._journal.commit()
        self.cameras = np.concatenate([self.cameras, cameras])
        self.features.tracklets += tracklets

    def calibrate_anew(self) -> Job[Calibration]:
        if not {QUERY, GALLERY} <= set(self.cameras.tolist()):
            raise RlguiError("All of a camera's tracklets have been erased.")
        path = self.record.source["model"]
        model, made = load_model(Path(path)) if path else (None, None)
        if made and made.encoder_identity != self.features.identity:
            raise InputError(path, "has changed since the session began")
        job = calibrate(self.orders(), self.cameras, self.features.fetch, self.settings, model)
        calibration = yield from job
        self._journal.calibration(calibration.state())
        self._journal.commit()
        self._first = self._taught = None
        return calibration

    def orders(self) -> list[Ints]:
        return reading_orders([each.length for each in self.features.tracklets], self.settings)

    def move_to(self, device: torch.device) -> None:
        super().move_to(device)
        self._first = self._taught = None

    def inherit(self) -> None:
        """Takes in what other sessions' answers say about the same frames."""
        before, self._inherited = self._inherited, self._implied(self.record.id)
        self._commit(
            [at for at in {*before, *self._inherited} if before.get(at) != self._inherited.get(at)]
        )

    def _implied(self, without: int | None) -> dict[int, dict[int, bool]]:
        links = read_links(self.workspace, self.record.simulated, without)
        keys = [each.key for each in self.features.tracklets] if links else []
        return implied_verdicts(links, keys, self.cameras)

    def _commit(self, changed: list[int]) -> None:
        super()._commit(changed)
        for number in self._inherited.keys() & self.queries.keys() & set(changed):
            query = self.queries[number]
            said = self._inherited[number] | query.verdicts
            names = tuple(self.features.tracklets[at].name for at, same in said.items() if same)
            outcome = Answer.YES if names else query.outcome
            self.queries[number] = replace(query, verdicts=said, confirmed=names, outcome=outcome)

    def _play_again(self, episode: EpisodeRecord, steps: int) -> Job[tuple[Steps, Action]]:
        matcher, pair = (yield from self._deciding()), (episode.query, episode.gallery)
        [longer] = yield from matcher.play(
            pair[0], np.array(pair[1:]), np.array([steps]), self.effort
        )
        best = self.log.candidates(episode.ranking_id, 1, SHORTLIST)
        leaders = np.array([each.gallery for each in best])
        return longer, (yield from matcher.decide(*pair, longer, leaders, self.strictness))

    def _deciding(self) -> Job[Matcher]:
        """The matcher, for a decision that is to be logged."""
        if self.upgrade_warnings:
            self.set_strictness(self.strictness)
        return (yield from self.matcher())

    def _calibrated(self) -> Job[Matcher]:
        if state := self.log.calibration():
            calibration = Calibration.from_state(state)
        else:
            calibration = yield from self.calibrate_anew()
        space = calibration.space
        bank = FramePoints(self.orders(), self.cameras, space, self.features.fetch)
        agent = new_agent(self.settings, len(space.within), calibration.weights, self.device)
        return (yield from Matcher.of(bank, space.whitening(), agent))

    def _ask(self) -> None:
        """The gate: the most doubtful of the unsettled queries, as far as the budget goes."""
        queries, known = self.queries, self._implied(None)
        room = self.allowance(len(queries)) - sum(q.asked for q in queries.values())
        unasked = [
            number
            for number, q in queries.items()
            if not q.asked and q.outcome is None and q.best.gallery not in known.get(number, ())
        ]
        chosen = sorted(unasked, key=lambda number: -queries[number].doubt)[: max(room, 0)]
        for number in chosen:
            self._journal.prompt(number)
        self._commit(chosen)
