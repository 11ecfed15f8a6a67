"""The 72 center-surround feature maps of a frame."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.beliefs.cascade import FRAME_SECONDS
from surprisecli.jit import inline, kernel
from surprisecli.models.video.channels import N_MAPS, N_STATIC_MAPS
from surprisecli.models.video.orientation import orientation, orientation_scratch
from surprisecli.models.video.pyramid import MARGIN, center_surround, halve, halve_row

f32 = np.float32
_Sums = NDArray[np.int16]

# The planes of a pyramid level. The first five come from pixels, the others from each level.
_INTENSITY, _RED_GREEN, _BLUE_YELLOW, _FLICKER, _CHANGE = range(5)
_PIXEL_PLANES, _ORIENTATION, _MOTION, _PLANES = 5, 5, 9, 13
_FEATURE_PLANES = np.array([0, 1, 2, 5, 6, 7, 8, 3, 9, 10, 11, 12])

_DARK = f32(3 * 25.5)  # No color where R + G + B is less.
_MOTION_THRESHOLD = f32(3)
_MAX_HISTORY = 128  # Frames; enough for 33 ms at 3,800 a second.
_STAMP_JITTER = 0.002  # Seconds; some containers round times to the millisecond.


@inline
def _pixel_row(rgb: NDArray[np.uint8], before: _Sums, now: _Sums, ring: Floats32, y: int) -> None:
    """One row of the pixel planes, and of `now`, which holds R + G + B."""
    intensity, flicker, change = ring[_INTENSITY, y], ring[_FLICKER, y], ring[_CHANGE, y]
    red_green, blue_yellow = ring[_RED_GREEN, y], ring[_BLUE_YELLOW, y]
    zero, half = f32(0), f32(0.5)
    for x in range(len(now)):
        r, g, b = f32(rgb[3 * x]), f32(rgb[3 * x + 1]), f32(rgb[3 * x + 2])
        total = r + g + b
        scale = f32(255) / total if total >= _DARK else zero
        red, green = max(r - half * (g + b), zero), max(g - half * (r + b), zero)
        blue, yellow = max(b - half * (r + g), zero), max(min(r, g) - b, zero)
        red_green[x], blue_yellow[x] = scale * (red - green), scale * (blue - yellow)
        now[x] = np.int16(total)
    for x in range(len(now)):
        difference = (f32(now[x]) - f32(before[x])) * f32(1 / 3)
        intensity[x], change[x], flicker[x] = f32(now[x]) * f32(1 / 3), difference, abs(difference)


@kernel
def _first_level(
    rgb: NDArray[np.uint8], before: _Sums, now: _Sums, ring: Floats32, row: Floats32, out: Floats32
) -> None:
    """Level 1 of the pixel planes. Level 0 only ever exists as a ring of rows, in the cache."""
    height, ready = len(rgb), 0
    for y in range(out.shape[1]):
        while ready < min(2 * y + 4, height):
            _pixel_row(rgb[ready], before[ready], now[ready], ring, ready % ring.shape[1])
            ready += 1
        for plane in range(_PIXEL_PLANES):
            halve_row(ring[plane], height, y, row, out[plane, y])


@inline
def _motion_energy(correlation: f32) -> f32:
    return np.sqrt(correlation if correlation >= _MOTION_THRESHOLD else f32(0))


@kernel
def _motion(
    now: Floats32, change: Floats32, step: int, forward: Floats32, backward: Floats32
) -> None:
    """Reichardt detectors between the cells of flat planes that are `step` apart.

    now(p) before(q) - before(p) now(q) is written with change = now - before, which does not
    cancel in float32. From q's side the same number has the opposite sign.
    """
    next_now, next_change, next_forward = now[step:], change[step:], forward[step:]
    for i in range(len(next_now)):
        correlation = next_change[i] * now[i] - next_now[i] * change[i]
        next_forward[i], backward[i] = _motion_energy(correlation), _motion_energy(-correlation)


@kernel
def _next_level(
    below: Floats32, row: Floats32, scratch: Floats32, level: Floats32, flat: Floats32
) -> None:
    """Fill all planes of a level. `flat` is the same memory, with each plane as one row."""
    for plane in range(_PIXEL_PLANES):
        halve(below[plane], row, level[plane])
    orientation(level[_INTENSITY], scratch, level[_ORIENTATION:_MOTION])
    right, up, left, down = flat[_MOTION], flat[_MOTION + 1], flat[_MOTION + 2], flat[_MOTION + 3]
    width = level.shape[2]
    for step, forward, backward in ((width, down, up), (1, right, left)):
        _motion(flat[_INTENSITY], flat[_CHANGE], step, forward, backward)
    for start in range(0, len(right), width):  # The ends of two rows are not neighbors.
        right[start] = left[start + width - 1] = 0


@kernel
def _feature_maps(levels: tuple[Floats32, ...], scratch: Floats32, out: Floats32) -> None:
    """Compare centers at levels 2, 3 and 4 with surrounds 3 and 4 levels above."""
    for index in range(len(out)):
        plane, center, gap = _FEATURE_PLANES[index // 6], index % 6 // 2, 3 + index % 2
        darker = f32(not _ORIENTATION <= plane < _MOTION)
        fine, coarse = levels[center][plane], levels[center + gap][plane]
        center_surround(fine, coarse, 1 / (1 << gap), darker, scratch, out[index])


class FeatureExtractor:
    """Turns frames of one size into feature maps, and remembers the last 33 ms of them."""

    def __init__(self, width: int, height: int) -> None:
        shapes = [(math.ceil(height / 2**k), math.ceil(width / 2**k)) for k in range(1, 9)]
        self._first = np.zeros((_PIXEL_PLANES, *shapes[0]), f32)
        self._levels = tuple(np.zeros((_PLANES, *shape), f32) for shape in shapes[1:])
        self._ring = np.zeros((_PIXEL_PLANES, 6, width), f32)
        self._row = np.zeros(width + 2 * MARGIN + 1, f32)
        self._scratch = orientation_scratch(*shapes[1])
        self._grid = shapes[3]
        self._history: deque[tuple[float, _Sums]] = deque(maxlen=_MAX_HISTORY)  # Newest first.
        self._spare = np.zeros((height, width), np.int16)
        self._lag: int | None = None

    def update(self, picture: NDArray[np.uint8], time: float) -> Floats32:
        """The maps of the next frame: 72, or 48 while there is no frame "before" it."""
        before, now = self._before(time), self._spare
        rgb = picture.reshape(len(picture), -1)
        _first_level(
            rgb, now if before is None else before, now, self._ring, self._row, self._first
        )
        below = self._first
        for level in self._levels:
            _next_level(below, self._row, self._scratch, level, level.reshape(_PLANES, -1))
            below = level
        maps = np.empty((N_STATIC_MAPS if before is None else N_MAPS, *self._grid), f32)
        _feature_maps(self._levels, self._scratch, maps.reshape(len(maps), -1))
        history = self._history
        expired = len(history) > 1 and time - history[-2][0] > FRAME_SECONDS
        self._spare = history.pop()[1] if expired else np.empty_like(now)
        history.appendleft((time, now))
        return maps

    def _before(self, time: float) -> _Sums | None:
        """The frame nearest to 33 ms ago, or None if that would precede the clip."""
        ages = [time - then for then, _ in self._history]
        if self._lag is None:
            reach = ages[-1] + (ages[0] + _STAMP_JITTER) / 2 if ages else 0
            if reach < FRAME_SECONDS and len(ages) < _MAX_HISTORY:
                return None
            self._lag = len(ages) - 1
        # When two frames are about equally near, rounded stamps must not make us alternate.
        misses = [abs(age - FRAME_SECONDS) for age in ages]
        if self._lag >= len(ages) or misses[self._lag] > min(misses) + _STAMP_JITTER:
            self._lag = misses.index(min(misses))
        return self._history[self._lag][1]
