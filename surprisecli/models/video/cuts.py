"""Noticing that the whole picture has changed from one frame to the next."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Picture

_SAMPLES = 64  # Across the shorter side, at least.
_CHANGED = 12  # Gray levels.
_ABRUPT = 0.25  # The rise in the share of changed samples that makes a cut.


class CutDetector:
    """Watches a sparse sample of the green pixels, in frames of one size.

    At a cut, far more samples change than in any of the last frames. A pan changes many samples
    too, but it does so frame after frame.
    """

    def __init__(self) -> None:
        self.sample: NDArray[np.int16] | None = None
        """Of the latest frame."""
        self._changed: deque[float] = deque(maxlen=12)

    def update(self, picture: Picture) -> bool:
        """Take the next RGB frame, and say whether a cut precedes it."""
        step = max(min(picture.shape[:2]) // _SAMPLES, 1)
        before, self.sample = self.sample, picture[::step, ::step, 1].astype(np.int16).ravel()
        if before is None:
            return False
        changed = np.count_nonzero(abs(self.sample - before) > _CHANGED) / len(before)
        cut = len(self._changed) >= 3 and changed > max(self._changed) + _ABRUPT
        self._changed.append(changed)
        return bool(cut)
