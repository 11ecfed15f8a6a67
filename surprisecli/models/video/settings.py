"""What a user may set in the video models."""

import math
from dataclasses import dataclass

from surprisecli.errors import CallError

CELL = 16
"""The side of a map's cell, in pixels of the working size."""
MIN_SIDE, MAX_SIDE = 64, 4096


@dataclass(frozen=True, kw_only=True)
class VideoSettings:
    """The defaults are the paper's, except for the prior."""

    size: tuple[int, int] | None = None
    """The working (width, height), in multiples of 16. None is 640x480, or 480x640 if upright."""
    spatial_weight: float = 1 / 20
    """The weight of spatial surprise, against 1 for temporal surprise."""
    prior: str = "first-frame"
    """What is believed at the start: "first-frame", or the paper's "black" image."""
    channels: bool = False
    """Whether to give the maps behind the master map too."""

    def __post_init__(self) -> None:
        if self.size and any(side % CELL or not MIN_SIDE <= side <= MAX_SIDE for side in self.size):
            near = (min(max(round(side / CELL) * CELL, MIN_SIDE), MAX_SIDE) for side in self.size)
            raise CallError(
                "the working size is {}x{}; its sides must be multiples of {} from {} to {}, "
                "such as {}x{}".format(*self.size, CELL, MIN_SIDE, MAX_SIDE, *near)
            )
        if not 0 <= self.spatial_weight < math.inf:
            raise CallError(f"the spatial weight is {self.spatial_weight}; give 0 or more")
        if self.prior not in ("first-frame", "black"):
            raise CallError(f"the prior is {self.prior!r}; give 'first-frame' or 'black'")

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        """The (width, height) at which a picture of this displayed size is analysed."""
        return self.size or ((480, 640) if height > width else (640, 480))


DEFAULTS = VideoSettings()
