"""What the engine and the watcher tell each other: a line of JSON at a time, through pipes."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from rlgui.protocol.reid.live import Gap, LiveCamera, Pulse


@dataclass(frozen=True)
class Order:
    """It asks for one camera to be watched."""

    camera: LiveCamera
    address: str = field(repr=False)  # with its password
    folder: Path  # its case's, for recordings and the spool
    encoder: tuple[str, str]  # its case's
    revision: int  # a higher one has the watch begun anew


@dataclass(frozen=True)
class Report:
    pulses: dict[str, Pulse]  # by camera
    gaps: list[Gap]  # that have ended since the last report


ORDERS, REPORT = TypeAdapter(list[Order]), TypeAdapter(Report)
