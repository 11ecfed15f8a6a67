"""`GammaCascade` for the feature maps and their neighborhoods, fused into one kernel.

Arrays have the maps as their last axis, so that moving a cell's beliefs is one run of memory.
"""

import numpy as np

from surprisecli.arrays import Floats32, Floats64
from surprisecli.beliefs.gamma import FORGETTING
from surprisecli.beliefs.gamma_fast import GREATEST_RATIO, LEAST_MEAN, fast_rate_surprise
from surprisecli.jit import inline, kernel, summing_kernel
from surprisecli.models.video.camera import source_of
from surprisecli.models.video.channels import CHANNEL_MAPS, N_MAPS
from surprisecli.models.video.settings import CELL
from surprisecli.vector_math import exp, log

f32 = np.float32

FLOOR = LEAST_MEAN
"""Added to every feature, to keep the shape of a belief away from 0."""

# The product of the stages' surprise would leave float32's range. So each stage is at least
# _NEGLIGIBLE and is multiplied by _BOOST, and a logarithm is taken after every _GROUP stages.
_NEGLIGIBLE, _BOOST, _GROUP = 1e-11, 4e3, 5
_BOUNDS = tuple(maps.start for maps in CHANNEL_MAPS.values()) + (N_MAPS,)  # noqa: RUF005


@kernel
def to_rates(features: Floats32, gains: Floats32, first: int, out: Floats32) -> None:
    """Make (maps, cells) features the rates of the maps from `first` on, in (cells, 72)."""
    for cell in range(0, features.shape[1], 4):
        for index in range(0, len(features), 6):
            for i in range(cell, min(cell + 4, features.shape[1])):
                for k in range(6):
                    rate = features[index + k, i] * gains[first + index + k] + f32(FLOOR)
                    out[i, np.uint64(first + index + k)] = min(rate, f32(FLOOR * GREATEST_RATIO))


@kernel
def follow_camera(
    means: Floats32, rates: Floats32, motion: Floats64, bounds: Floats64, out: Floats32
) -> None:
    """Move (rows, stages, columns, 72) beliefs with the scene. What comes into view is believed."""
    rows, stages, columns, _ = means.shape
    for row in range(rows):
        for column in range(columns):
            u, v, unseen = source_of(column, row, columns, rows, motion, bounds, CELL)
            left, top = min(int(u), columns - 2), min(int(v), rows - 2)
            right, lower, seen, now = (
                u - f32(left),
                v - f32(top),
                f32(1) - unseen,
                rates[row, column],
            )
            for stage in range(stages):
                a, b = means[top, stage, left], means[top, stage, left + 1]
                c, d = means[top + 1, stage, left], means[top + 1, stage, left + 1]
                moved = out[row, stage, column]
                for k in range(N_MAPS):
                    above, below = a[k] + right * (b[k] - a[k]), c[k] + right * (d[k] - c[k])
                    moved[k] = now[k] + seen * (above + lower * (below - above) - now[k])


@inline
def _observe(means: Floats32, x: Floats32, target: Floats32, rate: f32, surprise: Floats32) -> None:
    """Find how x would surprise each mean, and then move the mean toward its target."""
    for i in range(len(means)):
        mean = means[i]
        surprise[i] = fast_rate_surprise(mean, x[i], f32(FORGETTING))
        means[i] = mean + rate * (target[i] - mean)


@summing_kernel
def _add_by_channel(values: Floats32, out: Floats32) -> None:
    """Add a row of (columns * 72) values to (columns, channels)."""
    for column in range(len(out)):
        cell = values[column * N_MAPS :]
        for channel in range(len(_BOUNDS) - 1):
            total = f32(0)
            for k in range(
                np.uint64(_BOUNDS[channel]), np.uint64(_BOUNDS[channel + 1]), np.uint64(6)
            ):
                six = cell[k:]
                total += (six[0] + six[1]) + (six[2] + six[3]) + (six[4] + six[5])
            out[column, channel] += total


@kernel
def update_cascade(
    rates: Floats32,
    around: Floats32,
    means: Floats32,
    around_means: Floats32,
    learning: Floats32,
    spatial_weight: f32,
    sums: Floats32,
) -> None:
    """Pass one frame through the beliefs.

    `rates` and their neighborhood averages `around` are (rows, columns * 72), and `means` is
    (rows, stages, columns * 72). Each stage moves by its share in `learning`.

    With `around_means` of the same shape as `means`, each stage measures what the stage before
    hands it, as in the paper. If it has no rows, every stage measures the present rate, and
    spatial surprise is the excess over the present neighborhood.

    `sums` is (1 or 3, rows, columns, channels). It gains each map's geometric mean of
    (ST + spatial_weight SS)^(1/3) over the stages, and if it has room, every ST and every SS.
    """
    rows, stages, size = means.shape
    scratch = np.empty((4, size), f32)
    product, logs, temporal, spatial = scratch[0], scratch[1], scratch[2], scratch[3]
    present = len(around_means) == 0
    least = f32(stages * np.log(_NEGLIGIBLE * _BOOST) + np.log(2))  # Up to here, it counts as 0.
    for row in range(rows):
        x = target = rates[row]
        target_around = around[row]
        for i in range(size):
            product[i], logs[i] = 1, 0
        for i in range(size if present else 0):
            spatial[i] = fast_rate_surprise(
                target_around[i], max(x[i], target_around[i]), f32(FORGETTING)
            )
        for stage in range(stages):
            _observe(means[row, stage], x, target, learning[stage], temporal)
            target = means[row, stage]
            if not present:
                _observe(around_means[row, stage], x, target_around, learning[stage], spatial)
                x, target_around = target, around_means[row, stage]
            for i in range(size):
                both = temporal[i] + spatial_weight * spatial[i] + f32(_NEGLIGIBLE)
                product[i] *= both * f32(_BOOST)
            for part in range(1, len(sums)):
                _add_by_channel(scratch[1 + part], sums[part, row])
            for i in range(size if stage % _GROUP == _GROUP - 1 or stage == stages - 1 else 0):
                logs[i], product[i] = logs[i] + log(product[i]), 1
        for i in range(size):
            root = exp(logs[i] * f32(1 / (3 * stages))) * f32(_BOOST ** (-1 / 3))
            logs[i] = root if logs[i] > least else f32(0)
        _add_by_channel(logs, sums[0, row])
