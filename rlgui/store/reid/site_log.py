"""Reads a site back from the log. It needs no model: each sighting's identity is stored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, and_, func, select, true

from rlgui.errors import NotFound
from rlgui.names import fold, natural
from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.reid.case import Change, Identity, Sighting
from rlgui.protocol.reid.settings import ERASED
from rlgui.protocol.sessions import CameraRecord
from rlgui.store.conditions import id_list
from rlgui.store.schema import (
    actions,
    directory,
    footage,
    identities,
    regroupings,
    sightings,
    tracklets,
)
from rlgui.store.sessions import list_cameras
from rlgui.store.workspace import Workspace

OF_TRACKLET = and_(
    tracklets.c.session_id == sightings.c.session_id, tracklets.c.number == sightings.c.number
)
SHOWN = sightings.c.identity_id.is_not(None), sightings.c.replaced.is_not(True)
_STANDS = regroupings.c.undone.is_not(True)


class Anchored(NamedTuple):
    """This is an identity as the linker needs it. `anchor` is the sighting that has its number."""

    id: int
    anchor: int
    name: str | None
    note: str | None
    entry_id: int | None
    suggests: int | None


def find_site(workspace: Workspace, session: int | None) -> CameraRecord | None:
    """Returns that session if it is a site, and otherwise the latest that is."""
    sites = [each for each in list_cameras(workspace) if each.source.site]
    return next((each for each in sites if each.id == session), sites[-1] if sites else None)


def the_case(workspace: Workspace, session: int | None) -> CameraRecord:
    """Returns that case, or without a number the latest."""
    found = find_site(workspace, session)
    if found is None or session not in (None, found.id):
        which = "This workspace has no case" if session is None else f"There is no case {session}"
        raise NotFound(f"{which}. 'rlgui reid link' starts one.")
    return found


def site_of(workspace: Workspace, identity: int) -> int:
    query = select(sightings.c.session_id).where(sightings.c.identity_id == identity, *SHOWN)
    if not (found := workspace.read(query.limit(1))):
        raise NotFound(f"There is no identity {identity}. It may have been merged or erased.")
    return int(found[0].session_id)


class SiteLog:
    def __init__(self, workspace: Workspace, session_id: int) -> None:
        self._workspace, self._session_id = workspace, session_id
        self._mine = sightings.c.session_id == session_id

    def rows(self, *names: str, first: int = 0) -> Sequence[Row[*tuple[Any, ...]]]:
        """These columns of every sighting from the `first` on, erased ones too, in order."""
        query = select(*(sightings.c[name] for name in names))
        query = query.where(self._mine, sightings.c.number >= first)
        return self._workspace.read(query.order_by(sightings.c.number))

    def footage(self) -> Sequence[Row[*tuple[Any, ...]]]:
        mine = footage.c.session_id == self._session_id, footage.c.source != ""
        return self._workspace.read(select(footage).where(*mine).order_by(footage.c.id))

    def usual_title(self) -> str:
        """Returns what the case is called until someone names it."""
        return (
            ", ".join(dict.fromkeys(each.camera for each in self.footage()))[:MOST_NAME] or "Case"
        )

    def owners(self) -> list[int | None]:
        """Returns each sighting's identity."""
        return [identity for (identity,) in self.rows("identity_id")]

    def camera_numbers(self) -> dict[str, int]:
        """Returns the number by which the models know each camera's name."""
        query = select(footage.c.camera, tracklets.c.camera).distinct()
        query = query.select_from(sightings.join(footage).join(tracklets, OF_TRACKLET))
        current = tracklets.c.camera != ERASED, sightings.c.replaced.is_not(True)
        return {row[0]: row[1] for row in self._workspace.read(query.where(self._mine, *current))}

    def anchors(self) -> list[Anchored]:
        """Of every identity, those too that are part of another for now."""
        mine = identities.c.session_id == self._session_id, identities.c.anchor.is_not(None)
        query = select(*identities.c[Anchored._fields]).where(*mine).order_by(identities.c.id)
        return list(map(Anchored._make, self._workspace.read(query)))

    def edits(self) -> Sequence[Row[*tuple[Any, ...]]]:
        """Returns those that stand, oldest first, each with its operator."""
        query = select(regroupings, actions.c.operator).join_from(regroupings, actions)
        query = query.where(regroupings.c.session_id == self._session_id, _STANDS)
        rows = self._workspace.read(query.order_by(regroupings.c.id))
        restored = {at: row.id for row in rows if row.kind == Change.RESTORE for at in row.first}
        return [
            row
            for row in rows
            if row.kind != Change.DISMISS or all(restored.get(at, 0) < row.id for at in row.first)
        ]

    def dismissed(self) -> set[int]:
        """Returns the sightings that are no people."""
        return {at for each in self.edits() if each.kind == Change.DISMISS for at in each.first}

    def names(self) -> dict[int, str]:
        name = func.coalesce(identities.c.name, directory.c.name)
        query = select(identities.c.id, name).outerjoin_from(identities, directory)
        mine = identities.c.session_id == self._session_id, name.is_not(None)
        return {row[0]: row[1] for row in self._workspace.read(query.where(*mine))}

    def suggested_names(self) -> dict[int, str]:
        """Returns them by the identity for which each is suggested."""
        mine = identities.c.session_id == self._session_id, identities.c.suggests.is_not(None)
        rows, names = (
            self._workspace.read(select(*identities.c["id", "suggests"]).where(*mine)),
            self.names(),
        )
        return {row.id: names[row.suggests] for row in rows if row.suggests in names}

    def numbered(self, numbers: Sequence[int]) -> list[Sighting]:
        """Returns those that are shown, in this order."""
        found = {
            each.number: each
            for each in self.sightings(sightings.c.number.in_(id_list(list(numbers))))
        }
        return [found[number] for number in numbers if number in found]

    def identity_count(self) -> int:
        query = select(func.count(sightings.c.identity_id.distinct())).where(self._mine, *SHOWN)
        return int(self._workspace.read(query)[0][0])

    def sightings(self, *which: ColumnElement[bool]) -> list[Sighting]:
        query = select(
            *sightings.c["number", "identity_id"],
            *(footage.c.camera, tracklets.c.name, *sightings.c["start", "end"]),
            *footage.c["began_at", "source", "id"],
            sightings.c.sureness,
        ).select_from(sightings.join(footage).join(tracklets, OF_TRACKLET))
        query = query.where(self._mine, *SHOWN, tracklets.c.camera != ERASED, *which)
        return [Sighting(*row) for row in self._workspace.read(query.order_by(sightings.c.number))]

    def sighting(self, number: int) -> Sighting:
        if not (found := self.sightings(sightings.c.number == number)):
            raise NotFound(f"Session {self._session_id} has no sighting {number}.")
        return found[0]

    def during(self, footage_id: int, since: float, until: float) -> list[Sighting]:
        near = sightings.c.end >= since, sightings.c.start <= until
        return self.sightings(sightings.c.footage_id == footage_id, *near)

    def identities(self, only: Sequence[int] | None = None) -> dict[int, Identity]:
        which = true() if only is None else sightings.c.identity_id.in_(only)
        query = select(*sightings.c["identity_id", "number"], footage.c.camera).join(footage)
        members, cameras = defaultdict(list), defaultdict(set)
        for identity, number, camera in self._workspace.read(
            query.where(self._mine, *SHOWN, which)
        ):
            members[identity].append(number)
            cameras[identity].add(camera)
        names, suggested, dismissed = self.names(), self.suggested_names(), self.dismissed()
        which = true() if only is None else identities.c.id.in_(only)
        rows = self._workspace.read(
            select(identities).where(identities.c.session_id == self._session_id, which)
        )
        return {
            row.id: Identity(
                id=row.id,
                name=names.get(row.id, ""),
                note=row.note or "",
                person=row.entry_id,
                dismissed=theirs[0] in dismissed,
                cover=next(at for at in (row.cover, row.anchor, theirs[0]) if at in theirs),
                sightings=len(theirs),
                cameras=tuple(sorted(cameras[row.id], key=natural)),
                suggested=suggested.get(row.id, ""),
                suggests=row.suggests if row.id in suggested else None,
            )
            for row in rows
            if (theirs := members.get(row.id))
        }

    def members(self, identity: int) -> list[Sighting]:
        """Returns its sightings in order of time."""
        return sorted(self.sightings(sightings.c.identity_id == identity), key=in_time)

    def suggested_for(self, identity: int) -> list[Sighting]:
        doubtful = select(identities.c.id).where(identities.c.suggests == identity)
        return self.sightings(sightings.c.identity_id.in_(doubtful))

    def matching(self, words: str, dismissed: bool) -> list[Identity]:
        """Returns those that have each word in their name, their note or a camera's name."""
        everyone, wanted = self.identities().values(), fold(words).split()
        texts = ((e, fold(" ".join([e.title, e.note, *e.cameras]))) for e in everyone)
        found = (e for e, text in texts if all(word in text for word in wanted))
        return sorted((each for each in found if each.dismissed == dismissed), key=_listed_order)


def in_time(seen: Sighting) -> tuple[float, int]:
    return seen.moment.timestamp() if seen.moment else seen.start or 0, seen.number


def _listed_order(identity: Identity) -> tuple[object, ...]:
    """The named come first, each before what is suggested for them, and then those seen most."""
    name = identity.name or identity.suggested
    return not name, natural(name), not identity.name, -identity.sightings, identity.id
