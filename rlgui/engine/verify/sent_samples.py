"""Turns what a door or a login has sent into samples."""

from datetime import datetime
from typing import Any

import numpy as np

from rlgui.arrays import Floats
from rlgui.engine.verify.session import VerificationSession
from rlgui.errors import ArgumentError
from rlgui.features.passwords import is_password
from rlgui.inputs.arguments import as_name
from rlgui.inputs.keys.passwords import Unusable
from rlgui.inputs.modality import extract_rows, modality_named
from rlgui.inputs.photos import sent_photo
from rlgui.inputs.samples.stream import Sample, Sender
from rlgui.names import listed
from rlgui.protocol.access import Caller
from rlgui.protocol.requests.claims import (
    SendClaim,
)
from rlgui.protocol.verify.settings import MIN_ENROLMENT


def extracted_rows(
    session: VerificationSession, name: str, recordings: list[Any]
) -> list[list[float]]:
    """An entry that cannot be used is named, and is left out if enough others remain."""
    modality = session.gallery.record.modality
    if not (modality and modality_named(modality).in_entries):
        return extract_rows(modality, recordings, session.features)
    rows, faults = [], []
    for at, entry in enumerate(recordings, 1):
        try:
            rows += extract_rows(modality, [entry], session.features)
        except ArgumentError as error:
            faults.append(f"Entry {at} of '{name}' cannot be used: {str(error).rstrip('.')}.")
    if faults and len(rows) < MIN_ENROLMENT:
        raise ArgumentError(faults[0])
    session.warn(*(f"{fault} It was left out." for fault in faults))
    return rows


def sent_sample(request: SendClaim, session: VerificationSession, caller: Caller) -> Sample:
    """Of raw input that is long enough for several samples, the last is taken."""
    keys = None if request.keys is None else [request.keys]
    require_one("A claim", values=request.values, keys=keys, motion=request.motion, raw=request.raw)
    recordings: list[Any] = [request.motion or request.raw if keys is None else request.keys]
    values, problem = None, None
    try:
        modality = session.gallery.record.modality
        row = request.values or extract_rows(modality, recordings, session.features)[-1]
        values = checked_rows(session, [row])[0]
    except Unusable as error:
        problem = str(error)
    context, own_time = dict(request.context), None
    if request.time:
        try:
            moment = datetime.fromisoformat(request.time)
            context, own_time = {"time": moment.isoformat(), **context}, moment.timestamp()
        except (ValueError, OverflowError, OSError):
            raise ArgumentError("time must be in ISO 8601, such as 2026-03-01T09:30Z.") from None
    return Sample(
        row=session.tally.seen + 1,
        claimed=as_name(request.claimed),
        values=values,
        context=context,
        problem=problem,
        sender=Sender(caller.name, request.key) if request.key or not caller.owner else None,
        photo=sent_photo(request.photo) if request.photo else None,
        episode=request.episode,
        time=own_time,
        consent=request.consent,
        credential=request.credential and session.workspace.digest(request.credential),
    )


def checked_rows(session: VerificationSession, rows: list[list[float]]) -> Floats:
    width = len(session.features)
    if wrong := [len(row) for row in rows if len(row) != width]:
        raise ArgumentError(f"A sample needs {width} values, and this has {wrong[0]}.")
    if session.settings.passwords and not all(map(is_password, rows)):
        raise ArgumentError("These values are not a password's timings. Send its `keys`.")
    return np.array(rows, float).reshape(-1, width)


def require_one(what: str, **given: object) -> None:
    if sum(map(bool, given.values())) != 1:
        raise ArgumentError(f"{what} takes exactly one of {listed(list(given))}.")
