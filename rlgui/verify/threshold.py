"""The default profile's threshold: calibrated on the enrolment, then moved by answers."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rlgui.arrays import Floats

_MAX_MOVE = 0.4
_SLOPE = 2.0  # of the true log odds against the model's


@dataclass
class Threshold:
    """Seeks the log odds at which genuine and impostor samples are equally dense.

    That point keeps both error rates low however rare impostors are, so each answer is weighed
    against its class's share of the stream.
    """

    log_odds: float = 0.0
    impostor_share: float = 0.5
    samples: int = 0
    answers: int = 0

    def observe(self, rejected: bool) -> None:
        self.samples += 1
        self.impostor_share += (rejected - self.impostor_share) / min(self.samples + 10, 500)

    def follow(self, log_odds: float, genuine: bool, trust: float = 1.0) -> None:
        """One step of class-balanced logistic regression on the offset."""
        self.answers += 1
        share = min(max(self.impostor_share, 0.03), 0.97)
        error = float(expit(_SLOPE * (log_odds - self.log_odds))) - (not genuine)
        rate = 0.04 * max(1.0, 4 / math.sqrt(1 + self.answers / 10))
        move = rate * error / (1 - share if genuine else share)
        self.log_odds += trust * min(max(move, -_MAX_MOVE), _MAX_MOVE)

    def expected_errors(self, log_odds: Floats, strictnesses: Floats) -> Floats:
        """A row of false-accept and one of false-reject rates, by the model that `follow` fits."""
        margins, share = log_odds - self.log_odds, min(max(self.impostor_share, 0.03), 0.97)
        false = expit(_SLOPE * margins + math.log(share / (1 - share)))
        accepted = margins < -strictnesses[:, None]
        return np.array(
            [accepted @ false / false.sum(), ~accepted @ (1 - false) / (1 - false).sum()]
        )
