"""Surprise of a disc, given the ring around it (Gkioulekas et al. 2010, Section 3).

The disc holds the 5 cells within 1 of its center, and the ring the 8 others within 2. Larger
discs come from larger cells: each scale merges 2x2 cells of the one before.
"""

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.beliefs.histograms import kl_term
from surprisecli.jit import inline, kernel

f32 = np.float32

_RIM = 2  # The ring's radius in cells, by which the picture is mirrored beyond its edges.


def ring_surprise(planes: Floats32, floors: Floats32, scales: int) -> list[Floats32]:
    """KL(ring || disc) around every cell, in nats, at each scale from fine to coarse.

    `planes` holds each cell's histogram, (bins, height, width), and is used up. Both sides must
    halve evenly down to the last scale and end at 2 or more. Disc and ring get `floors`, one
    number per bin, added to their histograms, which are then normalized again.
    """
    _, height, width = planes.shape
    maps = []
    for _ in range(scales):
        total = np.zeros((height, width + 2 * _RIM), f32)
        _sum_over_bins(planes.reshape(len(planes), -1), floors, width, total)
        maps.append(np.maximum(total[:, :width], 0) / (1 + floors.sum()))
        height, width = height // 2, width // 2
    return maps


@kernel
def _sum_over_bins(planes: Floats32, floors: Floats32, width: int, total: Floats32) -> None:
    """Add each bin's share to `total`, and leave the next scale at the start of its plane."""
    height, stride = total.shape
    padded = np.zeros((height + 2 * _RIM + 1, stride), np.float32)
    for k in range(len(planes)):
        _pad(planes[k], floors[k], height, width, padded)
        _add_terms(padded.reshape(-1), stride, total.reshape(-1))
        _halve(padded, floors[k], height // 2, width // 2, planes[k])


@inline
def _pad(plane: Floats32, floor: f32, height: int, width: int, padded: Floats32) -> None:
    for y in range(-_RIM, height + _RIM):
        source = plane[min(max(y, -1 - y), 2 * height - 1 - y) * width :]
        row = padded[y + _RIM]
        inside = row[_RIM:]
        for x in range(width):
            inside[x] = source[x] + floor
        for x in range(_RIM):
            row[_RIM - 1 - x] = inside[x]
            inside[width + x] = inside[width - 1 - x]


@inline
def _add_terms(cells: Floats32, stride: int, total: Floats32) -> None:
    """Treat the rows as one long line, so even the smallest scale fills vector registers."""
    top, above, middle = cells[2:], cells[stride + 1 :], cells[2 * stride :]
    below, bottom = cells[3 * stride + 1 :], cells[4 * stride + 2 :]
    for i in range(total.size):
        disc = (middle[i + 1] + middle[i + 3]) + (above[i + 1] + below[i + 1]) + middle[i + 2]
        tips = (middle[i] + middle[i + 4]) + (top[i] + bottom[i])
        corners = (above[i] + above[i + 2]) + (below[i] + below[i + 2])
        total[i] += kl_term((tips + corners) * f32(1 / 8), disc * f32(1 / 5))


@inline
def _halve(padded: Floats32, floor: f32, height: int, width: int, plane: Floats32) -> None:
    for y in range(height):
        upper, lower = padded[2 * y + _RIM, _RIM:], padded[2 * y + _RIM + 1, _RIM:]
        row = plane[y * width :]
        for x in range(width):
            four = (upper[2 * x] + upper[2 * x + 1]) + (lower[2 * x] + lower[2 * x + 1])
            row[x] = four * f32(0.25) - floor
