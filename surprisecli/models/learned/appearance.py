"""Cues that one picture gives: contrast, color, detail and their rarity."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Picture
from surprisecli.beliefs.gamma import FORGETTING
from surprisecli.beliefs.gamma_fast import LEAST_MEAN, fast_rate_surprise
from surprisecli.jit import inline, kernel
from surprisecli.models.gaussians import blur_matrices
from surprisecli.models.video.settings import CELL
from surprisecli.vector_math import exp, log

f32 = np.float32

APPEARANCE_PLANES = 23
SKIN = 16
"""The plane that says how far each cell's color could be that of any skin, from 0 to 1."""
SMALL = 4
"""Working pixels along the side of a pixel of the small picture."""

_NEIGHBORHOOD = 8  # A sigma, in cells.
_WARMEST = 0.6  # Red less blue chroma, over luma. Skin runs from gray, at 0, up to this.
_HUE_RANGE = 0.05, 0.35  # How far its red plus blue may be from 0: at gray, and for each warmth.
_SOFTNESS = 0.03


class View(NamedTuple):
    """A working picture in the forms that the cues need."""

    grey: Picture
    half_grey: Picture
    small: Picture
    """YCrCb, at a quarter of the size."""


def view_of(picture: Picture) -> View:
    """Reduce an RGB picture."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    small = cv2.cvtColor(shrink(shrink(picture, 2), 2), cv2.COLOR_RGB2YCrCb)
    return View(np.asarray(grey), shrink(grey, 2), np.asarray(small))


def shrink(picture: NDArray, factor: int) -> NDArray:
    """The means of blocks of this side."""
    return cv2.resize(picture, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


@kernel
def _excess_surprise(beliefs: Floats32, seen: Floats32) -> Floats32:
    """The surprise of Gamma beliefs, counted only where they see more than they expect."""
    out = np.empty_like(seen)
    for plane in range(len(seen)):
        for i in range(seen.shape[1]):
            mean = beliefs[plane, i] + f32(LEAST_MEAN)
            out[plane, i] = fast_rate_surprise(
                mean, max(seen[plane, i] + f32(LEAST_MEAN), mean), f32(FORGETTING)
            )
    return out


@inline
def _chroma_bin(chroma: int) -> int:
    """One of 16 bins, placed so that grey lies in the middle of one."""
    return (min(max(chroma, 68), 195) - 68) >> 3


@kernel
def _color_cues(small: Picture, out: Floats32) -> None:
    """Per cell: whether it could be skin, and the rarity of its colors and of its lumas."""
    height, width = small.shape[0], small.shape[1] // 3
    bins = np.empty((2, height, width), np.uint16)
    shares = np.zeros((2, 1024), f32)
    for y in range(height):
        for x in range(width):
            chroma = 16 * _chroma_bin(small[y, 3 * x + 1]) + _chroma_bin(small[y, 3 * x + 2])
            bins[0, y, x] = 256 * (small[y, 3 * x] >> 6) + chroma
            bins[1, y, x] = small[y, 3 * x] >> 4
    for kind in range(2):
        for y in range(height):
            for x in range(width):
                shares[kind, bins[kind, y, x]] += 1
        for i in range(1024):
            shares[kind, i] = -log(shares[kind, i] / f32(height * width) + f32(1e-3))
    side = CELL // SMALL
    sums = np.empty((3, width), f32)
    for row in range(height // side):
        for plane in range(3):
            for x in range(width):
                sums[plane, x] = 0
        for y in range(row * side, (row + 1) * side):
            line = small[y]
            for x in range(width):
                luma = f32(line[3 * x])
                red, blue = f32(line[3 * x + 1]) - f32(128), f32(line[3 * x + 2]) - f32(128)
                scale = f32(1) / (luma + f32(10))
                warmth, hue = (red - blue) * scale, abs(red + blue) * scale
                beyond = max(
                    max(-warmth, warmth - f32(_WARMEST)),
                    hue - f32(_HUE_RANGE[0]) - f32(_HUE_RANGE[1]) * warmth,
                )
                distance = max(beyond, f32(0)) * f32(1 / _SOFTNESS)
                sums[0, x] += exp(max(f32(-0.5) * distance * distance, f32(-20)))
            for kind in range(2):
                for x in range(width):
                    sums[1 + kind, x] += shares[kind, bins[kind, y, x]]
        for plane in range(3):
            for column in range(width // side):
                total = f32(0)
                for x in range(side):
                    total += sums[plane, column * side + x]
                out[plane, row, column] = total * f32(1 / side**2)


def pooled(features: Floats32) -> Floats32:
    """(features, 3 center scales, cells): the engine's maps, averaged over their two surrounds."""
    pairs = features.reshape(-1, 3, 2, features[0].size)
    return (pairs[:, :, 0] + pairs[:, :, 1]) * f32(0.5)


class Appearance:
    """Makes the cues of pictures with one grid."""

    def __init__(self, grid: tuple[int, int]) -> None:
        self._grid = grid
        self._down, self._across = blur_matrices(grid, _NEIGHBORHOOD)

    def spatial_surprise(self, maps: Floats32) -> Floats32:
        """How far (maps, cells) exceed their neighborhoods, on a logarithmic scale."""
        around = (self._down @ maps.reshape(-1, *self._grid) @ self._across).reshape(maps.shape)
        return np.log(_excess_surprise(around, maps) + f32(0.05))

    def __call__(self, view: View, features: Floats32) -> Floats32:
        """(APPEARANCE_PLANES, cells), from a picture and its `pooled` features."""
        intensity, color, angles = features[0], features[1] + features[2], features[3:7]
        oriented, corners = angles.sum(axis=0), angles.min(axis=0)
        contrasts = np.concatenate([intensity, color, oriented, corners, angles[::2].sum(axis=1)])
        colors = np.empty((3, *self._grid), f32)
        _color_cues(view.small.reshape(len(view.small), -1), colors)
        details = [_detail(view.grey, CELL), _detail(view.half_grey, CELL // 2)]
        channels = np.array([intensity[0], color[0], oriented[0], 4 * corners[0]])
        return np.concatenate(
            [
                np.log(np.concatenate([contrasts, details]) + f32(1)),
                colors.reshape(3, -1),
                self.spatial_surprise(channels),
            ]
        )


def _detail(grey: Picture, cell: int) -> Floats32:
    """The mean size of the Laplacian in each cell, which tells what is in focus."""
    edges = cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S), alpha=2)
    while cell > 1:  # Halving has vector code in OpenCV, and other ratios have none.
        edges, cell = shrink(edges, 2), cell // 2
    return edges.ravel().astype(f32)
