"""Practice: the truth after each answer, and how the operator and the model have fared."""

from rlgui.protocol.events import AnswerChanged
from rlgui.protocol.records import Answer, SampleRecord
from rlgui.ui.widgets.basics import Line, set_role


class Practice(Line):
    def __init__(self) -> None:
        super().__init__("heading")
        self._answered: dict[int, SampleRecord] = {}
        self.start_over()

    def start_over(self) -> None:
        self._answered.clear()
        self.setText("Practice: the truth is shown after each answer.")

    def take(self, event: AnswerChanged) -> None:
        if not event.mine or (sample := event.sample).truth is None:
            return
        self._answered.pop(sample.id, None)
        verdict = "taken back."
        if sample.answered:
            self._answered[sample.id] = sample
            verdict = f"{'✓ right' if _right(sample) else '✕ wrong'}, it was {sample.truth}."
        elif sample.answer:
            verdict = f"it was {sample.truth}."
        given = self._answered.values()
        yours, models = sum(map(_right, given)), sum(bool(each.right_by_truth) for each in given)
        tally = f"You have {yours} of {len(given)} right; the model had {models}."
        self.setText(f"Last answer: {verdict}   {tally}")
        set_role(self, "problem" if sample.answered and not _right(sample) else "heading")


def _right(sample: SampleRecord) -> bool:
    if sample.named:
        return sample.named == sample.truth
    return (sample.answer == Answer.YES) == (sample.truth == sample.claimed)
