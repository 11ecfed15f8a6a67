"""The work on a frame that all models share."""

from dataclasses import dataclass

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.pictures import reuse_freed_memory
from surprisecli.models.video.features import FeatureExtractor


@dataclass(frozen=True)
class Observation:
    """One frame as the models see it."""

    time: float
    """In seconds."""
    picture: Picture
    """RGB, at the working size."""
    features: Floats32
    """(maps, rows, columns): all 72, or the first 48 until there is a frame "before".
    Empty if no model asked for features."""


class FrontEnd:
    """Turns frames of one working (width, height) into observations."""

    def __init__(self, size: tuple[int, int], *, features: bool) -> None:
        reuse_freed_memory()
        self._extractor = FeatureExtractor(*size) if features else None

    def observe(self, picture: Picture, time: float) -> Observation:
        """Take the next frame."""
        picture = np.require(picture, requirements=["C", "W", "E"])  # So kernels compile once.
        if self._extractor is None:
            return Observation(time, picture, np.empty(0, np.float32))
        return Observation(time, picture, self._extractor.update(picture, time))
