"""Finds the latest checkpoint of a gallery's models that the log still bears out."""

from collections.abc import Iterator
from typing import NamedTuple

from rlgui.arrays import State
from rlgui.protocol.sessions import GalleryRecord
from rlgui.protocol.verify.settings import MODEL_VERSION
from rlgui.store.checkpoints import Checkpoints
from rlgui.store.verify.history import Enrolled, History, Scored
from rlgui.verify.outcomes import Answered
from rlgui.verify.records import Role
from rlgui.verify.upgrades import Logged, upgraded


class Saved(NamedTuple):
    position: int  # the last event that the models have taken in
    state: State  # as today's version has it


def latest_checkpoint(
    checkpoints: Checkpoints, history: History, gallery: GalleryRecord, without: int | None = None
) -> Saved | None:
    """`without` is an answer that is about to be undone. Outdated checkpoints are retired."""
    last = history.span()[1]
    for checkpoint in checkpoints.newest_first():
        if without is not None and checkpoint.position >= without:
            continue
        # One from beyond the log's end belongs to another copy of the log.
        stale = (
            checkpoint.written > last
            or checkpoint.version > MODEL_VERSION
            or history.undone_since(checkpoint.written, checkpoint.position)
        )
        if not stale and (state := checkpoints.load(checkpoint)):
            log = _logged(history, checkpoint.position)
            state = upgraded(state, checkpoint.version, gallery.id, gallery.settings, log)
            return Saved(checkpoint.position, state)
        checkpoints.retire(checkpoint)
    return None


def _logged(history: History, up_to: int) -> Iterator[Logged]:
    """Yields each person's latest enrolment, and all the claims and Yes answers in their name."""
    enrolments = {}
    for event, _, step in history.steps(after=0):
        if event > up_to:
            break
        match step:
            case Enrolled(people):
                enrolments.update(people)
            case Scored(claim) if claim and claim.person is not None:
                yield Logged(claim.person, claim.values, claim.sample, Role.SEEN)
            case Answered(claim, genuine, named=named):
                if (person := claim.person if genuine else named) is not None:
                    yield Logged(person, claim.values, claim.sample, Role.CONFIRMED)
    for person, samples in enrolments.items():
        yield from (Logged(person, values, 0, Role.ENROLLED) for values in samples)
