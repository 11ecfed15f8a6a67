"""Telling cuts and changes of exposure from things that happen in the scene."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

_SAMPLES = 64  # Across the shorter side, at least.
_CHANGED = 12  # Gray levels.
_ABRUPT = 0.25  # The rise in the share of changed samples that makes a jump.
_BRIGHTER = 1.5  # Gray levels, in the median, from one moment to the next.
_SAME_SCENE = 0.8  # The correlation of two pictures.


class SceneWatch:
    """Watches a sparse sample of the green pixels.

    A change of the whole picture is one of exposure if the same scene has turned brighter or
    darker. Otherwise it is a cut if it came in a single frame, and else camera motion.
    """

    def __init__(self) -> None:
        self._last: NDArray[np.int16] | None = None
        self._reference: NDArray[np.int16] | None = None
        self._changed: deque[float] = deque(maxlen=12)
        self._jump: float | None = None
        self._noise = 0.0

    def add(self, time: float, picture: NDArray[np.uint8]) -> None:
        """Take the next frame."""
        step = max(min(picture.shape[:2]) // _SAMPLES, 1)
        sample = picture[::step, ::step]
        now = (sample[..., 1] if sample.ndim == 3 else sample).astype(np.int16).ravel()
        if self._last is None or self._last.shape != now.shape:
            self._reference = now
        else:
            changed = np.count_nonzero(abs(now - self._last) > _CHANGED) / len(now)
            if len(self._changed) >= 3 and changed > max(self._changed) + _ABRUPT:
                self._jump = time
            self._changed.append(changed)
        self._last = now

    def verdict(self) -> tuple[str | None, float | None, float]:
        """Since the last call: "cut", "exposure" or None; the time of a jump, if there was one;
        and the mean change, from 0 to 1."""
        assert self._reference is not None
        assert self._last is not None
        before, now, jump = self._reference.astype(float), self._last.astype(float), self._jump
        self._reference, self._jump = self._last, None
        change, shift = float(abs(now - before).mean()), abs(np.median(now - before))
        before, now = before - before.mean(), now - now.mean()
        gain = np.sqrt((now @ now + 1) / (before @ before + 1))  # Either picture may be flat.
        unexplained = float(np.median(abs(now - gain * before)))
        same_scene = now @ before > _SAME_SCENE * gain * (before @ before)
        explained = unexplained < 0.25 * shift + 1.2 * self._noise
        if shift >= max(_BRIGHTER, 0.75 * unexplained) and (same_scene or explained):
            return "exposure", jump, change / 255
        if jump is None:
            self._noise = unexplained
        return None if jump is None else "cut", jump, change / 255
