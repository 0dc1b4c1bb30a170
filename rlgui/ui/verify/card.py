"""The prompt card: the question, the evidence, and Yes, No and Skip."""

from functools import partial

from PySide6.QtWidgets import QApplication, QFrame, QStackedWidget

from rlgui.session import commands, events
from rlgui.session.views import Inspection
from rlgui.store.records import Answer, Decision, SampleRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.verify.evidence import EvidenceView
from rlgui.ui.widgets.answering import Answering
from rlgui.ui.widgets.basics import (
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

_NOTHING_WAITS = "Nothing needs your answer", "Select any row to inspect it, or to correct it."


class Card(QFrame):
    """It changes only when the operator acts, or when it is empty and a prompt comes."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.features: list[str] = []
        self.inspection: Inspection | None = None
        self._answering = Answering(bridge, self)
        self._practice = False
        self._waiting = 0

        self.question, self.verdict, self.context = Line("title"), Line(), Line("heading")
        self._place = label(role="muted")
        self.evidence = EvidenceView()
        self._empty, self._unscored = EmptyState(*_NOTHING_WAITS), EmptyState("", "")
        heading = row((self.question, 1), self._place)
        self._scored = holder(column(heading, self.verdict, (self.evidence, 1), spacing=SMALL))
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
            "Close", lambda: bridge.send(commands.Select(None)), tip="Back to the prompts (Esc)"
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
            self.question.setText(f"Is this really {inspection.sample.claimed}?")
            self.verdict.setText(_verdict(inspection))
            self.evidence.show_reasoning(
                inspection.reasoning, inspection.sample.claimed, self.features
            )
            self._body.setCurrentWidget(self._scored)
        if asking and was_empty:
            QApplication.alert(self.window())

    def _answer(self, answer: Answer) -> commands.Command:
        assert self.inspection is not None
        return commands.GiveAnswer(self.inspection.sample.id, answer)

    def _update_buttons(self) -> None:
        inspection = self.inspection
        for made in self.buttons.values():
            made.setEnabled(bool(inspection and inspection.reasoning))
        if inspection and not inspection.sample.waiting:
            self.buttons[Answer.SKIP].setEnabled(False)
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
        if sample and sample.truth and self._practice:
            parts.insert(0, f"Practice, it is {sample.truth}")
        self.context.setText("  ·  ".join(parts))


def _verdict(inspection: Inspection) -> str:
    sample, now = inspection.sample, inspection.reasoning
    assert now is not None
    did = f"would {sample.decision}" if sample.waiting else f"{sample.decision}ed it"
    text = f"The model {did}: score {sample.score:.2f}, threshold {sample.threshold:.2f}."
    if sample.answer:
        text += (
            " It was skipped."
            if sample.answer == Answer.SKIP
            else f" The answer was {sample.answer.capitalize()}."
        )
    if f"{now.score:.2f}" != f"{sample.score:.2f}":
        text += f" It now scores {now.score:.2f}."
    return text


def _why_unscored(sample: SampleRecord) -> tuple[str, str]:
    if sample.decision == Decision.INVALID:
        return f"Row {sample.row:,} could not be read", sample.problem or ""
    if sample.decision == Decision.NOT_ENROLLED:
        return (
            "Not scored",
            f"{sample.claimed} was not enrolled when this came. People can enrol them.",
        )
    return "Erased", "This sample belonged to someone who has been erased."
