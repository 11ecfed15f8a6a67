"""Cues of change within one shot: motion, flicker and surprise, now and on average."""

import math

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.jit import kernel
from surprisecli.models.base import Maps
from surprisecli.models.learned.appearance import Appearance
from surprisecli.models.learned.motion import Motion, carried

f32 = np.float32

ACTIVITY_PLANES = 35
SURPRISE, RECENT_SURPRISE = 4, 13
"""The planes with the logarithm of the master map of surprise: now, and its recent mean."""

_NOMINAL_SECONDS = 1 / 15  # Motion is scaled to this interval.
_LONGEST_SECONDS = 0.5  # Flow is lost over longer intervals, so they count as this.
_AVERAGE_SECONDS = 0.3, 1.5
_LEAD = 4  # Intervals by which moving things are extrapolated.


def coordinates(grid: tuple[int, int]) -> Floats32:
    """(2, cells): x and y, from -1 to 1."""
    shares = (np.indices(grid).reshape(2, -1) + 0.5) / np.array(grid)[:, None]
    return (2 * shares[::-1] - 1).astype(f32)


class Average:
    """A mean of flat planes whose weights decay with age, and which can follow the flow."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._weight, self._time = seconds, 0.0, -math.inf
        self.planes: Floats32 = np.empty((0, 0), f32)

    def __bool__(self) -> bool:
        return self._weight > 0

    def add(self, planes: Floats32, time: float) -> None:
        """Take in (planes, cells) seen at this time."""
        old = self.planes if self else planes
        self._weight = 1 + self._weight * math.exp((self._time - time) / self._seconds)
        self._time, self.planes = time, old + (planes - old) * f32(1 / self._weight)

    def follow(self, motion: Motion) -> None:
        """Move the mean along with the things in the picture."""
        grid = motion.origins.shape[:2]
        moved = [carried(plane.reshape(grid), motion.origins) for plane in self.planes]
        self.planes = np.array(moved, f32).reshape(self.planes.shape)


class Activity:
    """Takes the analysed frames of a shot that follow its `start`."""

    def __init__(self, grid: tuple[int, int], appearance: Appearance, start: float) -> None:
        self._grid, self._appearance, self._coordinates = grid, appearance, coordinates(grid)
        self._time = start
        self._averages = [Average(seconds) for seconds in _AVERAGE_SECONDS]

    def update(self, features: Floats32, surprise: Maps, motion: Motion, time: float) -> Floats32:
        """(ACTIVITY_PLANES, cells), from a frame's `pooled` features, its surprise, and the motion
        since the last call."""
        interval, self._time = time - self._time, time
        pace = f32(_NOMINAL_SECONDS / min(interval, _LONGEST_SECONDS))
        own, camera = motion.own * pace, motion.camera * pace
        moving = np.array([40 * _lengths(own), 2 * features[7, 0]])
        changes = 4 * motion.unexplained, 100 * features[8:, 0].sum(0)
        intensity, color, orientation, *dynamic = (m.ravel() for m in surprise.channels.values())
        surprises = 300 * surprise.master.ravel(), 8 * color, 4 * (intensity + orientation)
        now = np.log1p([*moving, *changes, *surprises, *(4 * values for values in dynamic)])
        for average in self._averages:
            average.follow(motion)
            average.add(now, time)
        recent, lasting = (average.planes for average in self._averages)
        rivals = np.expm1(np.concatenate([recent[:2], lasting[:2]]))
        standing_out = self._appearance.spatial_surprise(rivals) + f32(3)
        # Gaze runs ahead of moving things, and toward the side where a pan brings new ones.
        headings = [np.tanh(3 * (flow * self._coordinates).sum(0)) for flow in (own, camera)]
        ahead = _extrapolated(moving[0].reshape(self._grid), -_LEAD * own.reshape(2, *self._grid))
        rest = np.log1p([10 * _lengths(camera), ahead.ravel()]), headings
        return np.concatenate([now, recent, lasting, standing_out, *rest])


def _lengths(flow: Floats32) -> Floats32:
    return np.sqrt(np.square(flow).sum(axis=0))


@kernel
def _extrapolated(values: Floats32, steps: Floats32) -> Floats32:
    """Each cell's value, moved by its (x, y) step. What leaves the grid is lost."""
    out = np.zeros_like(values)
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            row, column = round(y + steps[1, y, x]), round(x + steps[0, y, x])
            if 0 <= row < values.shape[0] and 0 <= column < values.shape[1]:
                out[row, column] += values[y, x]
    return out
