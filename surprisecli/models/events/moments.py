"""How unusual each quarter of a second is, and where.

The cascade forgets within seconds, so leaves in the wind and a blinking light surprise it for
good. Here each cell's surprise is set against what is usual for that cell over minutes.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.models.events.scene_changes import SceneWatch
from surprisecli.models.video.channels import CHANNELS
from surprisecli.models.video.settings import VideoSettings

MODEL = "paper"
SETTINGS = VideoSettings(spatial_weight=0)
"""Only change makes an event, so spatial surprise is left out."""

MOMENT_SECONDS = 0.25
_WINDOW = 1200  # The moments that define what is usual: five minutes.
_SHOT = 60  # A cut starts a new window, if the old one has this many moments.
_RARE_SHARE, _RARE_MOMENTS = 0.03, 20  # What a cell does for no longer than this is unusual.
_QUIET = np.float32(0.05)  # Surprise; keeps the score of a cell that never stirs finite.


@dataclass(slots=True)
class Moment:
    """A short run of frames."""

    start: float
    end: float
    peak: float
    """The time of the middle frame, or of a jump."""
    change: str | None
    """Either "cut" or "exposure", if the whole picture changed."""
    size: float
    """How much the whole picture changed, from 0 to 1."""
    score: float = 0.0
    """By how much the most unusual place exceeds its usual surprise, as a share of that."""
    box: tuple[float, float, float, float] = (0, 0, 1, 1)
    """Left, top, right and bottom of that place, as shares of the picture."""


class MomentLog:
    """Takes a clip's frames in turn. It holds maps for one window only."""

    def __init__(self) -> None:
        self._moments: list[Moment] = []
        self._maps: list[Floats32] = []  # Of the last moments, which have no score yet.
        self._times: list[float] = []
        self._sum: Floats32 = np.zeros(0, np.float32)
        self._watch = SceneWatch()
        self._period = 0.0

    def add(
        self, time: float, picture: NDArray[np.uint8], channels: Mapping[str, Floats32]
    ) -> None:
        """Take a frame, with the channels that the surprise model gave for it under `SETTINGS`."""
        if self._times:
            self._period = time - self._times[-1]
            if time - self._times[0] > MOMENT_SECONDS - 1e-3:
                self._close(time)
        maps = np.array([channels[name] for name in CHANNELS])
        self._sum = self._sum + maps if self._times else maps
        self._times.append(time)
        self._watch.add(time, picture)

    def finish(self) -> list[Moment]:
        """All moments, with their scores."""
        if self._times:
            self._close(self._times[-1] + self._period)
            self._score(len(self._maps))
        return self._moments

    def _close(self, end: float) -> None:
        times, self._times = self._times, []
        change, jump, size = self._watch.verdict()
        if change == "cut" and len(self._maps) >= _SHOT:
            self._score(len(self._maps))
        elif len(self._maps) == _WINDOW:
            self._score(_WINDOW // 2)
        peak = times[len(times) // 2] if jump is None else jump
        self._moments.append(Moment(times[0], end, peak, change, size))
        self._maps.append(self._sum / np.float32(len(times)))

    def _score(self, count: int) -> None:
        """Score the oldest `count` of the waiting moments against all of them."""
        waiting = len(self._maps)
        rare = min(max(math.ceil(_RARE_SHARE * waiting), _RARE_MOMENTS), waiting // 2)
        usual = np.array([_ranked(self._maps, c, waiting - 1 - rare) for c in range(len(CHANNELS))])
        for moment, maps in zip(self._moments[-waiting:], self._maps[:count], strict=False):
            by_channel = np.maximum(maps - usual, 0) / (usual + _QUIET)
            excess = _smooth(np.sqrt(np.square(by_channel).mean(axis=0)))
            # What lifts a fifth of the picture, as a shaking camera does, is not a local event.
            excess -= np.partition(excess.ravel(), -excess.size // 5)[-excess.size // 5]
            moment.score = float(excess.max())
            top, bottom = _around_peak(excess.max(axis=1))
            left, right = _around_peak(excess[top:bottom].max(axis=0))
            rows, columns = excess.shape
            moment.box = left / columns, top / rows, right / columns, bottom / rows
        del self._maps[:count]


def _ranked(maps: list[Floats32], channel: int, rank: int) -> Floats32:
    """Each cell's value of this rank over time."""
    return np.partition(np.stack([m[channel] for m in maps], axis=-1), rank)[..., rank]


def _around_peak(profile: Floats32) -> tuple[int, int]:
    """The start and end of the run that stays above half of the highest value."""
    values, first = profile.tolist(), int(profile.argmax())
    half, end = values[first] / 2, first + 1
    while first > 0 and values[first - 1] > half:
        first -= 1
    while end < len(values) and values[end] > half:
        end += 1
    return first, end


def _smooth(plane: Floats32) -> Floats32:
    for _ in range(2):
        padded = np.concatenate([plane[:1], plane, plane[-1:]])
        plane = (padded[:-2] + 2 * plane + padded[2:]).T / 4
    return plane
