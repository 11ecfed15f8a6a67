"""Local histograms of a feature, and the measures that compare them.

A histogram for every pixel is a stack of planes, float32 (bins, ...). `soft_bins` gives each
pixel's own histogram. Averaging the planes over a window gives the histogram of that window, so a
linear filter does the counting for all positions at once.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.arrays import Floats32, Floats64
from surprisecli.errors import InputError
from surprisecli.jit import inline, kernel
from surprisecli.vector_math import exp, log

f32 = np.float32

FLOOR = 1e-3
"""Added to every bin before a divergence, which would be infinite where a bin is empty."""

_BLOCK = 1024  # Pixels whose running sums stay in the fastest cache while all bins pass by.
_SMALLEST_POWER = -30.0  # Keeps the far bins clear of subnormal numbers, which are slow.


def soft_bins(
    feature: NDArray[np.number], *, bins: int, sigma: float, low: float, high: float
) -> Floats32:
    """Spread each value over the bins by a Gaussian, `sigma` bins wide, with a sum of 1.

    The first bin is centered on `low` and the last on `high`; values beyond them count as those.
    The result has the shape (bins, *feature.shape).
    """
    values = np.ascontiguousarray(feature, dtype=f32).reshape(-1)
    planes = np.empty((bins, values.size), f32)
    _soft_bins(values, f32(low), f32((bins - 1) / (high - low)), f32(-0.5 / sigma**2), planes)
    return planes.reshape(bins, *feature.shape)


def histogram_kl(prior: ArrayLike, posterior: ArrayLike, *, axis: int = -1) -> Floats64:
    """The surprise of a histogram belief: KL(prior || posterior), in nats.

    This is Eq. 1 of Gkioulekas et al. (2010), the sum of p ln(p / q) over the bins along `axis`.
    The histograms may be counts or shares. The result is infinite if only the posterior has an
    empty bin, so add a little to every bin first.
    """
    p, q = (np.asarray(counts, np.float64) for counts in (prior, posterior))
    if not all((counts >= 0).all() and (counts.sum(axis) > 0).all() for counts in (p, q)):
        raise InputError("a histogram is empty, negative or NaN; give counts of 0 or more")
    p, q = p / p.sum(axis, keepdims=True), q / q.sum(axis, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(p > 0, p * np.log(p / q), 0).sum(axis)


def entropy(planes: Floats32) -> Floats32:
    """The Shannon entropy of each pixel's histogram, in nats."""
    result = np.zeros(planes.shape[1:], f32)
    _entropy(np.ascontiguousarray(planes, f32).reshape(len(planes), -1), result.reshape(-1))
    return result


@inline
def kl_term(prior: f32, posterior: f32) -> f32:
    """One bin's share of `histogram_kl`, for kernels; both arguments must be above 0.

    The added `posterior - prior` sums to 0 over the bins. It makes every term positive, so
    rounding in the histograms' sums cannot pass for surprise.
    """
    return prior * log(prior / posterior) + (posterior - prior)


@kernel
def _soft_bins(values: Floats32, low: f32, scale: f32, spread: f32, planes: Floats32) -> None:
    bins = planes.shape[0]
    position = np.empty(_BLOCK, np.float32)
    total = np.empty(_BLOCK, np.float32)
    for start in range(0, values.size, _BLOCK):
        block = values[start : start + _BLOCK]
        for i in range(block.size):
            position[i] = min(max((block[i] - low) * scale, f32(0)), f32(bins - 1))
            total[i] = 0
        for k in range(bins):
            plane = planes[k, start : start + _BLOCK]
            for i in range(block.size):
                distance = position[i] - f32(k)
                plane[i] = exp(max(spread * distance * distance, f32(_SMALLEST_POWER)))
                total[i] += plane[i]
        for i in range(block.size):
            total[i] = f32(1) / total[i]
        for k in range(bins):
            plane = planes[k, start : start + _BLOCK]
            for i in range(block.size):
                plane[i] *= total[i]


@kernel
def _entropy(planes: Floats32, result: Floats32) -> None:
    for start in range(0, result.size, _BLOCK):
        total = result[start : start + _BLOCK]
        for k in range(planes.shape[0]):
            p = planes[k, start : start + _BLOCK]
            for i in range(total.size):
                total[i] -= p[i] * log(max(p[i], f32(1e-20)))
