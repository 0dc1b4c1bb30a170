"""What the operator can check and the model cannot: two photos, and the facts of the claim."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
from PySide6.QtWidgets import QWidget

from rlgui.names import counted
from rlgui.protocol.access import OWNER
from rlgui.protocol.inspection import Inspection, OutsideEvidence
from rlgui.protocol.records import Decision, SampleRecord
from rlgui.protocol.verify.context import PHOTO_NAMES, TIME_NAMES, among, place_names
from rlgui.protocol.verify.episodes import Episode, EpisodeAction
from rlgui.ui.formats import short_time
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import Facts, row
from rlgui.ui.widgets.photo import Photo
from rlgui.ui.widgets.q_bars import QBars

SIDE, LARGE_SIDE = 112, 200
_BARS_WIDTH = 240
_LATELY_MINUTES, _LISTED = 10, 4


class OutsideView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.photo = Photo("This claim", "No photo came with it", SIDE)
        self.reference = Photo("On record", "None. Add one in People", SIDE)
        self.facts = Facts("The facts of this claim")
        self.bars = QBars("", ("accept", "reject", "one more"), "text", trees=False)
        self.bars.tints, self.bars.least_span = ["accept", "reject", "ask"], (-1.0, 1.0)
        self.bars.decimals = 3  # whether to go on turns on thousandths
        self.bars.setFixedWidth(_BARS_WIDTH)
        self.setLayout(row(self.photo, self.reference, (self.facts, 1), self.bars, spacing=LARGE))
        self.set_side(SIDE)

    def set_side(self, side: int) -> None:
        for photo in (self.photo, self.reference):
            photo.set_side(side)
        self.setFixedHeight(self.photo.height())

    def show_inspection(self, inspection: Inspection) -> None:
        outside = inspection.outside
        self.photo.show_photo(outside.photo if outside else None)
        self.reference.show_photo(outside.reference if outside else None)
        for photo in (self.photo, self.reference):
            photo.setVisible(bool(outside and (outside.photo or outside.reference)))
        waits = [("They are waiting for your answer.", "ask")] if inspection.awaited else []
        self.facts.show_lines([*waits, *_facts(inspection.sample, outside)] if outside else ())
        self._show_bars(inspection.episode)

    def _show_bars(self, episode: Episode | None) -> None:
        """They are those of the episode's last step, so the highest is what was decided."""
        self.bars.setVisible(bool(episode and episode.by_dqn and not episode.refused))
        if episode and episode.looks:
            q_values = np.array([episode.looks[-1].q_values])
            if len(episode.looks) >= episode.limit:
                q_values[0, EpisodeAction.UNSURE] = np.nan
            tenths = round(10 / (1 + math.exp(episode.log_odds)))
            chance = {0: "Under 1", 10: "Over 9"}.get(tenths, tenths)
            self.bars.title = f"{chance} in 10 genuine"
            self.bars.show_values(q_values, np.array([episode.verdict]))


def own_time(sample: SampleRecord) -> str:
    """Returns the event's own, as its source gave it, or else when it arrived."""
    for name in among(sample.context, TIME_NAMES):
        # A bare date, or a number, says no more for being rewritten.
        with suppress(ValueError, OverflowError, OSError):
            if ":" in sample.context[name]:
                return short_time(sample.context[name])
        return sample.context[name]
    return short_time(sample.at)


def _facts(sample: SampleRecord, outside: OutsideEvidence) -> Iterator[tuple[str, str]]:
    warnings = [f"{outside.barred} now"] if outside.barred else []
    warnings += [f"alert: {alarm.label}" for alarm in outside.alerts]
    yield "  ·  ".join(f"⚠ {each[0].upper()}{each[1:]}" for each in warnings), "reject"
    yield outside.contact and f"Contact: {outside.contact}", "text"
    yield outside.notes and f"Note: {outside.notes}", "text"
    yield _context(sample, outside), "text"
    yield _rejects(sample, outside), "ask"
    let_in = next((each for each in outside.attempts if each.final == Decision.ACCEPT), None)
    yield f"Last let in: {_when_and_where(let_in)}" if let_in else "", "muted"
    marks = (
        f"{'✓' if s.final == Decision.ACCEPT else '✕'} {_when_and_where(s)}"
        for s in outside.attempts[:_LISTED]
    )
    yield (
        f"Before: {';  '.join(marks)}" if outside.attempts else "No claim came before this one.",
        "muted",
    )


def _context(sample: SampleRecord, outside: OutsideEvidence) -> str:
    """All of it. The place and the time come first."""
    first = [*place_names(sample.context), *among(sample.context, TIME_NAMES)]
    shown = among(sample.context, PHOTO_NAMES) if outside.photo else []
    names = (name for name in dict.fromkeys([*first, *sample.context]) if name not in shown)
    sender = [f"from {sample.source}"] if sample.source not in (None, OWNER.name) else []
    return "  ·  ".join([*(f"{name}: {sample.context[name]}" for name in names), *sender])


def _rejects(sample: SampleRecord, outside: OutsideEvidence) -> str:
    since = datetime.fromisoformat(sample.at) - timedelta(minutes=_LATELY_MINUTES)
    lately = [each for each in outside.attempts if datetime.fromisoformat(each.at) > since]
    rejects = [each for each in lately if each.final == Decision.REJECT]
    here = sum(each.place == sample.place for each in rejects)
    among_them = (
        f"among their last {counted(len(lately), 'claim')}, within {_LATELY_MINUTES} minutes"
    )
    at_place = f"; {here} at this place" if sample.place and here else ""
    return f"{counted(len(rejects), 'reject')} {among_them}{at_place}" if rejects else ""


def _when_and_where(sample: SampleRecord) -> str:
    return ", ".join(filter(None, (own_time(sample), sample.place)))
