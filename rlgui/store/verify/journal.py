"""Appends a verification session's people, samples and answers to the log."""

from collections.abc import Iterable

from sqlalchemy import insert, update

from rlgui.arrays import Floats
from rlgui.inputs.samples.stream import Cursor, Sample
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import Answer, Decision, EventKind, Given
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.episodes import Course
from rlgui.store import schema
from rlgui.store.desk.directory import Entry
from rlgui.store.journal import Journal, now
from rlgui.store.workspace import Workspace
from rlgui.verify.outcomes import Assessment, UpdateReport

_EDIT_LABELS = [edit.label for edit in Edit]


class VerificationJournal(Journal):
    kind = SessionKind.VERIFY

    def __init__(
        self, workspace: Workspace, session_id: int | None = None, first: Journal | None = None
    ) -> None:
        """`first` is that of the session that began the roster, which writes its people."""
        super().__init__(workspace, session_id)
        self._first = first
        self._newly_enrolled: dict[int, int] = {}
        self._cursors: dict[str, Cursor] = {}
        self._keys: dict[tuple[str, str | None], int] = {}

    def entry(self, name: str, suspended: bool) -> Entry:
        """A new one in the directory."""
        number = self._workspace.next_id(schema.directory)
        self._pending[schema.directory].append(
            {"id": number, "name": name, "changed_at": now(), "suspended": suspended or None}
        )
        return Entry(number, name, suspended=suspended)

    def person(self, name: str, entry: Entry | None) -> int:
        """Without an entry, it is a name that was only claimed."""
        number = self._workspace.next_id(schema.people)
        shown, entry_id = (entry.name, entry.id) if entry else (name, None)
        self._add(schema.people, id=number, name=shown, alias=name, enrolled=0, entry_id=entry_id)
        return number

    def enrol(self, people: dict[int, Floats]) -> None:
        event = self.event(EventKind.ENROL)
        for person, samples in people.items():
            self._payload(event, person, samples)
            self._newly_enrolled[person] = len(samples)

    def sample(
        self,
        event: int,
        position: int,
        arrival: Sample,
        people: tuple[int | None, int | None],
        decision: Decision,
        assessment: Assessment | None,
        asked: bool,
        course: Course | None = None,
    ) -> None:
        """`people` are the claimed person and the true one. Only a decision has a score."""
        self._add(
            schema.samples,
            id=event,
            position=position,
            row=arrival.row,
            claimed_id=people[0],
            truth_id=people[1],
            decision=decision.value,
            score=assessment.score if assessment and decision != Decision.UNSURE else None,
            threshold=assessment and assessment.threshold,
            uncertainty=assessment and assessment.uncertainty,
            asked=asked,
            problem=arrival.problem,
            flag=assessment and assessment.flag and assessment.flag.value,
            time=assessment and assessment.claim.time,
            missing=(assessment and assessment.claim.missing) or None,
        )
        self._payload(event, people[0], arrival.values, arrival, course)
        if sender := arrival.sender:
            self._add(schema.claims, id=event, **sender._asdict())
            self._keys[sender.source, sender.key] = event
        if arrival.cursor:
            self._cursors[arrival.cursor.key] = arrival.cursor

    def note_cursors(self, cursors: Iterable[Cursor]) -> None:
        self._cursors |= {cursor.key: cursor for cursor in cursors}

    def unwritten_claim(self, source: str, key: str) -> int | None:
        return self._keys.get((source, key))

    def answer(
        self,
        sample_id: int,
        decision: Decision,
        given: Given,
        lesson: UpdateReport | None,
    ) -> None:
        event, answer = self.event(EventKind.ANSWER), given.answer
        agrees = (answer == Answer.YES) == (decision == Decision.ACCEPT)
        self._add(
            schema.answers,
            id=event,
            sample_id=sample_id,
            answer=answer.value,
            operator=given.operator,
            named_id=given.named,
            second_look=given.second_look,
            refuses=given.refuses,
            weight=lesson and lesson.belief.weight,
            suspicious=lesson and lesson.belief.suspicious,
            agrees=lesson and agrees,
            score_before=lesson and lesson.score_before,
            score_after=lesson and lesson.score_after,
            reward=lesson and float(lesson.rewards.mean()),
            loss=lesson and lesson.loss,
        )
        if lesson:
            self._edits(event, lesson)

    def flush(self) -> None:
        if self._first:
            self._first.flush()
        super().flush()
        self._keys.clear()
        for person, count in self._newly_enrolled.items():
            whom = schema.people.c.id == person
            self._workspace.write(update(schema.people).where(whom).values(enrolled=count))
        self._newly_enrolled.clear()
        # In the samples' own transaction, so that a crash can neither repeat nor skip one.
        if self._cursors:
            rows = [{"session_id": self.session_id, **c._asdict()} for c in self._cursors.values()]
            self._workspace.write(insert(schema.cursors).prefix_with("OR REPLACE"), rows)
            self._cursors.clear()

    def _edits(self, answer_id: int, lesson: UpdateReport) -> None:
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
        self,
        event: int,
        person: int | None,
        values: Floats | None,
        sample: Sample | None = None,
        course: Course | None = None,
    ) -> None:
        signal = sample.signal if sample else None
        self._pending[schema.payloads].append(
            {
                "event_id": event,
                "person_id": person,
                "features": None if values is None else values.astype("<f8").tobytes(),
                "context": (sample and sample.context) or None,
                "signal": None if signal is None else signal.astype("<f2").tobytes(),
                "photo": sample and sample.photo,
                "episode": course and sample and sample.episode,
                "course": course and course._asdict(),
            }
        )
