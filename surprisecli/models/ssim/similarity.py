"""The SSIM map, as in the reference scripts of Wang, Bovik, Sheikh and Simoncelli (2004)."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.jit import inline, kernel

Line = NDArray[np.float64]
f32, f64 = np.float32, np.float64

WINDOW = 11
SIGMA = 1.5
MARGIN = WINDOW // 2
"""A map has a value only where the whole window fits, so it lacks this many pixels a side."""

_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_BELL = np.exp(-0.5 * (np.arange(-MARGIN, MARGIN + 1) / SIGMA) ** 2)
_TAPS = _BELL / _BELL.sum()


def auto_factor(height: int, width: int) -> int:
    """By how much Wang's script shrinks a picture. Halves round up, as in MATLAB."""
    return max(1, (min(height, width) + 128) // 256)


def luma(image: NDArray[np.uint8]) -> Floats32:
    """BT.601 gray of an RGB or gray picture, rounded to whole levels."""
    if image.ndim == 2:
        return image.astype(f32)
    pixels = image.reshape(-1).view()
    pixels.flags.writeable = False  # One type for the kernel, wherever the picture came from.
    gray = np.empty(image.shape[:2], f32)
    _luma(pixels, gray.reshape(-1))
    return gray


def downsample(gray: Floats32, factor: int) -> Floats32:
    """Average over squares of `factor` and keep every `factor`-th, mirroring at the edges.

    The squares are centered on the kept pixels as MATLAB's `imfilter` centers them.
    """
    if factor == 1:
        return gray
    rows, columns = (_mirrored_indices(n, factor) for n in gray.shape)
    small = np.empty((len(rows) // factor, len(columns) // factor), f32)
    _block_means(gray, rows, columns, small)
    return small


def ssim_map(reference: Floats32, distorted: Floats32, *, luminance: bool = True) -> Floats32:
    """SSIM in each 11x11 Gaussian window of two gray pictures on 0-255.

    Without `luminance` it is the term of contrast and structure alone.
    """
    height, width = reference.shape
    result = np.empty((height - 2 * MARGIN, width - 2 * MARGIN), f32)
    _ssim_map(reference, distorted, float(luminance), result)
    return result


def _mirrored_indices(length: int, factor: int) -> NDArray[np.uint32]:
    indices = np.arange(-(-length // factor) * factor) - (factor - 1) // 2
    inside = np.minimum(np.maximum(indices, -1 - indices), 2 * length - 1 - indices)
    return inside.astype(np.uint32)


@kernel
def _luma(rgb: NDArray[np.uint8], gray: Floats32) -> None:
    for i in range(gray.size):
        # In thousandths every sum is a whole number, which float32 holds exactly.
        total = f32(299) * rgb[3 * i] + f32(587) * rgb[3 * i + 1] + f32(114) * rgb[3 * i + 2]
        gray[i] = np.floor((total + f32(500.5)) * f32(0.001))


@kernel
def _block_means(gray: Floats32, rows: NDArray, columns: NDArray, small: Floats32) -> None:
    factor = len(rows) // len(small)
    sums = np.empty(gray.shape[1], np.float32)
    for y in range(len(small)):
        for x in range(len(sums)):
            sums[x] = 0
        for k in range(factor):
            row = gray[rows[y * factor + k]]
            for x in range(len(sums)):
                sums[x] += row[x]
        means = small[y]
        for x in range(len(means)):
            means[x] = 0
        for k in range(factor):
            picks = columns[k::factor]
            for x in range(len(means)):
                means[x] += sums[picks[x]]
        for x in range(len(means)):
            means[x] /= f32(factor * factor)


@kernel
def _ssim_map(reference: Floats32, distorted: Floats32, luminance: float, result: Floats32) -> None:
    """Filter four moments across and then down, a row at a time, in float64.

    The moments lie end to end in one line. The last 11 filtered lines wait in a ring.
    """
    height, width = reference.shape
    line = np.zeros(4 * width + WINDOW)
    ring = np.empty((WINDOW, 4 * width))
    means = np.empty(4 * width)
    for y in range(height):
        _moments(reference[y], distorted[y], line)
        _filter_across(line, ring[y % WINDOW])
        if y >= WINDOW - 1:
            _filter_down(ring, y + 1, means)
            _similarity(means, width, luminance, result[y - WINDOW + 1])


@inline
def _moments(first: Floats32, second: Floats32, line: Line) -> None:
    width = len(first)
    seconds, powers, gaps = line[width:], line[2 * width :], line[3 * width :]
    for x in range(width):
        a, b = f64(first[x]), f64(second[x])
        line[x], seconds[x], powers[x], gaps[x] = a, b, a * a + b * b, (a - b) * (a - b)


@inline
def _filter_across(line: Line, filtered: Line) -> None:
    for x in range(len(filtered)):
        total = 0.0
        for k in range(WINDOW):
            total += _TAPS[k] * line[x + k]
        filtered[x] = total


@inline
def _filter_down(ring: Line, oldest: int, means: Line) -> None:
    """The window is symmetric, so lines at equal distance from the middle share a factor."""
    middle = ring[(oldest + MARGIN) % WINDOW]
    for x in range(len(means)):
        means[x] = _TAPS[MARGIN] * middle[x]
    for k in range(MARGIN):
        above, below = ring[(oldest + k) % WINDOW], ring[(oldest + WINDOW - 1 - k) % WINDOW]
        for x in range(len(means)):
            means[x] += _TAPS[k] * (above[x] + below[x])


@inline
def _similarity(means: Line, width: int, luminance: float, row: Floats32) -> None:
    """Both terms are written as 1 minus a difference, so equal pictures give exactly 1."""
    seconds, powers, gaps = means[width:], means[2 * width :], means[3 * width :]
    for x in range(len(row)):
        a, b = means[x], seconds[x]
        power, gap = a * a + b * b, (a - b) * (a - b)
        structure = 1 - (gaps[x] - gap) / (powers[x] - power + _C2)
        row[x] = structure * (1 - luminance * gap / (power + _C1))
