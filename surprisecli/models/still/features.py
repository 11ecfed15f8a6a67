"""Intensity, color and orientation of a still, on a grid of about 128x96 cells."""

import functools
import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32

CELLS = 128 * 96
"""The grid's area. A picture of any shape gets about so many cells, and they are near square."""

_SHORTEST, _LONGEST = 48, 4096  # A panorama gets more cells, so that rings fit its short side.
_STEP = 8  # Each side must halve three times.
_WAVELENGTH, _ENVELOPE = 2.5, 1.5  # Of the Gabor filters, in pixels of half a cell.


def grid_size(width: int, height: int) -> tuple[int, int]:
    """The (columns, rows) of the grid for a picture of this size."""
    scale = max(math.sqrt(CELLS / (width * height)), _SHORTEST / min(width, height))
    columns, rows = (min(_LONGEST, _STEP * round(n * scale / _STEP)) for n in (width, height))
    return columns, rows


def resample(values: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """Bring to (width, height), cell-centered: average to shrink, and interpolate to enlarge."""
    height, width = values.shape[:2]
    shrunk = min(width, size[0]), min(height, size[1])
    if shrunk != (width, height):
        values = cv2.resize(values, shrunk, interpolation=cv2.INTER_AREA)
    return values if shrunk == size else cv2.resize(values, size, interpolation=cv2.INTER_LINEAR)


def features(image: NDArray[np.uint8], size: tuple[int, int]) -> dict[str, list[Floats32]]:
    """Groups of features on a grid of (columns, rows), from the picture in CIELAB.

    `texture` is the mean amplitude of four Gabor filters, and `direction` is by how much each one
    exceeds it. Without that subtraction, the ends of every bar would pass for a bar across it.
    """
    fine = 2 * size[0], 2 * size[1]
    # A small picture is enlarged only as floats: steps of one gray level would count as texture.
    small = resample(image, (min(fine[0], image.shape[1]), min(fine[1], image.shape[0])))
    rgb = small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    lab = cv2.cvtColor(rgb * np.float32(1 / 255), cv2.COLOR_RGB2Lab)
    lightness, a, b = cv2.split(resample(lab, fine))
    amplitudes = np.array([resample(wave, size) for wave in _gabor_amplitudes(lightness)])
    texture = amplitudes.mean(axis=0)
    return {
        "lightness": [resample(lightness, size)],
        "color": _principal_colors(resample(a, size), resample(b, size)),
        "texture": [np.sqrt(texture)],
        "direction": list(np.sqrt(np.maximum(amplitudes - texture, 0))),
    }


def _principal_colors(a: Floats32, b: Floats32) -> list[Floats32]:
    """Turn the two opponent axes until they are uncorrelated in this picture.

    Surprise adds up over features only if they are independent (Gkioulekas et al., Section 3).
    """
    a, b = a - a.mean(), b - b.mean()
    angle = math.atan2(2 * (a * b).mean(), (a * a - b * b).mean()) / 2
    cos, sin = math.cos(angle), math.sin(angle)
    return [a * cos + b * sin, b * cos - a * sin]


def _gabor_amplitudes(lightness: NDArray[Any]) -> list[Floats32]:
    """The local amplitude of waves at 0, 90, 45 and 135 degrees, from separable filters."""

    def filtered(across: Floats32, down: Floats32) -> NDArray[Any]:
        return cv2.sepFilter2D(lightness, -1, across, down, borderType=cv2.BORDER_REFLECT)

    flat, even, odd = _gabor_taps(1.0)
    pairs = [
        (filtered(even, flat), filtered(odd, flat)),
        (filtered(flat, even), filtered(flat, odd)),
    ]
    # A diagonal wave is the product of one across and one down: expand cos and sin of the sum.
    _, even, odd = _gabor_taps(math.sqrt(0.5))
    cc, cs, sc, ss = (filtered(across, down) for across in (even, odd) for down in (even, odd))
    pairs += [(cc - ss, sc + cs), (cc + ss, sc - cs)]
    # Not cv2.magnitude, whose last bits depend on where the arrays lie in memory.
    return [np.sqrt(real * real + imaginary * imaginary) for real, imaginary in pairs]


@functools.cache
def _gabor_taps(share: float) -> NDArray[np.float32]:
    """The envelope, cosine and sine along an axis that sees `share` of the wave's frequency."""
    x = np.arange(-4, 5)
    envelope = np.exp(-0.5 * (x / _ENVELOPE) ** 2)
    envelope /= envelope.sum()
    wave = envelope * np.exp(2j * np.pi * share * x / _WAVELENGTH)
    wave -= envelope * wave.sum()  # A flat picture gives no response.
    return np.array([envelope, wave.real, wave.imag], np.float32)
