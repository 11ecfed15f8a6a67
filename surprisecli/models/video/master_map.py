"""From the mean surprise of the feature maps to the master map."""

import math

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.models.gaussians import blur_matrices
from surprisecli.models.video.camera import STILL, warped
from surprisecli.models.video.change import Change
from surprisecli.models.video.recipes import Recipe
from surprisecli.models.video.settings import CELL, VideoSettings

f32 = np.float32

_HABIT_SECONDS = 1.5
_GLOW_SECONDS, _GLOW_CELLS = 0.25, 3.0  # The afterglow's time constant and sigma.


def saturate(surprise: Floats32, half: float) -> Floats32:
    """The sigmoid u^4 / (u^4 + half^4), which brings mean surprise u to the range 0 to 1."""
    power: Floats32 = np.square(np.square(surprise))
    return power / (power + f32(half**4))


class MasterMap:
    """Habituates, blurs, saturates and smooths, under a recipe and the settings it completed."""

    def __init__(self, grid: tuple[int, int], recipe: Recipe, settings: VideoSettings) -> None:
        self._recipe, self._leak = recipe, settings.leak or 0
        self.memory = 7 * self._leak + 4 * _HABIT_SECONDS * bool(recipe.habituation)
        """The seconds after which the map hardly depends on how it started."""
        self._blur = recipe.blur and blur_matrices(grid, recipe.blur)
        self._spread = blur_matrices(grid, _GLOW_CELLS)
        self._habit: Floats32 = np.zeros(grid, f32)
        # The map and its afterglow. Without a prior, both start at the first frame's drive.
        self._smoothed = np.zeros((2, *grid), f32) if settings.prior == "black" else None

    def update(self, surprise: Floats32, change: Change, dt: float) -> Floats32:
        """The master map of the next frame."""
        drive = self.drive(self._habituated(surprise, change, dt))
        smoothed = drive if self._smoothed is None or change.cut else self._smoothed
        kept = [math.exp(-dt / time) if time else 0 for time in (self._leak, _GLOW_SECONDS)]
        smoothed = drive + np.array(kept, f32)[:, None, None] * (smoothed - drive)
        self._smoothed = None if change.cut else smoothed
        master, glow = smoothed.copy()
        if share := f32(self._recipe.afterglow):
            master += share * (self._spread[0] @ glow @ self._spread[1] - master)
        return master

    def drive(self, surprise: Floats32) -> Floats32:
        """What the master map follows in time."""
        if self._blur:
            surprise = self._blur[0] @ surprise @ self._blur[1]
        return saturate(surprise, self._recipe.half_saturation)

    def _habituated(self, surprise: Floats32, change: Change, dt: float) -> Floats32:
        """Discount what has been surprising at the same place in the scene for a while."""
        if not self._recipe.habituation:
            return surprise
        if change.maps is None:
            self._habit[:] = 0
            return surprise
        if change.camera is not STILL:
            self._habit = warped(self._habit, self._habit, change.camera, change.bounds, CELL)
        self._habit -= f32(math.expm1(-dt / _HABIT_SECONDS)) * (surprise - self._habit)
        return np.divide(surprise, 1 + self._recipe.habituation * self._habit, dtype=f32)
