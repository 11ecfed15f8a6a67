"""Optical flow, and what is left of it once the camera's motion is taken out."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Floats64, Picture
from surprisecli.models.learned.appearance import SMALL, shrink
from surprisecli.models.video.camera import STILL
from surprisecli.models.video.settings import CELL

f32 = np.float32

_SIDE = CELL // SMALL


class Motion(NamedTuple):
    """From one picture to the next. Lengths are in cells, and maps are flat."""

    origins: Floats32
    """(rows, columns, 2): the x and y in the earlier grid that each cell came from."""
    camera: Floats32
    """(2, cells): the flow that the camera's motion explains, backward in time."""
    own: Floats32
    """(2, cells): the rest of the flow."""
    unexplained: Floats32
    """The change after undoing all flow: a mouth that opens, or a thing that appears."""


class MotionMeter:
    """Compares small grey pictures that have one grid."""

    def __init__(self, grid: tuple[int, int]) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._cells = cell_places(*grid)
        self._pixels = cell_places(grid[0] * _SIDE, grid[1] * _SIDE)
        centered = self._cells.reshape(-1, 2).T - (np.array(grid[::-1])[:, None] - 1) / 2
        self._basis = np.vstack([centered, np.full(centered.shape[1], 1 / CELL)])

    def __call__(self, now: Picture, before: Picture, camera: Floats64) -> Motion:
        """Measure the motion between two pictures, between which the `camera` moved so."""
        flow = self._flow.calc(now, before, None)  # type: ignore[call-overload]
        steps = shrink(flow, _SIDE) / f32(_SIDE)
        shared = ((camera - STILL)[:2] @ self._basis).astype(f32)
        left = cv2.absdiff(now, carried(before, self._pixels + flow))
        unexplained = shrink(left.astype(f32), _SIDE).ravel()
        return Motion(self._cells + steps, shared, steps.reshape(-1, 2).T - shared, unexplained)


def cell_places(rows: int, columns: int) -> Floats32:
    """(rows, columns, 2): the x and y of each cell of a grid."""
    return np.dstack(np.meshgrid(np.arange(columns, dtype=f32), np.arange(rows, dtype=f32)))


def carried(picture: NDArray, origins: Floats32) -> NDArray:
    """A picture moved along the flow."""
    return cv2.remap(picture, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
