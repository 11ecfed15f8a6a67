"""Optical flow, and what is left of it once the camera's motion is taken out."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.learned.appearance import SMALL, shrink
from surprisecli.models.video.settings import CELL

f32 = np.float32

_SIDE = CELL // SMALL


class Motion(NamedTuple):
    """From one picture to the next. Lengths are in cells, and maps are flat."""

    origins: Floats32
    """(rows, columns, 2): the x and y in the earlier grid that each cell came from."""
    camera: Floats32
    """(2, cells): the flow that an affine motion of the camera explains, backward in time."""
    own: Floats32
    """(2, cells): the rest of the flow."""
    flicker: Floats32
    """The change in grey levels after undoing the camera's motion."""
    unexplained: Floats32
    """The change after undoing all flow: a mouth that opens, or a thing that appears."""


class MotionMeter:
    """Compares small grey pictures that have one grid."""

    def __init__(self, grid: tuple[int, int]) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._cells = _places(*grid)
        self._pixels = _places(grid[0] * _SIDE, grid[1] * _SIDE)
        self._basis = np.vstack([self._cells.reshape(-1, 2).T, np.ones(grid[0] * grid[1])])

    def __call__(self, now: Picture, before: Picture) -> Motion:
        """Measure the motion between two pictures."""
        flow = self._flow.calc(now, before, None)  # type: ignore[call-overload]
        steps = shrink(flow, _SIDE) / f32(_SIDE)
        flat = steps.reshape(-1, 2).T
        affine = self._camera(flat)
        camera = (affine @ self._basis).astype(f32)
        # The same motion, from the small picture's pixels to those of the one before.
        warp = affine + np.eye(2, 3)
        warp[:, 2] = _SIDE * affine[:, 2] - affine[:, :2].sum(axis=1) * (_SIDE - 1) / 2
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        steady = cv2.warpAffine(
            before, warp, now.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        followed = carried(before, self._pixels + flow)
        flicker, unexplained = (
            shrink(cv2.absdiff(now, other).astype(f32), _SIDE).ravel()
            for other in (steady, followed)
        )
        return Motion(self._cells + steps, camera, flat - camera, flicker, unexplained)

    def _camera(self, steps: Floats32) -> NDArray[np.float64]:
        """The affine flow that most cells follow, by reweighted least squares."""
        basis, steps = self._basis[:, ::3], steps[:, ::3]
        affine = np.zeros((2, 3))
        affine[:, 2] = np.sort(steps, axis=1)[:, steps.shape[1] // 2]
        for _ in range(3):
            weighted = basis / (np.square(steps - affine @ basis).sum(axis=0) + 1e-3)
            affine = np.linalg.solve(weighted @ basis.T, weighted @ steps.T).T
        return affine


def _places(rows: int, columns: int) -> Floats32:
    return np.dstack(np.meshgrid(np.arange(columns, dtype=f32), np.arange(rows, dtype=f32)))


def carried(picture: NDArray, origins: Floats32) -> NDArray:
    """A picture moved along the flow."""
    return cv2.remap(picture, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
