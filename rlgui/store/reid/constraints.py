"""What operators have said about who is one person on camera, in all of a workspace's sessions.

Matching, linking, exports and erasure all go by this. A tracklet is known by the key of its
content, so what was said of it holds wherever its frames lie.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import select

from rlgui.arrays import Ints
from rlgui.protocol.records import ERASED_NAME
from rlgui.protocol.reid.cameras import Tracklet, content_key, label_of
from rlgui.protocol.reid.case import Change
from rlgui.protocol.reid.settings import GALLERY, QUERY
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.store.conditions import STANDS, id_list
from rlgui.store.reid.log import CANDIDATES, QUERIES, numbered
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.schema import answers, episodes, rankings, sessions, tracklets, verdicts
from rlgui.store.sessions import list_cameras
from rlgui.store.workspace import Workspace

# In an erased tracklet's content, in place of its key. It says nothing of the frames.
STAND_IN = "stand_in"


@dataclass(frozen=True)
class ConfirmedGroup:
    """Tracklets that operators have said are one person."""

    number: int
    members: tuple[str, ...]
    contradiction: str | None


def key_of(content: dict[str, Any]) -> str:
    return content.get(STAND_IN) or content_key(content["digests"], content.get("array_digest"))


class LoggedConstraints:
    """The answers, merges and splits that stand. Simulated and real people are never mixed."""

    def __init__(self, workspace: Workspace, simulated: bool, without: int | None = None) -> None:
        """`without` is a session whose answers are left out."""
        self._workspace = workspace
        self._places: dict[str, int] = {}
        self._paths: dict[int, str] = {}  # where each last lay; empty once erased
        found = [*self._answers(simulated, without), *self._edits(simulated)]
        self._logged = sorted(found, key=attrgetter("event"))

    @cached_property
    def _settled(self) -> Constraints:
        return Constraints(len(self._places), self._logged)

    def among(self, places: dict[str, int]) -> list[Constraint]:
        """Returns them oldest first, for the tracklets of one session and by its own numbers."""
        theirs = {self._places[key]: at for key, at in places.items() if key in self._places}
        found = []
        for each in self._logged:
            first, second = ([theirs[at] for at in side if at in theirs] for side in each[:2])
            if len(first) + len(second) > 1:
                found.append(each._replace(first=first, second=second))
        return found

    def same_person(self, keys: set[str]) -> set[str]:
        units = self._settled.units
        theirs = {units[at] for key, at in self._places.items() if key in keys}
        return {key for key, at in self._places.items() if units[at] in theirs}

    def implied(self, tracklets: list[Tracklet], cameras: Ints) -> dict[int, dict[int, bool]]:
        """Returns for each query of a session what follows about its gallery's tracklets."""
        places = (self._places.get(each.key) for each in tracklets) if self._places else ()
        units = {at: int(self._settled.units[p]) for at, p in enumerate(places) if p is not None}
        same, different = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for at, unit in units.items():
            if cameras[at] == GALLERY:
                same[unit].append(at)
        for unit, other in self._settled.apart.tolist():
            different[unit] += same[other]
        return {
            at: dict.fromkeys(different[unit], False) | dict.fromkeys(same[unit], True)
            for at, unit in units.items()
            if cameras[at] == QUERY
        }

    def groups(self, keys: set[str] | None = None) -> list[ConfirmedGroup]:
        """Returns those of two tracklets or more, by path; with `keys`, those that hold one."""
        units, members = self._settled.units, defaultdict[int, list[str]](list)
        numbers = self._numbers()
        for at in numbers:
            if self._paths[at]:
                members[units[at]].append(self._paths[at])
        wanted = {units[at] for key, at in self._places.items() if keys is None or key in keys}
        clashes = {units[at]: self._in_words(each) for each in self._clashes() for at in each.first}
        found: dict[int, ConfirmedGroup] = {}
        for unit, number in {units[at]: number for at, number in reversed(numbers.items())}.items():
            # The two halves of a group that was split would share its number.
            number = number if number not in found else max(*numbers.values(), *found) + 1
            found[number] = ConfirmedGroup(number, tuple(members[unit]), clashes.get(unit))
        shown = {tuple(members[unit]) for unit in wanted if len(members[unit]) > 1}
        return [found[number] for number in sorted(found) if found[number].members in shown]

    def newly_overruled(self) -> str | None:
        """Puts into words an earlier answer or edit that the latest answer has overruled."""
        earlier = [each for each in self._logged if each.event < self._logged[-1].event]
        known = Constraints(len(self._places), earlier).overruled
        return next((self._in_words(e) for e in self._settled.overruled if e not in known), None)

    def _numbers(self) -> dict[int, int]:
        """A group that is merged or erased keeps its number taken, so that no other's changes."""
        numbers: dict[int, int] = {}
        latest = 0
        for each in sorted(self._logged, key=lambda each: not each.answered):
            if len(each.first) > 1:
                if not (number := next((numbers[at] for at in each.first if at in numbers), 0)):
                    number = latest = latest + 1
                numbers |= {at: number for at in each.first if at not in numbers}
        return numbers

    def _clashes(self) -> list[Constraint]:
        """A second answer on the same pair is a change of mind, and no contradiction."""
        latest = {frozenset((*each.first, *each.second)): each for each in self._logged}
        return [e for e in self._settled.overruled if latest[frozenset((*e.first, *e.second))] is e]

    def _in_words(self, constraint: Constraint) -> str:
        places = *constraint.first, *constraint.second
        names = " and ".join(label_of(self._paths[at]) or ERASED_NAME for at in places[:3])
        yes, no = ("Yes", "No") if constraint.answered else ("merge", "split")
        return f"an earlier {no if constraint.second else yes} on {names}"

    def _place(self, folder: str, name: str, content: dict[str, Any]) -> int:
        place = self._places.setdefault(key_of(content), len(self._places))
        self._paths[place] = folder and str(self._workspace.located(folder) / name)
        return place

    def _answers(self, simulated: bool, without: int | None) -> Iterator[Constraint]:
        sides = (
            *QUERIES.c["folder", "name", "content"],
            *CANDIDATES.c["folder", "name", "content"],
        )
        query = (
            select(*sides, verdicts.c.same, answers.c.id)
            .select_from(
                verdicts.join(answers)
                .join(episodes)
                .join(rankings)
                .join(sessions, sessions.c.id == answers.c.session_id)
                .join(QUERIES, numbered(QUERIES, rankings.c.query))
                .join(CANDIDATES, numbered(CANDIDATES, verdicts.c.gallery))
            )
            .where(STANDS, sessions.c.simulated == simulated, sessions.c.id != (without or 0))
            .order_by(answers.c.id)
        )
        for row in self._workspace.read(query):
            if (first := self._place(*row[:3])) != (second := self._place(*row[3:6])):
                yield Constraint.on_pair(first, second, row.same, row.id)

    def _edits(self, simulated: bool) -> Iterator[Constraint]:
        for site in list_cameras(self._workspace):
            edits = SiteLog(self._workspace, site.id).edits() if site.simulated == simulated else ()
            for edit in (each for each in edits if Change(each.kind).says_who_is_who):
                first, second = (
                    self._places_of(site.id, side) for side in (edit.first, edit.second)
                )
                yield Constraint(first, second, event=edit.id)

    def _places_of(self, session_id: int, numbers: list[int]) -> list[int]:
        which = tracklets.c.session_id == session_id, tracklets.c.number.in_(id_list(numbers))
        query = select(*tracklets.c["folder", "name", "content"]).where(*which)
        return [self._place(*row) for row in self._workspace.read(query)]
