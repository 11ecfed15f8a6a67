"""Reading a map at points and in discs. A map covers the picture in equal cells."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.jit import kernel, summing_kernel

Places = NDArray[np.float32]
"""Rows of (x, y), as shares of the picture's width and height."""

DISC_GRID = 128
"""Discs are found in at most this many blocks a side, each the maximum of its cells."""

f32, u64 = np.float32, np.uint64


@kernel
def bilinear(grid: Floats32, places: Places) -> NDArray[np.float32]:
    """The map between its cells' centers. Equal cells give exactly their value, so ties hold."""
    rows, columns = grid.shape
    values = np.empty(len(places), f32)
    for i in range(len(places)):
        x = min(max(places[i, 0] * f32(columns) - f32(0.5), f32(0)), f32(columns - 1))
        y = min(max(places[i, 1] * f32(rows) - f32(0.5), f32(0)), f32(rows - 1))
        left, top = np.uint32(x), np.uint32(y)
        right, bottom = np.uint32(min(left + 1, columns - 1)), np.uint32(min(top + 1, rows - 1))
        across, down = x - f32(left), y - f32(top)
        upper = grid[top, left] + across * (grid[top, right] - grid[top, left])
        lower = grid[bottom, left] + across * (grid[bottom, right] - grid[bottom, left])
        values[i] = upper + down * (lower - upper)
    return values


@summing_kernel
def mean_and_deviation(values: NDArray[np.float32]) -> tuple[float, float]:
    """The mean and the population standard deviation, in double precision."""
    total, squares = 0.0, 0.0
    for i in range(len(values)):
        total += values[i]
    mean = total / len(values)
    for i in range(len(values)):
        squares += (values[i] - mean) * (values[i] - mean)
    return mean, np.sqrt(squares / len(values))


def disc_peaks(grid: Floats32, radius_x: float, radius_y: float) -> Floats32:
    """The map's maximum in a disc around each cell. The radii are shares of width and height."""
    for _ in range(2 if max(grid.shape) > DISC_GRID else 0):
        grid = np.ascontiguousarray(_pool_rows(grid, min(len(grid), DISC_GRID)).T)
    return _dilate(grid, radius_x * grid.shape[1], radius_y * grid.shape[0])


@kernel
def _pool_rows(grid: Floats32, count: int) -> Floats32:
    pooled = np.empty((count, grid.shape[1]), f32)
    last = -1
    for y in range(len(grid)):
        block = (2 * y + 1) * count // (2 * len(grid))
        line, into = grid[y], pooled[block]
        so_far = into if block == last else line
        for x in range(len(line)):
            into[x] = line[x] if line[x] > so_far[x] else so_far[x]
        last = block
    return pooled


@kernel
def _dilate(grid: Floats32, radius_x: float, radius_y: float) -> Floats32:
    """Go through the disc's rows from the narrowest to the widest, widening a running maximum."""
    rows, columns = grid.shape
    wide, peaks = grid.copy(), grid.copy()
    half = 0
    for dy in range(int(min(radius_y + 1e-9, rows - 1)), -1, -1):
        reach = radius_x * np.sqrt(max(1 - (dy / radius_y) ** 2, 0.0)) + 1e-9
        while half + 1 <= min(reach, columns - 1):
            half += 1
            for y in range(rows):
                for x in range(columns - half):
                    wide[y, x] = max(wide[y, x], grid[y, x + half])
                for x in range(columns - half):
                    wide[y, x + half] = max(wide[y, x + half], grid[y, x])
        for y in range(rows - dy):
            for x in range(columns):
                peaks[y, x] = max(peaks[y, x], wide[y + dy, x])
            for x in range(columns):
                peaks[y + dy, x] = max(peaks[y + dy, x], wide[y, x])
    return peaks


def at_cells(grid: Floats32, places: Places) -> NDArray[np.float32]:
    """The value of the cell that holds each place."""
    sides = np.array(grid.shape[::-1])
    x, y = np.minimum((places * sides).astype(np.int64), sides - 1).T
    return grid[y, x]


@kernel
def count_random(
    bins: NDArray[np.uint8],
    keys: NDArray[np.uint64],
    groups: NDArray[np.int64],
    counts: NDArray[np.int32],
) -> None:
    """For each key and draw, add the bin of a uniformly random cell to `counts[group, draw]`.

    The cell follows from the key alone (by SplitMix64), so all models meet the same random points
    and none has to be stored.
    """
    rows, columns = u64(bins.shape[0]), u64(bins.shape[1])
    for i in range(len(keys)):
        state, histograms = keys[i], counts[groups[i]]
        for draw in range(len(histograms)):
            state += u64(0x9E3779B97F4A7C15)
            bits = (state ^ (state >> u64(30))) * u64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
            bits ^= bits >> u64(31)
            y = ((bits >> u64(32)) * rows) >> u64(32)
            x = ((bits & u64(0xFFFFFFFF)) * columns) >> u64(32)
            histograms[draw, bins[y, x]] += 1


def share_below(values: NDArray[np.float32], controls: NDArray[np.float32]) -> NDArray[np.float64]:
    """For each value, the share of the controls below it, with ties as half. The mean is AUC."""
    controls, order = np.sort(controls), np.argsort(values)  # Rising values are found faster.
    rising, below = values[order], np.empty(len(values))
    below[order] = controls.searchsorted(rising, "left") + controls.searchsorted(rising, "right")
    return below / (2 * len(controls))
