"""What the log says of a session: its method, its source of data, and its gallery."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import Tally
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings


@dataclass(frozen=True)
class GalleryRecord:
    """A gallery is people who are enrolled on one kind of sample, and who share one set of models.

    Any number of sessions can use one. It has the number of the session that began it.
    """

    id: int
    simulated: bool
    settings: Settings
    features: tuple[str, ...]  # none, once no person and no session needs them
    modality: str | None = None  # None for a table of features of no known kind
    phrase: str | None = None  # that was typed in the console
    roles: dict[str, str] = field(default_factory=dict)  # of the enrolment's columns
    gaps: bool = False  # the enrolment had missing cells, and so samples may have


@dataclass(frozen=True)
class SampleSource:
    origin: SourceSpec
    digest: str = ""  # of a finished stream
    total: int | None = None  # None where it cannot be known
    context: tuple[str, ...] = ()  # each name is a column of the export
    context_counts: dict[str, int] = field(default_factory=dict)  # by the digest of their sender
    has_truth: bool = False
    made_up: bool = False  # some of its claims are false ones that rlgui put in
    timed: bool = False  # it is finished, and its claims have their own times
    operator_error: float | None = None  # of a simulated operator
    origin_digest: str | None = None  # by which a restart finds it, once `origin` has lost a name

    def without_paths(self) -> Self:
        phrase = self.origin.location if self.origin.kind == "typing" else ""
        return replace(self, origin=SourceSpec(self.origin.kind, phrase))


@dataclass(frozen=True)
class CameraSource:
    encoder: tuple[str, str] = ("", "")  # its name or path, and what identifies its weights
    total: int = 0  # queries, or a site's sightings
    gallery: int = 0  # the tracklets that are ranked for each query
    model: str | None = None
    warnings: tuple[str, ...] = ()
    watched: tuple[str, ...] = ()  # both folders, or none
    site: bool = False  # its cameras are linked, and not ranked one against another
    reference: str = ""  # of a case, in its owner's own records
    live: bool = False  # it is a case that live cameras have joined

    def without_paths(self) -> Self:
        model = self.model and Path(self.model).name
        return replace(self, encoder=("", self.encoder[1]), model=model, warnings=(), watched=())


@dataclass(frozen=True)
class _Begun:
    id: int
    title: str
    started_at: str
    version: str
    simulated: bool


@dataclass(frozen=True)
class VerificationRecord(_Begun):
    kind: ClassVar[SessionKind] = SessionKind.VERIFY
    settings: Settings
    source: SampleSource
    gallery: GalleryRecord

    @property
    def gallery_id(self) -> int:
        return self.gallery.id


@dataclass(frozen=True)
class CameraRecord(_Begun):
    kind: ClassVar[SessionKind] = SessionKind.REID
    gallery_id: ClassVar[None] = None
    settings: ReidSettings
    source: CameraSource


SessionRecord = VerificationRecord | CameraRecord


def without_paths(session: SessionRecord) -> SessionRecord:
    """Returns what a console on another machine may be told."""
    return replace(session, source=session.source.without_paths())  # type: ignore[arg-type]


@dataclass(frozen=True)
class SessionSummary:
    session: SessionRecord
    tally: Tally
    judged: int  # samples whose truth is known, or else that were answered
    errors: int
    judged_by_truth: bool
    running: bool = False  # it is taking in a stream
