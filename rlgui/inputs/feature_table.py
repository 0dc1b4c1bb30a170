"""A table of features that was worked out from raw recordings."""

import csv
import io
from dataclasses import dataclass, field

from rlgui.inputs.signals import Signals
from rlgui.inputs.tables.text import Text

Record = dict[str, object]


@dataclass
class FeatureTable:
    records: list[Record]  # each with the same keys
    warnings: list[str] = field(default_factory=list)
    signals: Signals = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(self.records[0])

    def as_text(self, file: str) -> Text:
        text = io.StringIO()
        writer = csv.DictWriter(text, self.columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.records)
        return Text.of(file, text.getvalue())
