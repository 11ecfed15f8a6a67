"""Oriented energy at 0, 45, 90 and 135 degrees.

Modulating by a carrier and then low-passing has the same magnitude as filtering with a modulated
low-pass. That filter is separable, and the four angles share its passes. Every pass runs over a
padded plane as one flat array, so its loop is long enough for vector instructions.
"""

import math

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.jit import inline, kernel

f32 = np.float32

_CARRIER = 2.6  # Radians a pixel.
_GAIN = f32(20)
_PAD = 8  # Two 9-tap filters in a row reach this far.

# The 9-tap binomial, from its middle outward.
_LOW = (np.array([70, 56, 28, 8, 1]) / 256).astype(f32)
_COS, _SIN, _DIAGONAL_COS, _DIAGONAL_SIN = (
    (_LOW * wave(carrier * np.arange(5))).astype(f32)
    for carrier in (_CARRIER, _CARRIER * math.sqrt(0.5))
    for wave in (np.cos, np.sin)
)

_Taps = tuple[f32, ...]


def orientation_scratch(height: int, width: int) -> Floats32:
    """Working memory for levels up to this size."""
    return np.zeros((8, (height + 2 * _PAD + 1) * (width + 2 * _PAD)), f32)


@inline
def _taps(plane: Floats32, i: int, step: int) -> _Taps:
    """Nine values from index i on. Unsigned indices need no test for wrapping around."""
    j, s = np.uint64(i), np.uint64(step)
    k, m = j + s + s + s, j + np.uint64(6) * s
    return (
        plane[j], plane[j + s], plane[j + s + s],
        plane[k], plane[k + s], plane[k + s + s],
        plane[m], plane[m + s], plane[m + s + s],
    )  # fmt: skip


@inline
def _even(w: Floats32, t: _Taps) -> f32:
    inner = w[0] * t[4] + w[1] * (t[5] + t[3]) + w[2] * (t[6] + t[2])
    return inner + w[3] * (t[7] + t[1]) + w[4] * (t[8] + t[0])


@inline
def _odd(w: Floats32, t: _Taps) -> f32:
    return w[1] * (t[5] - t[3]) + w[2] * (t[6] - t[2]) + w[3] * (t[7] - t[1]) + w[4] * (t[8] - t[0])


@inline
def _energy(real: f32, imaginary: f32) -> f32:
    return _GAIN * np.sqrt(real * real + imaginary * imaginary)


@kernel
def orientation(level: Floats32, scratch: Floats32, out: Floats32) -> None:
    """Fill the four planes of `out` from one level of intensity.

    Each pass stores its result at the index of its first tap, so the padding drops away.
    """
    height, width = level.shape
    stride = width + 2 * _PAD
    padded, blurred, detail = scratch[0], scratch[1], scratch[2]
    for y in range(height + 2 * _PAD):
        source, row = level[min(max(y - _PAD, 0), height - 1)], padded[y * stride :]
        for x in range(width):
            row[x + _PAD] = source[x]
        for x in range(_PAD):
            row[x], row[x + _PAD + width] = source[0], source[width - 1]
    for i in range((height + 2 * _PAD) * stride):
        blurred[i] = _even(_LOW, _taps(padded, i, 1))
    middle = padded[4 * stride + 4 :]
    for i in range((height + _PAD) * stride):
        detail[i] = middle[i] - _even(_LOW, _taps(blurred, i, stride))

    low, cos, sin, diagonal_cos, diagonal_sin = padded, blurred, scratch[3], scratch[4], scratch[5]
    for i in range((height + _PAD) * stride):
        t = _taps(detail, i, 1)
        low[i], cos[i], sin[i] = _even(_LOW, t), _even(_COS, t), _odd(_SIN, t)
        diagonal_cos[i], diagonal_sin[i] = _even(_DIAGONAL_COS, t), _odd(_DIAGONAL_SIN, t)

    first, second = scratch[6], scratch[7]
    for i in range(height * stride):
        first[i] = _energy(_even(_LOW, _taps(cos, i, stride)), _even(_LOW, _taps(sin, i, stride)))
    for i in range(height * stride):
        t = _taps(low, i, stride)
        second[i] = _energy(_even(_COS, t), _odd(_SIN, t))
    _crop(first, stride, out[0])
    _crop(second, stride, out[2])
    for i in range(height * stride):
        t, u = _taps(diagonal_cos, i, stride), _taps(diagonal_sin, i, stride)
        cos_cos, cos_sin = _even(_DIAGONAL_COS, t), _odd(_DIAGONAL_SIN, t)
        sin_cos, sin_sin = _even(_DIAGONAL_COS, u), _odd(_DIAGONAL_SIN, u)
        first[i] = _energy(cos_cos - sin_sin, sin_cos + cos_sin)
        second[i] = _energy(cos_cos + sin_sin, sin_cos - cos_sin)
    _crop(first, stride, out[1])
    _crop(second, stride, out[3])


@kernel
def _crop(flat: Floats32, stride: int, out: Floats32) -> None:
    for y in range(out.shape[0]):
        row = flat[y * stride :]
        for x in range(out.shape[1]):
            out[y, x] = row[x]
