"""Lets the operator give an action another key. An action is known by its usual key."""

import re

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QKeySequenceEdit, QPushButton, QWidget

from rlgui.ui.layouts import same_key
from rlgui.ui.widgets.answer_buttons import relabel
from rlgui.ui.widgets.basics import USUAL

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
    """A key that two actions would share."""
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
