"""How well a quality measure agrees with people's opinion scores."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from surprisecli.arrays import Floats64

RESAMPLES = 1000
MIN_PAIRS = 6
"""A curve of five parameters passes through any fewer."""

_MIN_GROUPS = 5  # With fewer references than this, single pairs are resampled.
_BLOCK = 1 << 20  # Numbers in one array of resamples.


class Estimate(NamedTuple):
    """A figure with its 95% interval. All are NaN where the data cannot give one."""

    value: float
    low: float
    high: float


class Logistic(NamedTuple):
    """b1 (1/2 - 1 / (1 + exp(b2 (x - b3)))) + b4 x + b5 (Sheikh, Sabir and Bovik, 2006)."""

    b1: float
    b2: float
    b3: float
    b4: float
    b5: float

    def __call__(self, x: Floats64) -> Floats64:
        return self.b1 / 2 * np.tanh(self.b2 / 2 * (x - self.b3)) + self.b4 * x + self.b5


def fit_logistic(x: Floats64, y: Floats64) -> Logistic:
    """The least-squares curve. Neither `x` nor `y` may be constant.

    Given the step's steepness and place, the other three parameters are a linear fit. Those two are
    searched on ever finer grids, so no starting guess can lead to a poor local minimum.
    """
    z = (x - x.mean()) / x.std()

    def off_line(values: Floats64) -> Floats64:
        """What a straight line in x leaves unexplained."""
        centered = values - values.mean(axis=-1, keepdims=True)
        return centered - (centered @ z / len(z))[..., None] * z

    rest = off_line(y)
    limits = np.array([np.log([0.2, 30]), [z.min() - 2, z.max() + 2]])
    box = limits
    for count in (33, *[9] * 8):
        powers, places = np.linspace(box[:, 0], box[:, 1], count).T
        explained = np.empty((count, count))
        for row, power in zip(explained, powers, strict=True):
            steps = off_line(np.tanh(np.exp(power) / 2 * (z - places[:, None])))
            row[:] = (steps @ rest) ** 2 / ((steps * steps).sum(axis=1) + 1e-12)
        i, j = divmod(int(explained.argmax()), count)
        best = np.array([[powers[i]], [places[j]]])
        box = np.clip(best + np.diff(box) / (count - 1) * [-2, 2], limits[:, :1], limits[:, 1:])
    steepness, place = np.exp(powers[i]), places[j]
    terms = np.column_stack([np.tanh(steepness / 2 * (z - place)) / 2, z, np.ones_like(z)])
    height, slope, offset = np.linalg.lstsq(terms, y)[0]
    slope /= x.std()
    center = x.mean() + place * x.std()
    return Logistic(height, steepness / x.std(), center, slope, offset - slope * x.mean())


def agreement(
    measures: Mapping[str, ArrayLike],
    opinions: ArrayLike,
    references: ArrayLike,
    *,
    higher_is_better: bool,
    seed: int = 0,
) -> dict[str, dict[str, Estimate]]:
    """`pearson` and `rmse` after a logistic fit, and `spearman`, for each measure of quality.

    Spearman's sign is positive for agreement. Given two measures, `gain` has the second's figures
    minus the first's. Intervals come from resampling `references`, a label for each pair, since
    copies of one picture are not independent; the curve is held fixed.
    """
    y = np.asarray(opinions, np.float64) * (1 if higher_is_better else -1)
    draws = {}
    for name, values in measures.items():
        x = np.asarray(values, np.float64)
        if len(y) < MIN_PAIRS or np.ptp(x) == 0 or np.ptp(y) == 0:
            draws[name] = np.full((3, 2), np.nan)
            continue
        fitted = fit_logistic(x, y)(x)
        blocks = [_figures(x, fitted, y, shares) for shares in _resamples(references, seed)]
        draws[name] = np.hstack(blocks)
    if len(draws) == 2:
        first, second = draws.values()
        draws["gain"] = second - first if first.shape == second.shape else np.full((3, 2), np.nan)
    return {
        name: dict(zip(("pearson", "rmse", "spearman"), map(_estimate, rows), strict=True))
        for name, rows in draws.items()
    }


def _resamples(references: ArrayLike, seed: int) -> Iterator[Floats64]:
    """Rows of each pair's share in a sample: first the data as it is, then the resamples."""
    groups = np.unique(np.asarray(references), return_inverse=True)[1]
    if groups.max() + 1 < _MIN_GROUPS:
        groups = np.arange(len(groups))
    count, random = groups.max() + 1, np.random.default_rng(seed)
    yield np.full((1, len(groups)), 1 / len(groups))
    step = max(1, _BLOCK // len(groups))
    for done in range(0, RESAMPLES, step):
        drawn = random.multinomial(count, np.full(count, 1 / count), min(step, RESAMPLES - done))
        copies = drawn[:, groups]
        yield copies / copies.sum(axis=1, keepdims=True)


def _figures(x: Floats64, fitted: Floats64, y: Floats64, shares: Floats64) -> Floats64:
    rmse = np.sqrt(shares @ (fitted - y) ** 2)
    spearman = _correlation(_ranks(x, shares), _ranks(y, shares), shares)
    return np.array([_correlation(fitted, y, shares), rmse, spearman])


def _ranks(values: Floats64, shares: Floats64) -> Floats64:
    """The share of each sample that lies below each value, with ties counting half."""
    order = np.argsort(values)
    _, starts, levels = np.unique(values[order], return_index=True, return_inverse=True)
    tied = np.add.reduceat(shares[:, order], starts, axis=1)
    return (tied.cumsum(axis=1) - tied / 2)[:, levels[np.argsort(order)]]


def _correlation(a: Floats64, b: Floats64, shares: Floats64) -> Floats64:
    a, b = (v - (v * shares).sum(axis=1, keepdims=True) for v in (a, b))
    ab, aa, bb = ((u * v * shares).sum(axis=1) for u, v in ((a, b), (a, a), (b, b)))
    with np.errstate(invalid="ignore"):  # A resample may hold a single value.
        return ab / np.sqrt(aa * bb)


def _estimate(draws: Floats64) -> Estimate:
    resampled = draws[1:][np.isfinite(draws[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
    return Estimate(float(draws[0]), float(low), float(high))
