"""What matching two cameras and linking a site have in common: episodes that can be answered."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import torch

from rlgui.engine.cameras.features import Features
from rlgui.errors import RlguiError
from rlgui.jobs import Job
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import Answer, EventKind, SessionRecord
from rlgui.protocol.reid.records import AnswerRecord, EpisodeRecord
from rlgui.protocol.reid.settings import ERASED, ReidSettings, check_strictness
from rlgui.protocol.reid.steps import Action, Steps
from rlgui.store.reid.journal import ReidJournal
from rlgui.store.reid.log import ReidLog
from rlgui.store.sessions import get_session
from rlgui.store.workspace import Workspace

_LEAST_MORE_STEPS = 2


class AnswerableSession(ABC):
    """Its jobs may be interleaved, and dropped at any yield."""

    def __init__(
        self, workspace: Workspace, record: SessionRecord, features: Features, device: torch.device
    ) -> None:
        self.workspace = workspace
        self.record = record
        self.settings = ReidSettings.from_dict(record.settings)
        self.features = features
        self.device = device
        self.log = ReidLog(workspace, record.id)
        self.cameras = self.log.cameras()
        self.queries = self.log.queries()
        self.budget = self.log.latest(EventKind.BUDGET, self.settings.budget)
        self.effort = self.log.latest(EventKind.EFFORT, self.settings.effort)
        self.strictness = self.log.latest(EventKind.STRICTNESS, self.settings.strictness)
        self.updates = 0
        self._journal = ReidJournal(workspace, record.id)

    @classmethod
    def resume(cls, workspace: Workspace, session_id: int, device: torch.device) -> Self:
        """It needs no frames, encoder or model until something is matched or learned."""
        record = get_session(workspace, session_id)
        tracklets = ReidLog(workspace, session_id).tracklets()
        features = Features(tracklets, tuple(record.source["encoder"]), device, workspace)
        return cls(workspace, record, features, device)

    @property
    @abstractmethod
    def waiting(self) -> list[int]:
        """The queries with open prompts, in the order in which to ask them."""

    @property
    def images_per_pair(self) -> float:
        return sum(query.images for query in self.queries.values()) / max(len(self.queries), 1)

    def allowance(self, count: int) -> int:
        """Of prompts. However small a session is, its most doubtful case is asked about."""
        return max(int(self.budget * count + 1e-9), self.budget > 0)

    def more_frames(self, episode: EpisodeRecord) -> Job[int]:
        """Play an episode again, for twice as long. Returns the new episode's id."""
        if self.cameras[episode.gallery] == ERASED:
            raise RlguiError("This candidate has been erased.")
        steps = len(self.log.steps(episode.id))
        lengths = [self.features.tracklets[at].length for at in (episode.query, episode.gallery)]
        if steps >= max(lengths):
            raise RlguiError("This episode has read every frame of both tracklets.")
        played = yield from self._play_again(episode, steps + max(steps, _LEAST_MORE_STEPS))
        episode_id = self._journal.more_frames(episode, *played)
        self._journal.commit()
        return episode_id

    def answer(
        self, episode: EpisodeRecord, answer: Answer, operator: str, shown: Iterable[int] = ()
    ) -> None:
        """Put an answer on disk. `shown` are the gallery tracklets that None of these rules out."""
        verdicts = {} if answer == Answer.SKIP else {episode.gallery: answer == Answer.YES}
        if answer == Answer.NONE:
            verdicts |= dict.fromkeys(shown, False)
        self._journal.answer(episode, answer, verdicts, operator)
        self._commit([episode.query])

    def undo(self, operator: str) -> AnswerRecord | None:
        """Of their own latest answer."""
        theirs = [each for each in self.log.answers() if each.operator == operator]
        for answer in [each for each in theirs if each.query in self.queries][-1:]:
            self._journal.undo(answer.id, operator)
            self._commit([answer.query])
            return answer
        return None

    def set_budget(self, budget: float) -> None:
        """A larger one asks about more at once. Prompts that are open stay open."""
        self.budget = budget
        self._journal.event(EventKind.BUDGET, budget=budget)
        self._ask()

    def set_effort(self, effort: float) -> None:
        self.effort = effort
        self._journal.event(EventKind.EFFORT, effort=effort)
        self._journal.commit()

    def set_strictness(self, strictness: float) -> None:
        check_strictness(self.settings.profile, strictness)
        self.strictness = strictness
        self._journal.event(EventKind.STRICTNESS, strictness=strictness)
        self._journal.commit()

    def adjust(self, controls: Controls) -> None:
        """Set those that are given, and keep the rest."""
        if controls.strictness is not None:
            self.set_strictness(controls.strictness)
        if controls.effort is not None:
            self.set_effort(controls.effort)
        if controls.budget is not None:
            self.set_budget(controls.budget)

    def move_to(self, device: torch.device) -> None:
        self.device = device
        self.features.move_to(device)

    @abstractmethod
    def _play_again(self, episode: EpisodeRecord, steps: int) -> Job[tuple[Steps, Action]]: ...

    @abstractmethod
    def _ask(self) -> None:
        """The gate. It commits what has been logged."""

    def _commit(self, changed: list[int]) -> None:
        self._journal.commit()
        for query in changed:
            self.queries |= self.log.queries(query)
