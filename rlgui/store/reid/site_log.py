"""Reads a site back from the log. It needs no model: each sighting's identity is stored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, and_, func, select, true

from rlgui.errors import NotFound
from rlgui.names import fold, natural
from rlgui.protocol.reid.settings import ERASED
from rlgui.protocol.requests.identities import (
    MOST_LISTED,
    Change,
    Identity,
    IdentityPage,
    Sighting,
    SiteView,
)
from rlgui.protocol.sessions import CameraRecord
from rlgui.store.conditions import id_list
from rlgui.store.schema import directory, footage, identities, regroupings, sightings, tracklets
from rlgui.store.sessions import list_cameras
from rlgui.store.workspace import Workspace

OF_TRACKLET = and_(
    tracklets.c.session_id == sightings.c.session_id, tracklets.c.number == sightings.c.number
)
_SHOWN = sightings.c.identity_id.is_not(None), sightings.c.replaced.is_not(True)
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


def site_of(workspace: Workspace, identity: int) -> int:
    query = select(sightings.c.session_id).where(sightings.c.identity_id == identity, *_SHOWN)
    if not (found := workspace.read(query.limit(1))):
        raise NotFound(f"There is no identity {identity}. It may have been merged or erased.")
    return int(found[0].session_id)


class SiteLog:
    def __init__(self, workspace: Workspace, session_id: int) -> None:
        self._workspace, self._session_id = workspace, session_id
        self._mine = sightings.c.session_id == session_id

    def rows(self, *names: str) -> Sequence[Row[*tuple[Any, ...]]]:
        """These columns of every sighting, erased ones too, in the order of their numbers."""
        query = select(*(sightings.c[name] for name in names)).where(self._mine)
        return self._workspace.read(query.order_by(sightings.c.number))

    def footage(self) -> Sequence[Row[*tuple[Any, ...]]]:
        mine = footage.c.session_id == self._session_id
        return self._workspace.read(select(footage).where(mine).order_by(footage.c.id))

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
        """Returns those that stand, oldest first."""
        query = select(regroupings).where(regroupings.c.session_id == self._session_id, _STANDS)
        return self._workspace.read(query.order_by(regroupings.c.id))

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
        query = select(func.count(sightings.c.identity_id.distinct())).where(self._mine, *_SHOWN)
        return int(self._workspace.read(query)[0][0])

    def sightings(self, *which: ColumnElement[bool]) -> list[Sighting]:
        query = select(
            *sightings.c["number", "identity_id"],
            *(footage.c.camera, tracklets.c.name, *sightings.c["start", "end"]),
            *footage.c["began_at", "source"],
        ).select_from(sightings.join(footage).join(tracklets, OF_TRACKLET))
        query = query.where(self._mine, *_SHOWN, tracklets.c.camera != ERASED, *which)
        return [Sighting(*row) for row in self._workspace.read(query.order_by(sightings.c.number))]

    def sighting(self, number: int) -> Sighting:
        if not (found := self.sightings(sightings.c.number == number)):
            raise NotFound(f"Session {self._session_id} has no sighting {number}.")
        return found[0]

    def beside(self, seen: Sighting) -> list[Sighting]:
        """Returns the sightings in the same video at about the same time."""
        near = sightings.c.end >= (seen.start or 0) - 5, sightings.c.start <= (seen.end or 0) + 5
        return self.sightings(footage.c.source == seen.source, *near)

    def identities(self, only: Sequence[int] | None = None) -> dict[int, Identity]:
        which = true() if only is None else sightings.c.identity_id.in_(only)
        query = select(*sightings.c["identity_id", "number"], footage.c.camera).join(footage)
        members, cameras = defaultdict(list), defaultdict(set)
        for identity, number, camera in self._workspace.read(
            query.where(self._mine, *_SHOWN, which)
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
                cover=row.anchor if row.anchor in theirs else theirs[0],
                sightings=len(theirs),
                cameras=tuple(sorted(cameras[row.id], key=natural)),
                suggested=suggested.get(row.id, ""),
            )
            for row in rows
            if (theirs := members.get(row.id))
        }

    def page(self, identity: int) -> IdentityPage:
        seen = self.sightings(sightings.c.identity_id == identity)
        seen.sort(key=lambda s: (s.moment.timestamp() if s.moment else s.start or 0, s.number))
        doubtful = select(identities.c.id).where(identities.c.suggests == identity)
        suggestions = len(self.sightings(sightings.c.identity_id.in_(doubtful)))
        return IdentityPage(self.identities([identity])[identity], tuple(seen), suggestions)

    def view(self, simulated: bool, words: str, dismissed: bool) -> SiteView:
        everyone, wanted = self.identities().values(), fold(words).split()
        texts = ((e, fold(" ".join([e.title, e.note, *e.cameras]))) for e in everyone)
        found = [
            e for e, text in texts if e.dismissed == dismissed and all(w in text for w in wanted)
        ]
        found.sort(key=_listed_order)
        cameras = sorted({camera for each in everyone for camera in each.cameras}, key=natural)
        count = sum(each.sightings for each in found)
        listed = tuple(found[:MOST_LISTED])
        return SiteView(self._session_id, simulated, listed, len(found), count, tuple(cameras))


def _listed_order(identity: Identity) -> tuple[object, ...]:
    """The named come first, each before what is suggested for them, and then those seen most."""
    name = identity.name or identity.suggested
    return not name, natural(name), not identity.name, -identity.sightings, identity.id
