"""Type names for the arrays and saved states that cross module boundaries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]  # ending in (height, width, RGB)

# Nested string-keyed dicts whose leaves are arrays or JSON values: all that a checkpoint can hold.
State: TypeAlias = dict[str, Any]
