"""Reads JSON as a table: a list of objects, an object that holds one such list, or JSON Lines."""

import csv
import io
import json
from pathlib import Path

from rlgui.errors import InputError

MAX_BYTES = 500_000_000


def records_as_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path, f"is larger than the limit of {MAX_BYTES // 10**6} MB for JSON")
    content = path.read_bytes()
    try:
        lines = path.suffix.lower() == ".jsonl"
        held = (
            [json.loads(each) for each in content.splitlines() if each.strip()]
            if lines
            else json.loads(content)
        )
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"is not JSON: {error}") from None
    if (
        isinstance(held, dict)
        and len(lists := [v for v in held.values() if isinstance(v, list)]) == 1
    ):
        held = lists[0]
    if not (isinstance(held, list) and held and all(isinstance(each, dict) for each in held)):
        raise InputError(path, "needs a list of objects, with one for each row")
    writer = csv.DictWriter(text := io.StringIO(), dict.fromkeys(k for each in held for k in each))
    writer.writeheader()
    writer.writerows(held)
    return text.getvalue()
