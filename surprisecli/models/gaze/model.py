"""`--model gaze`, for clips and for stills."""

import math

import numpy as np

from surprisecli.models.gaze.appearance import Bytes
from surprisecli.models.gaze.cues import GROUPS, POSITION, ClipCues, still_cues
from surprisecli.models.gaze.network import Readout, Weights, shipped_weights
from surprisecli.models.still.features import resample
from surprisecli.models.video.maps import Floats, Maps, Observation
from surprisecli.models.video.settings import CELL, VideoSettings
from surprisecli.models.video.stream import fit_frame

_FADE_SECONDS = 0.025
_SURPRISE_SHARE = 0.3
_FLAT_SURPRISE = 1e-3  # A flat picture has none, yet is looked at.
_CENTER_SIGMA = 0.2  # Of the width and of the height.


class Fader:
    """Moves a map toward the latest one, so that it changes smoothly between glances."""

    def __init__(self) -> None:
        self._shown: Floats | float = 0.0
        self._time = -math.inf

    def __call__(self, latest: Floats, time: float) -> Floats:
        """The map to show at this time."""
        kept = math.exp((self._time - time) / _FADE_SECONDS)
        self._shown, self._time = (1 - kept) * latest + kept * self._shown, time
        return self._shown


class GazeModel:
    """Where people look in a clip. The master map is a probability over its highest value.

    The readout was trained at the default working size, so it always runs there, on features of
    its own; for another size, only its map is resampled.
    """

    uses_features = False

    def __init__(self, grid: tuple[int, int], settings: VideoSettings) -> None:
        self._cells = grid[::-1]
        self._size = width, height = VideoSettings().working_size(*self._cells)
        self._cues, self._fader = ClipCues(self._size), Fader()
        self._readout = Readout((height // CELL, width // CELL), shipped_weights("clip"))
        self._latest: Floats

    def update(self, observation: Observation) -> Maps:
        """Take the next frame."""
        if self._cues.wants(observation.time):
            cues = self._cues.update(fit_frame(observation.picture, self._size), observation.time)
            self._latest = resample(self._readout(cues), self._cells)
        probability = self._fader(self._latest, observation.time)
        return Maps(probability / probability.max())


def probability_of_still(cues: Floats, weights: Weights) -> Floats:
    """The probability that gaze goes to each cell.

    The stills of the training set were chosen for their many objects, away from the center. To
    suit plainer photographs too, the readout is pooled with spatial surprise and a central blob.
    """
    learned = Readout(cues.shape[1:], weights)(cues)
    surprise = cues[GROUPS["figures"]][0] + _FLAT_SURPRISE
    center = np.exp(-cues[POSITION][:2].sum(axis=0) / (8 * _CENTER_SIGMA**2))
    odds = learned ** (1 - _SURPRISE_SHARE) * surprise**_SURPRISE_SHARE * center
    return odds / odds.sum()


def still_gaze(image: Bytes) -> Floats:
    """Where people look in a picture: a probability for each cell, over its highest value."""
    probability = probability_of_still(still_cues(image), shipped_weights("still"))
    return probability / probability.max()
