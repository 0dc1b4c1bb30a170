"""The model's view of the sample on the card, with the live Q-values. It can be folded away."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea

from rlgui.protocol.inspection import Inspection
from rlgui.protocol.records import Decision
from rlgui.protocol.verify.flags import BARRED
from rlgui.ui.theme import LARGE, MEDIUM, SMALL
from rlgui.ui.verify.episode_viewer import EpisodeWindow
from rlgui.ui.verify.evidence import EvidenceView
from rlgui.ui.verify.q_panel import QPanel
from rlgui.ui.widgets.basics import Line, button, column, holder, row


class ModelView(QFrame):
    folded = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.verdict, self.evidence, self.q_panel = Line(), EvidenceView(), QPanel()
        self.fold = button("", lambda: self.set_folded(not self._body.isHidden()), "fold")
        self.fold.setAccessibleName("Fold or unfold the model's view")
        # In a small window it scrolls, so that the card above it never has to give way.
        self._body = QScrollArea(widgetResizable=True)
        self._body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._body.setWidget(parts := holder(column((self.evidence, 3), (self.q_panel, 2))))
        parts.setProperty("role", "clear")
        self.episode = EpisodeWindow(self)
        self.steps = button("Episode…", self.episode.show, tip="Step through it sample by sample")
        self.steps.hide()
        layout = column(
            row(self.fold, (self.verdict, 1), self.steps), (self._body, 1), spacing=SMALL
        )
        layout.setContentsMargins(LARGE, MEDIUM, LARGE, MEDIUM)
        layout.addStretch()
        self.setLayout(layout)
        self.set_folded(False)

    def set_folded(self, folded: bool) -> None:
        self.fold.setText(f"{'▸' if folded else '▾'} The model")
        for part in (self._body, self.verdict):
            part.setVisible(not folded)
        self.folded.emit(folded)

    def show_inspection(self, inspection: Inspection, on_card: bool) -> None:
        self.steps.setVisible(inspection.episode is not None)
        self.episode.viewer.show_inspection(inspection)
        if inspection.sample.decision == Decision.UNSURE and not on_card:
            return
        self.q_panel.show_outlook(inspection)
        self.evidence.setVisible(inspection.reasoning is not None)
        if (reasoning := inspection.reasoning) is None:
            self.verdict.setText("")
            return
        latest = "" if on_card else f"The latest claim, to be {inspection.sample.claimed}. "
        self.verdict.setText(latest + _verdict(inspection))
        self.evidence.show_reasoning(reasoning)

    def clear(self) -> None:
        self.q_panel.clear()
        self.verdict.setText("")
        for part in (self.evidence, self.steps, self.episode):
            part.hide()


def _verdict(inspection: Inspection) -> str:
    sample, now = inspection.sample, inspection.reasoning
    assert now is not None
    did = f"would {sample.decision}" if sample.waiting else f"{sample.decision}ed it"
    text = f"It {did}: score {sample.score:.2f}, threshold {sample.threshold:.2f}."
    if sample.flag in BARRED:
        return f"It had no say: score {now.score:.2f}, threshold {now.threshold:.2f}."
    if inspection.episode and len(inspection.episode.looks) > 1:
        return text.replace(":", f" after {len(inspection.episode.looks)} samples:", 1)
    moved = not sample.flag and f"{now.score:.2f}" != f"{sample.score:.2f}"
    return text + (f" It now scores {now.score:.2f}." if moved else "")
