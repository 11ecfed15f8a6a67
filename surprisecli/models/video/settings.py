"""What a user may set in the video models."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from surprisecli.errors import CallError
from surprisecli.models.video.channels import CHANNELS

CELL = 16
"""The side of a map's cell, in pixels of the working size."""
MIN_SIDE, MAX_SIDE = 64, 4096
MAX_STAGES = 10
MAX_SECONDS = 3600
"""Of a time constant."""


@dataclass(frozen=True, kw_only=True)
class VideoSettings:
    """The options of the video models. Where one is None, the model uses its own value."""

    size: tuple[int, int] | None = None
    """The working (width, height), in multiples of 16. None is 640x480, or 480x640 if upright."""
    spatial_weight: float = 1 / 20
    """The weight of spatial surprise, against 1 for temporal surprise."""
    prior: str = "first-frame"
    """What is believed at the start: "first-frame", or the paper's "black" image."""
    channels: bool = False
    """Whether to give the maps behind the master map too."""
    stages: int | None = None
    """The number of beliefs in the cascade. Both models have five."""
    time_constants: Sequence[float] | None = None
    """Seconds, for each stage. A single one is the first stage's, and the others follow the model:
    "paper" gives all 0.093, and "surprise" makes each 1.5 times as long as the one before."""
    leak: float | None = None
    """The time constant of the master map in seconds: 0.01 in "surprise" and 0.075 in "paper"."""
    channel_weights: Mapping[str, float] = field(default_factory=dict, hash=False)
    """By how much a channel's maps count in the mean over all maps. A channel left out has 1."""
    camera_compensation: bool | None = None
    """Whether to take out the camera's motion, as "surprise" does and "paper" does not."""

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
        if self.leak is not None and not 0 <= self.leak <= MAX_SECONDS:
            raise CallError(f"--leak is {self.leak}; give 0 to {MAX_SECONDS} seconds")
        self._check_stages()
        self._check_weights()

    def _check_stages(self) -> None:
        given: Any = () if self.time_constants is None else self.time_constants
        times = tuple(map(float, given if isinstance(given, Iterable) else [given]))
        object.__setattr__(self, "time_constants", times or None)
        if not all(0 < seconds <= MAX_SECONDS for seconds in times):
            raise CallError(
                f"--time-constants is {times}; give over 0 and up to {MAX_SECONDS} seconds"
            )
        stages = len(times) or 1 if self.stages is None else self.stages
        if stages not in range(1, MAX_STAGES + 1):
            raise CallError(f"there are {stages} stages; give 1 to {MAX_STAGES}")
        if len(times) not in (0, 1, stages):
            raise CallError(
                f"--stages is {stages}, but --time-constants has {len(times)}; give one for each"
            )

    def _check_weights(self) -> None:
        weights = {name: float(weight) for name, weight in self.channel_weights.items()}
        object.__setattr__(self, "channel_weights", weights)
        for name, weight in weights.items():
            if name not in CHANNELS or not 0 <= weight < math.inf:
                raise CallError(
                    f"--channel-weights has {name}={weight:g}; give weights of 0 or more to "
                    f"{', '.join(CHANNELS)}"
                )
        if not any(weights.get(name, 1) for name in CHANNELS):
            raise CallError("--channel-weights are all 0; leave at least one channel in")

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        """The (width, height) at which a picture of this displayed size is analysed."""
        return self.size or ((480, 640) if height > width else (640, 480))


DEFAULTS = VideoSettings()


def grid_of(size: tuple[int, int]) -> tuple[int, int]:
    """The (rows, columns) of the maps at a working (width, height)."""
    return size[1] // CELL, size[0] // CELL
