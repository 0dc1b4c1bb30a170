"""What leaves a case as files: a pack, a report, a clip or a still."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from annotated_types import Len

from rlgui.protocol.message import Done, Id, Name, Request, Share
from rlgui.protocol.reid.case import Corners
from rlgui.protocol.requests.cases import Still, VideoSeconds
from rlgui.protocol.requests.identities import SomeSightings


@dataclass(frozen=True)
class Mask:
    """It is a rectangle that is hidden all through one video."""

    footage: Id
    corners: Corners


@dataclass(frozen=True)
class Redaction:
    hides_others: bool = True
    masks: Annotated[tuple[Mask, ...], Len(0, 200)] = ()


class SavePack(Request[Done]):
    """Saves into a new folder a report, stills, clips, and a manifest of their digests."""

    names_files = slow = cancellable = True
    identities: Annotated[tuple[Id, ...], Len(1, 100)]
    path: Path
    redaction: Redaction = Redaction()
    left_out: SomeSightings = ()
    author: Name | None = None  # if not the operator


class SaveReport(Request[Done]):
    """Saves a pack's report alone, about one identity. `clips` go into a folder beside it."""

    names_files = slow = cancellable = True
    identity: Id
    path: Path
    redaction: Redaction = Redaction()
    clips: bool = False


class SaveClip(Request[Done]):
    names_files = slow = cancellable = True
    session: Id
    sighting: Id
    path: Path
    redaction: Redaction = Redaction()


class SaveStill(Request[Done]):
    """Saves one frame. With a sighting as its `subject`, everyone else in it is hidden."""

    names_files = slow = True
    footage: Id
    seconds: VideoSeconds
    path: Path
    subject: Id | None = None


class ShowRedaction(Request[Still]):
    """Returns a frame of a sighting's clip as it would be saved."""

    slow = True
    session: Id
    sighting: Id
    share: Share  # of the way through it
    redaction: Redaction = Redaction()
