"""The settings dialog."""

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from rlgui.names import tidy_name
from rlgui.protocol.access import DEFAULT_PORT
from rlgui.protocol.controls import Controls
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import OPERATOR
from rlgui.protocol.requests.consoles import Joined, Serve, SetDevice, SetOperator
from rlgui.protocol.requests.privacy import SetRetention
from rlgui.protocol.requests.sessions import AdjustSession
from rlgui.ui.bridge import Bridge
from rlgui.ui.keys import ACTIONS, clash, key_field
from rlgui.ui.preferences import Preferences
from rlgui.ui.theme import HUGE, LARGE, MEDIUM, Theme
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, column, label, row
from rlgui.ui.widgets.control_bar import BudgetBox


class SettingsDialog(QDialog):
    joined_changed = Signal(object)

    def __init__(
        self, bridge: Bridge, preferences: Preferences, joined: Joined | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bridge, self._preferences, self._window = bridge, preferences, parent
        self._joined, self._retention_days = joined, joined.retention_days if joined else 0
        name = joined.name if joined and bridge.remote else preferences.operator
        self.operator = QLineEdit(name, maxLength=MOST_NAME)
        self.serve = QCheckBox("Let doors and consoles with a token in, on port")
        self.serve.setChecked(bool(preferences.port))
        self.port = QSpinBox(minimum=1024, maximum=65_535, value=preferences.port or DEFAULT_PORT)
        self.port.setAccessibleName("Port")
        self.retention = QSpinBox(suffix=" days", maximum=36_500)
        self.retention.setSpecialValueText("Until erased")
        self.retention.setValue(self._retention_days)
        self.keys = {usual: key_field(usual, preferences.keys) for usual in ACTIONS}
        self.problem = label(role="heading")
        self.budget = BudgetBox()
        self.budget.share = preferences.budget
        self.profile = _choice(preferences.profile)
        self.device = _choice(preferences.device)
        self.theme = _choice(preferences.theme)
        self.pause_on_prompt = QCheckBox("Pause the stream while a prompt waits")
        self.pause_on_prompt.setChecked(preferences.pause_on_prompt)
        self.sound = QCheckBox("Sound when something comes while the window is not in front")
        self.sound.setChecked(preferences.sound)

        form, keys = QFormLayout(), QFormLayout()
        for each in (form, keys):
            each.setSpacing(MEDIUM)
        for usual, key in self.keys.items():
            keys.addRow(ACTIONS[usual], key)
        for name, field, hint in (
            ("&Operator", self.operator, "Your name, which is logged with each answer."),
            ("&Budget", self.budget, "The most that you are asked about, as a share of all."),
            ("&Profile", self.profile, "For new sessions and models. 'paper' is as published."),
            ("&Device", self.device, "Where torch computes. 'auto' takes a GPU if there is one."),
            (
                "&Keep data",
                self.retention,
                "In this workspace. Older samples and frames are deleted.",
            ),
            ("&Theme", self.theme, ""),
        ):
            form.addRow(name, field)
            if hint:
                form.addRow("", label(hint, "muted"))
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow("", self.pause_on_prompt)
        form.addRow("", self.sound)
        form.addRow("Service", row(self.serve, self.port))
        form.addRow("", label("On this machine only. 'rlgui token add' makes a token.", "muted"))
        for own in (self.operator, self.device, self.profile, self.serve, self.port):
            own.setEnabled(not bridge.remote)
        for admins in (self.budget, self.retention, self.pause_on_prompt):
            admins.setEnabled(bridge.allows(AdjustSession))
        both = row(form, column(label("Keys", "heading"), keys, STRETCH), spacing=2 * HUGE)
        self.setLayout(column(both, row((self.problem, 1), buttons), margin=HUGE, spacing=LARGE))

    def accept(self) -> None:
        preferences = self._preferences
        chosen = {usual: field.keySequence().toString() for usual, field in self.keys.items()}
        keys = {usual: key for usual, key in chosen.items() if key not in ("", usual)}
        if shared := clash(self._window, keys):
            self.problem.setText(f"⚠ {shared} is the key of two actions.")
            return
        if not self._keep_data_as_chosen():
            return
        preferences.keys = keys
        self.budget.interpretText()
        if self.budget.share != preferences.budget:
            self._bridge.adjust(Controls(self.budget.share))
        preferences.budget = self.budget.share
        preferences.profile = Profile(self.profile.currentText())
        if not self._bridge.remote:
            self._apply_own_choices()
        preferences.theme = Theme(self.theme.currentText())
        preferences.pause_on_prompt = self.pause_on_prompt.isChecked()
        preferences.sound = self.sound.isChecked()
        preferences.save()
        super().accept()

    def _apply_own_choices(self) -> None:
        preferences, device = self._preferences, Device(self.device.currentText())
        preferences.operator = tidy_name(self.operator.text()) or OPERATOR
        self.port.interpretText()
        preferences.port = self.port.value() * self.serve.isChecked()
        if self._joined:
            self._bridge.send(SetOperator(preferences.operator))
            self._bridge.send(Serve(preferences.port))
            if device != preferences.device:
                self._bridge.send(SetDevice(device))
        preferences.device = device

    def _keep_data_as_chosen(self) -> bool:
        self.retention.interpretText()
        if (days := self.retention.value()) == self._retention_days:
            return True
        question = f"Delete this workspace's biometric data once it is {days:,} days old?"
        if days and not dialogs.confirm(
            self, question, "What is older goes now, for good.", "Delete"
        ):
            return False
        if self._joined:
            self.joined_changed.emit(replace(self._joined, retention_days=days))
        return self._bridge.send(SetRetention(days))


def _choice(current: StrEnum) -> QComboBox:
    box = QComboBox()
    box.addItems([member.value for member in type(current)])
    box.setCurrentText(current.value)
    return box
