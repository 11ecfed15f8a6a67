"""From a map of attention to a weight for each SSIM window (Gkioulekas et al. 2010, Section 5)."""

import math

import cv2
import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.models.gaussians import gaussian_rows
from surprisecli.models.ssim.similarity import MARGIN, SIGMA, WINDOW
from surprisecli.models.still.features import resample
from surprisecli.models.still.fixations import winners

POWER = 0.5
"""A model's map is raised to this. The map itself is too sparse: viewers scan the whole picture."""
FLOOR = 0.1
"""The share of the mean weight that every window gets, so that no damage is free."""
MASKING = 400.0
"""The variance of a window, in gray levels squared, that divides its weight by the root of 2."""

_FIXATIONS, _FIXATION_PEAK = 10, 265
_FIXATION_SIGMA = 1 / 10  # Of the root of the picture's area.
_INSIDE = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]


def model_weights(attention: Floats32, gray: Floats32, pooling: str) -> Floats32:
    """The weights of the windows of `gray`, from a model's map of any size.

    With m the root of the map, pooled over the window, and v the variance of the window::

        weight = (m + FLOOR * mean(m)) / sqrt(1 + v / MASKING)

    Contrast hides damage, and the maps are high wherever contrast is; the divisor allows for that.
    Pooling by fixations brings its own floor, and a map of zeros counts as uniform.
    """
    if pooling == "fixations":
        interest = pooled(attention, gray.shape, pooling)
    else:
        interest = pooled(attention**POWER, gray.shape, pooling)
        interest += FLOOR * interest.mean() or 1
    centered = gray - gray.mean()
    variance = _window_mean(centered * centered) - _window_mean(centered) ** 2
    return interest / np.sqrt(1 + variance / MASKING)


def pooled(values: Floats32, shape: tuple[int, ...], pooling: str) -> Floats32:
    """One number for each window of a picture of this shape, from a map of any size."""
    if pooling == "fixations":
        return _fixation_peaks(values, shape)[_INSIDE]
    full = resample(values, (shape[1], shape[0]))
    if pooling == "max":
        return np.asarray(cv2.dilate(full, np.ones((WINDOW, WINDOW), np.uint8)), np.float32)[
            _INSIDE
        ]
    return _window_mean(full)


def _window_mean(values: Floats32) -> Floats32:
    return np.asarray(cv2.GaussianBlur(values, (WINDOW, WINDOW), SIGMA), np.float32)[_INSIDE]


def _fixation_peaks(values: Floats32, shape: tuple[int, ...]) -> Floats32:
    """1, plus a tall Gaussian at each of the first fixations."""
    points, _ = winners(values, (shape[1], shape[0]), _FIXATIONS)
    sigma = _FIXATION_SIGMA * math.sqrt(shape[0] * shape[1])
    down, across = (
        gaussian_rows(points[:, 1 - n], sigma, shape[n]).astype(np.float32) for n in (0, 1)
    )
    return 1 + (_FIXATION_PEAK - 1) * down.T @ across
