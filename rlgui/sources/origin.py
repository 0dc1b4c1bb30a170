"""Names where a session's samples come from, so that it can be opened again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

KEYSTROKE_DEMO, GAIT_DEMO = "keystroke", "gait"


@dataclass(frozen=True)
class Origin:
    """Two files, one labelled table, or a demo. `location` is the stream's path or the name."""

    kind: Literal["files", "table", "demo"]
    location: str
    enrolment: str | None = None

    @classmethod
    def of(cls, first: Path, stream: Path | None = None) -> "Origin":
        if stream is None:
            return cls("table", str(first.absolute()))
        return cls("files", str(stream.absolute()), str(first.absolute()))

    @property
    def title(self) -> str:
        if self.kind == "demo":
            return f"{self.location.capitalize()} demo"
        return Path(self.location).name + (" (replay)" if self.kind == "table" else "")
