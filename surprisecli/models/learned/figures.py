"""Three ways in which a figure stands out from its ground."""

import cv2
import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.jit import kernel
from surprisecli.models.learned.appearance import View
from surprisecli.models.still.features import resample
from surprisecli.models.still.surprise import spatial_surprise

f32 = np.float32

FIGURE_PLANES = 8
"""Spatial surprise and its three channels, enclosure in L, a and b, and the image signature."""

_FAINT = 0.7  # In levels of 8-bit Lab. A plane that is enclosed by less is not amplified.


def figure_cues(image: Picture, view: View, grid: tuple[int, int]) -> Floats32:
    """(FIGURE_PLANES, rows, columns), from a picture of any size and its working view."""
    master, channels = spatial_surprise(image)
    lab = cv2.cvtColor(cv2.cvtColor(view.small, cv2.COLOR_YCrCb2RGB), cv2.COLOR_RGB2Lab)
    planes = [plane.astype(f32) for plane in cv2.split(lab)]
    maps = master, *channels.values(), *map(_enclosure, planes), _signature(planes)
    return np.array([resample(values, grid[::-1]) for values in maps])


def _enclosure(plane: Floats32) -> Floats32:
    """Where regions are surrounded, at any threshold (after Zhang and Sclaroff, ICCV 2013)."""
    smooth, total = _blur(plane, 0.7), np.zeros_like(plane)
    for heights in (smooth, -smooth):
        peaks = cv2.dilate(_above_passes(heights, heights.min()), None)  # type: ignore[call-overload]
        total += peaks / (np.sqrt(np.square(peaks).mean()) + f32(_FAINT))
    return _blur(resample(total, (total.shape[1] // 4, total.shape[0] // 4)), 1)


@kernel
def _above_passes(heights: Floats32, lowest: f32) -> Floats32:
    """How far one must descend from each pixel to reach the border, by two sweeps each way."""
    rows, columns = heights.shape
    passes = heights.copy()
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            passes[y, x] = lowest
    for step in (1, -1, 1, -1):
        for y in range(1, rows - 1):
            row = y if step > 0 else rows - 1 - y
            for x in range(1, columns - 1):
                column = x if step > 0 else columns - 1 - x
                behind = max(passes[row - step, column], passes[row, column - step])
                passes[row, column] = min(heights[row, column], max(passes[row, column], behind))
    for y in range(rows):
        for x in range(columns):
            passes[y, x] = heights[y, x] - passes[y, x]
    return passes


def _signature(planes: list[Floats32]) -> Floats32:
    """What the signs of the cosine transform restore (Hou, Harel and Koch, TPAMI 2012)."""
    size = planes[0].shape[1] * 2 // 5, planes[0].shape[0] * 2 // 5
    spectra = (cv2.dct(resample(plane, size)) for plane in planes)
    signs = (np.sign(spectrum) * (np.abs(spectrum) > 0.01) for spectrum in spectra)
    return _blur(np.sum([np.square(cv2.idct(sign)) for sign in signs], axis=0), 2)


def _blur(values: Floats32, sigma: float) -> Floats32:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma))
