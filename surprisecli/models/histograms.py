"""Local histograms of a feature, and the measures that compare them.

A histogram for every pixel is a stack of planes, float32 (bins, ...). `soft_bins` gives each
pixel's own histogram. Averaging the planes over a window gives the histogram of that window, so a
linear filter does the counting for all positions at once.
"""

import numpy as np
from numpy.typing import NDArray

from surprisecli.jit import inline, kernel
from surprisecli.models.vector_math import exp, log

Planes = NDArray[np.float32]
f32 = np.float32

FLOOR = 1e-3
"""Added to every bin before a divergence, which would be infinite where a bin is empty."""

_BLOCK = 1024  # Pixels whose running sums stay in the fastest cache while all bins pass by.
_SMALLEST_POWER = -30.0  # Keeps the far bins clear of subnormal numbers, which are slow.


def soft_bins(
    feature: NDArray[np.number], *, bins: int, sigma: float, low: float, high: float
) -> Planes:
    """Spread each value over the bins by a Gaussian, `sigma` bins wide, with a sum of 1.

    The first bin is centered on `low` and the last on `high`; values beyond them count as those.
    The result has the shape (bins, *feature.shape).
    """
    values = np.ascontiguousarray(feature, dtype=f32).reshape(-1)
    planes = np.empty((bins, values.size), f32)
    _soft_bins(values, f32(low), f32((bins - 1) / (high - low)), f32(-0.5 / sigma**2), planes)
    return planes.reshape(bins, *feature.shape)


def kl_divergence(prior: Planes, posterior: Planes, *, floor: float = FLOOR) -> Planes:
    """KL(prior || posterior) at each pixel, in nats: the surprise of Gkioulekas et al., Eq. 1.

    Each histogram must sum to 1. It gets `floor` added to every bin and is normalized again.
    """
    result = np.zeros(prior.shape[1:], f32)
    _kl_divergence(*_paired(prior, posterior), f32(floor), result.reshape(-1))
    return result


def l1_distance(first: Planes, second: Planes) -> Planes:
    """The sum over bins of abs(first - second) at each pixel, between 0 and 2."""
    result = np.zeros(first.shape[1:], f32)
    _l1_distance(*_paired(first, second), result.reshape(-1))
    return result


def entropy(planes: Planes) -> Planes:
    """The Shannon entropy of each pixel's histogram, in nats."""
    result = np.zeros(planes.shape[1:], f32)
    _entropy(_flat(planes), result.reshape(-1))
    return result


@inline
def kl_term(prior: f32, posterior: f32) -> f32:
    """One bin's share of a divergence, for kernels; both arguments must be above 0.

    The added `posterior - prior` sums to 0 over the bins. It makes every term positive, so
    rounding in the histograms' sums cannot pass for surprise.
    """
    return prior * log(prior / posterior) + (posterior - prior)


def _flat(planes: Planes) -> Planes:
    return np.ascontiguousarray(planes, dtype=f32).reshape(len(planes), -1)


def _paired(first: Planes, second: Planes) -> tuple[Planes, Planes]:
    if first.shape != second.shape:
        raise ValueError(f"histograms of shapes {first.shape} and {second.shape} do not pair up")
    return _flat(first), _flat(second)


@kernel
def _soft_bins(values: Planes, low: f32, scale: f32, spread: f32, planes: Planes) -> None:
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
def _kl_divergence(prior: Planes, posterior: Planes, floor: f32, result: Planes) -> None:
    bins = prior.shape[0]
    scale = f32(1) / (f32(1) + f32(bins) * floor)
    for start in range(0, result.size, _BLOCK):
        total = result[start : start + _BLOCK]
        for k in range(bins):
            p, q = prior[k, start : start + _BLOCK], posterior[k, start : start + _BLOCK]
            for i in range(total.size):
                total[i] += kl_term(p[i] + floor, q[i] + floor)
        for i in range(total.size):
            total[i] = max(total[i] * scale, f32(0))


@kernel
def _l1_distance(first: Planes, second: Planes, result: Planes) -> None:
    for start in range(0, result.size, _BLOCK):
        total = result[start : start + _BLOCK]
        for k in range(first.shape[0]):
            p, q = first[k, start : start + _BLOCK], second[k, start : start + _BLOCK]
            for i in range(total.size):
                total[i] += abs(p[i] - q[i])


@kernel
def _entropy(planes: Planes, result: Planes) -> None:
    for start in range(0, result.size, _BLOCK):
        total = result[start : start + _BLOCK]
        for k in range(planes.shape[0]):
            p = planes[k, start : start + _BLOCK]
            for i in range(total.size):
                total[i] -= p[i] * log(max(p[i], f32(1e-20)))
