"""What the engine tells a console. An event only says what changed."""

from dataclasses import dataclass
from typing import Literal

from rlgui.jobs import Progress
from rlgui.notices import Level
from rlgui.protocol.actions import OperatorAction
from rlgui.protocol.records import SampleRecord, Tally, UpdateRecord
from rlgui.protocol.sessions import CameraRecord, SessionRecord, VerificationRecord

StreamState = Literal["playing", "paused", "held", "watching", "ended"]


class Event:
    pass


class Snapshot(Event):
    """It replaces every earlier event of its type, so only the latest need be shown."""


@dataclass(frozen=True)
class Notice(Event):
    text: str
    level: Level = "error"


@dataclass(frozen=True)
class Working(Snapshot):
    progress: Progress | None  # None when the work is over
    cancellable: bool = False


@dataclass(frozen=True)
class SessionChanged(Event):
    session: SessionRecord | None
    reload: bool = True  # anything that was shown of it may be out of date

    @property
    def verification(self) -> VerificationRecord | None:
        return self.session if isinstance(self.session, VerificationRecord) else None

    @property
    def cameras(self) -> CameraRecord | None:
        return self.session if isinstance(self.session, CameraRecord) else None


@dataclass(frozen=True)
class Status(Snapshot):
    """Everything that it counts is on disk."""

    tally: Tally
    stream: StreamState
    total: int | None  # samples or queries, if that is known
    updates: int
    device: str
    budget: float
    strictness: float
    revision: int  # it grows with each new sample, and each change to a query
    prompt_free: bool = False  # one waits that no other operator has
    latest_scored: int | None = None
    per_second: float | None = None  # of samples; the rest are of cameras
    effort: float = 0.0
    images_per_pair: float = 0.0
    encoded: int = 0


@dataclass(frozen=True)
class DeskChanged(Snapshot):
    open_alerts: int
    handover: OperatorAction | None  # the latest
    open_prompts: int = 0  # in all sessions


@dataclass(frozen=True)
class AnswerChanged(Event):
    """An answer about a claim, or its undoing, is on disk."""

    sample: SampleRecord
    update: UpdateRecord | None
    mine: bool  # or another operator's


@dataclass(frozen=True)
class PromptLost(Event):
    """The console's prompt lay unanswered, and was lent to another operator."""

    item: int


EngineEvent = Notice | Working | SessionChanged | Status | DeskChanged | AnswerChanged | PromptLost
