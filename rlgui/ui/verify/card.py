"""The prompt card: the question, the outside evidence, and Yes, No and Can't tell."""

from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame, QInputDialog, QSizePolicy, QStackedWidget

from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.inspection import Inspection
from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.records import (
    DEADLINE_OPERATOR,
    OPERATOR,
    SUSPENSION_OPERATOR,
    Answer,
    Decision,
    SampleRecord,
)
from rlgui.protocol.requests.cameras import CardPlace
from rlgui.protocol.requests.claims import PutAnswer, ShowClaim, UndoAnswer
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.verify.outside import OutsideView, own_time
from rlgui.ui.verify.practice import Practice
from rlgui.ui.widgets.answer_buttons import AnswerButtons, relabel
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
from rlgui.ui.widgets.card_keeper import CardKeeper

_BUTTONS = {Answer.YES: ("Yes", "Y"), Answer.NO: ("No", "N"), Answer.SKIP: ("Can't tell", "S")}
_CHECK_FIRST = "Answer only after you have checked: by the photos, a badge or a call."
_CANDIDATES = 3
_NAME_WIDTH = 110
_NOTHING_WAITS = "Nothing needs your answer", "Select any row to inspect it, or to correct it."
_WAITS_ELSEWHERE = "No prompt is free in this session", "The Inbox has those of every session."


class Card(QFrame):
    person_chosen = Signal(int)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.inspection: Inspection | None = None
        self.keeper = CardKeeper(
            bridge, SessionKind.VERIFY, lambda session, at: ShowClaim(session, at.item)
        )
        self.keeper.changed.connect(self.show_inspection)
        self._answering = AnswerButtons(bridge, self, self._undo)
        self._identify = False
        self._waiting = 0

        self.question = label(role="title", wrap=True)
        self.question.setMinimumWidth(1)  # so that a name without spaces cannot widen the window
        self.advice, self.practice = Line("muted"), Practice()
        self._place, self.outside = label(role="muted"), OutsideView()
        self._empty, self._unscored = EmptyState(*_NOTHING_WAITS), EmptyState("", "")
        heading = column(self.question, self._place, spacing=0)
        self.candidates = [
            self._answering.button("", str(at + 1), "", partial(self._candidate, at))
            for at in range(_CANDIDATES)
        ]
        self.enrol = self._answering.button("Enrol as new…", "E", "", self._newcomer)
        self.enrol.setToolTip("Give a name. A new one is enrolled on this sample")
        self._instead = holder(
            row(label("Or is it", "muted"), *self.candidates, STRETCH, self.enrol)
        )
        self._scored = holder(column(heading, self.outside, self._instead, spacing=SMALL))
        self._body = QStackedWidget()
        for state in (self._empty, self._unscored, self._scored):
            self._body.addWidget(state)

        self.buttons = {
            answer: self._answering.button(text, key, answer.value, partial(self.answer, answer))
            for answer, (text, key) in _BUTTONS.items()
        }
        self.person = button("Person", self._open_person, tip="Their page in People")
        self.back = button("Close", self.keeper.select, tip="Back to the prompts (Esc)")
        self.undo = self._answering.undo
        shortcut(self, "Esc", self.back.click)
        actions = row(*self.buttons.values(), STRETCH, self.back, self.person, self.undo)
        parts = self._body, actions, self.advice, self.practice
        self.setLayout(column(*parts, margin=LARGE, spacing=SMALL))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._show_place)
        self._clock.start()
        bridge.on(events.AnswerChanged, self._answer_changed)
        self.show_inspection(None)
        bridge.on(events.Status, self._show_status)
        bridge.on(events.DeskChanged, self._show_desk)

    @property
    def ready(self) -> bool:
        """Says whether an answer would be taken now."""
        answerable = self.inspection is not None and self.inspection.reasoning is not None
        return answerable and self._answering.ready

    def set_identify(self, identify: bool) -> None:
        """Whether the samples make no claim, so that the question is who they are."""
        self._identify = identify
        self._instead.setVisible(identify)
        relabel(self.buttons[Answer.NO], "Someone else" if identify else "No")

    def show_inspection(self, inspection: Inspection | None) -> None:
        was_empty = self.inspection is None
        self.inspection = inspection
        self._answering.card_shown()
        asking = inspection is not None and inspection.sample.waiting
        set_role(self, "asking" if asking else "panel")
        self._update_buttons()
        self.advice.setText(
            _advice(inspection.sample) if inspection and inspection.reasoning else ""
        )
        set_role(self.advice, "problem" if self.advice.text().startswith("⚠") else "muted")
        self._show_place()
        if inspection is None:
            self._body.setCurrentWidget(self._empty)
        elif inspection.reasoning is None:
            self._unscored.say(*_why_unscored(inspection.sample))
            self._body.setCurrentWidget(self._unscored)
        else:
            really = "" if self._identify else " really"
            self.question.setText(f"Is this{really} {inspection.sample.claimed}?")
            self.outside.show_inspection(inspection)
            self._show_candidates([name for name, _ in inspection.reasoning.closest])
            self._body.setCurrentWidget(self._scored)
        if asking and was_empty:
            QApplication.alert(self.window())

    def answer(self, answer: Answer, named: str | None = None) -> bool:
        """It replaces only an answer that the card has shown."""
        assert self.inspection is not None
        sample = self.inspection.sample
        given: Any = answer.value
        replacing = sample.answer is not None
        return self.keeper.act_and_move_on(
            PutAnswer(sample.session_id, sample.id, given, replacing, named=named)
        )

    def _undo(self) -> bool:
        return self.keeper.act(
            UndoAnswer(self.keeper.session_id), lambda claim: CardPlace(claim.id) if claim else None
        )

    def _answer_changed(self, event: events.AnswerChanged) -> None:
        self.practice.take(event)
        if not event.mine:
            self.keeper.overtake(CardPlace(event.sample.id), event.sample.waiting)

    def _show_candidates(self, names: list[str]) -> None:
        for made, name in zip_longest(self.candidates, names if self._identify else ()):
            made.setVisible(name is not None)
            elided = made.fontMetrics().elidedText(
                name or "", Qt.TextElideMode.ElideRight, _NAME_WIDTH
            )
            relabel(made, elided)

    def _candidate(self, at: int) -> bool:
        assert self.inspection and self.inspection.reasoning
        name, _ = self.inspection.reasoning.closest[at]
        return self.answer(Answer.NO, name)

    def _newcomer(self) -> bool:
        shown = self.keeper.place
        name, accepted = QInputDialog.getText(self, "Who is it?", "A new name, or an enrolled one:")
        if not accepted or self.keeper.place != shown:
            return False
        return self.answer(Answer.NO, name[:MOST_NAME] or " ")

    def _update_buttons(self) -> None:
        inspection = self.inspection
        for made in self.buttons.values():
            made.setEnabled(bool(inspection and inspection.reasoning))
        self.buttons[Answer.SKIP].setEnabled(bool(inspection and inspection.sample.waiting))
        outside = inspection.outside if inspection else None
        self.person.setEnabled(bool(outside and outside.entry))
        picked = inspection is not None and not inspection.is_next_prompt
        self.back.setVisible(picked)
        self.back.setEnabled(picked)

    def _show_status(self, status: events.Status) -> None:
        self._waiting = status.tally.waiting
        self._show_place()

    def _show_desk(self, desk: events.DeskChanged) -> None:
        self._empty.say(*_WAITS_ELSEWHERE if desk.open_prompts else _NOTHING_WAITS)

    def _show_place(self) -> None:
        if self.inspection is None:
            return
        sample = self.inspection.sample
        place = self._place.fontMetrics().elidedText(
            sample.place, Qt.TextElideMode.ElideRight, _NAME_WIDTH
        )
        parts = [place, own_time(sample)[:32], _waited(sample) if sample.waiting else ""]
        first = self.inspection.is_next_prompt
        parts.append(f"1 of {max(self._waiting, 1):,}" if first else f"row {sample.row:,}")
        self._place.setText("  ·  ".join(filter(None, parts)))

    def _open_person(self) -> None:
        if self.inspection and self.inspection.outside and self.inspection.outside.entry:
            self.person_chosen.emit(self.inspection.outside.entry)


def _waited(sample: SampleRecord) -> str:
    seconds = max((datetime.now(UTC) - datetime.fromisoformat(sample.at)).total_seconds(), 0)
    unit, name = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 else (1, "s")
    return f"waiting {seconds // unit:,.0f} {name}"


def _advice(sample: SampleRecord) -> str:
    by = "" if sample.operator == OPERATOR else f", by {sample.operator}"
    if sample.flag:
        return f"⚠ It is {sample.flag.note}. Nothing is learned from it."
    if sample.operator == DEADLINE_OPERATOR:
        return f"Nobody answered by the deadline, so it was {sample.final}ed."
    if sample.operator == SUSPENSION_OPERATOR:
        if sample.refused:
            return "They were suspended while it waited, so it was rejected."
        return f"They were suspended afterwards, so it stays {sample.final}ed."
    if sample.answer:
        told = f"The answer was {sample.named or _BUTTONS[sample.answer][0]}{by}."
        return ("⚠ Look again, and answer once more. " if sample.suspicious else "") + told
    return _CHECK_FIRST


def _why_unscored(sample: SampleRecord) -> tuple[str, str]:
    if sample.decision == Decision.INVALID:
        return f"Row {sample.row:,} could not be read", sample.problem or ""
    if sample.decision == Decision.NOT_ENROLLED:
        return (
            "Not scored",
            f"{sample.claimed or 'They'} had not been enrolled by then. People can enrol them.",
        )
    if sample.decision == Decision.ENROLLING:
        return (
            "Enrolling",
            f"{sample.claimed} has consented, and this counts towards their enrolment.",
        )
    if sample.decision == Decision.UNUSABLE or (sample.problem and sample.score is None):
        return "Not scored", f"{(sample.problem or 'it had no usable keys').capitalize()}."
    if sample.decision == Decision.UNSURE:
        return (
            "Unsure",
            "Another sample was asked for. The last one of the episode takes an answer.",
        )
    if sample.decision == Decision.UNUSED:
        return "Unused", "Its episode had been decided already, so it was not scored."
    if sample.answerable:
        return "No longer enrolled", f"The answer that enrolled {sample.claimed} was undone."
    return "Erased", "This sample belonged to someone who has been erased."
