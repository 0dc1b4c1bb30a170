"""The settings dialog."""

from enum import StrEnum

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from rlgui.dqn.settings import Device
from rlgui.profile import Profile
from rlgui.session.commands import SetBudget, SetDevice
from rlgui.ui.bridge import Bridge
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import HUGE, LARGE, Theme
from rlgui.ui.widgets.basics import column, label
from rlgui.ui.widgets.budget import BudgetBox


class SettingsDialog(QDialog):
    def __init__(self, bridge: Bridge, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bridge, self._preferences = bridge, preferences
        self.budget = BudgetBox()
        self.budget.share = preferences.budget
        self.profile = _choice(preferences.profile)
        self.device = _choice(preferences.device)
        self.theme = _choice(preferences.theme)
        self.pause_on_prompt = QCheckBox("Pause the stream while a prompt waits")
        self.pause_on_prompt.setChecked(preferences.pause_on_prompt)

        form = QFormLayout()
        form.setSpacing(LARGE)
        for name, field, hint in (
            ("&Budget", self.budget, "The most that you are asked about, as a share of all."),
            ("&Profile", self.profile, "For new sessions and models. 'paper' is as published."),
            ("&Device", self.device, "Where torch computes. 'auto' takes a GPU if there is one."),
            ("&Theme", self.theme, ""),
        ):
            form.addRow(name, field)
            if hint:
                form.addRow("", label(hint, "muted"))
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.pause_on_prompt, buttons, margin=HUGE, spacing=LARGE))

    def accept(self) -> None:
        preferences = self._preferences
        self.budget.interpretText()
        if self.budget.share != preferences.budget:
            self._bridge.send(SetBudget(self.budget.share))
        preferences.budget = self.budget.share
        preferences.profile = Profile(self.profile.currentText())
        preferences.device = Device(self.device.currentText())
        preferences.theme = Theme(self.theme.currentText())
        preferences.pause_on_prompt = self.pause_on_prompt.isChecked()
        preferences.save()
        self._bridge.send(SetDevice(preferences.device))
        super().accept()


def _choice(current: StrEnum) -> QComboBox:
    box = QComboBox()
    box.addItems([member.value for member in type(current)])
    box.setCurrentText(current.value)
    return box
