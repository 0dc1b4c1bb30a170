"""Brings a stored model up to `MODEL_VERSION`, one version at a time."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rlgui.arrays import Floats, State
from rlgui.protocol.verify.settings import MODEL_VERSION, Settings
from rlgui.verify.default.calibration import Calibration
from rlgui.verify.default.references import References
from rlgui.verify.ranges import Ranges
from rlgui.verify.records import Record, Role, digest_of
from rlgui.verify.reliability import OPERATOR_PRIOR, Reliability

# Up to version 2, a person's memory was a ring of slots for each of these.
_SHELVES = (
    (Role.ACCEPTED, slice(150)),
    (Role.IMPOSTOR, slice(150, 190)),
    (Role.REFUSED, slice(190, 250)),
)


class Logged(NamedTuple):
    """This is a sample of a person as the log has it, which tells what an older memory did not."""

    person: int
    values: Floats
    sample: int
    role: Role  # ENROLLED, CONFIRMED, or else SEEN


def upgraded(
    state: State, version: int, gallery: int, settings: Settings, log: Iterable[Logged]
) -> State:
    """A checkpoint's state as today's version has it. `log` is read only if that is needed."""
    if version < 2:
        state = state | {"verifier": _from_1(state["verifier"])}
    if version < MODEL_VERSION:
        old = state["verifier"]
        first = {"gate": state["gate"], "strictness": old["strictness"], "copies": old["copies"]}
        rules = {str(gallery): first, **state.get("later", {})}
        state = {"verifier": _from_2(old, settings, log), "rules": rules}
    return state


def _from_1(old: State) -> State:
    """Only what `_from_2` reads is added. Version 1 knew no habits of operators."""
    chances = []
    for evidence in old["reliability"]["evidence"]:
        by_rate = np.max(evidence, (0, 1))
        likelihood = np.pad(
            np.exp(by_rate - by_rate.max()), (0, len(OPERATOR_PRIOR) - len(by_rate))
        )
        chances.append((OPERATOR_PRIOR * likelihood)[None, None, None])
    return old | {"copies": "flag", "reliability": old["reliability"] | {"chances": chances}}


def _from_2(old: State, settings: Settings, log: Iterable[Logged]) -> State:
    """Memories and manners become records. A whole default model is then derived from those."""
    records, width = _records(old, settings, log), old["memory"]["values"].shape[-1]
    operators = [
        (name, chances.sum((0, 1, 2)) / chances.sum())
        for name, chances in zip(
            *map(old["reliability"].get, ("operators", "chances")), strict=True
        )
    ]
    state = {
        "rng": old["rng"],
        "learner": old["learner"],
        "ranges": Ranges.of(width, (each.references for each in records.values())).state(),
        "reliability": Reliability().state() | {"operators": operators},
        "records": [(person, record.state()) for person, record in records.items()],
        "last_sample": 0,
    }
    if "cohort" not in old:
        return state | {"classifiers": old["classifiers"], "forests": old["forests"]}
    state["calibration"] = vars(Calibration(seen=int(settings.edits_only)))
    if settings.edits_only and records:  # the trees are all that it has learned
        references = References(records, width, settings.constants)
        list(references.fit())
        forests = [(int(person), forest) for person, forest in old["forests"].items()]
        state["matcher"] = {
            "gallery": references.state() | {"space": old["cohort"]["space"]},
            "forests": {"held": forests, "learned": []},
            "rng": old["rng"],
            "fitted_people": len(records),
        }
    return state


def _records(old: State, settings: Settings, log: Iterable[Logged]) -> dict[int, Record]:
    logged: dict[int, dict[int, Logged]] = defaultdict(dict)  # by person and digest, oldest first
    for each in log:
        known = logged[each.person].setdefault(digest := digest_of(each.values), each)
        logged[each.person][digest] = known._replace(role=min(known.role, each.role))
    memory, records = old["memory"], {}
    for row, person in enumerate(memory["people"]):
        theirs = logged[person]
        remembered = [
            (values, role)
            for role, slots in _SHELVES
            for values in memory["values"][row, slots][np.isfinite(memory["norms"][row, slots])]
        ]
        if manners := old.get("manners", {}).get(str(person)):
            remembered += [(values, Role.CONFIRMED) for values in manners["values"]]
        records[person] = _record(person, theirs, remembered, settings)
    return records


def _record(
    person: int,
    logged: dict[int, Logged],
    remembered: list[tuple[Floats, Role]],
    settings: Settings,
) -> Record:
    """All that the log has is seen. What was remembered keeps its role, or a more trusted one."""
    kept = {
        digest: each if each.role == Role.ENROLLED else each._replace(role=Role.SEEN)
        for digest, each in logged.items()
    }
    for values, role in remembered:
        known = logged.get(digest := digest_of(values), Logged(person, values, 0, Role.SEEN))
        vouched = role <= Role.ACCEPTED or known.role == Role.ENROLLED
        kept[digest] = known._replace(role=min(role, known.role) if vouched else role)
    rows = sorted(kept.values(), key=lambda each: each.sample)
    values = np.array([each.values for each in rows])
    roles = np.array([e.role for e in rows], np.int8)
    if not (roles == Role.ENROLLED).any():  # an answer enrolled them
        roles[np.flatnonzero(roles <= Role.ACCEPTED)[0]] = Role.ENROLLED
    record = Record(
        values=values,
        roles=roles,
        samples=np.array([each.sample for each in rows], np.int64),
        times=np.full(len(rows), np.nan),
        unknown=roles == Role.REFUSED,
        digests=Record.enrolled(values, settings.constants).digests,
        points=np.zeros(values.shape, np.float32),
    )
    record.trim(settings.constants)
    return record
