"""Appends to the log. Nothing is on disk until `commit`, and then all of it is."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Table, func, insert, select, update

from rlgui import __version__
from rlgui.arrays import Floats
from rlgui.sources.stream import Arrival
from rlgui.store import schema
from rlgui.store.records import Answer, Decision, EventKind, SampleRecord, SessionRecord
from rlgui.store.workspace import Workspace
from rlgui.verify.edits import Edit
from rlgui.verify.outcomes import Assessment, Lesson

_EDIT_LABELS = [edit.label for edit in Edit]
_INSERTS = {table: insert(table) for table in schema.metadata.sorted_tables}


class Journal:
    """One session's writer. It numbers rows itself, which the workspace's lock makes safe."""

    def __init__(self, workspace: Workspace, session_id: int | None = None) -> None:
        self._workspace = workspace
        self._pending: dict[Table, list[dict[str, Any]]] = {table: [] for table in _INSERTS}
        self._newly_enrolled: dict[int, int] = {}
        self.session_id = session_id or self._last_id(schema.sessions) + 1
        self.last_event = self._last_id(schema.events)
        self._last_person = self._last_id(schema.people)

    @property
    def backlog(self) -> int:
        return len(self._pending[schema.events])

    def start(
        self, title: str, simulated: bool, settings: dict[str, Any], source: dict[str, Any]
    ) -> SessionRecord:
        record = SessionRecord(
            self.session_id, "verify", title, _now(), __version__, simulated, settings, source
        )
        self._pending[schema.sessions].append(vars(record))
        return record

    def person(self, name: str) -> int:
        self._last_person += 1
        self._add(schema.people, id=self._last_person, name=name, alias=name, enrolled=0)
        return self._last_person

    def enrol(self, people: dict[int, Floats]) -> None:
        event = self.event(EventKind.ENROL)
        for person, samples in people.items():
            self._payload(event, person, samples, None)
            self._newly_enrolled[person] = len(samples)

    def sample(
        self,
        position: int,
        arrival: Arrival,
        people: tuple[int | None, int | None],
        decision: Decision,
        assessment: Assessment | None,
        asked: bool,
    ) -> int:
        """`people` are the claimed person and the true one."""
        event = self.event(EventKind.SAMPLE)
        self._add(
            schema.samples,
            id=event,
            position=position,
            row=arrival.row,
            claimed_id=people[0],
            truth_id=people[1],
            decision=decision.value,
            score=assessment and assessment.score,
            threshold=assessment and assessment.threshold,
            uncertainty=assessment and assessment.uncertainty,
            asked=asked,
            problem=arrival.problem,
        )
        self._payload(event, people[0], arrival.values, arrival.context or None)
        return event

    def answer(
        self, sample: SampleRecord, answer: Answer, operator: str, lesson: Lesson | None
    ) -> None:
        event = self.event(EventKind.ANSWER)
        agrees = (answer == Answer.YES) == (sample.decision == Decision.ACCEPT)
        self._add(
            schema.answers,
            id=event,
            sample_id=sample.id,
            answer=answer.value,
            operator=operator,
            model_was_right=lesson and agrees,
            score_before=lesson and lesson.score_before,
            score_after=lesson and lesson.score_after,
            reward=lesson and float(lesson.rewards.mean()),
            loss=lesson and lesson.loss,
        )
        if lesson:
            self._edits(event, lesson)

    def undo(self, answer_id: int) -> None:
        self._pending[schema.undos].append(
            {"id": self.event(EventKind.UNDO), "answer_id": answer_id}
        )

    def event(self, kind: EventKind, **detail: object) -> int:
        self.last_event += 1
        self._add(
            schema.events, id=self.last_event, kind=kind.value, at=_now(), detail=detail or None
        )
        return self.last_event

    def flush(self) -> None:
        """Let reads see what was appended."""
        for table, rows in self._pending.items():
            if rows:
                self._workspace.write(_INSERTS[table], rows)
                rows.clear()
        for person, count in self._newly_enrolled.items():
            whom = schema.people.c.id == person
            self._workspace.write(update(schema.people).where(whom).values(enrolled=count))
        self._newly_enrolled.clear()

    def commit(self) -> None:
        self.flush()
        self._workspace.commit()

    def _edits(self, answer_id: int, lesson: Lesson) -> None:
        plan = lesson.plan
        none = [[None] * len(Edit)] * len(plan.actions)
        q_values = none if plan.q_values is None else plan.q_values.tolist()
        columns = (lesson.nodes, plan.actions, lesson.edits, lesson.rewards)
        by_tree = zip(*(column.tolist() for column in columns), q_values, strict=True)
        self._pending[schema.edits] += [
            {
                "answer_id": answer_id,
                "tree": tree,
                "node": node,
                "action": _EDIT_LABELS[action],
                "edit": _EDIT_LABELS[edit],
                "reward": reward,
                **dict(zip(schema.Q_COLUMNS, q, strict=True)),
            }
            for tree, (node, action, edit, reward, q) in enumerate(by_tree)
        ]

    def _payload(
        self, event: int, person: int | None, values: Floats | None, context: dict[str, str] | None
    ) -> None:
        features = None if values is None else values.astype("<f8").tobytes()
        self._pending[schema.payloads].append(
            {"event_id": event, "person_id": person, "features": features, "context": context}
        )

    def _add(self, table: Table, **row: object) -> None:
        self._pending[table].append({"session_id": self.session_id, **row})

    def _last_id(self, table: Table) -> int:
        return self._workspace.read(select(func.max(table.c.id)))[0][0] or 0


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
