"""The dialog that shows a public data set's terms before it is fetched."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from rlgui.protocol.datasets import PublicSet
from rlgui.protocol.requests.files import FetchSet
from rlgui.ui.widgets.basics import label
from rlgui.ui.widgets.form import Form, path_in


class PublicSetForm(Form):
    def __init__(self, parent: QWidget, public: PublicSet) -> None:
        super().__init__(parent, public.title, "Download")
        self._public = public
        facts = {"Content": public.content, "Terms": public.terms, "Credit": public.credit}
        for name, text in (facts | {"From": public.url}).items():
            fact = label(text, wrap=True)
            fact.setMinimumWidth(1)
            fact.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.fields.addRow(name, fact)
        hint = "If you have it already: its file, zip or folder. The contents are checked."
        self.copy = self.field("&Copy", hint, "None: download it", "All files (*)", folder=True)

    def open(self) -> None:
        self.changed()
        super().open()

    def changed(self) -> None:
        super().changed()
        here = self.copy.text().strip() or self._public.folder.is_dir()
        self.go.setText("Open" if here else "Download and open")

    @property
    def command(self) -> FetchSet:
        text = self.copy.text().strip()
        return FetchSet(
            self._public.name, text if "://" in text else text and str(path_in(self.copy))
        )
