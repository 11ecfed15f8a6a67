"""Telling cuts and changes of exposure from things that happen in the scene."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Picture
from surprisecli.models.video.cuts import JumpDetector, same_scene

_SAMPLES = 64  # Across the shorter side, at least.
_BRIGHTER = 1.5  # Gray levels, in the median, from one moment to the next.


class SceneWatch:
    """Compares a sparse sample of the green pixels from one moment to the next.

    A change of the whole picture is one of exposure if the same scene has turned brighter or
    darker. Otherwise it is a cut if it came in a single frame, and else camera motion.
    """

    def __init__(self) -> None:
        self._jumps = JumpDetector()
        self._last: NDArray[np.int16] | None = None
        self._reference: NDArray[np.int16] | None = None
        self._jump: float | None = None
        self._noise = 0.0

    def add(self, time: float, picture: Picture) -> None:
        """Take the next frame, as RGB at the working size."""
        step = max(min(picture.shape[:2]) // _SAMPLES, 1)
        now = picture[::step, ::step, 1].astype(np.int16).ravel()
        if self._last is None:
            self._reference = now
        elif self._jumps.update(now, self._last):
            self._jump = time
        self._last = now

    def verdict(self) -> tuple[str | None, float | None, float]:
        """Since the last call: "cut", "exposure" or None; the time of a jump, if there was one;
        and the mean change, from 0 to 1."""
        assert self._reference is not None
        assert self._last is not None
        before, now, jump = (
            self._reference.astype(float),
            self._last.astype(float),
            self._jump,
        )
        self._reference, self._jump = self._last, None
        change, shift = float(abs(now - before).mean()), abs(np.median(now - before))
        before, now = before - before.mean(), now - now.mean()
        gain = np.sqrt((now @ now + 1) / (before @ before + 1))  # Either picture may be flat.
        unexplained = float(np.median(abs(now - gain * before)))
        explained = unexplained < 0.25 * shift + 1.2 * self._noise
        if shift >= max(_BRIGHTER, 0.75 * unexplained) and (same_scene(now, before) or explained):
            return "exposure", jump, change / 255
        if jump is None:
            self._noise = unexplained
        return None if jump is None else "cut", jump, change / 255
