"""Names for the arrays that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not track element types, so the names document them and mypy does not.
Bytes = NDArray[Any]  # uint8: an HxWx3 RGB frame, or an HxW map
Floats = NDArray[Any]  # float32
Rng = np.random.Generator
