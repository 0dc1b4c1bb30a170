"""Checks what a program passes to the Python API."""

import base64
import json
import os
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from reprlib import repr as brief
from typing import Any, TypeVar, get_type_hints

import numpy as np
from pydantic import TypeAdapter, ValidationError

from rlgui.errors import ArgumentError
from rlgui.inputs.tables.header import MAX_COLUMNS
from rlgui.names import tidy_name
from rlgui.protocol.controls import (
    MOST_DEADLINE,
    MOST_REJECTS,
    MOST_SAMPLES,
    EpisodeRule,
    Lockout,
    Stopping,
)
from rlgui.protocol.message import MOST_ID

_SEEDS = 2**64
AnyRequest = TypeVar("AnyRequest")
Choice = TypeVar("Choice", bound=StrEnum)


def as_text(what: str, given: object) -> str:
    """A number will do, but not the things that stand for a missing value."""
    text = str(given)
    missing = not isinstance(given, str) and text in ("None", "nan", "<NA>", "NaT")
    if missing or isinstance(given, bytes | bytearray):
        raise ArgumentError(f"{what} must be text, not {brief(given)}.")
    if text.encode(errors="replace").decode() != text:
        raise ArgumentError(f"{what} is not valid Unicode: {text[:40]!a}.")
    return text


def as_name(given: object) -> str:
    if not (name := tidy_name(as_text("A name", given))):
        raise ArgumentError("A name cannot be empty.")
    return name


def as_context(given: Any) -> dict[str, str]:
    if given is not None and not hasattr(given, "items"):
        raise ArgumentError(f"context must map names to text, not {brief(given)}.")
    items = () if given is None else given.items()
    return {as_name(name): as_text("A value of context", value) for name, value in items}


def as_features(given: Any) -> tuple[str, ...]:
    lists = isinstance(given, Sized) and not isinstance(given, str | bytes)
    if not lists or getattr(given, "ndim", 1) == 0 or not 1 <= len(given) <= MAX_COLUMNS:
        raise ArgumentError(f"features must list 1 to {MAX_COLUMNS:,} names.")
    features = tuple(as_text("A feature's name", name) for name in given)
    refuse_collisions("features", features)
    return features


def refuse_collisions(what: str, names: Iterable[object]) -> None:
    seen: dict[str, object] = {}
    for name in names:
        if (tidy := tidy_name(str(name))) in seen:
            raise ArgumentError(f"Two {what} have the same name: {seen[tidy]!a} and {name!a}.")
        seen[tidy] = name


def as_number(what: str, given: object, least: float, most: float) -> float:
    value = _scalar(given)
    if not isinstance(value, Real) or not least <= value <= most:  # type: ignore[operator]
        raise ArgumentError(f"{what} must be from {least} to {most}, not {brief(given)}.")
    return float(value)


def as_share(what: str, given: object) -> float:
    return as_number(what, given, 0, 1)


def as_seed(given: object) -> int:
    value = _scalar(given)
    if not isinstance(value, Integral) or not 0 <= int(value) < _SEEDS:
        raise ArgumentError(f"seed must be a whole number from 0 to 2**64 - 1, not {brief(given)}.")
    return int(value)


def as_session(what: str, given: object) -> int | None:
    """Reads a session's number, and returns None for "any"."""
    if given is None or (isinstance(given, str) and given == "any"):
        return None
    if not isinstance(given, Integral) or isinstance(given, bool) or not 0 < int(given) < MOST_ID:
        raise ArgumentError(f"{what} must be a session's number or 'any', not {brief(given)}.")
    return int(given)


def as_hold(given: object) -> Lockout:
    if not (isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], Integral)):
        raise ArgumentError(f"hold must be a pair of rejects and seconds, not {brief(given)}.")
    rejects = as_number("hold's rejects", given[0], 0, MOST_REJECTS)
    return Lockout(int(rejects), as_number("hold's seconds", given[1], 0, MOST_DEADLINE))


def as_episode_rule(most: object, continuous: object, stopping: object) -> EpisodeRule | None:
    count = None if most is None else as_number("max_samples", most, 1, MOST_SAMPLES)
    if count and count % 1:
        raise ArgumentError(f"max_samples must be a whole number, not {brief(most)}.")
    return EpisodeRule.given(
        max_samples=count and int(count),
        continuous=None if continuous is None else as_truth("continuous", continuous),
        stopping=None if stopping is None else as_choice("stopping", Stopping, stopping),
    )


def as_truth(what: str, given: object) -> bool:
    value = _scalar(given)
    if not isinstance(value, Real) or value not in (True, False):
        raise ArgumentError(f"{what} must be True or False, not {brief(given)}.")
    return bool(value)


def as_choice(what: str, kind: type[Choice], given: object) -> Choice:
    if str(given) not in list(kind):
        raise ArgumentError(f"{what} must be one of {', '.join(kind)}, not {brief(given)}.")
    return kind(str(given))


def as_base_64(what: str, given: object) -> str:
    if not isinstance(given, bytes):
        raise ArgumentError(f"{what} must be the bytes of a file, not {brief(given)}.")
    return base64.b64encode(given).decode()


def with_fields(request: AnyRequest, given: Mapping[str, object]) -> AnyRequest:
    """Sets those that are not None, checked as the service would check them."""
    checked: dict[str, Any] = {}
    kind: Any = type(request)
    for name, value in given.items():
        if value is not None:
            try:
                as_json = json.dumps(value, default=lambda array: array.tolist())
                checked[name] = _field_adapter(kind, name).validate_json(as_json)
            except ValidationError as error:
                raise ArgumentError(f"{name}: {error.errors()[0]['msg']}.") from None
            except (AttributeError, TypeError, ValueError):
                raise ArgumentError(
                    f"{name} must be made of lists, dicts, numbers and text."
                ) from None
    return replace(request, **checked)  # type: ignore[type-var]


@cache
def _field_adapter(kind: Any, name: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(kind, include_extras=True)[name])


def as_path(what: str, given: Any) -> Path:
    try:
        if b"\0" in os.fsencode(path := Path(given)):
            raise ValueError("it holds a null character")
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"{what} must be a path, not {brief(given)}: {error}.") from error
    return path


def as_optional_path(what: str, given: object) -> Path | None:
    return None if given is None or (isinstance(given, str) and not given) else as_path(what, given)


def _scalar(given: Any) -> object:
    """Python's own number for one of NumPy's or torch's, alone or in an array."""
    return given.item() if hasattr(given, "item") and np.prod(given.shape) == 1 else given


def as_time(given: object) -> str:
    """Returns ISO 8601, from a datetime, such a text, or seconds since 1970."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(given, Real) and not isinstance(given, bool):
            return datetime.fromtimestamp(float(given), UTC).isoformat()
        if isinstance(given, datetime | str | np.datetime64):
            return datetime.fromisoformat(str(given)).isoformat()
    kinds = "a datetime, a text such as 2026-03-01T09:30Z, or seconds since 1970"
    raise ArgumentError(f"time must be {kinds}, not {given!r:.60}.")
