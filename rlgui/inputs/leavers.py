"""Tells from a list of people who is disabled or has left, in whichever column it says so."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from rlgui.inputs.tables.header import column_key
from rlgui.inputs.tables.times import parse_date

# Each is a status in a cell, or in the name of a column that says whether or since when.
_IN = "active", "enabled", "employed", "current", "allowed"
_OUT = (
    *("suspended", "disabled", "inactive", "deactivated", "deprovisioned", "blocked", "locked"),
    *("lockedout", "archived", "deleted", "expired", "terminated", "left", "leaver", "resigned"),
    *("retired", "former", "offboarded"),
)
_SAYS_OUT = re.compile(
    "suspen|disab|inactiv|deactiv|deprov|block|locked|archiv|delet|expir|terminat|offboard|resign"
    "|retire|leaver|leaving|^(has|date)?left(on|at|date|company)?$|(leave|exit|end|departure)date"
    "|dateof(exit|departure)|last(working)?day|(contract|employment)end|endof(contract|employment)"
)
_SAYS_IN = re.compile(f"({'|'.join(_IN)})$")
_NOT_THE_PERSON = re.compile("password|pwd|mfa|2fa|2sv|factor|licen|mail|visa|passport|probation")
_STATUS = re.compile("(account|user|employee|employment|worker)?status")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "0"), False)
_NO_DATE = "never", "none", "null", "n/a", ""
_DISABLED_BIT, _FIRST_YEAR = 2, 1971  # of Active Directory; a date before that stands for none


def leaver_test(key: str, cells: Sequence[str]) -> Callable[[str], bool] | None:
    """Returns what says of a column's cell whether its person is out, or None for another column.

    That raises ValueError for a cell that it does not understand. A guess could let a leaver in.
    """
    words = {column_key(cell) for cell in cells if cell}
    if key == "useraccountcontrol":
        return lambda cell: bool(int(cell) & _DISABLED_BIT)
    if _NOT_THE_PERSON.search(key):
        return None
    if _SAYS_OUT.search(key) and not key.endswith(("reason", "by", "type", "count")):
        return partial(_is_out, true_is_out=True)
    if _SAYS_IN.search(key) and not key.startswith("last"):
        return partial(_is_out, true_is_out=False)
    # Some of these words, such as "left", mean something else where no cell says "active".
    is_plain = words & set(_IN) and words & set(_OUT)
    return _is_out if _STATUS.fullmatch(key) or is_plain or words & set(_OUT[:5]) else None


def _is_out(cell: str, true_is_out: bool | None = None) -> bool:
    if (word := column_key(cell)) in (*_IN, *_OUT):
        return word in _OUT
    if true_is_out is not None and word in _TRUTHS:
        return _TRUTHS[word] == true_is_out
    if true_is_out and word in _NO_DATE:
        return False
    if true_is_out and not cell.isdecimal():
        days = [each.date() for first in (False, True) if (each := parse_date(cell, first))]
        passed = {day.year >= _FIRST_YEAR and day < date.today() for day in days}
        if len(passed) == 1:
            return passed.pop()
    forms = "true, false or a day such as 2026-03-01" if true_is_out else "active or suspended"
    advice = "If its column is about something else, give that the role ignore with --column"
    raise ValueError(f"the status is '{cell[:40]}', and must be {forms}. {advice}")
