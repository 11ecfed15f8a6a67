"""Differences of wide Gaussians on the grid of cells, as matrix products."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from surprisecli.models.video.maps import Floats

Matrix = NDArray[np.float64]


def gaussian_matrix(length: int, sigma: float) -> Matrix:
    """Row i has the weights exp(-(i - j)^2 / (2 sigma^2)) of the cells j."""
    cells = np.arange(length)
    weights = np.exp(-((cells[:, None] - cells) ** 2) / (2 * sigma**2))
    return np.where(weights < 1e-9, 0, weights)  # Numbers that underflow are slow to multiply.


def mean_matrix(length: int, sigma: float) -> Matrix:
    """Row i takes the Gaussian mean around cell i, over the cells that there are."""
    weights = gaussian_matrix(length, sigma)
    return weights / weights.sum(axis=1)[:, None]


class SeparableSum:
    """The filter that takes a map M to the sum of A M B' over some pairs of matrices (A, B)."""

    def __init__(self, terms: Sequence[tuple[Matrix, Matrix]]) -> None:
        down = np.stack([down for down, _ in terms], axis=1)
        self._down = down.reshape(-1, len(down)).astype(np.float32)
        self._across = np.vstack([across.T for _, across in terms]).astype(np.float32, order="C")

    def __call__(self, maps: Floats) -> Floats:
        """Filter a stack of maps."""
        return (self._down @ maps).reshape(*maps.shape[:2], -1) @ self._across
