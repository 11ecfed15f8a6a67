"""The readout: two tiny networks that turn cues into a probability for each cell."""

import functools
from collections.abc import Mapping
from importlib import resources

import cv2
import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.models.gaussians import blur_matrices
from surprisecli.models.learned.cues import IS_STILL, POSITION

f32 = np.float32
Weights = Mapping[str, Floats32]

CONTEXTS = 1.2, 4.0
"""The sigmas, in cells, of the neighborhoods that the second layer sees."""
SMOOTHING = 0.7
"""The sigma of the last blur."""


@functools.cache
def shipped_weights(kind: str) -> Weights:
    """The package's weights for a "clip" or a "still". Each array's first axis is the network."""
    with resources.files(__package__).joinpath(f"{kind}.npz").open("rb") as file:
        return dict(np.load(file))


def _combined(weights: Floats32, planes: Floats32) -> Floats32:
    """Weighted sums of (networks, planes, rows, columns), a row at a time.

    BLAS would share a larger product among its threads, and round differently with their number.
    """
    out = np.empty((*weights.shape[:2], *planes.shape[2:]), f32)
    np.matmul(weights[:, None], planes.swapaxes(1, 2), out=out.swapaxes(1, 2))
    return out


class Readout:
    """Each network has two hidden layers, and their log-probabilities are averaged.

    The first layer sees a cell's cues and their means over the picture. The second sees the first
    in 5x5 cells, in two wider neighborhoods, and as its mean and maximum over the picture.
    """

    def __init__(self, grid: tuple[int, int], weights: Weights) -> None:
        self._grid, self._weights = grid, weights
        self._contexts = [blur_matrices(grid, sigma) for sigma in CONTEXTS]
        self._smoothing = blur_matrices(grid, SMOOTHING)

    def __call__(self, cues: Floats32) -> Floats32:
        """The probability that gaze goes to each cell, from (PLANES, rows, columns)."""
        weights = self._weights
        first = _combined(weights["cues"], cues[None])
        bias = weights["cue_means"] @ cues.mean(axis=(1, 2)) + weights["first_bias"]
        first += bias[:, :, None, None]
        np.maximum(first, 0, out=first)

        summary = np.concatenate([first.mean(axis=(2, 3)), first.max(axis=(2, 3))], axis=1)
        bias = np.einsum("nkh,nh->nk", weights["summary"], summary) + weights["second_bias"]
        mixed = _combined(weights["mix"], first).reshape(len(first), 3, -1, *self._grid)
        near, wide = (a @ mixed[:, i] @ b for i, (a, b) in enumerate(self._contexts, 1))
        second = near + wide
        for unit in np.ndindex(bias.shape):
            local, taps = mixed[unit[0], 0, unit[1]], weights["taps"][unit]
            second[unit] += cv2.filter2D(
                local, -1, taps, delta=float(bias[unit]), borderType=cv2.BORDER_CONSTANT
            )
        np.maximum(second, 0, out=second)

        logits = np.einsum("nk,nkyx->yx", weights["out"] / f32(len(first)), second)
        prior = weights["prior"].mean(axis=0)[int(cues[IS_STILL, 0, 0])]
        logits = self._smoothing[0] @ logits @ self._smoothing[1]
        logits += np.einsum("p,pyx->yx", prior, cues[POSITION])
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()
