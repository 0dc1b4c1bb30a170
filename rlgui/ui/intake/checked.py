"""A dialog whose files the worker checks after each change, to show problems before the run."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from rlgui.protocol.requests.files import CheckSource
from rlgui.protocol.sources import Preview, SourceSpec
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import TYPING_MILLISECONDS, panel
from rlgui.ui.widgets.form import Form


class CheckedForm(Form):
    def __init__(self, bridge: Bridge, parent: QWidget, title: str, prompt: str) -> None:
        super().__init__(parent, title, "Start")
        self.resize(900, 660)
        self._bridge, self._prompt = bridge, prompt
        self.report = QPlainTextEdit(prompt, readOnly=True, tabChangesFocus=True)
        self.report.setAccessibleName("What the check found")
        self.report.setFixedHeight(88)
        self._timer = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS)
        self._timer.timeout.connect(self._ask)

    def origin(self) -> SourceSpec | None:
        """Returns None while there is nothing to check."""
        raise NotImplementedError

    def show_preview(self, preview: Preview) -> None:
        """Updates what a dialog shows besides the report."""

    def add_table(self, table: QWidget) -> None:
        self.body.addWidget(panel(table), 1)
        self.body.addWidget(self.report)

    def open(self) -> None:
        super().open()
        self.changed()

    def changed(self) -> None:
        self.go.setEnabled(False)
        self.report.setPlainText("Checking…" if self.origin() else self._prompt)
        self._timer.start()

    def _ask(self) -> None:
        if origin := self.origin():
            self._bridge.send(CheckSource(origin), self._take)

    def _take(self, preview: Preview) -> None:
        if preview.origin != self.origin():
            return
        first = f"✕ {preview.error}" if preview.error else f"✓ {preview.summary}"
        self.report.setPlainText("\n".join([first, *(f"⚠ {each}" for each in preview.warnings)]))
        self.go.setEnabled(preview.error is None)
        self.show_preview(preview)
