"""What has changed since an earlier frame, once the camera's own motion is taken out."""

from collections import deque
from typing import NamedTuple

import numpy as np

from surprisecli.arrays import Floats32, Floats64
from surprisecli.beliefs.cascade import FRAME_SECONDS
from surprisecli.models.video.camera import STILL, camera_motion, inside_bars, warped
from surprisecli.models.video.cuts import JumpDetector, same_scene
from surprisecli.models.video.detectors import BandPassDetectors, PlainDetectors
from surprisecli.models.video.features import StaticFeatures, Sums

_MAX_HISTORY = 256  # Frames; enough for 67 ms at 3,800 a second.
_STAMP_JITTER = 0.002  # Seconds; some containers round times to the millisecond.
_GROWTH = 0.7  # Real footage changes with about this power of the time between two frames,
_LONGEST = 4  # up to so many intervals.
_RIM = np.array([[8], [-8]])  # Working pixels. Many clips have dark lines along their edges.
_BAR_REACH = 4 * _RIM  # So far into the picture, the feature maps see the edge of a bar.
_BLANK = 2.0  # A picture whose gray levels deviate by less has no scene to cut away from.


class ChangeRecipe(NamedTuple):
    """How frames are compared. The defaults are the paper's."""

    band_pass: bool = False
    """Whether to use `BandPassDetectors`, over twice the paper's interval, and to notice cuts."""
    compensated: bool = False
    """Whether to take out the camera's motion."""


class Change(NamedTuple):
    """One frame against the frame "before"."""

    maps: Floats32 | None = None
    """Flicker and motion as (30, rows, columns); None until a shot has a frame "before"."""
    camera: Floats64 = STILL
    """The camera's motion since the last frame."""
    bounds: Floats64 = np.zeros((2, 2))
    """If it moved: the part of the picture whose features moved with it, as in `inside_bars`."""
    cut: bool = False
    """Whether this frame begins a new shot."""


class _Kept(NamedTuple):
    time: float
    levels: list[Floats32]
    """Of intensity: 2, 3 and 4."""
    sums: Sums


class ChangeDetector:
    """Remembers the last frames of one (width, height), and compares each new one with them."""

    def __init__(self, size: tuple[int, int], recipe: ChangeRecipe) -> None:
        self._recipe, self._interval = recipe, FRAME_SECONDS * (1 + recipe.band_pass)
        self._detectors = BandPassDetectors(size) if recipe.band_pass else PlainDetectors(size)
        self._history: deque[_Kept] = deque(maxlen=_MAX_HISTORY)  # Newest first.
        self._lag: int | None = None
        self._jumps = JumpDetector()

    def update(self, frame: StaticFeatures, time: float) -> Change:
        """Take the frame that `frame` has just seen."""
        sums = frame.sums[:0] if self._recipe.band_pass else frame.sums.copy()
        now = _Kept(time, [level.copy() for level in frame.intensity[:3]], sums)
        before = self._before(time)
        change = Change() if before is None else self._compare(now, before, frame)
        history = self._history
        if change.cut:
            history.clear()
            self._lag = None
        while len(history) > 1 and time - history[-2].time > self._interval:
            history.pop()
        history.appendleft(now)
        return change

    def _compare(self, now: _Kept, before: _Kept, frame: StaticFeatures) -> Change:
        age, later, earlier = now.time - before.time, now.levels[0], before.levels[0]
        motion = camera_motion(now.levels, before.levels) if self._recipe.compensated else STILL
        change, in_view = Change(), _RIM
        if motion is not STILL:
            share = (now.time - self._history[0].time) / age
            bounds = inside_bars(later)
            barred = abs(bounds) < 2 * np.array(later.shape[::-1])
            in_view = bounds + _RIM
            change = Change(None, STILL + share * (motion - STILL), bounds + barred * _BAR_REACH)
        if isinstance(self._detectors, PlainDetectors):
            sums = before.sums
            if motion is not STILL:
                planes = sums.astype(np.float32), now.sums.astype(np.float32)
                sums = np.rint(warped(*planes, motion, in_view, 1)).astype(np.int16)
            return change._replace(maps=self._detectors(now.sums, sums, frame.intensity))
        aligned = earlier if motion is STILL else warped(earlier, later, motion, in_view, 4)
        jump = self._jumps.update(later, aligned)
        if jump and earlier.std() > _BLANK and not same_scene(later, aligned):
            return Change(cut=True)
        pace = np.float32(max(self._interval / age, 1 / _LONGEST) ** _GROWTH)
        return change._replace(maps=self._detectors(later, (later - aligned) * pace))

    def _before(self, time: float) -> _Kept | None:
        """The frame nearest to one interval ago, or None if that would precede the shot."""
        ages = [time - kept.time for kept in self._history]
        if self._lag is None:
            reach = ages[-1] + (ages[0] + _STAMP_JITTER) / 2 if ages else 0
            if reach < self._interval and len(ages) < _MAX_HISTORY:
                return None
            self._lag = len(ages) - 1
        # When two frames are about equally near, rounded stamps must not make us alternate.
        misses = [abs(age - self._interval) for age in ages]
        if self._lag >= len(ages) or misses[self._lag] > min(misses) + _STAMP_JITTER:
            self._lag = misses.index(min(misses))
        return self._history[self._lag]
