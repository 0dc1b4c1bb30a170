"""Messages, one at a time, in a strip of their own under the page. They never cover anything."""

import re
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from rlgui.protocol.events import Notice, SessionChanged
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets.basics import Facts, button, label, row, set_role

_MOST, _MOST_LINES = 20, 4
_DONE_MILLISECONDS = 6000
_SIGNS = {"done": "✓", "warning": "⚠", "error": "✕"}


class _Shown(NamedTuple):
    notice: Notice
    session: int | None  # that was open when it came


class NoticeStrip(QFrame):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._shown: dict[str, _Shown] = {}
        self._session: int | None = None
        self._sign = label(role="heading")
        self._text = Facts("Notice")
        self._more = label(role="muted")
        self._text.setStyleSheet("background: transparent")
        self._text.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.dismiss = button("Dismiss", lambda: self._remove(self.texts[-1]), "small")
        self._all = button("Dismiss all", self.clear, "small")
        layout = row(self._sign, (self._text, 1), self._more, self.dismiss, self._all)
        layout.setContentsMargins(LARGE, SMALL, SMALL, SMALL)
        self.setLayout(layout)
        self._fading = QTimer(self, singleShot=True, interval=_DONE_MILLISECONDS)
        self._fading.timeout.connect(lambda: self._remove(self.texts[-1]))
        self.hide()
        bridge.on(Notice, self.add)
        bridge.on(SessionChanged, self._session_changed)

    @property
    def texts(self) -> list[str]:
        """Returns the oldest first. The newest is the one in view."""
        return list(self._shown)

    def add(self, notice: Notice) -> None:
        kept = [each for each in self._shown.values() if each.notice.text != notice.text]
        self._keep([*kept, _Shown(notice, self._session)][-_MOST:])

    def clear(self) -> None:
        self._keep([])

    def _remove(self, text: str) -> None:
        """News of what was done is stale by the time that it would come back into view."""
        rest = (each for key, each in self._shown.items() if key != text)
        self._keep([each for each in rest if each.notice.level != "done"])

    def _session_changed(self, event: SessionChanged) -> None:
        before, self._session = self._session, event.session.id if event.session else None
        if before != self._session:
            # An error that closed the session has yet to be read.
            failed = "error" if event.session is None else ""
            self._keep(
                [e for e in self._shown.values() if e.session is None or e.notice.level == failed]
            )

    def _keep(self, shown: list[_Shown]) -> None:
        self._shown = {each.notice.text: each for each in shown}
        self._fading.stop()
        self.setVisible(bool(shown))
        if not shown:
            return
        notice, more = shown[-1].notice, sum(each.notice.level != "done" for each in shown[:-1])
        set_role(self, notice.level)
        self.setAccessibleName(f"{notice.level}: {notice.text}")
        self._sign.setText(_SIGNS[notice.level])
        # A long path may break after any slash.
        self._text.show_lines([(re.sub(r"([/\\])", "\\1\u200b", notice.text), "text")])
        self._more.setText(f"{more} more" if more else "")
        self._all.setVisible(bool(more))
        if notice.level == "done":
            self._fading.start()

    def _fit(self) -> None:
        most = _MOST_LINES * self.fontMetrics().lineSpacing() + SMALL
        self._text.setFixedHeight(min(round(self._text.document().size().height()), most))
