"""The attention model of Gkioulekas, Evangelopoulos and Maragos (ICIP 2010).

Each feature gives a map of KL(ring || disc) at four scales. Maps with few peaks are amplified,
then all are summed and smoothed.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.beliefs.histograms import FLOOR, soft_bins
from surprisecli.models.still.features import features, grid_size, resample
from surprisecli.models.still.rings import ring_surprise

BINS = 24
BIN_SIGMA = 0.6
SCALE_WEIGHTS = (1.0, 0.5, 0.5, 1.0)
"""From the finest scale, whose disc is 3 cells across, to the coarsest, with 24."""
SMOOTHING = 3.5
"""The sigma of the final blur, in cells."""

_QUIET = 0.005  # Nats. A map whose mean is far below this is not amplified as having few peaks.


class _Group(NamedTuple):
    channel: str
    weight: float
    """Of each of its features."""
    faintest: float
    """A feature that varies by less is rounding noise, and is left out."""
    narrowest: float
    """The least range that the bins cover, so that a slight tint is not stretched into a color."""


_GROUPS = {
    "lightness": _Group("intensity", weight=2, faintest=1, narrowest=10),
    "color": _Group("color", weight=2, faintest=1.5, narrowest=40),
    "texture": _Group("orientation", weight=2, faintest=0.3, narrowest=1),
    "direction": _Group("orientation", weight=1, faintest=0.3, narrowest=1),
}


def spatial_surprise(image: NDArray[np.uint8]) -> tuple[Floats32, dict[str, Floats32]]:
    """The master map and its channels, from 0 to 1, on the grid of `grid_size`.

    The master is the square of the channels' sum, and peaks at 1. A flat picture gives zeros.
    """
    size = grid_size(image.shape[1], image.shape[0])
    sums: dict[str, Floats32] = {}
    for name, members in features(image, size).items():
        group = _GROUPS[name]
        sums[group.channel] = _conspicuity(members, group) + sums.get(group.channel, 0)
    channels = {name: _blur(resample(values, size), SMOOTHING) for name, values in sums.items()}
    total = np.sum(list(channels.values()), axis=0)
    peak = total.max() or np.float32(1)
    return (total / peak) ** 2, {name: channel / peak for name, channel in channels.items()}


def _conspicuity(members: list[Floats32], group: _Group) -> Floats32:
    """The sum over a group's features, on a grid of half their size."""
    rows, columns = members[0].shape
    total = np.zeros((rows // 2, columns // 2), np.float32)
    ranges = [(float(feature.min()), float(feature.max())) for feature in members]
    span = max(group.narrowest, *(high - low for low, high in ranges))
    for feature, (low, high) in zip(members, ranges, strict=True):
        if high - low >= group.faintest:
            start = (low + high - span) / 2
            planes = soft_bins(feature, bins=BINS, sigma=BIN_SIGMA, low=start, high=start + span)
            # Disc and ring both start from the whole picture's histogram, as a Dirichlet prior
            # would have it, so a change to a rare value counts more than one to a common value.
            floors = cv2.reduce(planes.reshape(BINS, -1), 1, cv2.REDUCE_AVG).ravel() + FLOOR
            scales = ring_surprise(planes, floors.astype(np.float32), len(SCALE_WEIGHTS))
            total += group.weight * _amplify_peaks(scales, (columns // 2, rows // 2))
    return total


def _amplify_peaks(scales: list[Floats32], size: tuple[int, int]) -> Floats32:
    """Fuse one feature's scales. Divided by its mean, a map with one peak outweighs a busy one."""
    fused = np.zeros(size[::-1], np.float32)
    for weight, surprise in zip(SCALE_WEIGHTS, scales, strict=True):
        fused += resample(surprise, size) * (weight / (cv2.mean(surprise)[0] + _QUIET))
    pooled = _blur(fused, 0.6)
    return pooled * np.sqrt(pooled)


def _blur(values: Floats32, sigma: float) -> Floats32:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma, borderType=cv2.BORDER_REFLECT))
