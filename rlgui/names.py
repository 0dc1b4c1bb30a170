"""Tidies, orders and lists users' names for people, files and columns."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime


def tidy_name(name: str) -> str:
    """Names that look the same are the same."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def fold(text: str) -> str:
    """Prepares text for a search: without case or accents."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def natural(text: str) -> str:
    """Returns a key that sorts frame9 before frame10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), text.casefold())


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}" if count == 1 else f"{count:,} {thing}s"


def counted_people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def counted_identities(count: int) -> str:
    return "1 identity" if count == 1 else f"{count:,} identities"


def listed(names: Sequence[str], most: int = 6, longest: int = 40) -> str:
    cut = (name if len(name) <= longest else f"{name[:longest]}…" for name in names[:most])
    shown = ", ".join(f"'{name}'" for name in cut)
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


def first_lines(lines: Sequence[str]) -> str:
    most = 5
    more = [f"… and {len(lines) - most:,} more."] if len(lines) > most else []
    return "\n".join([*lines[:most], *more])


def without_folders(text: str) -> str:
    """For someone on another machine: each absolute path is cut down to its last name."""
    return re.sub(r"""(?<![\w.:/])(?:[A-Za-z]:\\|/)(?:[^/\\\n:'"]+[/\\])+""", "", text)


def local_time(iso: str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    """Gives a logged time in this machine's zone."""
    return datetime.fromisoformat(iso).astimezone().strftime(form)
