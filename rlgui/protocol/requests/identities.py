"""A case's identities: looking at one, and putting it right."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Done, Id, Note, Request
from rlgui.protocol.reid.case import Confirmation, Identity, Sighting
from rlgui.protocol.requests.cases import MOST_LISTED

LINK_COLUMNS = (
    "camera",
    "tracklet",
    "identity",
    "name",
    "start",
    "end",
    "began",
    "source",
    "suggested",
)
Sightings = Annotated[tuple[Id, ...], Len(1, 50_000)]
SomeSightings = Annotated[tuple[Id, ...], Len(0, 50_000)]


@dataclass(frozen=True)
class IdentityPage:
    identity: Identity
    sightings: tuple[Sighting, ...]  # in order of time
    suggestions: tuple[Sighting, ...]  # further ones that the agent takes for them
    confirmations: dict[int, Confirmation]  # of each of its sightings


@dataclass(frozen=True)
class SecondLook:
    """It has an identity's sightings among their lookalikes, and does not say which is which."""

    cover: int
    sightings: tuple[int, ...]


class ShowIdentity(Request[IdentityPage | None]):
    """None once it has been merged or erased, which an answer can do at any moment."""

    roles = OPERATORS
    identity: Id


class ShowSecondLook(Request[SecondLook]):
    """It is for a second look, and so not for whoever confirmed the identity first."""

    roles, slow = OPERATORS, True
    identity: Id


class GiveSecondLook(Request[Done]):
    """Of the lineup's sightings, these show the person on its cover."""

    roles, slow = OPERATORS, True
    identity: Id
    shown: SomeSightings
    chosen: SomeSightings


# The reply to an edit is the identity to look at afterwards.


class DescribeIdentity(Request[int]):
    roles, slow = OPERATORS, True
    identity: Id
    name: Annotated[str, Len(0, 200)]
    note: Note = ""
    person: Id | None = None


class MergeIdentities(Request[int]):
    roles, slow = OPERATORS, True
    identity: Id
    others: Annotated[tuple[Id, ...], Len(1, MOST_LISTED)]


class SplitIdentity(Request[int]):
    """The sightings show one other person."""

    roles, slow = OPERATORS, True
    identity: Id
    sightings: Sightings


class ConfirmSightings(Request[int]):
    """The sightings show this identity. Any that are in another move to it."""

    roles, slow = OPERATORS, True
    identity: Id
    sightings: Sightings


class ChooseCover(Request[int]):
    roles, slow = OPERATORS, True
    identity: Id
    sighting: Id


class DismissIdentity(Request[int]):
    """Marks an identity as not a person; or, with `dismissed` false, as one after all."""

    roles, slow = OPERATORS, True
    identity: Id
    dismissed: bool = True


IdentityEdit = (
    DescribeIdentity
    | MergeIdentities
    | SplitIdentity
    | ConfirmSightings
    | ChooseCover
    | DismissIdentity
)


class UndoEdit(Request[int]):
    """Undoes the operator's own latest edit in this case; or with `redo`, their latest undo."""

    roles, slow = OPERATORS, True
    session: Id
    redo: bool = False
