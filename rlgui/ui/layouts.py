"""What the same key gives under other keyboard layouts, so that its shortcut works there too."""

from string import ascii_lowercase

_RUSSIAN = dict(zip("QWERTYUIOPASDFGHJKLZXCVBNM,.", "ЙЦУКЕНГШЩЗФЫВАПРОЛДЯЧСМИТЬБЮ", strict=True))
# Its digits need Shift. The key of 6 gives the minus sign, which by itself zooms out.
_AZERTY = dict(zip("12345789", "&É\"'(È_Ç", strict=True))
# With Option on macOS. E, I, N and U give an accent, which waits for a letter.
_OPTION = dict(zip("ABCDFGHJKLMOPQRSTVWXYZ123EINU", "Å∫Ç∂Ƒ©˙∆˚¬µØΠŒ®ß†√∑≈¥Ω¡™£´ˆ˜¨", strict=True))

LETTERS = ascii_lowercase + "".join(_RUSSIAN.values()).lower()  # that a key gives by itself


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
