"""Appends a camera session's footage, tracklets, episodes, answers and edits to the log."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from sqlalchemy import Row, Table, bindparam, func, select, update

from rlgui.arrays import Ints, State
from rlgui.protocol.actions import ActionKind
from rlgui.protocol.records import Answer, EventKind
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.case import Change
from rlgui.protocol.reid.records import EpisodeRecord, Reason
from rlgui.protocol.reid.steps import Action, Steps, images_read
from rlgui.reid.ranking import Ranking
from rlgui.store import schema
from rlgui.store.desk.actions import log_action
from rlgui.store.journal import Journal, now
from rlgui.store.packing import pack
from rlgui.store.schema import actions, footage, identities, regroupings, sightings
from rlgui.store.workspace import Workspace

_DESCRIPTION = "anchor", "name", "note", "entry_id", "cover"
_CHANGED_BY = {
    Change.DESCRIBE: ("name", "note", "entry_id"),
    Change.SPLIT: ("anchor",),
    Change.COVER: ("cover",),
}


class CameraJournal(Journal):
    def tracklets(self, tracklets: list[Tracklet], cameras: Ints, first: int = 0) -> None:
        seen = zip(tracklets, cameras.tolist(), strict=True)
        for number, (tracklet, camera) in enumerate(seen, first):
            folder, content = self._workspace.stored(Path(tracklet.folder)), self._content(tracklet)
            about = {"folder": folder, "name": tracklet.name, "length": tracklet.length}
            self._add(schema.tracklets, number=number, camera=camera, content=content, **about)

    def _content(self, tracklet: Tracklet) -> State:
        columns = "folder", "name", "length"
        return {name: held for name, held in vars(tracklet).items() if name not in columns}

    def calibration(self, state: State) -> None:
        """It replaces an earlier one."""
        self._add(schema.calibrations, state=pack(state))

    def ranking(self, ranking: Ranking, doubt: float, reason: Reason) -> None:
        event = self.event(EventKind.RANKING)
        images = fmean(map(images_read, ranking.episodes))
        about = {"query": ranking.query, "doubt": doubt, "reason": reason.value}
        self._add(schema.rankings, id=event, images=images, **about)
        results = ranking.gallery.tolist(), ranking.episodes
        for rank, (gallery, steps) in enumerate(zip(*results, strict=True), 1):
            self._episode(event, event, gallery, rank, steps)

    def more_frames(self, earlier: EpisodeRecord, steps: Steps) -> int:
        """The earlier episode stays, so that it can still be replayed."""
        event = self.event(EventKind.MORE_FRAMES)
        return self._episode(earlier.ranking_id, event, earlier.gallery, earlier.rank, steps)

    def prompt(self, query: int, members: list[list[int]] | None = None) -> None:
        self._add(schema.prompts, id=self.event(EventKind.PROMPT), query=query, members=members)

    def answer(
        self, episode: EpisodeRecord, answer: Answer, verdicts: dict[int, bool], operator: str
    ) -> None:
        event, same = self.event(EventKind.ANSWER), verdicts.get(episode.gallery)
        right = None if same is None else episode.decision == (Action.DIFFERENT, Action.SAME)[same]
        self._add(
            schema.answers,
            id=event,
            episode_id=episode.id,
            answer=answer.value,
            operator=operator,
            agrees=right,
        )
        for gallery, same in verdicts.items():
            self._append(schema.verdicts, {"answer_id": event, "gallery": gallery, "same": same})

    def _episode(self, ranking: int, event: int, gallery: int, rank: int, steps: Steps) -> int:
        number = self._workspace.next_id(schema.episodes)
        self._append(
            schema.episodes,
            {
                "id": number,
                "ranking_id": ranking,
                "event_id": event,
                "gallery": gallery,
                "rank": rank,
                "score": float(steps["score"][-1]),
                "decision": Action(steps["action"][-1]).label,
                "images": images_read(steps),
                "steps": steps.tobytes(),
            },
        )
        return number

    def footage(self, number: int | None, **details: Any) -> int:
        """Returns a new one, or with its number one that was added before."""
        self.event(EventKind.FOOTAGE)
        if number is None:
            self._add(footage, id=(number := self._workspace.next_id(footage)), **details)
        else:
            self._workspace.write(update(footage).where(footage.c.id == number).values(details))
        return number

    def sighting(
        self, number: int, footage_id: int, start: float | None, end: float | None
    ) -> None:
        self._add(
            sightings, number=number, footage_id=footage_id, start=start, end=end, added_at=now()
        )

    def change(self, changes: dict[int, dict[str, Any]], table: Table = sightings) -> None:
        """The same columns of some sightings, or of their tracklets."""
        which = table.c.session_id == self.session_id, table.c.number == bindparam("which")
        if rows := [{"which": number, **values} for number, values in changes.items()]:
            self._workspace.write(update(table).where(*which), rows)

    def moved(self, moves: dict[int, tuple[Tracklet, int]]) -> None:
        """Where the same frames lie now, and in which camera."""
        changes = {
            number: {
                "folder": self._workspace.stored(Path(each.folder)),
                "name": each.name,
                "camera": camera,
                "content": self._content(each),
            }
            for number, (each, camera) in moves.items()
        }
        self.change(changes, schema.tracklets)

    def identity(self, anchor: int) -> int:
        self._add(identities, id=(number := self._workspace.next_id(identities)), anchor=anchor)
        return number

    def move_anchor(self, identity: int, anchor: int) -> None:
        """The earlier anchor is its cover again whenever it comes back."""
        cover = func.coalesce(identities.c.cover, identities.c.anchor)
        theirs = update(identities).where(identities.c.id == identity)
        self._workspace.write(theirs.values(anchor=anchor, cover=cover))

    def suggest(self, suggestions: dict[int, int | None]) -> None:
        """Notes for some identities which named one the agent takes each for."""
        if rows := [{"which": at, "suggests": named} for at, named in suggestions.items()]:
            self._workspace.write(
                update(identities).where(identities.c.id == bindparam("which")), rows
            )

    def edit(
        self,
        operator: str,
        kind: Change,
        identity: int,
        constraint: tuple[Sequence[int], Sequence[int]] = ((), ()),
        chosen: Sequence[int] = (),
        **description: Any,
    ) -> None:
        """`description` has what changes about the identity itself."""
        theirs = identities.c.id == identity
        [before] = self._workspace.read(select(*identities.c[_DESCRIPTION]).where(theirs))
        action = log_action(
            self._workspace, operator, ActionKind.REGROUP, text=f"{kind} {identity}"
        )
        about: dict[str, Any] = {"action_id": action, "kind": kind.value, "identity_id": identity}
        about |= {"first": list(constraint[0]), "second": list(constraint[1]), **before._asdict()}
        own = regroupings.c.action_id.in_(
            select(actions.c.id).where(actions.c.operator == operator)
        )
        undone = regroupings.c.session_id == self.session_id, regroupings.c.redoable, own
        self._workspace.write(update(regroupings).where(*undone).values(redoable=None))
        self._add(regroupings, id=self.event(EventKind.REGROUP), chosen=list(chosen), **about)
        if description:
            self._workspace.write(update(identities).where(theirs).values(description))

    def reverse(self, edit: Row[*tuple[Any, ...]], operator: str) -> None:
        """Undoes an edit that stands, or redoes one that is undone."""
        theirs = identities.c.id == edit.identity_id
        state = {"undone": not edit.undone, "redoable": not edit.undone}
        if names := _CHANGED_BY.get(edit.kind):
            state |= self._workspace.read(select(*identities.c[names]).where(theirs))[0]._asdict()
            other = {name: edit._mapping[name] for name in names}
            self._workspace.write(update(identities).where(theirs).values(other))
        self._workspace.write(update(regroupings).where(regroupings.c.id == edit.id).values(state))
        text = f"{'redo' if edit.undone else 'undo'} {edit.kind} {edit.identity_id}"
        log_action(self._workspace, operator, ActionKind.REGROUP, text=text)


def next_edit(
    workspace: Workspace, session_id: int, operator: str, redo: bool
) -> Row[*tuple[Any, ...]] | None:
    """Returns the operator's own edit that is the next to undo, or to redo."""
    query = select(regroupings).join(actions, actions.c.id == regroupings.c.action_id)
    query = query.where(regroupings.c.session_id == session_id, actions.c.operator == operator)
    if redo:
        query = query.where(regroupings.c.redoable).order_by(regroupings.c.id)
    else:
        query = query.where(regroupings.c.undone.is_not(True)).order_by(regroupings.c.id.desc())
    return next(iter(workspace.read(query.limit(1))), None)
