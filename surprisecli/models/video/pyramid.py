"""Gaussian pyramids whose levels all share the picture's center.

A level has half the cells of the one below, rounded up, twice as far apart. Keeping the center
fixed is what makes a mirrored clip give the mirrored map. Beyond the edge, the edge repeats.
"""

import math

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.jit import inline, kernel

f32 = np.float32

RING = 6
"""The rows of a level that `halve_row` needs at a time."""
_MARGIN = 2  # Its scratch row is this much longer than its source's, at each end.


@inline
def _binomial(odd: bool, a: f32, b: f32, c: f32, d: f32, e: f32, f: f32) -> f32:
    """The filter 1 4 6 4 1: at c if the length is odd, otherwise midway between c and d."""
    if odd:
        return (a + e + f32(4) * (b + d) + f32(6) * c) * f32(1 / 16)
    return (a + f + f32(5) * (b + e) + f32(10) * (c + d)) * f32(1 / 32)


@inline
def halve_row(source: Floats32, height: int, y: int, scratch: Floats32, out: Floats32) -> None:
    """Make row y of the next level. `source` may be a ring of the latest rows of `height`."""
    ring, width = source.shape
    last = height - 1
    a, b = source[max(2 * y - 2, 0) % ring], source[max(2 * y - 1, 0) % ring]
    c, d = source[2 * y % ring], source[min(2 * y + 1, last) % ring]
    e, f = source[min(2 * y + 2, last) % ring], source[min(2 * y + 3, last) % ring]
    s = scratch
    for x in range(width):
        s[x + _MARGIN] = _binomial(height % 2 == 1, a[x], b[x], c[x], d[x], e[x], f[x])
    s[0] = s[1] = s[_MARGIN]
    s[width + _MARGIN] = s[width + _MARGIN + 1] = s[width + 1]
    for x in range(len(out)):
        i = 2 * x
        out[x] = _binomial(width % 2 == 1, s[i], s[i + 1], s[i + 2], s[i + 3], s[i + 4], s[i + 5])


@kernel
def halve(source: Floats32, scratch: Floats32, out: Floats32) -> None:
    """Make the next level of one plane."""
    for y in range(len(out)):
        halve_row(source, len(source), y, scratch, out[y])


@inline
def _between(i: int, fine: int, coarse: int, step: float) -> tuple[int, int, f32]:
    """The two coarse cells around fine cell i, and the weight of the second."""
    place = min(max((i - (fine - 1) / 2) * step + (coarse - 1) / 2, 0.0), coarse - 1.0)
    first = int(place)
    return first, min(first + 1, coarse - 1), f32(place - first)


@kernel
def center_surround(
    center: Floats32, surround: Floats32, step: float, darker: f32, scratch: Floats32, out: Floats32
) -> None:
    """The difference of two levels, averaged down to the flat grid `out`.

    `step` is the ratio of their cell spacings. Where the center is the smaller, the difference
    counts `darker` times: 1 gives the absolute value and 0 cuts it off.
    """
    height, width = center.shape
    rows, columns = surround.shape
    pool = round((center.size / len(out)) ** 0.5)
    wide, sums = scratch[0], scratch[1]
    for x in range(width):
        left, right, share = _between(x, width, columns, step)
        for y in range(np.uint64(rows)):
            near, far = surround[y, np.uint64(left)], surround[y, np.uint64(right)]
            wide[y * np.uint64(width) + np.uint64(x)] = near + share * (far - near)
    count = len(out) * pool
    for i in range(count):
        sums[i] = 0
    for y in range(height):
        top, bottom, share = _between(y, height, rows, step)
        above, below = wide[top * width :], wide[bottom * width :]
        row, total = center[y], sums[y // pool * width :]
        for x in range(width):
            difference = row[x] - (above[x] + share * (below[x] - above[x]))
            total[x] += max(difference, -darker * difference)
    if pool == 4:
        for i in range(len(out)):
            out[i] = (sums[4 * i] + sums[4 * i + 1] + sums[4 * i + 2] + sums[4 * i + 3]) / f32(16)
    elif pool == 2:
        for i in range(len(out)):
            out[i] = (sums[2 * i] + sums[2 * i + 1]) / f32(4)
    else:
        for i in range(len(out)):
            out[i] = sums[i]


@kernel
def _feature_maps(
    levels: tuple[Floats32, ...], signs: Floats32, scratch: Floats32, out: Floats32
) -> None:
    for index in range(len(out)):
        plane, center, gap = index // 6, index % 6 // 2, 3 + index % 2
        fine, coarse = levels[center][plane], levels[center + gap][plane]
        center_surround(fine, coarse, 1 / (1 << gap), signs[plane], scratch, out[index])


class Pyramid:
    """Room for levels 2 to 8 of several planes, for frames of one (width, height)."""

    def __init__(self, planes: int, size: tuple[int, int]) -> None:
        shapes = [[math.ceil(side / 2**level) for side in size[::-1]] for level in range(2, 9)]
        self.levels = tuple(np.zeros((planes, *shape), f32) for shape in shapes)
        self.row = np.zeros(size[0] + 2 * _MARGIN + 1, f32)
        """Working memory for `halve`."""
        self._scratch = np.zeros((2, math.prod(shapes[0])), f32)

    def feature_maps(self, signs: Floats32) -> Floats32:
        """Six maps for each of the first planes: centers at levels 2, 3 and 4, each against the
        surrounds 3 and 4 levels above. `signs` has `center_surround`'s `darker` for each plane."""
        maps = np.empty((6 * len(signs), *self.levels[2].shape[1:]), f32)
        _feature_maps(self.levels, signs, self._scratch, maps.reshape(len(maps), -1))
        return maps
