"""The 42 feature maps that one frame gives by itself: intensity, color and orientation."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Picture
from surprisecli.jit import inline, kernel
from surprisecli.models.video.orientation import orientation, orientation_scratch
from surprisecli.models.video.pyramid import RING, Pyramid, halve, halve_row

f32 = np.float32
Sums = NDArray[np.int16]
"""R + G + B of each pixel."""

# The planes of a pyramid level. The first three come from pixels, the others from each level.
_INTENSITY, _RED_GREEN, _BLUE_YELLOW, _ORIENTATION = range(4)
_SIGNS = np.array([1, 1, 1, 0, 0, 0, 0], f32)  # Orientation counts only where the center has more.
_DARK = f32(3 * 25.5)  # No color where R + G + B is less.


@inline
def _pixel_row(rgb: Picture, sums: Sums, ring: Floats32, y: int) -> None:
    """One row of intensity and the two color opponents."""
    intensity, red_green, blue_yellow = (
        ring[_INTENSITY, y],
        ring[_RED_GREEN, y],
        ring[_BLUE_YELLOW, y],
    )
    zero, half = f32(0), f32(0.5)
    for x in range(len(sums)):
        r, g, b = f32(rgb[3 * x]), f32(rgb[3 * x + 1]), f32(rgb[3 * x + 2])
        total = r + g + b
        scale = f32(255) / total if total >= _DARK else zero
        red, green = max(r - half * (g + b), zero), max(g - half * (r + b), zero)
        blue, yellow = max(b - half * (r + g), zero), max(min(r, g) - b, zero)
        red_green[x], blue_yellow[x] = scale * (red - green), scale * (blue - yellow)
        sums[x] = np.int16(total)
    for x in range(len(sums)):
        intensity[x] = f32(sums[x]) * f32(1 / 3)


@kernel
def _first_level(rgb: Picture, sums: Sums, ring: Floats32, row: Floats32, out: Floats32) -> None:
    """Level 1 of the pixel planes. Level 0 only ever exists as a ring of rows, in the cache."""
    height, ready = len(rgb), 0
    for y in range(out.shape[1]):
        while ready < min(2 * y + 4, height):
            _pixel_row(rgb[ready], sums[ready], ring, ready % RING)
            ready += 1
        for plane in range(len(out)):
            halve_row(ring[plane], height, y, row, out[plane, y])


@kernel
def _fill(below: Floats32, row: Floats32, scratch: Floats32, levels: tuple[Floats32, ...]) -> None:
    for level in levels:
        for plane in range(_ORIENTATION):
            halve(below[plane], row, level[plane])
        orientation(level[_INTENSITY], scratch, level[_ORIENTATION:])
        below = level


class StaticFeatures:
    """Turns frames of one (width, height) into feature maps."""

    def __init__(self, size: tuple[int, int]) -> None:
        width, height = size
        self._pyramid = Pyramid(len(_SIGNS), size)
        self._first = np.zeros((_ORIENTATION, height // 2, width // 2), f32)
        self._ring = np.zeros((_ORIENTATION, RING, width), f32)
        self._scratch = orientation_scratch(height // 4, width // 4)
        self.intensity = tuple(level[_INTENSITY] for level in self._pyramid.levels)
        """The latest frame's intensity at levels 2 to 8. The next frame overwrites it."""
        self.sums: Sums = np.zeros((height, width), np.int16)
        """The same at level 0, three times as large."""

    def update(self, picture: Picture) -> Floats32:
        """The maps of the next RGB frame, as (42, rows, columns)."""
        row = self._pyramid.row
        _first_level(picture.reshape(len(picture), -1), self.sums, self._ring, row, self._first)
        _fill(self._first, row, self._scratch, self._pyramid.levels)
        return self._pyramid.feature_maps(_SIGNS)
