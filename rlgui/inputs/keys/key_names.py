"""Gives a key one name, however a logger spells or numbers it."""

import re
from collections.abc import Collection

from rlgui.features.keystrokes import BACKSPACE, key_name

ENTER = "enter"
_LEAST_LETTERS = 4
_OTHER_NAMES = {
    "return": ENTER,
    "13": ENTER,
    "spacebar": "space",
    "32": "space",
    "bksp": BACKSPACE,
    "back": BACKSPACE,
}
MODIFIER = re.compile(
    r"(left|right|l|r)?(shift|ctrl|control|alt|altgr|altgraph|meta|cmd|capslock|capital)(key)?"
    r"(left|right|l|r)?|16|17|18|20|16[0-5]"
)


def key_of_code(code: str) -> str:
    number = int(code) if code.isdecimal() else 0
    letter = chr(number).lower() if 48 <= number <= 57 or 65 <= number <= 90 else None
    return letter or {8: BACKSPACE, 188: ",", 190: "."}.get(number) or key_called(code)


def as_coded(key: str) -> str:
    """What a log of key codes calls this key."""
    return next(
        (key_called(str(code)) for code in range(255, 0, -1) if key_of_code(str(code)) == key), key
    )


def key_called(cell: str) -> str:
    """pynput writes 'a' and Key.space, and browsers KeyA. A bare space reads as an empty cell."""
    name = re.sub(
        r"^'(.+)'$|^(?:Key\.|Key(?=[A-Z]$)|Digit|KEY_|KEYCODE_|VK_|D(?=\d$))(.+)", r"\1\2", cell
    )
    name = re.sub("^0x[0-9A-Fa-f]{1,4}$", lambda code: str(int(code[0], 16)), name)
    name = re.sub(r"(?i)^(?:numpad|num|kp|keypad)[_ .]?(\d)$", r"\1", name)
    return _OTHER_NAMES.get(name.lower(), key_name(name or " "))


def keys_of_codes(codes: Collection[str]) -> dict[str, str]:
    """They number the keys, as Windows does; or else the characters, in which case p to z occur."""
    numbers = {code: int(code) for code in codes if code.isdecimal()}
    if sum(ord("p") <= number <= ord("z") for number in numbers.values()) < _LEAST_LETTERS:
        return {code: key_of_code(code) for code in codes}
    printable = {code: chr(number).lower() for code, number in numbers.items() if 32 < number < 127}
    return {code: printable.get(code) or key_of_code(code) for code in codes}
