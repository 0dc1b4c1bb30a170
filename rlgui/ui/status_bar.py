"""The status bar: work in progress, device, rate, DQN updates, open prompts and "saved"."""

from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QStatusBar

from rlgui.client.console import Connected
from rlgui.protocol import events
from rlgui.protocol.requests.consoles import Cancel, Joined
from rlgui.ui.bridge import Bridge
from rlgui.ui.launch import Remote
from rlgui.ui.widgets.basics import Line, button, label

_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = ""
        self._task, self.figures = Line(), label()
        self._task.setContentsMargins(8, 0, 0, 0)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self._bar.setAccessibleName("Progress")

        def cancelled(any_work: bool) -> None:
            if any_work:
                bridge.announce(events.Notice("Cancelled. Nothing was saved.", "done"))

        self.cancel = button("Cancel", lambda: bridge.send(Cancel(), cancelled), "small")
        self.addWidget(self._bar)
        self.addWidget(self.cancel)
        self.addWidget(self._task, 1)
        self.addPermanentWidget(self.figures)
        self._bar.hide()
        self.cancel.hide()
        bridge.on(events.Working, self._show_work)
        bridge.on(events.Status, self._show_status)
        bridge.on(Connected, lambda event: self._show_place(bridge.place, event.joined))
        bridge.on(events.SessionChanged, lambda _: self.figures.clear())

    def _show_place(self, place: Path | Remote | None, joined: Joined) -> None:
        self._workspace = f"Workspace: {place}"
        if isinstance(place, Remote):
            self._workspace = f"Service: {place.url}, as {joined.name} ({joined.role})"
        self._task.setText(self._workspace)

    def _show_work(self, event: events.Working) -> None:
        progress = event.progress
        self._bar.setVisible(progress is not None)
        self.cancel.setVisible(event.cancellable)
        self._task.setText(f"{progress.task}…" if progress else self._workspace)
        if progress:
            self._bar.setMaximum(0 if progress.share is None else _STEPS)
            self._bar.setValue(round((progress.share or 0) * _STEPS))

    def _show_status(self, status: events.Status) -> None:
        if status.per_second is not None:
            work = f"{status.per_second:,.{0 if status.per_second >= 10 else 1}f} samples/s"
        else:
            work = f"frames encoded: {status.encoded:,}"
        parts = [status.device.upper(), work, f"DQN updates: {status.updates:,}"]
        parts += [f"open prompts: {status.tally.waiting:,}", "✓ saved"]
        self.figures.setText("   ·   ".join(parts))
