"""The bar above the Verify page: play, step, speed, budget, totals and export."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider

from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.requests.claims import StepOnce
from rlgui.protocol.requests.consoles import FASTEST, SetPace
from rlgui.protocol.requests.sessions import Play
from rlgui.protocol.sessions import VerificationRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.formats import progress_text
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import LARGE
from rlgui.ui.verify.trade_off import TradeOffDialog
from rlgui.ui.widgets.basics import Line, button, column, holder, label, row, shortcut
from rlgui.ui.widgets.control_bar import ControlBar

SPEEDS = (0.5, 1, 2, 5, 10, 25, 100, 250, 1000, FASTEST)

_FIRST_SPEED = 5
_STATES = {"paused": "Paused", "held": "Held for your answer", "ended": "The stream has ended"}


class VerifyControls(ControlBar):
    def __init__(self, bridge: Bridge, preferences: Preferences) -> None:
        super().__init__(bridge, preferences, SessionKind.VERIFY)
        self._preferences = preferences
        self._playing = self._handed_in = False
        self.totals, self.state = label(), Line("muted")
        self.play = button("Play", self._toggle, tip="Play or pause (P)")
        self.play.setFixedWidth(96)
        self.step = button(
            "Step", lambda: bridge.ask(StepOnce(bridge.session_id)), tip="One sample (.)"
        )
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setAccessibleName("Speed")
        self.speed.setFixedWidth(140)
        self.speed.setValue(SPEEDS.index(_FIRST_SPEED))
        self.speed.valueChanged.connect(self.send_pace)
        self._speed_text = label(role="muted")
        self._speed_text.setFixedWidth(64)
        self._show_speed()
        self.trade_off = TradeOffDialog(bridge, self)
        self.strictness = button(
            "Strictness…", self.trade_off.open, tip="Errors, copies, the deadline and holds"
        )
        self.practice = QCheckBox("Practice")
        self.practice.setToolTip("Show who it really was after each answer, and keep a tally")
        self.practice.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        self._pace = holder(row(label("Speed", "muted"), self.speed, self._speed_text))
        stream = row(self.play, self.step, self._pace)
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
                row(stream, self._budget_row, (self.state, 1), self.totals, spacing=LARGE),
            )
        )
        shortcut(self, "P", self.play.click)
        shortcut(self, ".", self.step.click)
        self._admins += [self.play, self.step, self.speed, self.strictness]

    @property
    def pace(self) -> SetPace:
        return SetPace(SPEEDS[self.speed.value()], self._preferences.pause_on_prompt)

    def send_pace(self) -> None:
        self._show_speed()
        if self._bridge.link and self._bridge.link.alive and self._bridge.allows(self.pace):
            self._bridge.send(self.pace)

    def _show_speed(self) -> None:
        speed = self.pace.per_second
        self._speed_text.setText("fastest" if speed == FASTEST else f"{speed:g}/s")

    def _toggle(self) -> None:
        self._bridge.ask(Play(self._bridge.session_id, not self._playing))

    def _show_session(self, session: VerificationRecord) -> list[str]:
        settings, source = session.settings, session.source
        self.practice.setVisible(source.has_truth)
        self.trade_off.has_strictness = settings.whole_default
        self._handed_in = source.origin.handed_in
        self._pace.setVisible(source.total is not None)
        for control in (self.play, self.step):
            control.setVisible(not self._handed_in)
        made_up = source.made_up or (source.origin.kind == "demo" and not settings.identify)
        return ["with made-up false claims"] if made_up else []

    def _show_status(self, status: events.Status, counts: list[str]) -> None:
        self._playing = status.stream in ("playing", "held")
        self.play.setText("❚❚  Pause" if self._playing else "▶  Play")
        for control in (self.play, self.step):
            control.setEnabled(status.stream != "ended" and self._bridge.allows(Play))
        live = "● Live" if status.total is None else ""
        self.state.setText("" if self._handed_in else _STATES.get(status.stream, live))
        chosen = f" {status.strictness:+g}" if status.strictness else ""
        self.strictness.setText(f"Strictness{chosen}…")
        tally = status.tally
        unscored = [f"⚠ {tally.unscored:,} not scored"] if tally.unscored else []
        seen = f"{progress_text(tally.seen, status.total)} seen"
        self.totals.setText("  ·  ".join([seen, *counts, *unscored]))
