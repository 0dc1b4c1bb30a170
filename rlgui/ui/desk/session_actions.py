"""What can be done to a session from its list, and backing up the workspace."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QInputDialog, QWidget

from rlgui.protocol.message import MOST_NAME, Done
from rlgui.protocol.requests.sessions import (
    BackUp,
    DeleteSession,
    RelinkSession,
    RenameSession,
)
from rlgui.protocol.sessions import SessionRecord, VerificationRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import label
from rlgui.ui.widgets.form import Form, path_in
from rlgui.ui.widgets.passphrase import PassphraseForm

BACKUPS = "Backups (*.zip)"


class SessionActions:
    def __init__(self, bridge: Bridge, parent: QWidget, changed: Callable[[], object]) -> None:
        self._bridge, self._parent, self._changed = bridge, parent, changed

    def rename(self, session: SessionRecord) -> None:
        title, given = QInputDialog.getText(
            self._parent, "Rename", "The new title:", text=session.title
        )
        if given and title.strip():
            self._bridge.send(RenameSession(session.id, title[:MOST_NAME]), self._done)

    def relink(self, session: VerificationRecord) -> None:
        form = Form(self._parent, "Relink a stream that has moved", "Relink")
        hint = "Where it is now. The session goes on where it stopped."
        path = form.field("&Stream", hint, files=dialogs.TABLES, folder=True)
        path.setText(session.source.origin.location)
        form.accepted.connect(
            lambda: self._bridge.send(RelinkSession(session.id, path_in(path)), self._done)
        )
        form.finished.connect(form.deleteLater)
        form.open()

    def delete(self, session: SessionRecord) -> Form:
        form = Form(self._parent, "Delete a session", "Delete")
        about = (
            f"Delete session {session.id}, {session.title}? Its samples, answers and alerts go for "
            "good. Its people stay enrolled, and their models relearn without it. A typed phrase "
            "stays for as long as they do."
        )
        with_people = QCheckBox("Erase its &people too, unless another session has them")
        form.body.addWidget(label(about, wrap=True))
        form.body.addWidget(with_people)
        with_people.setVisible(session.gallery_id is not None)
        form.accepted.connect(
            lambda: self._bridge.send(
                DeleteSession(session.id, with_people.isChecked()), self._done
            )
        )
        form.finished.connect(form.deleteLater)
        form.go.setEnabled(True)
        form.open()
        form.go.setDefault(False)
        return form

    def back_up(self) -> None:
        name = f"rlgui-backup-{datetime.now():%Y-%m-%d-%H%M}"
        if path := dialogs.choose_export_path(self._parent, name, {BACKUPS: "zip"}):
            bridge = self._bridge
            PassphraseForm(
                self._parent, lambda secret: bridge.send(BackUp(path, secret), bridge.tell)
            ).open()

    def _done(self, reply: Done | None) -> None:
        if reply:
            self._bridge.tell(reply)
        self._changed()
