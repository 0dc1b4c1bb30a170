"""Appends a verification session's people, samples and answers to the log."""

from sqlalchemy import bindparam, update

from rlgui.arrays import Floats
from rlgui.inputs.samples.stream import Cursor, Sample
from rlgui.protocol.records import Answer, Decision, EventKind, Given
from rlgui.protocol.verify.edits import Edit
from rlgui.protocol.verify.episodes import Episode
from rlgui.store import schema
from rlgui.store.directory import Entry
from rlgui.store.journal import Journal, now
from rlgui.verify.outcomes import Assessment, UpdateReport

_EDIT_LABELS = [edit.label for edit in Edit]


class VerificationJournal(Journal):
    def entry(self, name: str, suspended: bool) -> Entry:
        """Returns a new one in the directory."""
        number = self._workspace.next_id(schema.directory)
        self._append(
            schema.directory,
            {"id": number, "name": name, "changed_at": now(), "suspended": suspended or None},
        )
        return Entry(number, name, suspended=suspended)

    def person(self, name: str, entry: Entry | None) -> int:
        """Without an entry, it is a name that was only claimed."""
        number = self._workspace.next_id(schema.people)
        shown, entry_id = (entry.name, entry.id) if entry else (name, None)
        row = {"id": number, "name": shown, "alias": name, "enrolled": 0, "entry_id": entry_id}
        self._append(schema.people, row | {"gallery_id": self.session_id})
        return number

    def enrol(self, people: dict[int, Floats]) -> None:
        event = self.event(EventKind.ENROL)
        for person, samples in people.items():
            self._payload(event, person, samples)
        self.release()
        counts = [{"whom": person, "enrolled": len(samples)} for person, samples in people.items()]
        whom = schema.people.c.id == bindparam("whom")
        self._workspace.write(update(schema.people).where(whom).values(credential=None), counts)

    def sample(
        self,
        event: int,
        position: int,
        sample: Sample,
        people: tuple[int | None, int | None],
        decision: Decision,
        assessment: Assessment | None,
        asked: bool,
        episode: Episode | None = None,
        shadow: bool = False,
    ) -> None:
        """`people` are the claimed person and the true one. Only a decision has a score."""
        self._add(
            schema.samples,
            id=event,
            position=position,
            row=sample.row,
            claimed_id=people[0],
            truth_id=people[1],
            decision=decision.value,
            score=assessment.score if assessment and decision != Decision.UNSURE else None,
            threshold=assessment and assessment.threshold,
            uncertainty=assessment and assessment.uncertainty,
            asked=asked,
            problem=sample.problem,
            flag=assessment and assessment.flag and assessment.flag.value,
            time=assessment and assessment.claim.time,
            missing=(assessment and assessment.claim.missing) or None,
            shadow=shadow or None,
        )
        self._payload(event, people[0], sample.values, sample, episode)
        if sender := sample.sender:
            self._add(schema.claims, id=event, **sender._asdict())
        if sample.cursor:
            self.cursor(sample.cursor)

    def cursor(self, cursor: Cursor) -> None:
        """It goes in its sample's transaction, so that a crash can neither repeat nor skip one."""
        self._add(schema.cursors, **cursor._asdict())

    def answer(
        self,
        sample_id: int,
        decision: Decision,
        given: Given,
        report: UpdateReport | None,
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
            weight=report and report.belief.weight,
            suspicious=report and report.belief.suspicious,
            agrees=report and agrees,
            score_before=report and report.score_before,
            score_after=report and report.score_after,
            reward=report and float(report.rewards.mean()),
            loss=report and report.loss,
        )
        if report:
            self._edits(event, report)

    def _edits(self, answer_id: int, report: UpdateReport) -> None:
        plan = report.plan
        none = [[None] * len(Edit)] * len(plan.actions)
        q_values = none if plan.q_values is None else plan.q_values.tolist()
        columns = (report.nodes, plan.actions, report.edits, report.rewards)
        by_tree = zip(*(column.tolist() for column in columns), q_values, strict=True)
        for tree, (node, action, edit, reward, q) in enumerate(by_tree):
            row = {"answer_id": answer_id, "tree": tree, "node": node, "reward": reward}
            row |= {"action": _EDIT_LABELS[action], "edit": _EDIT_LABELS[edit]}
            self._append(schema.edits, row | dict(zip(schema.Q_COLUMNS, q, strict=True)))

    def _payload(
        self,
        event: int,
        person: int | None,
        values: Floats | None,
        sample: Sample | None = None,
        episode: Episode | None = None,
    ) -> None:
        signal = sample.signal if sample else None
        self._append(
            schema.payloads,
            {
                "event_id": event,
                "person_id": person,
                "features": None if values is None else values.astype("<f8").tobytes(),
                "context": (sample and sample.context) or None,
                "signal": None if signal is None else signal.astype("<f2").tobytes(),
                "photo": sample and sample.photo,
                "episode": episode and sample and sample.episode,
                "credential": sample and sample.credential,
                "course": episode and episode._asdict(),
            },
        )
