"""Each gait window's signal, kept beside its table of features so that the card can show it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rlgui.arrays import Floats
from rlgui.files import replacing

SUFFIX = ".signals.safetensors"

Signals: TypeAlias = dict[str, Floats]


def signal_key(source: str, start: str | float) -> str:
    """It outlasts a trip through a spreadsheet, which may write 5.0 as 5 and 2.5 as 2,5."""
    return f"{source.strip()}@{str(start).replace(',', '.').removesuffix('.0')}"


def save_signals(table: Path, signals: Signals) -> None:
    keys = np.frombuffer(json.dumps(list(signals)).encode(), np.uint8)
    with replacing(table.with_name(table.stem + SUFFIX)) as draft:
        draft.write_bytes(save({"keys": keys, "signals": np.array([*signals.values()], "<f2")}))


def signals_in(folder: Path) -> Signals:
    """Returns those of every table here, since a stream is often cut from one.

    They are only an aid.
    """
    found: Signals = {}
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        with (
            suppress(OSError, ValueError, TypeError, SafetensorError),
            safe_open(path, "numpy") as file,
        ):
            keys = json.loads(file.get_tensor("keys").tobytes())
            found |= zip(keys, np.nan_to_num(file.get_tensor("signals")), strict=True)
    return found
