"""What is known of how one operator answers, and the words for it. Free of NumPy."""

from enum import StrEnum
from typing import NamedTuple


class Manner(StrEnum):
    UNKNOWN = "too few answers to tell"
    CAREFUL = "careful"
    ERRS = "errs"
    GUESSES = "seems to guess"
    ALWAYS_YES = "seems to say Yes to everything"
    ALWAYS_NO = "seems to say No to everything"
    REPEATS_MODEL = "seems only to repeat the model"


HABITS = Manner.ALWAYS_YES, Manner.ALWAYS_NO, Manner.REPEATS_MODEL


MODEL_FAILS = (
    "Answers keep going against the model, so the model is doubted, and not the operator. "
    "Something may have changed for many people, such as a keyboard. It will ask more, and relearn."
)


class Standing(NamedTuple):
    manner: Manner = Manner.UNKNOWN
    error_rate: float = 0.0

    @property
    def discounted(self) -> bool:
        return self.manner in (Manner.GUESSES, *HABITS)

    @property
    def label(self) -> str:
        if self.manner == Manner.ERRS:
            return f"errs in about {self.error_rate:.0%} of answers"
        return self.manner.value

    def about(self, operator: str) -> str:
        return (
            f"The operator '{operator}' {self.label}. Such answers still decide their own samples, "
            "but the models no longer learn from them."
        )
