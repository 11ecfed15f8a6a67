"""From maps of saliency to circles: peaks over scale, then the strongest that overlap little."""

import math

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.jit import inline, kernel
from surprisecli.vector_math import log

f32 = np.float32

MAX_OVERLAP = 0.45
"""A circle is dropped if its intersection over union with a stronger one is above this."""
_CELL = 32  # The side in pixels of the squares under which kept circles are filed.


def scale_peaks(
    finer: Floats32, level: Floats32, coarser: Floats32, *, crests: Floats32, least: float
) -> Floats32:
    """Points of `level` above `least` and both neighbors in scale, where `crests` peaks in x or y.

    Rows are x, y, the offset in levels and the value, each refined by a parabola.
    """
    rows = np.empty((level.size, 4), f32)  # The system backs only the part that gets written.
    return rows[: _scale_peaks(finer, level, coarser, crests, f32(least), rows)].copy()


def suppress(circles: Floats32, order: NDArray[np.intp], *, count: int) -> NDArray[np.intp]:
    """The first `count` indices of `order` whose circles overlap no earlier kept one much.

    Circles are rows that begin with x, y and radius. Those in `order` have no x or y below 0.
    """
    columns, rows = (int(circles[:, axis].max(initial=0)) // _CELL + 1 for axis in (0, 1))
    kept = np.empty(min(count, len(order)), np.intp)
    return kept[: _suppress(circles, order, np.full((rows, columns), -1), kept)]


@inline
def _vertex(before: f32, middle: f32, after: f32) -> tuple[f32, f32]:
    """How far along the top of a parabola through the logarithms is, and how much higher."""
    tiny = f32(1e-6) * middle
    rise, fall = log(middle / max(before, tiny)), log(middle / max(after, tiny))
    if rise + fall <= 0:
        return f32(0), f32(0)
    offset = min(max(f32(0.5) * (rise - fall) / (rise + fall), f32(-0.5)), f32(0.5))
    return offset, f32(0.25) * (rise - fall) * offset


@kernel
def _scale_peaks(
    finer: Floats32,
    level: Floats32,
    coarser: Floats32,
    crests: Floats32,
    least: f32,
    rows: Floats32,
) -> int:
    height, width = level.shape
    wanted = np.empty(width - 2, np.bool_)
    found = 0
    for y in range(1, height - 1):
        lower, values, upper = finer[y], level[y], coarser[y]
        above, here, below = crests[y - 1], crests[y], crests[y + 1]
        for i in range(width - 2):  # Without branches, this test runs on vectors.
            in_scale = (values[i + 1] > max(lower[i + 1], least)) & (values[i + 1] >= upper[i + 1])
            in_x = here[i + 1] >= max(here[i], here[i + 2])
            in_y = here[i + 1] >= max(above[i + 1], below[i + 1])
            wanted[i] = in_scale & (in_x | in_y)
        for x in range(1, width - 1):
            if wanted[x - 1]:
                offset, gain = _vertex(lower[x], values[x], upper[x])
                rows[found, 0] = x + _vertex(here[x - 1], here[x], here[x + 1])[0]
                rows[found, 1] = y + _vertex(above[x], here[x], below[x])[0]
                rows[found, 2] = offset
                rows[found, 3] = values[x] * (1 + gain)
                found += 1
    return found


@inline
def _overlap(distance: float, small: float, large: float) -> float:
    """Intersection over union of two circles that meet."""
    if distance <= large - small:
        return (small / large) ** 2
    shared = 0.0
    for own, other in ((small, large), (large, small)):
        cosine = (distance**2 + own**2 - other**2) / (2 * distance * own)
        cosine = min(max(cosine, -1.0), 1.0)
        shared += own**2 * (math.acos(cosine) - cosine * math.sqrt(1 - cosine**2))
    return shared / (math.pi * (small**2 + large**2) - shared)


@inline
def _clashes(circles: Floats32, first: int, second: int) -> bool:
    small = np.float64(min(circles[first, 2], circles[second, 2]))
    large = np.float64(max(circles[first, 2], circles[second, 2]))
    dx, dy = circles[first, 0] - circles[second, 0], circles[first, 1] - circles[second, 1]
    # An overlap above a third puts the smaller circle's center inside the larger one.
    if dx * dx + dy * dy >= large * large or small * small <= MAX_OVERLAP * large * large:
        return False
    return _overlap(math.sqrt(dx * dx + dy * dy), small, large) > MAX_OVERLAP


@kernel
def _suppress(
    circles: Floats32, order: NDArray[np.intp], latest: NDArray[np.intp], kept: NDArray[np.intp]
) -> int:
    """`latest` and `earlier` chain the kept circles of each cell, so only near ones are tried."""
    earlier = np.empty(len(kept), np.intp)
    rows, columns = latest.shape
    found = 0
    for index in order:
        if found == len(kept):
            break
        x, y = circles[index, 0] / _CELL, circles[index, 1] / _CELL
        reach = circles[index, 2] / math.sqrt(MAX_OVERLAP) / _CELL
        free = True
        for row in range(max(int(y - reach), 0), min(int(y + reach) + 1, rows)):
            for column in range(max(int(x - reach), 0), min(int(x + reach) + 1, columns)):
                rank = latest[row, column]
                while free and rank >= 0:
                    free = not _clashes(circles, index, kept[rank])
                    rank = earlier[rank]
        if free:
            kept[found], earlier[found] = index, latest[int(y), int(x)]
            latest[int(y), int(x)] = found
            found += 1
    return found
