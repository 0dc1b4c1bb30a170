"""The bar above the Verify page: play, step, speed, budget, totals and export."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from rlgui.protocol import events, requests
from rlgui.protocol.exports import SessionKind
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import LARGE
from rlgui.ui.verify.trade_off import TradeOffDialog
from rlgui.ui.widgets.basics import (
    Line,
    button,
    column,
    holder,
    label,
    progress_text,
    row,
    shortcut,
)
from rlgui.ui.widgets.budget import LiveBudget
from rlgui.ui.widgets.exporting import ExportButton

SPEEDS = (0.5, 1, 2, 5, 10, 25, 100, 250, 1000, math.inf)

_FIRST_SPEED = 5
_STATES = {"paused": "Paused", "held": "Held for your answer", "ended": "The stream has ended"}


class Controls(QWidget):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__()
        self._bridge, self._preferences = bridge, preferences
        self._playing = self._handed_in = False
        self._total: int | None = None
        self.title, self.badge = Line("title"), label("Simulated", "badge")
        self.totals, self.state = label(), Line("muted")
        self.play = button("Play", self._toggle, tip="Play or pause (P)")
        self.play.setFixedWidth(96)
        self.step = button("Step", lambda: bridge.send(requests.StepOnce()), tip="One sample (.)")
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setAccessibleName("Speed")
        self.speed.setFixedWidth(140)
        self.speed.setValue(SPEEDS.index(_FIRST_SPEED))
        self.speed.valueChanged.connect(self.send_pace)
        self._speed_text = label(role="muted")
        self._speed_text.setFixedWidth(64)
        self.budget = LiveBudget(bridge, preferences)
        self.trade_off = TradeOffDialog(bridge, self)
        self.strictness = button(
            "Strictness…", self.trade_off.open, tip="Trade false accepts against false rejects"
        )
        self.practice = QCheckBox("Practice: show who it really is")
        self.practice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.export = ExportButton(bridge)

        self._pace = holder(row(label("Speed", "muted"), self.speed, self._speed_text))
        stream = row(self.play, self.step, self._pace)
        budget = row(label("Budget", "muted"), self.budget)
        self.setLayout(
            column(
                row(
                    (self.title, 1),
                    self.practice,
                    self.badge,
                    self.strictness,
                    self.export,
                    spacing=LARGE,
                ),
                row(stream, budget, (self.state, 1), self.totals, spacing=LARGE),
            )
        )
        shortcut(self, "P", self.play.click)
        shortcut(self, ".", self.step.click)
        bridge.on(events.SessionChanged, self._session_changed)
        bridge.on(events.Status, self._show_status)

    def send_pace(self) -> None:
        speed = SPEEDS[self.speed.value()]
        self._speed_text.setText("fastest" if speed == math.inf else f"{speed:g}/s")
        self._bridge.send(requests.SetPace(speed, self._preferences.pause_on_prompt))

    def _toggle(self) -> None:
        self._bridge.send(requests.Play(not self._playing))

    def _session_changed(self, event: events.SessionChanged) -> None:
        if session := event.of(SessionKind.VERIFY):
            profile = session.settings["profile"]
            self.title.setText(
                session.title + ("" if profile == "default" else f", {profile} profile")
            )
            self.practice.setVisible(session.source["has_truth"])
            self.strictness.setVisible(profile == "default" and not session.settings["edits_only"])
            self.badge.setVisible(session.simulated)
            self.export.set_session(session)
            self._total = session.source["total"]
            self._handed_in = session.source["origin"]["kind"] in ("typing", "program")
            self._pace.setVisible(self._total is not None)
            for control in (self.play, self.step):
                control.setVisible(not self._handed_in)

    def _show_status(self, status: events.Status) -> None:
        self._playing = status.stream in ("playing", "held")
        self.play.setText("❚❚  Pause" if self._playing else "▶  Play")
        self.play.setEnabled(status.stream != "ended")
        self.step.setEnabled(status.stream != "ended")
        live = "● Live" if self._total is None else ""
        self.state.setText("" if self._handed_in else _STATES.get(status.stream, live))
        self.budget.follow(status.budget)
        chosen = f" {status.strictness:+g}" if status.strictness else ""
        self.strictness.setText(f"Strictness{chosen}…")
        tally = status.tally
        totals = [f"{progress_text(tally.seen, self._total)} seen", f"{tally.asked:,} asked"]
        totals += [f"{tally.waiting:,} waiting", f"{tally.corrected:,} corrected"]
        totals += [f"⚠ {tally.unscored:,} not scored"] * bool(tally.unscored)
        self.totals.setText("  ·  ".join(totals))
