"""Noticing that the whole picture has changed from one frame to the next."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CHANGED = 4, 12  # Gray levels. Between these, a sample changes by half the picture's deviation.
_ABRUPT = 0.25  # The rise in the share of changed samples that makes a jump.
_SAME_SCENE = 0.8  # The correlation of two pictures.


class JumpDetector:
    """At a cut or a flash, far more of the picture changes than in any of the last frames.

    A pan changes much of it too, but does so frame after frame.
    """

    def __init__(self) -> None:
        self._changed: deque[float] = deque(maxlen=12)

    def update(self, now: NDArray[Any], before: NDArray[Any]) -> bool:
        """Take samples of a frame's gray levels and of an earlier one's. Say if there is a jump."""
        least = min(max(before.ravel()[::7].std() / 2, _CHANGED[0]), _CHANGED[1])
        changed = np.count_nonzero(abs(now - before) > least) / now.size
        jump = len(self._changed) >= 3 and changed > max(self._changed) + _ABRUPT
        self._changed.append(changed)
        return bool(jump)


def same_scene(now: NDArray[Any], before: NDArray[Any]) -> bool:
    """Whether two pictures differ in little but brightness and contrast."""
    now, before = (values.ravel() - values.mean(dtype=np.float64) for values in (now, before))
    return bool(now @ before > _SAME_SCENE * np.sqrt((now @ now + 1) * (before @ before + 1)))
