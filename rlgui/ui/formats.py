"""Times and counts as the window writes them."""

from datetime import date, datetime

from rlgui.names import local_time


def short_time(iso: str) -> str:
    """With its date, unless that is today's."""
    today = datetime.fromisoformat(iso).astimezone().date() == date.today()
    return local_time(iso, "%H:%M:%S" if today else "%Y-%m-%d %H:%M")


def progress_text(done: int, total: int | None) -> str:
    return f"{done:,}" if total is None else f"{done:,} of {total:,}"
