"""What goes into a video model for each frame, and what comes out."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FRAME_SECONDS = 0.033185
"""One frame of the paper's clips."""

CHANNEL_MAPS = {
    "intensity": slice(0, 6),
    "color": slice(6, 18),
    "orientation": slice(18, 42),
    "flicker": slice(42, 48),
    "motion": slice(48, 72),
}
"""Where each channel lies among the feature maps. Each feature has six scale pairs in a row."""
N_MAPS = 72
N_STATIC_MAPS = CHANNEL_MAPS["flicker"].start
"""The maps that need no earlier frame come first."""


@dataclass(frozen=True)
class Observation:
    """One frame as the models see it."""

    time: float
    """In seconds."""
    picture: NDArray[np.uint8]
    """RGB, at the working size."""
    features: Floats
    """(maps, rows, columns): all 72, or the first 48 until there is a frame "before".
    Empty if no model asked for features."""


@dataclass(frozen=True)
class Maps:
    """A model's answer to one frame. Each map has a cell for 16x16 working pixels."""

    master: Floats
    """From 0 to 1."""
    channels: dict[str, Floats] = field(default_factory=dict)
    """If the settings ask for them and the model has any, the maps behind the master map."""


class Model(Protocol):
    """Turns observations into maps. It is built from the grid's shape and the settings."""

    uses_features: bool

    def update(self, observation: Observation) -> Maps:
        """Take the next frame."""
