"""Works out what an erasure would take, and puts that into words. Nothing here deletes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, false, func, select, true

from rlgui.errors import NotFound, RlguiError
from rlgui.names import counted, listed, tidy_name
from rlgui.protocol.records import NAMELESS_OPERATORS
from rlgui.protocol.sessions import SessionRecord, VerificationRecord
from rlgui.store.audit.trail import blank_names
from rlgui.store.directory import Directory
from rlgui.store.privacy.erasure import Erasure, samples_of
from rlgui.store.privacy.mentions import Names, blank_description, blank_notes, blank_rows
from rlgui.store.privacy.tracklets import paths_named, places_by_path, tracklet_hint, with_matches
from rlgui.store.reid.site_log import OF_TRACKLET, SiteLog, site_of
from rlgui.store.schema import answers, identities, payloads, people, sightings, tracklets
from rlgui.store.sessions import list_sessions
from rlgui.store.workspace import Workspace

_MATCH = "Its copy or confirmed match"


class UnknownName(NotFound):
    """The workspace holds nothing under it."""


class _Person(NamedTuple):
    id: int
    session: int  # that began their gallery
    entry: int | None  # None for a name that was only claimed, or revealed by a stream
    name: str
    alias: str
    enrolled: int

    @property
    def names(self) -> set[str]:
        return {self.name, self.alias}

    def __str__(self) -> str:
        alias = f" ('{self.alias}' in the files)" if self.alias != self.name else ""
        return f"'{self.name}'{alias} in session {self.session}"


@dataclass
class ErasurePlan:
    erasure: Erasure = field(default_factory=Erasure)
    taken: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # though it looks like the same name

    @property
    def lines(self) -> list[str]:
        return [*self.taken, *(f"Not erased: {line}" for line in self.left)]

    def add_tracklet(self, why: str, path: str, places: list[tuple[int, int]]) -> None:
        self.erasure.tracklets += places
        where = "session" if len(places) == 1 else "sessions"
        held_in = ", ".join(str(session) for session, _ in places)
        self.taken.append(f"{why} {path} in {where} {held_in}")


def plan_name(workspace: Workspace, name: str, session: int | None = None) -> ErasurePlan:
    """Plans for a person, an operator or a tracklet: in one session, or in all."""
    tidy, everyone = tidy_name(name), _everyone(workspace)
    galleries = {
        each.id: each.gallery_id or each.id for each in list_sessions(workspace, deleted_too=True)
    }
    here = [each for each in everyone if session is None or each.session == galleries.get(session)]
    called = {each for each in here if tidy in each.names}
    entries = {each.entry for each in called if each.entry is not None}
    found = [each for each in everyone if each.entry in entries or each in called]
    if paths := paths_named(workspace, name, session):
        if not found:
            return plan_tracklet(workspace, name, session)
        raise RlguiError(
            f"'{name}' is both a person and a tracklet, so nothing was erased. For the person, add "
            f"--session {found[0].session}. For the tracklet, give its full path: {paths[0]}"
        )
    names = {tidy}.union(*(each.names for each in found))
    related = [each for each in everyone if each.names & names]
    renamed = {each.name for each in found if each.name != each.alias}
    one_person = related == found and len({each.alias for each in found}) <= 1 and len(renamed) <= 1
    one_person |= len(entries) == 1 and {each.entry for each in related} <= {*entries, None}
    if session is None and not one_person:
        raise RlguiError(
            f"'{name}' may be more than one person, so nothing was erased. Add --session N to "
            f"erase one of these at a time:{_as_list(related)}"
        )
    if session is None:
        entries |= {each.id for each in Directory(workspace).everyone() if each.name == tidy}
    only = session and galleries.get(session, session)
    plan = _plan_people(workspace, entries, names - {""}, only)
    if not plan.taken:
        where = workspace.path if session is None else f"Session {session}"
        raise UnknownName(
            f"{where} has no person or tracklet '{name}'.{tracklet_hint(workspace, name)}"
        )
    return plan


def plan_person(workspace: Workspace, entry: int) -> ErasurePlan:
    """Plans the erasure of one person of the directory.

    Another with the same name is another person.
    """
    if not (names := Directory(workspace).names().get(entry)):
        raise UnknownName("This person has been erased already.")
    return _plan_people(workspace, {entry}, names, None, by_name=False)


def plan_tracklet(workspace: Workspace, name: str, session: int | None = None) -> ErasurePlan:
    """With all that are confirmed to match it, from every session."""
    if not (named := paths_named(workspace, name, session)):
        raise UnknownName(
            f"This workspace has no tracklet '{name}'.{tracklet_hint(workspace, name)}"
        )
    if len(named) > 1:
        raise RlguiError(
            f"'{name}' is a tracklet in {len(named):,} folders, so nothing was erased. Give the "
            f"full path of one:{_as_list(named)}"
        )
    plan = ErasurePlan()
    for path, places in with_matches(workspace, set(named)).items():
        plan.add_tracklet("Tracklet" if path in named else _MATCH, path, places)
    return plan


def plan_identity(workspace: Workspace, identity: int) -> ErasurePlan:
    site_of(workspace, identity)
    plan = ErasurePlan()
    _add_identities(workspace, identities.c.id == identity, plan)
    return plan


def _add_identities(workspace: Workspace, which: ColumnElement[bool], plan: ErasurePlan) -> None:
    """With those that have them as a part, and their sightings' copies in other sessions."""
    anchored = (sightings.c.session_id == identities.c.session_id) & (
        sightings.c.number == identities.c.anchor
    )
    holding = select(sightings.c.identity_id).join(identities, anchored).where(which)
    paths: set[str] = set()
    found = [row[0] for row in workspace.read(holding.distinct()) if row[0] is not None]
    # What the agent takes for them goes too, and is listed as such.
    likely = select(identities.c.id).where(identities.c.suggests.in_(found))
    suggested = [row.id for row in workspace.read(likely)]
    for identity in dict.fromkeys([*found, *suggested]):
        query = select(*tracklets.c["session_id", "number", "folder", "name"])
        query = query.join(sightings, OF_TRACKLET)
        parts = select(identities.c.id).join(sightings, anchored).correlate(None)
        theirs = sightings.c.identity_id == identity
        # A replaced sighting may still have the number of an identity that is now a part of this.
        theirs |= sightings.c.identity_id.in_(parts.where(theirs))
        rows = workspace.read(query.where(theirs))
        paths |= {str(workspace.located(row.folder) / row.name) for row in rows}
        plan.erasure.tracklets += [(row.session_id, row.number) for row in rows]
        how = ", which is suggested for them" if identity in suggested else ""
        plan.taken.append(
            f"Identity {identity} in the cameras{how}, with {counted(len(rows), 'sighting')}"
        )
    if not paths:
        return
    own = set(plan.erasure.tracklets)
    for path, places in with_matches(workspace, paths).items():
        if beyond := [place for place in places if place not in own]:
            plan.add_tracklet(_MATCH, path, beyond)


def _plan_people(
    workspace: Workspace, entries: set[int], names: set[str], only: int | None, by_name: bool = True
) -> ErasurePlan:
    """`only` is the gallery in which alone, besides their own, the names are sought."""
    plan, everyone = ErasurePlan(Erasure(entries=sorted(entries))), _everyone(workspace)
    directory = Directory(workspace)
    ever = names.union(*(directory.former_names(entry) for entry in entries))
    own_galleries = {each.session for each in everyone if each.entry in entries}

    def is_them(person: _Person) -> bool:
        if person.entry is not None:
            return person.entry in entries
        # Nobody was enrolled under this name, so the claims to it are all that there is.
        if person.session in own_galleries:
            return person.name in ever
        return by_name and only in (None, person.session) and person.name in names

    found = [each for each in everyone if is_them(each)]
    others = [each for each in everyone if not is_them(each)]
    for entry in map(directory.get, plan.erasure.entries):
        if entry.photo or entry.contact or entry.notes or entry.id not in {p.entry for p in found}:
            plan.taken.append(f"The record of '{entry.name}', with its photo, contact and notes")
    for person in found:
        held = select(func.count()).where(payloads.c.event_id.in_(samples_of([person.id])))
        count = workspace.read(held)[0][0]
        plan.erasure.people.append(person.id)
        plan.taken.append(
            f"Person {person}: {counted(person.enrolled, 'enrolment sample')}, and "
            f"{counted(count, 'other sample')}"
        )
    called = identities.c.name.in_(names) & identities.c.entry_id.is_(None)
    called &= true() if only is None else identities.c.session_id == only
    _add_identities(
        workspace, identities.c.entry_id.in_(entries) | (called if by_name else false()), plan
    )
    # A former name that another record has by now means that person.
    reused = (ever - names) & {each.name for each in directory.everyone() if each.id not in entries}
    sought_in = {only, *(each.session for each in found)}
    for session in list_sessions(workspace, deleted_too=True):
        # Where someone else has the name, it is taken to mean them.
        staying = {
            name for each in others if each.session == session.gallery_id for name in each.names
        }
        if sought_in & {None, session.gallery_id} and (meant := ever - staying - reused):
            _add_mentions(workspace, session, Names(meant, staying), plan)
    staying = {name for each in others for name in each.names}
    if (meant := ever - staying - reused) and (found or only is None):
        blanks = list(blank_notes(workspace, Names(meant, staying), entries))
        blanks += blank_names(workspace, meant - set(NAMELESS_OPERATORS))
        plan.erasure.blanks += blanks
        if blanks:
            plan.taken.append(f"The name in {counted(len(blanks), 'note')} or logged actions")
    folded = {name.casefold() for name in names}
    plan.left += [f"person {p}" for p in others if folded & set(map(str.casefold, p.names))]
    sought = Names(names)
    staying_paths = (
        p for p, at in places_by_path(workspace).items() if at[0] not in plan.erasure.tracklets
    )
    if paths := [path for path in staying_paths if sought.out_of_path(path) != path]:
        plan.left.append(f"{counted(len(paths), 'tracklet')} with the name, such as {paths[0]}")
    return plan


def _add_mentions(
    workspace: Workspace, session: SessionRecord, names: Names, plan: ErasurePlan
) -> None:
    description = list(blank_description(workspace, session, names))
    rows, where = list(blank_rows(workspace, session.id, names)), f"session {session.id}"
    plan.erasure.blanks += description + rows
    if description:
        plan.taken.append(f"The name in the title or the file names of {where}")
    if rows:
        count = counted(len(rows), "row")
        plan.taken.append(f"The name in the note or the context of {count} of {where}")
    given = select(answers.c.operator, func.count()).where(answers.c.session_id == session.id)
    for operator, total in workspace.read(given.group_by(answers.c.operator)):
        if tidy_name(operator) in names.names and operator not in NAMELESS_OPERATORS:
            plan.erasure.operators.append((session.id, operator))
            plan.taken.append(
                f"The name of the operator '{operator}' on {counted(total, 'answer')} of {where}, "
                "whose models then relearn"
            )
    if isinstance(session, VerificationRecord):
        needed = [*session.gallery.features, *session.source.context, session.gallery.phrase or ""]
    else:
        gone, seen = set(plan.erasure.tracklets), SiteLog(workspace, session.id).sightings()
        videos = {each.source for each in seen if (session.id, each.number) not in gone}
        needed = [session.source.model or "", *session.source.watched, *sorted(videos)]
    if holding := [text for text in needed if names.out_of_text(text) != text]:
        # Whole, since the name may be at the end of a long path.
        whole = listed(holding, longest=max(map(len, holding)))
        plan.left.append(f"{whole}, without which {where} cannot be used")


def _everyone(workspace: Workspace) -> list[_Person]:
    rows = workspace.read(select(people).where(people.c.name.is_not(None)).order_by(people.c.id))
    return [
        _Person(
            row.id,
            row.gallery_id,
            row.entry_id,
            tidy_name(row.name),
            tidy_name(row.alias),
            row.enrolled,
        )
        for row in rows
    ]


def _as_list(things: Iterable[object]) -> str:
    return "".join(f"\n  {thing}" for thing in things)
