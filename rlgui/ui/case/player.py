"""Plays a case's footage with everyone's box, and a second camera beside it at the same time."""

import time
from collections.abc import Collection
from math import inf

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame

from rlgui.protocol.reid.case import Sighting
from rlgui.protocol.requests.cases import Still
from rlgui.protocol.requests.evidence import SaveStill
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.case_time import CaseClock
from rlgui.ui.case.forms import SavingForm
from rlgui.ui.case.reel import Reel
from rlgui.ui.case.screen import ZOOM_STEP
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, Choice, button, column, row, sign_button

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "8×": 8.0}
_AFTER = 1.0  # seconds that it plays past a sighting's end


class Player(QFrame):
    moved = Signal(float)  # to this moment of the case's clock
    paired = Signal(bool)  # whether it shows two cameras

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge, self._clock = bridge, CaseClock()
        self.first, self.second = Reel(bridge, "The video"), Reel(bridge, "The second camera")
        self.seconds, self._until, self._ticked = 0.0, inf, 0.0  # into the first's footage
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._tick)
        self.back = sign_button(self, "◀❙", "Frame back", lambda: self._step(-1), ",")
        self.play = sign_button(self, "▶", "Play or pause", self._toggle, "P")
        self.on = sign_button(self, "❙▶", "Frame on", lambda: self._step(1), ".")
        self.closer = sign_button(self, "+", "Zoom in", lambda: self._zoom(ZOOM_STEP))
        self.wider = sign_button(self, "−", "Zoom out", lambda: self._zoom(1 / ZOOM_STEP))
        self.speed, self.beside = Choice("Speed", list(_SPEEDS)), Choice("A second camera", [])
        self.speed.setCurrentText("1×")
        self.beside.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.beside.setMinimumContentsLength(10)
        self.speed.activated.connect(lambda: self._go_on(self.playing))
        self.beside.activated.connect(self._pair)
        self.save = button("Still…", self._save_still, tip="Save this frame, with its time")
        self.second.hide()
        controls = row(
            self.back, self.play, self.on, self.speed, self.wider, self.closer, spacing=SMALL
        )
        self.setLayout(
            column(
                (row((self.first, 1), (self.second, 1)), 1),
                row(controls, STRETCH, self.beside, self.save, spacing=SMALL),
                margin=LARGE,
            )
        )
        self.show_footage(self._clock)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def show_footage(self, clock: CaseClock) -> None:
        self._clock, chosen = clock, self.beside.currentText()
        videos = [at for at, each in clock.footage.items() if each.seconds or each.began]
        lanes = ["One camera", *clock.lanes(videos)]
        if lanes != [self.beside.itemText(at) for at in range(self.beside.count())]:
            self.beside.clear()
            self.beside.addItems(lanes)
            self.beside.setCurrentText(chosen)
            self._pair()
        shown = self.first.footage
        if shown is None or shown.id not in clock.footage:
            self.open(None)
        else:
            self.first.footage = clock.footage[shown.id]
            self.refresh()

    def show_selected(self, identities: Collection[int]) -> None:
        for reel in (self.first, self.second):
            reel.view.selected = identities
            reel.view.update()

    def show_sighting(self, seen: Sighting, playing: bool) -> None:
        """It plays from the sighting's start, or else shows its middle."""
        if seen.start is None or seen.end is None:
            self.open(None, otherwise="This sighting was not cut from a video.")
        elif playing:
            self.open(seen.footage, seen.start, True, seen.end + _AFTER)
        else:
            self.open(seen.footage, (seen.start + seen.end) / 2)

    def open(
        self,
        footage: int | None,
        seconds: float = 0.0,
        playing: bool = False,
        until: float = inf,
        otherwise: str = "Choose a sighting, or a moment on the timeline.",
    ) -> None:
        self.first.load(self._clock.footage.get(footage or 0), otherwise)
        self.seconds, self._until = seconds, until
        for control in (self.back, self.play, self.on, self.closer, self.wider, self.save):
            control.setEnabled(self.first.footage is not None)
        self.save.setEnabled(self.play.isEnabled() and self._bridge.allows(SaveStill))
        self._go_on(playing and self.first.footage is not None)

    def refresh(self) -> None:
        """Fetches a paused frame again, since its boxes may have other names by now."""
        if not self.playing:
            self._go_on(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.play.setText("▶")

    def _toggle(self) -> None:
        self._until = inf
        self._go_on(not self.playing)

    def _go_on(self, playing: bool) -> None:
        self.play.setText("❚❚" if playing else "▶")
        if playing:
            for reel in (self.first, self.second):
                reel.load(reel.footage)
            self._ticked = time.monotonic()
            self._timer.start()
        else:
            self._timer.stop()
            self.first.pause_at(self.seconds, then=self._paused)
            if not self.first.footage:
                self._follow()

    def _step(self, step: int) -> None:
        self._timer.stop()
        self.play.setText("▶")
        shown = self.first.still
        self.first.pause_at(shown.seconds if shown else self.seconds, step, self._paused)

    def _paused(self, still: Still) -> None:
        self.seconds = still.seconds
        if (seconds := self._follow()) is not None:
            self.second.pause_at(seconds)

    def _follow(self) -> float | None:
        """Gives the second camera its footage of this moment, and returns the seconds into that."""
        footage, moment = None, 0.0
        if self.first.footage:
            self.moved.emit(moment := self._clock.zero[self.first.footage.id] + self.seconds)
            if self.beside.currentIndex() > 0:
                footage = self._clock.footage_at(self.beside.currentText(), moment)
        if footage is None or footage != (self.second.footage and self.second.footage.id):
            words = "This camera has no footage of that time."
            self.second.load(self._clock.footage.get(footage or 0), words)
        return None if footage is None else moment - self._clock.zero[footage]

    def _tick(self) -> None:
        now, speed = time.monotonic(), _SPEEDS[self.speed.currentText()]
        ready, beside = self.first.play_to(self.seconds, speed), self._follow()
        if (beside is None or self.second.play_to(beside, speed)) and ready:
            self.seconds += (now - self._ticked) * speed
        self._ticked = now
        if self.first.is_out or self.seconds > self._until:
            self._go_on(False)

    def _pair(self) -> None:
        self.second.setVisible(paired := self.beside.currentIndex() > 0)
        self.paired.emit(paired)
        self._go_on(self.playing)

    def _zoom(self, factor: float) -> None:
        for reel in (self.first, self.second):
            reel.view.zoom_by(factor)

    def _save_still(self) -> None:
        def save(hides_others: bool) -> None:
            name = f"footage-{still.footage}-{still.seconds:.2f}.jpg"
            if path := dialogs.choose_export_path(self, name, {"Picture (*.jpg)": "jpg"}):
                subject = chosen[0].sighting if hides_others else None
                self._bridge.send(
                    SaveStill(still.footage, still.seconds, path, subject), self._bridge.tell
                )

        if (shown := self.first.still) is None:
            return
        still, self.seconds = shown, shown.seconds
        self._go_on(False)
        chosen = [box for box in still.boxes if box.identity in self.first.view.selected]
        SavingForm(self, "Still", chosen[0].title if chosen else None, save).open()
