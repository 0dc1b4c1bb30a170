"""Lets the operator give an action another key. An action is known by its usual key."""

import re
from string import ascii_lowercase

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QKeySequenceEdit, QPushButton, QWidget

from rlgui.ui.widgets.answer_buttons import relabel
from rlgui.ui.widgets.basics import USUAL

_RUSSIAN = dict(zip("QWERTYUIOPASDFGHJKLZXCVBNM,.", "ЙЦУКЕНГШЩЗФЫВАПРОЛДЯЧСМИТЬБЮ", strict=True))
# Its digits need Shift. The key of 6 gives the minus sign, which by itself zooms out.
_AZERTY = dict(zip("12345789", "&É\"'(È_Ç", strict=True))
# With Option on macOS. E, I, N and U give an accent, which waits for a letter.
_OPTION = dict(zip("ABCDFGHJKLMOPQRSTVWXYZ123EINU", "Å∫Ç∂Ƒ©˙∆˚¬µØΠŒ®ß†√∑≈¥Ω¡™£´ˆ˜¨", strict=True))

LETTERS = ascii_lowercase + "".join(_RUSSIAN.values()).lower()  # that a key gives by itself
ACTIONS = {
    "Y": "Yes",
    "N": "No",
    "S": "Can't tell",
    "E": "Enrol as new",
    "X": "None of these",
    "M": "More frames",
    "Ctrl+Z": "Undo",
    "P": "Play or pause",
    ".": "Step a sample",
    "F": "Full frame",
    "Left": "Frame back",
    "Right": "Frame on",
}
Keys = dict[str, str]  # the chosen key by the usual one, where they differ
_IN_TIP = re.compile(r"(?<=\()[^()]+(?=\)$)")


def same_key(keys: str) -> list[str]:
    """
    >>> same_key("Ctrl+2"), same_key("Alt+Y"), same_key("Left")
    (['Ctrl+É'], ['Alt+Н', 'Alt+¥'], [])
    """
    held, _, key = keys.rpartition("+")
    layouts = (_RUSSIAN, _AZERTY, _OPTION) if held == "Alt" else (_RUSSIAN, _AZERTY)
    others = [layout[key] for layout in layouts if key in layout]
    if keys == "Ctrl+6":
        others.append("-")
    return [f"{held}+{other}" if held else other for other in others]


def apply_keys(window: QWidget, keys: Keys) -> None:
    shortcuts = window.findChildren(QShortcut)
    chosen = {
        made: _chosen(made.property(USUAL), keys) for made in shortcuts if made.property(USUAL)
    }
    for made, key in chosen.items():
        others = (other for other in same_key(key) if other not in chosen.values())
        made.setKeys([QKeySequence(each) for each in (key, *others)])
    for widget in window.findChildren(QPushButton):
        if usual := widget.property(USUAL):
            relabel(widget, key=_chosen(usual, keys))
        tip = widget.property("usual tip") or widget.toolTip()
        widget.setProperty("usual tip", tip)
        if _IN_TIP.search(tip):
            widget.setToolTip(_IN_TIP.sub(lambda found: _chosen(found[0], keys), tip))


def clash(window: QWidget, keys: Keys) -> str | None:
    """Returns a key that two actions would share."""
    usual = {made.property(USUAL) for made in window.findChildren(QShortcut)} - {None}
    taken = [key for key in (_chosen(each, keys) for each in usual) if key]
    return min((key for key in taken if taken.count(key) > 1), default=None)


def key_field(usual: str, keys: Keys) -> QKeySequenceEdit:
    field = QKeySequenceEdit(QKeySequence(_chosen(usual, keys)))
    field.setMaximumSequenceLength(1)
    field.setAccessibleName(f"Key for {ACTIONS[usual]}")
    return field


def _chosen(usual: str, keys: Keys) -> str:
    """The form with Alt follows its key, unless that has a modifier of its own."""
    if usual.startswith("Alt+") and (plain := keys.get(usual.removeprefix("Alt+"))):
        return "" if "+" in plain[:-1] else f"Alt+{plain}"
    return keys.get(usual, usual)
