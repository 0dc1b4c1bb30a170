"""The live Q-values: what each answer would lead to, and what the last one did."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlgui.protocol.events import AnswerChanged
from rlgui.protocol.inspection import Inspection
from rlgui.protocol.records import Answer, SampleRecord, UpdateRecord
from rlgui.protocol.verify.edits import Edit
from rlgui.ui.theme import LARGE, SMALL, colour
from rlgui.ui.widgets.basics import Line, column, row
from rlgui.ui.widgets.q_bars import QBars

_MOVES: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_OPENERS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
EDIT_MARKS = {
    Edit.MAINTAIN: ("·", "muted"),
    Edit.INCREASE: ("+", "accept"),
    Edit.DECREASE: ("-", "reject"),
    Edit.EXPAND: ("▾", "accent"),
    Edit.COLLAPSE: ("▴", "ask"),
}
_NAMES = [f"{edit.label} {EDIT_MARKS[edit][0]}" for edit in Edit]


class TreeStrip(QWidget):
    chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(f"{name}. Click one to open the tree.")
        self.setFixedHeight(20)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.marks: list[tuple[str, str]] = []
        self._current = 0

    def show_marks(self, marks: list[tuple[str, str]]) -> None:
        """A sign and the name of a colour for each tree."""
        self.marks = marks
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.marks:
            at = int(event.position().x() / self.width() * len(self.marks))
            self._current = min(at, len(self.marks) - 1)
            self.chosen.emit(self._current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.marks and event.key() in _MOVES:
            self._current = (self._current + _MOVES[event.key()]) % len(self.marks)
            self.update()
        elif self.marks and event.key() in _OPENERS:
            self.chosen.emit(self._current)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / max(len(self.marks), 1)
        with QPainter(self) as painter:
            for index, (sign, tint) in enumerate(self.marks):
                cell = QRectF(index * width, 0, width, self.height())
                if index == self._current and self.hasFocus():
                    painter.fillRect(cell, colour("accent", 0.3))
                painter.setPen(colour(tint))
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, sign
                )


class QPanel(QWidget):
    tree_chosen = Signal(int, int)  # the sample's id, and the tree

    def __init__(self) -> None:
        super().__init__()
        self._outlook_sample = self._update_sample = 0
        self.outlook_title, self.update_title = Line("heading"), Line("heading")
        self.if_yes = QBars("If Yes", _NAMES, "accept")
        self.if_no = QBars("If No", _NAMES, "reject", named=False)
        self.done = QBars("Done", _NAMES, "accent")
        self.votes, self.edits = TreeStrip("Each tree's vote"), TreeStrip("Each tree's edit")
        self.votes.chosen.connect(lambda tree: self.tree_chosen.emit(self._outlook_sample, tree))
        self.edits.chosen.connect(lambda tree: self.tree_chosen.emit(self._update_sample, tree))
        self._votes_caption, self.update_caption = Line("muted"), Line("muted")

        bars = row((self.if_yes, 3), (self.if_no, 2), spacing=2 * LARGE)
        outlook = column(
            self.outlook_title, (bars, 1), self.votes, self._votes_caption, spacing=SMALL
        )
        update = column(
            self.update_title, (self.done, 1), self.edits, self.update_caption, spacing=SMALL
        )
        self.setLayout(row((outlook, 5), (update, 3), spacing=2 * LARGE))

    def clear(self) -> None:
        self._clear_outlook()
        self._show_update(None, None, "No answer yet")

    def show_outlook(self, inspection: Inspection) -> None:
        sample, reasoning = inspection.sample, inspection.reasoning
        if reasoning is None or sample.flag:
            self._clear_outlook()
            if sample.flag:
                self.outlook_title.setText("No answer edits the trees for a flagged sample")
            return
        self._outlook_sample = sample.id
        self.outlook_title.setText(f"Q-values of the edits to {sample.claimed}'s trees")
        self.if_yes.show_values(reasoning.if_yes.q_values, reasoning.if_yes.actions)
        self.if_no.show_values(reasoning.if_no.q_values, reasoning.if_no.actions)
        votes = reasoning.trees_accepting
        self.votes.show_marks([("●", "accept") if vote else ("○", "reject") for vote in votes])
        accept, reject = sum(votes), len(votes) - sum(votes)
        self._votes_caption.setText(
            f"● {accept} accept   ○ {reject} reject   Click a tree to open it"
        )
        if inspection.update:
            self._show_update(sample, inspection.update)

    def show_answer(self, event: AnswerChanged) -> None:
        if not event.mine:
            return
        sample = event.sample
        happened = "Not learned from" if sample.answer == Answer.SKIP else "Undone"
        self._show_update(sample, event.update, f"{happened}: {sample.claimed}")

    def _clear_outlook(self) -> None:
        self.outlook_title.setText("Q-values")
        self._votes_caption.setText("")
        self.votes.show_marks([])
        for bars in (self.if_yes, self.if_no):
            bars.show_values(None, np.zeros(0, int))

    def _show_update(
        self, sample: SampleRecord | None, update: UpdateRecord | None, instead: str = ""
    ) -> None:
        if sample is None or update is None:
            self.update_title.setText(instead)
            self.update_caption.setText("")
            self.done.show_values(None, np.zeros(0, int))
            self.edits.show_marks([])
            return
        self._update_sample = sample.id
        self.update_title.setText(f"After {update.answer.capitalize()} for {sample.claimed}")
        self.update_caption.setText(f"Score {update.score_before:.2f} → {update.score_after:.2f}")
        self.done.show_values(update.q_values, update.edits)
        self.edits.show_marks([EDIT_MARKS[Edit(edit)] for edit in update.edits])
