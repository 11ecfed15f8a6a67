"""A scanpath from a map, by winner-take-all with inhibition of return."""

import math

import numpy as np
from numpy.typing import NDArray

INHIBITION = 1 / 7
"""The radius around a fixation that is not visited again, over the root of the picture's area.

At 4:3 this is a sixth of the short side, the focus of attention of Itti, Koch and Niebur (1998).
"""

_FAINTEST = 1e-3  # Of the map's range. Nothing below this draws a fixation.


def winners(
    grid: NDArray[np.float32], size: tuple[int, int], count: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Up to `count` fixations as (x, y), strongest first, and the value of each one's cell.

    `grid` is a map that covers a picture of (width, height) pixels. A flat map gives none.
    """
    cell = np.array(size) / grid.shape[::-1]
    xs, ys = (np.arange(n) * side for n, side in zip(grid.shape[::-1], cell, strict=True))
    radius = max(1.0, INHIBITION * math.sqrt(size[0] * size[1]))
    least = grid.min() + _FAINTEST * np.ptp(grid)
    remaining = grid.copy()
    points: list[tuple[float, float]] = []
    values = []
    while len(points) < count and remaining.max() > least:
        row, column = divmod(int(remaining.argmax()), len(xs))
        points.append((_summit(grid[row], column), _summit(grid[:, column], row)))
        values.append(grid[row, column])
        remaining[(ys[:, None] - ys[row]) ** 2 + (xs - xs[column]) ** 2 <= radius**2] = least
    pixels = (np.reshape(points, (-1, 2)) + 0.5) * cell - 0.5
    return pixels.clip(0, np.array(size) - 1).astype(np.float32), np.array(values, np.float32)


def _summit(line: NDArray[np.float32], index: int) -> float:
    """Where a parabola through a peak and its two neighbors is highest. A slope stays put."""
    if not 0 < index < len(line) - 1:
        return index
    before, after = (float(line[index] - line[index + step]) for step in (-1, 1))
    if min(before, after) < 0 or before + after == 0:
        return index
    return index + (before - after) / (2 * (before + after))
