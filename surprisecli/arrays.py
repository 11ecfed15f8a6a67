"""Names for the kinds of array that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats32 = NDArray[np.float32]
"""Maps, features and histograms, which are computed in single precision for speed."""
Floats64 = NDArray[np.float64]
"""Times, positions and statistics."""
Picture = NDArray[np.uint8]
"""RGB as (height, width, 3), or gray as (height, width)."""
