"""Work on the user's files, which is done beside the sessions."""

from pathlib import Path

from rlgui.protocol.message import Done, Request
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.sources import Preview, SourceSpec

Recognised = SourceSpec | Cameras | Footage | Benchmark


class Recognise(Request[Recognised]):
    """Say what some files are, for the operator to confirm in the dialog that fits them."""

    names_files = slow = cancellable = True
    paths: tuple[Path, ...]
    walks: bool = False  # known to be recordings


class CheckSource(Request[Preview]):
    """Say what a session would make of some files. It cancels the console's earlier check."""

    names_files = slow = cancellable = True
    origin: SourceSpec


class FetchSet(Request[SourceSpec | Benchmark]):
    names_files = slow = cancellable = True
    name: str
    copy_from: str | None = None


class FetchModel(Request[Done]):
    names_files = slow = cancellable = True
    name: str


class TrainModel(Request[Done]):
    names_files = slow = cancellable = True
    tracklets: Path
    out: Path
    encoder: str | None
    settings: ReidSettings
