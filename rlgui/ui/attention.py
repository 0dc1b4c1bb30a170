"""Calls the operator back to a window that is minimised or behind others."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from rlgui.names import counted
from rlgui.protocol.events import DeskChanged
from rlgui.ui.preferences import Preferences


class Attention(QObject):
    wanted = Signal()  # the operator has clicked the notification or the tray

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._prompts = self._alerts = 0
        self.tray = QSystemTrayIcon(QApplication.windowIcon(), self)
        self.tray.messageClicked.connect(self.wanted)
        self.tray.activated.connect(lambda: self.wanted.emit())
        if QSystemTrayIcon.isSystemTrayAvailable():
            self.tray.show()

    @property
    def count(self) -> int:
        return self._prompts + self._alerts

    def take(self, desk: DeskChanged) -> None:
        """A notification names nobody, since it may show on a locked screen."""
        is_new = desk.open_prompts > self._prompts or desk.open_alerts > self._alerts
        self._prompts, self._alerts = desk.open_prompts, desk.open_alerts
        text = f"{counted(self._prompts, 'prompt')} and {counted(self._alerts, 'alert')} are open."
        self.tray.setToolTip(f"rlgui: {text}")
        if is_new and (self._window.isMinimized() or not self._window.isActiveWindow()):
            self.tray.showMessage("rlgui", text)
            QApplication.alert(self._window)
            if self._preferences.sound:
                QApplication.beep()
