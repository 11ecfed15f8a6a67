"""Evidence of faces, on the grid of cells."""

import functools
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.jit import kernel
from surprisecli.models.gaussians import gaussian_rows
from surprisecli.models.learned.haar import STEP, WINDOW, Cascade, installed_cascade, stages_passed

f32 = np.float32

FACE_PLANES = 6
"""Near misses, frontal hits, profile hits, hits on skin, and their cores and surroundings."""
ON_SKIN, CORES, SURROUNDINGS = 3, 4, 5
"""The planes of the hits on skin."""

_SCALE_STEP = 1.2
_NEAR_MISS = 11  # The fewest stages that count for anything.
_CORE, _FACE, _SURROUNDINGS = 0.1, 0.2, 0.6  # Sigmas, in sides of the window.
_AROUND = 17, 17  # Pixels, a little under a window.
_LOGS = np.rint(60 * np.log1p(np.arange(256) / 4)).astype(np.uint8)
_CAPPED = np.rint(128 + 100 * np.tanh((np.arange(256) - 128) / 48)).astype(np.uint8)


@functools.cache
def _cascades(mirrored: bool) -> list[Cascade]:
    frontal, profile = installed_cascade("frontalface_alt"), installed_cascade("profileface")
    return [frontal.mirrored() if mirrored else frontal, profile, profile.mirrored()]


def face_evidence(
    grey: NDArray[np.uint8],
    skin: Floats32,
    *,
    aspect: float,
    pixels: float,
    mirrored: bool = False,
) -> Floats32:
    """(FACE_PLANES, rows, columns): a Gaussian for each window that looks like a face.

    `skin` is each cell's likeness to skin. The search starts from the picture at about this many
    `pixels`, with its width `aspect` times its height. The frontal cascade is not symmetric, so
    its `mirrored` copy is a second opinion.
    """
    cascades, grid = _cascades(mirrored), skin.shape
    found = [np.empty((6, 0))]
    searched = cascades[:1]  # The smallest profiles would cost a fifth of the whole search.
    width, height = math.sqrt(pixels * aspect), math.sqrt(pixels / aspect)
    while min(width, height) >= 1.5 * WINDOW:
        size = round(width), round(height)
        if grey.shape[1] > 1.7 * width:
            grey = _resize(grey, (round(1.2 * width), round(1.2 * height)))
        passed = stages_passed(_evened(_resize(grey, size)), searched)
        kind, row, column = np.unravel_index(np.flatnonzero(passed >= _NEAR_MISS), passed.shape)
        sides = np.full((2, len(kind)), WINDOW) / np.array(size)[:, None]
        centers = (np.array([column, row]) * (STEP / WINDOW) + 0.5) * sides
        found.append(np.vstack([kind, passed[kind, row, column], centers, sides]))
        width, height, searched = width / _SCALE_STEP, height / _SCALE_STEP, cascades
    kind, stages, x, y, wide, high = np.hstack(found).astype(f32)
    frontal = kind == 0
    lacking = np.where(frontal, len(cascades[0].ends), len(cascades[1].ends)).astype(f32) - stages
    near, hit = f32(0.1) * (stages - (_NEAR_MISS - 1)), f32(0.6) ** lacking

    def splat(weights: list[Floats32], spread: float) -> Floats32:
        down, across = _bells(y, high * spread, grid[0]), _bells(x, wide * spread, grid[1])
        return _sum_bells(np.array(weights), down, across)

    down, across = _bells(y, high * _FACE, grid[0]), _bells(x, wide * _FACE, grid[1])
    on_skin = (np.einsum("ny,yx->nx", down, skin) * across).sum(1) / (down.sum(1) * across.sum(1))
    likely = (hit + f32(0.1) * near) * on_skin
    faces = splat([near, hit * frontal, hit * ~frontal, likely], _FACE)
    cores = splat([likely + f32(0.1) * hit], _CORE)
    return np.concatenate([faces, cores, splat([likely], _SURROUNDINGS)])


@kernel
def _sum_bells(weights: Floats32, down: Floats32, across: Floats32) -> Floats32:
    """For each row of weights, the weighted sum of the Gaussians, always in the same order."""
    out = np.zeros((len(weights), down.shape[1], across.shape[1]), f32)
    for plane in range(len(weights)):
        for window in range(len(down)):
            for y in range(down.shape[1]):
                height = weights[plane, window] * down[window, y]
                if height > 1e-4:
                    for x in range(across.shape[1]):
                        out[plane, y, x] += height * across[window, x]
    return out


def _evened(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel over the mean around it, with strong edges capped (after Tan and Triggs, 2010).

    The cascades miss more dark faces than light ones. On this picture, they find both alike.
    """
    logs = cv2.LUT(grey, _LOGS)
    return np.asarray(
        cv2.LUT(cv2.addWeighted(logs, 1, cv2.blur(logs, _AROUND), -1, 128), _CAPPED), np.uint8
    )


def _resize(grey: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR))


def _bells(centers: Floats32, sigmas: Floats32, cells: int) -> Floats32:
    """A row of cells for each Gaussian. Centers and sigmas are shares of the picture's side."""
    return gaussian_rows(centers * cells - 0.5, np.hypot(sigmas * cells, 0.2**0.5), cells).astype(
        f32
    )
