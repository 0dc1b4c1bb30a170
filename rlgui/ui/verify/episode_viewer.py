"""Steps through an episode of verification, sample by sample."""

import numpy as np
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from rlgui.protocol.inspection import Inspection
from rlgui.protocol.verify.episodes import Course, Look, Verdict, evidence
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import Line, column, row
from rlgui.ui.widgets.step_chart import Track
from rlgui.ui.widgets.stepper import Stepper

_LABELS = [verdict.label for verdict in Verdict]
_CLOSE_CALL = 1.0  # in log odds


class EpisodeViewer(Stepper):
    def __init__(self) -> None:
        super().__init__(_LABELS, "Weight of each sample in the evidence")
        self.course, self._sample_id = Course(), 0
        self.bars.decimals = 3  # whether to go on turns on thousandths
        self.heading, self.samples = Line("title"), QListWidget()
        self.samples.setAccessibleName("The episode's samples")
        self.samples.itemClicked.connect(lambda: self.go_to(self.samples.currentRow()))
        middle = row((self.samples, 4), (self.thinking, 5), spacing=LARGE)
        below = row(self.transport, (self.position, 1), spacing=LARGE)
        self.setLayout(column(self.heading, (middle, 1), below))

    def show_inspection(self, inspection: Inspection) -> None:
        """It opens on the latest sample, so that the bars follow a live episode."""
        if not (course := inspection.course) or inspection.item == self._sample_id:
            return
        self.course, self._sample_id = course, inspection.item
        q_values = np.array([look.q_values for look in course.looks])
        q_values[course.limit - 1 :, Verdict.UNSURE] = np.nan
        verdicts = np.array([look.verdict for look in course.looks])
        self.track = Track(_LABELS, q_values, verdicts, np.abs(course.margins))
        self.heading.setText(f"A claim to be {inspection.sample.claimed}")
        self.story.setText(course.story)
        self.samples.clear()
        self.samples.addItems([_told(look) for look in course.looks])
        self.go_to(len(course.looks) - 1)

    def show_reading(self, step: int) -> None:
        course, verdict = self.course, self.course.looks[step].verdict
        said = "needs another sample" if verdict == Verdict.UNSURE else f"says {verdict.label}"
        self.bars.title = f"Q-values: {said}"
        self.samples.setCurrentRow(step)
        weight = evidence(course.margins[: step + 1])
        side = "for" if weight < 0 else "against"
        self.position.setText(
            f"Sample {step + 1} of at most {course.limit}  ·  evidence {abs(weight):.1f} {side}"
        )


class EpisodeWindow(QDialog):
    """It follows the card, or the latest claim while the card is empty."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Episode")
        self.resize(760, 420)
        self.viewer = EpisodeViewer()
        self.setLayout(column(self.viewer, margin=LARGE))


def _told(look: Look) -> str:
    like = "like them" if look.margin < 0 else "unlike them"
    how = "a close call" if abs(look.margin) < _CLOSE_CALL else like
    return f"Row {look.row:,}: {how} ({-look.margin:+.1f})  →  {look.verdict.label}"
