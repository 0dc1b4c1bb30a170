"""The help that F1 opens."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from rlgui.ui.keys import ACTIONS, Keys
from rlgui.ui.theme import LARGE, RESOURCES
from rlgui.ui.widgets.basics import STRETCH, button, column, panel, row


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, keys: Keys) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 620)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("Help")
        self.text.setMarkdown((RESOURCES / "help.md").read_text(encoding="utf-8"))
        chosen = {action: html.escape(keys.get(usual, usual)) for usual, action in ACTIONS.items()}
        rows = (f"<tr><td>{what}</td><td><b>{key}</b></td></tr>" for what, key in chosen.items())
        self.text.append(f'<table cellpadding="3">{"".join(rows)}</table>')
        self.text.moveCursor(self.text.textCursor().MoveOperation.Start)
        self.setLayout(
            column((panel(self.text), 1), row(STRETCH, button("Close", self.close)), margin=LARGE)
        )
