"""Steps through an episode of verification, sample by sample."""

import numpy as np
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from rlgui.protocol.inspection import Inspection
from rlgui.protocol.verify.episodes import Episode, EpisodeAction, EpisodeStep, evidence
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import Line, column, row
from rlgui.ui.widgets.step_chart import ChartTrack
from rlgui.ui.widgets.stepper import Stepper

_LABELS = [verdict.label for verdict in EpisodeAction]
_CLOSE_CALL = 1.0  # in log odds


class EpisodeViewer(Stepper):
    def __init__(self) -> None:
        super().__init__(_LABELS, "Weight of each sample in the evidence")
        self.episode, self._sample_id = Episode(), 0
        self.bars.decimals = 3  # whether to go on turns on thousandths
        self.heading, self.samples = Line("title"), QListWidget()
        self.samples.setAccessibleName("The episode's samples")
        self.samples.itemClicked.connect(lambda: self.go_to(self.samples.currentRow()))
        middle = row((self.samples, 4), (self.thinking, 5), spacing=LARGE)
        below = row(self.transport, (self.position, 1), spacing=LARGE)
        self.setLayout(column(self.heading, (middle, 1), below))

    def show_inspection(self, inspection: Inspection) -> None:
        """It opens on the latest sample, so that the bars follow a live episode."""
        if not (episode := inspection.episode) or inspection.item == self._sample_id:
            return
        self.episode, self._sample_id = episode, inspection.item
        q_values = np.array([look.q_values for look in episode.looks])
        q_values[episode.limit - 1 :, EpisodeAction.UNSURE] = np.nan
        verdicts = np.array([look.verdict for look in episode.looks])
        self.track = ChartTrack(_LABELS, q_values, verdicts, np.abs(episode.margins))
        self.heading.setText(f"A claim to be {inspection.sample.claimed}")
        self.story.setText(episode.story)
        self.samples.clear()
        self.samples.addItems([_told(look) for look in episode.looks])
        self.go_to(len(episode.looks) - 1)

    def show_reading(self, step: int) -> None:
        episode, verdict = self.episode, self.episode.looks[step].verdict
        said = (
            "needs another sample" if verdict == EpisodeAction.UNSURE else f"says {verdict.label}"
        )
        self.bars.title = f"Q-values: {said}"
        self.samples.setCurrentRow(step)
        weight = evidence(episode.margins[: step + 1])
        side = "for" if weight < 0 else "against"
        self.position.setText(
            f"Sample {step + 1} of at most {episode.limit}  ·  evidence {abs(weight):.1f} {side}"
        )


class EpisodeWindow(QDialog):
    """It follows the card, or the latest claim while the card is empty."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Episode")
        self.resize(760, 420)
        self.viewer = EpisodeViewer()
        self.setLayout(column(self.viewer, margin=LARGE))


def _told(look: EpisodeStep) -> str:
    like = "like them" if look.margin < 0 else "unlike them"
    how = "a close call" if abs(look.margin) < _CLOSE_CALL else like
    return f"Row {look.row:,}: {how} ({-look.margin:+.1f})  →  {look.verdict.label}"
