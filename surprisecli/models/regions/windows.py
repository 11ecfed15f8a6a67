"""Histograms of intensity in Gaussian windows that grow step by step.

Only the current windows are held. Their grid stays centered on the image as it gets coarser, so
turning or mirroring the image does the same to every result.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.beliefs.histograms import kl_term, soft_bins
from surprisecli.jit import inline, kernel

f32 = np.float32

BINS = 8
BIN_SIGMA = 1.0
"""How far an intensity spreads over its neighbors, in bins."""
FLOOR = 0.03
"""Added to each bin before the divergence, so that a few stray pixels cause little surprise."""
SMOOTHING = 1.6
"""The sigma in pixels by which the image is blurred before it is binned."""
EQUALIZED_SHARE = 0.7
"""The bins lie this far from equal widths toward equal counts, which a change of light keeps."""
_MARGIN = 4  # Cells added on each side of a coarser grid.
_EQUALIZER_SPAN = 17  # Gray levels whose counts are pooled. It limits the gain on flat ground.


def pixel_histograms(gray: NDArray[np.uint8]) -> Floats32:
    """The soft histogram of each point of a grid with half the image's resolution."""
    taps_y, taps_x = (_gaussian(SMOOTHING, between=side % 2 == 0) for side in gray.shape)
    values = _every_other(cv2.LUT(gray, _tone_curve(gray)), taps_y, taps_x)
    return soft_bins(values, bins=BINS, sigma=BIN_SIGMA, low=0, high=1)


def widen(histograms: Floats32, sigma: float) -> tuple[Floats32, Floats32]:
    """Blur the histograms in place, and give two maps that compare the new ones with the old.

    The maps are surprise, KL(wider || narrower), and the L1 distance. The grid must be at least
    3 sigma wide and high.
    """
    taps = _gaussian(sigma, between=False)
    surprise, change = np.zeros(histograms.shape[1:], f32), np.zeros(histograms.shape[1:], f32)
    _widen(histograms, taps, surprise, change)
    return surprise, change


def halve(plane: Floats32) -> Floats32:
    """A smooth plane at half the resolution, with a margin that repeats its border.

    The margin keeps wide windows from seeing mirror images of what lies near the border.
    """
    cubic, same = np.array([-1 / 16, 9 / 16, 9 / 16, -1 / 16], f32), np.ones(1, f32)
    half = _every_other(plane, *(same if side % 2 else cubic for side in plane.shape))
    return np.pad(half, _MARGIN, "edge")


def _tone_curve(gray: NDArray[np.uint8]) -> Floats32:
    """Where each gray level lies among the bins, from 0 to 1."""
    shares = cv2.calcHist([gray], [0], None, [256], [0, 256]).ravel() / gray.size
    ranks = np.pad(np.cumsum(shares) - shares / 2, _EQUALIZER_SPAN // 2, "edge")
    ranks = np.convolve(ranks, np.full(_EQUALIZER_SPAN, 1 / _EQUALIZER_SPAN), "valid")
    return (EQUALIZED_SHARE * ranks + (1 - EQUALIZED_SHARE) * np.linspace(0, 1, 256)).astype(f32)


def _gaussian(sigma: float, *, between: bool) -> Floats32:
    """Taps out to 3 sigma, centered on a sample or between two."""
    count = 2 * math.ceil(3 * sigma) + (not between)
    return cv2.getGaussianKernel(count, sigma).ravel().astype(f32)


def _every_other(plane: NDArray, taps_y: Floats32, taps_x: Floats32) -> Floats32:
    anchor = ((len(taps_x) - 1) // 2, (len(taps_y) - 1) // 2)
    filtered = cv2.sepFilter2D(
        plane, -1, taps_x, taps_y, anchor=anchor, borderType=cv2.BORDER_REFLECT
    )
    return np.ascontiguousarray(filtered[::2, ::2], f32)


@inline
def _mirror(index: int, size: int) -> int:
    return min(max(index, -1 - index), 2 * size - 1 - index)


@kernel
def _widen(histograms: Floats32, taps: Floats32, surprise: Floats32, change: Floats32) -> None:
    """Blur and compare in one pass over memory."""
    bins, height, width = histograms.shape
    span = len(taps)
    reach = span // 2
    recent = np.empty((bins, span * width), np.float32)  # A ring of rows, blurred along x.
    padded = np.empty(width + 2 * reach, np.float32)
    wider = np.empty(width, np.float32)
    along_x, along_y = np.empty(span, np.uint64), np.empty(span, np.uint64)
    for ahead in range(height + reach):
        y, slot = ahead - reach, ahead % span * width
        for t in range(span):
            along_x[t], along_y[t] = t, _mirror(y - reach + t, height) % span * width
        for k in range(bins):
            if ahead < height:
                _pad(histograms[k, ahead], padded)
                _weigh(padded, along_x, taps, recent[k, slot : slot + width])
            if y >= 0:
                _weigh(recent[k], along_y, taps, wider)
                _compare(wider, histograms[k, y], surprise[y], change[y])


@inline
def _pad(row: Floats32, padded: Floats32) -> None:
    width, reach = len(row), (len(padded) - len(row)) // 2
    for x in range(width):
        padded[np.uint64(reach + x)] = row[x]
    for t in range(reach):
        padded[reach - 1 - t], padded[reach + width + t] = row[t], row[width - 1 - t]


@inline
def _weigh(source: Floats32, starts: NDArray[np.uint64], taps: Floats32, result: Floats32) -> None:
    """Sum the runs of `source` that begin at `starts`, each times its tap, four in a pass.

    The taps are symmetric. Unsigned indices let the loops use vector instructions.
    """
    reach = len(taps) // 2
    tap, middle = taps[reach], starts[reach]
    for x in range(np.uint64(len(result))):
        result[x] = tap * source[middle + x]
    for t in range(0, reach, 2):
        a, b, c, d = starts[t], starts[2 * reach - t], starts[t + 1], starts[2 * reach - t - 1]
        outer, inner = taps[t], taps[t + 1] if t + 1 < reach else f32(0)
        for x in range(np.uint64(len(result))):
            far, near = source[a + x] + source[b + x], source[c + x] + source[d + x]
            result[x] += outer * far + inner * near


@inline
def _compare(wider: Floats32, narrower: Floats32, surprise: Floats32, change: Floats32) -> None:
    """Add one bin's share to both measures, and move on to the wider window."""
    scale = f32(1 / (1 + BINS * FLOOR))
    for x in range(len(wider)):
        prior, posterior = wider[x], narrower[x]
        surprise[x] += scale * kl_term(prior + f32(FLOOR), posterior + f32(FLOOR))
        change[x] += abs(prior - posterior)
        narrower[x] = prior
