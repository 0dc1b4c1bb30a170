"""A camera session: its tracklets, the queries that have been ranked, and the answers on them."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import torch

from rlgui.engine.cameras.clashes import seen_together
from rlgui.engine.cameras.features import Features
from rlgui.engine.session import IDLE_SECONDS, Rows, Session
from rlgui.engine.tasks import SLICE_SECONDS
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress, Waiting
from rlgui.protocol.controls import Controls
from rlgui.protocol.events import Status, StreamState
from rlgui.protocol.records import Answer, Tally
from rlgui.protocol.reid.cameras import label_of
from rlgui.protocol.reid.records import AnswerRecord, EpisodeRecord, QueryRecord
from rlgui.protocol.reid.settings import ERASED, check_strictness
from rlgui.protocol.reid.steps import Steps
from rlgui.protocol.requests.consoles import Finished
from rlgui.protocol.sessions import CameraRecord, SessionSummary
from rlgui.store.reid.constraints import LoggedConstraints
from rlgui.store.reid.journal import CameraJournal
from rlgui.store.reid.log import ReidLog, review_tally
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.sessions import get_cameras, read_controls
from rlgui.store.workspace import Workspace

_LEAST_MORE_STEPS = 2


class Method(Protocol):
    """How a session tells who is who: a `Ranker` for two cameras, or a `SiteLinker`."""

    @property
    def pending(self) -> bool:
        """Says whether it knows of work that is still to do."""

    def next_job(self) -> Job[object] | None:
        """It is asked while the session plays and has no job."""

    def start_over(self) -> None:
        """Decides anew whatever has not been confirmed."""

    def learn(self) -> None:
        """Takes in the constraints that stand now."""

    def ask(self) -> None:
        """The gate. It opens prompts, as far as the budget goes."""

    def waiting(self) -> list[int]: ...

    def counted(self, tally: Tally) -> Tally:
        """Returns the tally of the queries, with its own count of the prompts."""

    def play_again(self, episode: EpisodeRecord, steps: int) -> Job[Steps]: ...

    def rows(self) -> Iterator[Rows]: ...


class CameraSession(Session):
    """It needs no frames, encoder or model until something is matched or learned.

    Its jobs may be interleaved, and dropped at any yield. All that it logs is on disk at once.
    """

    record: CameraRecord

    def __init__(
        self,
        workspace: Workspace,
        record: CameraRecord,
        device: torch.device,
        method: Callable[["CameraSession"], Method],
        features: Features | None = None,
    ) -> None:
        super().__init__(workspace, record)
        self.device, self._new_method = device, method
        self.log, self.journal = ReidLog(workspace, record.id), CameraJournal(workspace, record.id)
        self.updates = self._revision = 0
        self._load(features)

    def _load(self, features: Features | None = None) -> None:
        encoder, workspace = self.record.source.encoder, self.workspace
        self.features = features or Features(self.log.tracklets(), encoder, self.device, workspace)
        self.settings = read_controls(workspace, self.record.id).over(self.record.settings)
        self.cameras = self.log.cameras()
        self.queries: dict[int, QueryRecord] = {}
        self.jobs: dict[str, Job[object]] = {}  # the last goes first
        self._progress: Progress | None = None
        self._inherited: dict[int, dict[int, bool]] = {}
        self._counted: tuple[int, Tally, float] | None = None
        self.refresh()
        self.method = self._new_method(self)
        self.inherit()

    @property
    def waiting(self) -> list[int]:
        return self.method.waiting()

    @property
    def follows(self) -> bool:
        return bool(self.record.source.watched)

    @property
    def progress(self) -> Progress | None:
        return self._progress

    def allowance(self, count: int) -> int:
        """Returns the prompts that so many results allow. The most doubtful always gets one."""
        budget = self.settings.budget
        return max(int(budget * count + 1e-9), 1) if budget else 0

    def constraints(self, without: int | None = None) -> LoggedConstraints:
        return LoggedConstraints(self.workspace, self.record.simulated, without)

    def refresh(self, changed: Iterable[int | None] = (None,)) -> None:
        """Commits the log, and reads these queries back from it. None stands for all."""
        self.journal.commit()
        for number, query in (each for at in changed for each in self.log.queries(at).items()):
            if inherited := self._inherited.get(number):
                said = inherited | query.verdicts
                names = tuple(self.features.tracklets[at].name for at, same in said.items() if same)
                outcome = Answer.YES if names else query.outcome
                query = replace(query, verdicts=said, confirmed=names, outcome=outcome)
            if query != self.queries.get(number):
                self._revision += 1
                self.queries[number] = replace(query, revision=self._revision)

    def inherit(self) -> None:
        """Takes in what other sessions' answers say about the same frames."""
        if self.record.source.site:
            self.method.learn()
            return
        before = self._inherited
        now = self.constraints(self.record.id).implied(self.features.tracklets, self.cameras)
        self._inherited = now
        self.refresh([at for at in {*before, *now} if before.get(at) != now.get(at)])

    def revise(self, **changes: Any) -> None:
        """Changes what the log says of its source."""
        self.record = replace(self.record, source=replace(self.record.source, **changes))
        self.journal.revise(self.record)
        self.journal.commit()

    def work(self, interrupted: Callable[[], bool]) -> float:
        if self.playing and not self.jobs and (started := self.method.next_job()):
            self.jobs["matching"] = started
        self._progress = None
        if not self.jobs:
            return IDLE_SECONDS
        (name, job), end = self.jobs.popitem(), time.monotonic() + SLICE_SECONDS
        for progress in job:
            if (waits := isinstance(progress, Waiting)) or time.monotonic() >= end or interrupted():
                self.jobs[name], self._progress = job, Progress(*progress)
                return SLICE_SECONDS if waits else 0
        return 0

    def play(self, playing: bool) -> None:
        if playing != self.playing:
            self.jobs.pop("matching", None)
        self.playing = playing

    def status(self) -> Status:
        if not self._counted or self._counted[0] != self._revision:
            images = fmean([query.images for query in self.queries.values()] or [0])
            self._counted = self._revision, review_tally(self.queries.values()), images
        stream: StreamState = "playing" if self.method.pending else "watching"
        if not (self.method.pending or self.follows):
            stream = "ended"
        elif not self.playing:
            stream = "paused"
        return Status(
            self.method.counted(self._counted[1]),
            stream,
            self.record.source.total,
            updates=self.updates,
            device=self.device.type,
            budget=self.settings.budget,
            strictness=self.settings.strictness,
            revision=self._revision,
            effort=self.settings.effort,
            images_per_pair=self._counted[2],
            encoded=self.features.encoded,
        )

    def rows(self) -> Iterator[Rows]:
        return self.method.rows()

    def finished(self) -> Finished:
        unsure = [query for query in self.queries.values() if query.unsure]
        # From memory, since reading a large site's queries back takes longer than adding to it.
        status, answered = self.status(), sum(bool(each.verdicts) for each in self.queries.values())
        return Finished(
            SessionSummary(self.record, status.tally, answered, status.tally.corrected, False),
            status,
            unsure=len(unsure),
            unasked=sum(not query.asked for query in unsure),
            frames=sum(each.length for each in self.features.tracklets),
            identities=SiteLog(self.workspace, self.record.id).identity_count(),
        )

    def adjust(self, changes: Controls) -> None:
        """A larger budget asks about more at once. Prompts that are open stay open."""
        changes = Controls(changes.budget, changes.effort, changes.strictness)
        if changes.given:
            check_strictness(self.settings.profile, changes.strictness or 0)
            self.settings = changes.over(self.settings)
            self.journal.controls(changes)
            self.method.ask()

    def answer(self, episode: EpisodeRecord, answer: Answer, operator: str) -> None:
        """Logs an answer. "None of these" rules out the candidates on the episode's page."""
        verdicts = {} if answer == Answer.SKIP else {episode.gallery: answer == Answer.YES}
        if answer == Answer.NONE:
            page = self.log.page(episode.ranking_id, episode.rank)
            verdicts = {each.gallery: False for each in page}
        self.journal.answer(episode, answer, verdicts, operator)
        self.refresh([episode.query])
        self.method.learn()

    def objection(self, episode: EpisodeRecord) -> str | None:
        """Returns what to point out about the answer that was just given on an episode."""
        constraints = self.constraints()
        if overruled := constraints.newly_overruled():
            return f"This overrules {overruled}."
        said_yes = self.queries[episode.query].verdicts[episode.gallery]
        if said_yes and self.record.source.site:
            site = SiteLog(self.workspace, self.record.id)
            return seen_together(site.numbered([episode.query]), site.numbered([episode.gallery]))
        if said_yes:
            for group in constraints.groups({self.features.tracklets[episode.query].key}):
                if len({Path(path).parent for path in group.members}) < len(group.members):
                    joined = ", ".join(map(label_of, group.members))
                    return f"One person now passes a camera more than once: {joined}."
        return None

    def undo(self, operator: str) -> AnswerRecord | None:
        """Takes back the operator's own latest answer."""
        theirs = [each for each in self.log.answers() if each.operator == operator]
        for answer in [each for each in theirs if each.query in self.queries][-1:]:
            self.journal.undo(answer.id, operator)
            self.refresh([answer.query])
            self.method.learn()
            return answer
        return None

    def more_frames(self, episode: EpisodeRecord) -> Job[int]:
        """Plays an episode again, for twice as long. Returns the new episode's id."""
        if self.cameras[episode.gallery] == ERASED:
            raise RlguiError("This candidate has been erased.")
        steps = len(self.log.steps(episode.id))
        lengths = [self.features.tracklets[at].length for at in (episode.query, episode.gallery)]
        if steps >= max(lengths):
            raise RlguiError("This episode has read every frame of both tracklets.")
        played = yield from self.method.play_again(episode, steps + max(steps, _LEAST_MORE_STEPS))
        episode_id = self.journal.more_frames(episode, played)
        self.journal.commit()
        return episode_id

    def read_again(self, forgetting: bool = False) -> None:
        self.record = get_cameras(self.workspace, self.record.id)
        if forgetting:
            self.workspace.notices.forget(self.record.id, None)
            self._load()

    def after_fault(self) -> None:
        self._load()

    def move_to(self, device: torch.device) -> None:
        self.device = device
        self.features.move_to(device)
        self._load(self.features)
