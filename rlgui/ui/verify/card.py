"""The prompt card: the question, the evidence, and Yes, No and Skip."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QInputDialog, QStackedWidget

from rlgui.protocol import events, requests
from rlgui.protocol.access import OWNER
from rlgui.protocol.message import ConsoleRequest
from rlgui.protocol.records import DEADLINE_OPERATOR, OPERATOR, Answer, Decision, SampleRecord
from rlgui.protocol.verify.cards import Inspection
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.verify.evidence import EvidenceView
from rlgui.ui.verify.photo import Photo
from rlgui.ui.widgets.answering import AnswerButtons, relabel
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    Line,
    button,
    column,
    holder,
    label,
    row,
    set_role,
    shortcut,
)

_CANDIDATES = 3
_NAME_WIDTH = 110
_NOTHING_WAITS = "Nothing needs your answer", "Select any row to inspect it, or to correct it."


class Card(QFrame):
    """It changes only when the operator acts, or when it is empty and a prompt comes."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.features: list[str] = []
        self.inspection: Inspection | None = None
        self._answering = AnswerButtons(bridge, self)
        self._practice = self._identify = False
        self._waiting = 0

        self.question, self.verdict, self.context = Line("title"), Line(), Line("heading")
        self._place = label(role="muted")
        self.evidence, self.photo = EvidenceView(), Photo()
        self._empty, self._unscored = EmptyState(*_NOTHING_WAITS), EmptyState("", "")
        heading = row((self.question, 1), self._place)
        self.candidates = [
            self._answering.button("", str(at + 1), "", partial(self._candidate, at))
            for at in range(_CANDIDATES)
        ]
        self.enrol = self._answering.button("Enrol as new…", "E", "", self._newcomer)
        self.enrol.setToolTip("Give a name. A new one is enrolled on this sample")
        self._instead = holder(
            row(label("Or is it", "muted"), *self.candidates, STRETCH, self.enrol)
        )
        self._scored = holder(
            column(
                heading,
                self.verdict,
                (row((self.evidence, 1), self.photo), 1),
                self._instead,
                spacing=SMALL,
            )
        )
        self._body = QStackedWidget()
        for state in (self._empty, self._unscored, self._scored):
            self._body.addWidget(state)

        self.buttons = {
            answer: self._answering.button(
                answer.capitalize(), key, answer.value, partial(self._answer, answer)
            )
            for answer, key in ((Answer.YES, "Y"), (Answer.NO, "N"), (Answer.SKIP, "S"))
        }
        self.back = button(
            "Close", lambda: bridge.send(requests.Select(None)), tip="Back to the prompts (Esc)"
        )
        self.undo = self._answering.undo
        shortcut(self, "Esc", self.back.click)
        actions = row((self.context, 1), self.back, *self.buttons.values(), self.undo)
        self.setLayout(column((self._body, 1), actions, margin=LARGE))
        self.show_inspection(None)
        bridge.on(events.Status, self._show_status)

    @property
    def ready(self) -> bool:
        """Whether an answer would be taken now."""
        answerable = self.inspection is not None and self.inspection.reasoning is not None
        return answerable and self._answering.ready

    def set_identify(self, identify: bool) -> None:
        """Whether the samples make no claim, so that the question is who they are."""
        self._identify = identify
        self._instead.setVisible(identify)
        relabel(self.buttons[Answer.NO], "Someone else" if identify else "No")

    def set_practice(self, practice: bool) -> None:
        self._practice = practice
        self._show_context()

    def show_inspection(self, inspection: Inspection | None) -> None:
        was_empty = self.inspection is None
        self.inspection = inspection
        self._answering.card_shown()
        asking = inspection is not None and inspection.sample.waiting
        set_role(self, "asking" if asking else "panel")
        self._update_buttons()
        self._show_context()
        self._show_place()
        if inspection is None:
            self._body.setCurrentWidget(self._empty)
        elif inspection.reasoning is None:
            self._unscored.say(*_why_unscored(inspection.sample))
            self._body.setCurrentWidget(self._unscored)
        else:
            really = "" if self._identify else " really"
            self.question.setText(f"Is this{really} {inspection.sample.claimed}?")
            self.verdict.setText(_verdict(inspection))
            self.photo.show_image(inspection.photo)
            self._show_candidates([name for name, _ in inspection.reasoning.closest])
            self.evidence.show_reasoning(
                inspection.reasoning, inspection.sample.claimed, self.features
            )
            self._body.setCurrentWidget(self._scored)
        if asking and was_empty:
            QApplication.alert(self.window())

    def _answer(self, answer: Answer, named: str | None = None) -> requests.GiveAnswer:
        """It replaces only an answer that the card has shown."""
        assert self.inspection is not None
        sample = self.inspection.sample
        return requests.GiveAnswer(sample.id, answer, named, replace=sample.answer is not None)

    def _show_candidates(self, names: list[str]) -> None:
        for made, name in zip_longest(self.candidates, names if self._identify else ()):
            made.setVisible(name is not None)
            elided = made.fontMetrics().elidedText(
                name or "", Qt.TextElideMode.ElideRight, _NAME_WIDTH
            )
            relabel(made, elided)

    def _candidate(self, at: int) -> ConsoleRequest:
        assert self.inspection and self.inspection.reasoning
        name, _ = self.inspection.reasoning.closest[at]
        return self._answer(Answer.NO, name)

    def _newcomer(self) -> ConsoleRequest | None:
        assert self.inspection is not None
        asked = self._answer(Answer.NO)
        name, accepted = QInputDialog.getText(self, "Who is it?", "A new name, or an enrolled one:")
        return replace(asked, named=name[:200]) if accepted else None

    def _update_buttons(self) -> None:
        inspection = self.inspection
        for made in self.buttons.values():
            made.setEnabled(bool(inspection and inspection.reasoning))
        self.buttons[Answer.SKIP].setEnabled(bool(inspection and inspection.sample.waiting))
        picked = inspection is not None and not inspection.is_next_prompt
        self.back.setVisible(picked)
        self.back.setEnabled(picked)

    def _show_status(self, status: events.Status) -> None:
        self._waiting = status.tally.waiting
        self._show_place()

    def _show_place(self) -> None:
        if self.inspection and self.inspection.is_next_prompt:
            self._place.setText(f"1 of {max(self._waiting, 1):,}")
        elif self.inspection:
            self._place.setText(f"row {self.inspection.sample.row:,}  ·  {self._waiting:,} waiting")

    def _show_context(self) -> None:
        sample = self.inspection and self.inspection.sample
        parts = [f"{name}: {value}" for name, value in sample.context.items()] if sample else []
        if sample and sample.source and sample.source != OWNER.name:
            parts.insert(0, f"from {sample.source}")
        if sample and sample.truth and self._practice:
            parts.insert(0, f"Practice, it is {sample.truth}")
        self.context.setText("  ·  ".join(parts))


def _verdict(inspection: Inspection) -> str:
    sample, now = inspection.sample, inspection.reasoning
    assert now is not None
    did = f"would {sample.decision}" if sample.waiting else f"{sample.decision}ed it"
    text = f"The model {did}: score {sample.score:.2f}, threshold {sample.threshold:.2f}."
    if sample.operator == DEADLINE_OPERATOR:
        text += f" Nobody answered by the deadline, so it was {sample.final}ed."
    elif sample.answer:
        said = sample.named or sample.answer.capitalize()
        by = "" if sample.operator == OPERATOR else f", by {sample.operator}"
        text += (
            f" It was skipped{by}."
            if sample.answer == Answer.SKIP
            else f" The answer was {said}{by}."
        )
    if sample.suspicious:
        text = f"⚠ Look again, and answer once more. {text}"
    if sample.flag:
        text = f"⚠ It is {sample.flag.note}. {text} Nothing is learned from it."
    elif f"{now.score:.2f}" != f"{sample.score:.2f}":
        text += f" It now scores {now.score:.2f}."
    return text


def _why_unscored(sample: SampleRecord) -> tuple[str, str]:
    if sample.decision == Decision.INVALID:
        return f"Row {sample.row:,} could not be read", sample.problem or ""
    if sample.decision == Decision.NOT_ENROLLED:
        return (
            "Not scored",
            f"{sample.claimed or 'They'} had not been enrolled by then. People can enrol them.",
        )
    if sample.answerable:
        return "No longer enrolled", f"The answer that enrolled {sample.claimed} was undone."
    return "Erased", "This sample belonged to someone who has been erased."
