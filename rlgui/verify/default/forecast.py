"""The error rates to expect at each strictness, where they can be known without the truth."""

import numpy as np

from rlgui.arrays import Floats
from rlgui.protocol.verify.constants import Constants
from rlgui.verify.default.calibration import Calibration

# Smaller rates lie where the two kinds of claim overlap, and were often out by a factor of two.
_LEAST_FALSE_ACCEPTS, _LEAST_FALSE_REJECTS = 0.15, 0.05
_LEAST_CLAIMS, _LEAST_OF_A_KIND, _LEAST_PEOPLE = 1000, 100, 8


def expected_errors(
    calibration: Calibration, constants: Constants, people: int, strictnesses: Floats
) -> Floats:
    """A row of false-accept rates and one of false-reject rates. NaN is too few to tell.

    Each of the latest claims counts as an impostor's by the chance that it is one.
    """
    rates = np.full((2, len(strictnesses)), np.nan)
    if calibration.seen < _LEAST_CLAIMS or people < _LEAST_PEOPLE:
        return rates
    false = calibration.impostor_chances(constants)
    accepted = calibration.claims < calibration.cut - strictnesses[:, None]
    kinds = (accepted, false, _LEAST_FALSE_ACCEPTS), (~accepted, 1 - false, _LEAST_FALSE_REJECTS)
    for row, (errors, weights, least) in enumerate(kinds):
        if (total := weights.sum()) >= _LEAST_OF_A_KIND:
            found = errors @ weights / total
            rates[row] = np.where(found >= least, found, np.nan)
    return rates
