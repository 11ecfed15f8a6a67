"""`--model gaze`, for clips and for stills."""

import math

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.base import Maps, Model
from surprisecli.models.learned.cues import GROUPS, POSITION, ClipCues, still_cues
from surprisecli.models.learned.network import Readout, Weights, shipped_weights
from surprisecli.models.pictures import fit_frame
from surprisecli.models.still.features import resample
from surprisecli.models.video.front_end import Observation
from surprisecli.models.video.settings import CELL, VideoSettings

_FADE_SECONDS = 0.025
_SURPRISE_SHARE = 0.3
_FLAT_SURPRISE = 1e-3  # A flat picture has none, yet is looked at.
_CENTER_SIGMA = 0.2  # Of the width and of the height.


class Fader:
    """Moves a map toward the latest one, so that it changes smoothly between analysed frames."""

    def __init__(self) -> None:
        self._shown: Floats32 | float = 0.0
        self._time = -math.inf

    def __call__(self, latest: Floats32, time: float) -> Floats32:
        """The map to show at this time."""
        kept = math.exp((self._time - time) / _FADE_SECONDS)
        self._shown, self._time = (1 - kept) * latest + kept * self._shown, time
        return self._shown


class GazeModel(Model):
    """Where people look in a clip. The master map is a probability over its highest value.

    The readout was trained at the default working size, so it always runs there, on features of
    its own; for another size, only its map is resampled.
    """

    warm_up = 2.0

    def __init__(self, display_size: tuple[int, int], settings: VideoSettings) -> None:
        super().__init__(display_size, settings)
        self._cues, self._fader = ClipCues(display_size), Fader()
        width, height = self._cues.size
        self._readout = Readout((height // CELL, width // CELL), shipped_weights("clip"))
        self._latest: Floats32

    def update(self, observation: Observation) -> Maps:
        """Take the next frame."""
        picture = fit_frame(observation.picture, self._cues.size)
        if self._cues.wants(picture, observation.time):
            cues = self._cues.update(picture, observation.time)
            self._latest = resample(self._readout(cues), self.grid[::-1])
        probability = self._fader(self._latest, observation.time)
        return Maps(probability / probability.max())

    @classmethod
    def map_still(cls, picture: Picture) -> tuple[Maps, tuple[int, int]]:
        """A still has weights of its own."""
        probability = probability_of_still(still_cues(picture), shipped_weights("still"))
        rows, columns = probability.shape
        return Maps(probability / probability.max()), (columns * CELL, rows * CELL)


def probability_of_still(cues: Floats32, weights: Weights) -> Floats32:
    """The probability that gaze goes to each cell.

    The stills of the training set were chosen for their many objects, away from the center. To
    suit plainer photographs too, the readout is pooled with spatial surprise and a central blob.
    """
    learned = Readout(cues.shape[1:], weights)(cues)
    surprise = cues[GROUPS["figures"]][0] + _FLAT_SURPRISE
    center = np.exp(-cues[POSITION][:2].sum(axis=0) / (8 * _CENTER_SIGMA**2))
    odds = learned ** (1 - _SURPRISE_SHARE) * surprise**_SURPRISE_SHARE * center
    return odds / odds.sum()
