"""What operators do besides answering."""

from dataclasses import dataclass
from enum import StrEnum


class ActionKind(StrEnum):
    NOTE = "note"
    CLOSE = "close"
    CLEAR = "clear"
    SUSPEND = "suspend"
    REINSTATE = "reinstate"
    EDIT = "edit"
    ENROL = "enrol"
    MERGE = "merge"
    IMPORT = "import"
    EXPORT = "export"
    DELETE = "delete"
    HAND_OVER = "hand_over"
    REGROUP = "regroup"
    REPORT = "report"
    PASS = "pass"


_WORDS = {
    ActionKind.NOTE: "made a note on an alert",
    ActionKind.CLOSE: "closed an alert",
    ActionKind.CLEAR: "cleared a hold",
    ActionKind.SUSPEND: "suspended a person",
    ActionKind.REINSTATE: "ended a suspension",
    ActionKind.EDIT: "changed a person's details",
    ActionKind.ENROL: "enrolled a person",
    ActionKind.MERGE: "merged two records",
    ActionKind.IMPORT: "imported people",
    ActionKind.EXPORT: "exported people",
    ActionKind.DELETE: "deleted a session",
    ActionKind.HAND_OVER: "handed over",
    ActionKind.REGROUP: "edited an identity",
    ActionKind.REPORT: "saved a report or a clip",
    ActionKind.PASS: "gave a one-time pass",
}


@dataclass(frozen=True)
class OperatorAction:
    id: int
    at: str
    operator: str
    kind: ActionKind
    person: str | None
    successor: str | None  # at a handover
    text: str | None

    @property
    def what(self) -> str:
        return _WORDS[self.kind] + (f" to {self.successor}" if self.successor else "")
