"""Colours and spacing, light and dark."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignCenter
RESOURCES = files("rlgui_resources")
SMALL, MEDIUM, LARGE, HUGE = 4, 8, 12, 24


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    tint: str
    line: str
    control: str
    text: str
    muted: str
    accent: str
    accept: str
    reject: str
    ask: str


LIGHT = Colours(
    window="#f3f5f8",
    panel="#ffffff",
    tint="#e6eefc",
    line="#dde2e9",
    control="#a9b2bf",
    text="#1a2130",
    muted="#5a6576",
    accent="#2459c9",
    accept="#0c7a5a",
    reject="#c0352b",
    ask="#9a5b00",
)
_DARK = Colours(
    window="#12151b",
    panel="#1b2029",
    tint="#24324d",
    line="#2d3441",
    control="#566173",
    text="#e6eaf0",
    muted="#9aa5b5",
    accent="#7aa7ff",
    accept="#45c49c",
    reject="#ff8577",
    ask="#f0b44c",
)


@cache
def colours() -> Colours:
    window = QGuiApplication.palette().color(QPalette.ColorRole.Window)
    return _DARK if window.lightness() < 128 else LIGHT


@cache
def colour(name: str, alpha: float = 1.0, among: Colours | None = None) -> QColor:
    """Shared between its callers, so not to be changed."""
    result = QColor(getattr(among or colours(), name))
    result.setAlphaF(alpha)
    return result


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = _DARK if theme == Theme.DARK or (theme == Theme.SYSTEM and system_dark) else LIGHT
    palette, role = QPalette(QColor(chosen.panel), QColor(chosen.window)), QPalette.ColorRole
    for value, roles in {
        chosen.text: (role.WindowText, role.Text, role.ButtonText),
        chosen.panel: (role.Base, role.HighlightedText),
        chosen.muted: (role.PlaceholderText,),
        chosen.accent: (role.Highlight, role.Accent, role.Link),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.control))
    application.setPalette(palette)
    colours.cache_clear()
    colour.cache_clear()
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen)))
