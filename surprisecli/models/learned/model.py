"""`--model gaze`, for clips and for stills."""

import math

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.base import Maps, Model
from surprisecli.models.gaussians import blur_matrices
from surprisecli.models.learned.activity import RECENT_SURPRISE, SURPRISE
from surprisecli.models.learned.cues import (
    GROUPS,
    POSITION,
    WARM_UP,
    ClipCues,
    on_faces,
    still_cues,
)
from surprisecli.models.learned.motion import carried, cell_places
from surprisecli.models.learned.network import Readout, Weights, shipped_weights
from surprisecli.models.pictures import fit_frame
from surprisecli.models.still.features import resample
from surprisecli.models.video.front_end import Observation
from surprisecli.models.video.settings import CELL, VideoSettings

f32 = np.float32

_FADE_SECONDS = 0.025
_LEAD_SECONDS = 0.04  # Makes up for the fade, and for cues that compare with an earlier frame.
_FLOW_SIGMA = 2.0  # Cells.
_CLIP_SURPRISE_POWER, _RISE_POWER = 0.25, 0.75
_SURPRISE_SHARE = 0.3
_FACE_SURPRISE = 12  # Times the highest in the picture.
_FLAT_SURPRISE = 1e-3  # A flat picture has none, yet is looked at.
_CENTER_SIGMA = 0.2  # Of the width and of the height.


class Follower:
    """Gives a map for every frame from those of the analysed ones.

    Each hot spot moves on with the flow beneath it, so it stays on its object between two answers,
    and the map fades from one answer to the next.
    """

    def __init__(self, grid: tuple[int, int]) -> None:
        self._cells, self._blur = cell_places(*grid), blur_matrices(grid, _FLOW_SIGMA)
        self._shown: Floats32 | float = 0.0
        self._time = -math.inf

    def answer(self, probability: Floats32, flow: Floats32, time: float) -> None:
        """Take the map of an analysed frame, with its flow from `ClipCues`."""
        weights = np.square(probability / probability.max()) + f32(1e-3)
        sums = self._blur[0] @ np.array([weights, *(weights * flow)]) @ self._blur[1]
        self._latest, self._flow, self._answered = probability, np.dstack(sums[1:] / sums[0]), time

    def __call__(self, time: float) -> Floats32:
        """The map to show at this time."""
        ahead = f32(time - self._answered + _LEAD_SECONDS)
        moved = carried(self._latest, self._cells - ahead * self._flow)
        kept = math.exp((self._time - time) / _FADE_SECONDS)
        self._shown, self._time = (1 - kept) * moved + kept * self._shown, time
        return self._shown


class GazeModel(Model):
    """Where people look in a clip. The master map is a probability over its highest value.

    The readout was trained at the default working size, so it always runs there, on features of
    its own; for another size, only its map is resampled.
    """

    warm_up = WARM_UP

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        super().__init__(display_size, settings)
        self._cues = ClipCues(display_size)
        grid = self._cues.grid
        self._readout, self._follower = Readout(grid, shipped_weights("clip")), Follower(grid)

    def update(self, observation: Observation) -> Maps:
        """Take the next frame."""
        time = observation.time
        if self._cues.wants(time):
            cues, flow = self._cues.update(fit_frame(observation.picture, self._cues.size), time)
            self._follower.answer(probability_in_clip(cues, self._readout), flow, time)
        probability = resample(self._follower(time), self.grid[::-1])
        return Maps(probability / probability.max())

    @classmethod
    def map_still(cls, picture: Picture) -> tuple[Maps, tuple[int, int]]:
        """A still has weights of its own."""
        probability = probability_of_still(still_cues(picture), shipped_weights("still"))
        rows, columns = probability.shape
        return Maps(probability / probability.max()), (columns * CELL, rows * CELL)


def probability_in_clip(cues: Floats32, readout: Readout) -> Floats32:
    """The probability that gaze goes to each cell.

    A few dozen clips teach the readout to lean on the center, and on where things have been.
    Pooling it with surprise corrects the first, and with the rise of surprise the second.
    """
    now, recent = cues[GROUPS["activity"]][[SURPRISE, RECENT_SURPRISE]]
    odds = readout(cues) * np.exp(
        f32(_CLIP_SURPRISE_POWER) * now + f32(_RISE_POWER) * (now - recent)
    )
    return odds / odds.sum()


def probability_of_still(cues: Floats32, weights: Weights) -> Floats32:
    """The probability that gaze goes to each cell.

    The stills of the training set were chosen for their many objects, away from the center. To
    suit plainer photographs too, the readout is pooled with spatial surprise and a central blob.
    A face counts as surprising there, whatever its tone.
    """
    learned = Readout(cues.shape[1:], weights)(cues)
    surprise = (
        np.maximum(cues[GROUPS["figures"]][0], _FACE_SURPRISE * on_faces(cues)) + _FLAT_SURPRISE
    )
    center = np.exp(-cues[POSITION][:2].sum(axis=0) / (8 * _CENTER_SIGMA**2))
    odds = learned ** (1 - _SURPRISE_SHARE) * surprise**_SURPRISE_SHARE * center
    return odds / odds.sum()
