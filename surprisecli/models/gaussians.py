"""Gaussian weights along one axis, and the filters that are products of their matrices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from surprisecli.arrays import Floats32, Floats64


def gaussian_rows(centers: ArrayLike, sigmas: ArrayLike, length: int) -> Floats64:
    """Row i has the weights exp(-(j - center_i)^2 / (2 sigma_i^2)) of the cells j."""
    distances = (np.arange(length) - np.reshape(centers, (-1, 1))) / np.reshape(sigmas, (-1, 1))
    weights = np.exp(-np.minimum(distances**2 / 2, 50))
    return np.where(weights < 1e-9, 0, weights)  # Numbers that underflow are slow to multiply.


def mean_matrix(length: int, sigma: float) -> Floats64:
    """Row i takes the Gaussian mean around cell i, over the cells that there are."""
    weights = gaussian_rows(range(length), sigma, length)
    return weights / weights.sum(axis=1)[:, None]


def blur_matrices(grid: tuple[int, int], sigma: float) -> tuple[Floats32, Floats32]:
    """A and B such that A M B holds Gaussian means of the map M."""
    down, across = (mean_matrix(length, sigma) for length in grid)
    return down.astype(np.float32), across.T.astype(np.float32, order="C")


class SeparableSum:
    """The filter that takes a map M to the sum of A M B' over some pairs of matrices (A, B)."""

    def __init__(self, terms: Sequence[tuple[Floats64, Floats64]]) -> None:
        down = np.stack([down for down, _ in terms], axis=1)
        self._down = down.reshape(-1, len(down)).astype(np.float32)
        self._across = np.vstack([across.T for _, across in terms]).astype(np.float32, order="C")
        self._across_cells = np.ascontiguousarray(self._across.T)

    def __call__(self, maps: Floats32) -> Floats32:
        """Filter a stack of maps."""
        return (self._down @ maps).reshape(*maps.shape[:2], -1) @ self._across

    def by_cell(self, maps: Floats32) -> Floats32:
        """Filter (rows, columns, maps), a column and then a row at a time.

        BLAS would share a larger product among its threads, whose number would then matter.
        """
        down = np.empty((len(self._down), *maps.shape[1:]), np.float32)
        np.matmul(self._down, maps.swapaxes(0, 1), out=down.swapaxes(0, 1))
        return self._across_cells @ down.reshape(len(maps), -1, maps.shape[2])
