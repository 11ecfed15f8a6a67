"""Where a viewer will look in a still, by any of the models."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surprisecli.models.names import CHANNELS
from surprisecli.models.pictures import checked_picture
from surprisecli.models.still.features import Map, resample
from surprisecli.models.still.fixations import winners
from surprisecli.models.still.surprise import spatial_surprise

ENOUGH_PIXELS = 1024 * 768
"""No model looks at more pixels than this, so a file may be decoded at a reduced size."""


@dataclass(frozen=True)
class Attention:
    """A model's answer to one still. Its maps stay small until they are asked for in full."""

    grid: Map
    """The master map, from 0 to 1, in equal cells that cover the picture."""
    channel_grids: dict[str, Map]
    """Intensity, color and orientation in the same cells, if the model has channels."""
    size: tuple[int, int]
    """The picture's (width, height)."""
    working_size: tuple[int, int]
    """The (width, height) at which the model saw it."""

    def master(self) -> Map:
        """The master map at the picture's size, interpolated bilinearly."""
        full = resample(self.grid, self.size)
        return np.minimum(full, 1, out=full)  # Interpolation may round past 1.

    def channels(self) -> dict[str, Map]:
        """Each channel's map at the picture's size."""
        return {name: resample(grid, self.size) for name, grid in self.channel_grids.items()}

    def fixations(self, count: int = 6) -> NDArray[np.float32]:
        """Up to `count` rows of (x, y) in pixels, strongest first. A flat map gives none."""
        return winners(self.grid, self.size, count)[0]


def image_attention(image: NDArray[np.uint8], *, model: str = "surprise") -> Attention:
    """Run a model on a uint8 picture, RGB or gray.

    "surprise" is spatial surprise, and "gaze" the trained readout. Any other model sees the
    picture as a clip's first frame.
    """
    image = checked_picture(image)
    size = image.shape[1], image.shape[0]
    if model == "surprise":
        grid, channels = spatial_surprise(image)
        return Attention(grid, channels, size, (2 * grid.shape[1], 2 * grid.shape[0]))
    # Imported here, so that the usual model does not wait for the video code.
    from surprisecli.models.video.settings import VideoSettings
    from surprisecli.models.video.stream import VideoStream

    settings = VideoSettings(channels=True)
    if model == "gaze":
        from surprisecli.models.gaze.model import still_gaze

        return Attention(still_gaze(image), {}, size, settings.working_size(*size))
    maps = VideoStream(model, settings).update(image, 0.0)
    channels = {name: maps.channels[name] for name in CHANNELS[:3] if name in maps.channels}
    return Attention(maps.master, channels, size, settings.working_size(*size))


def image_map(image: NDArray[np.uint8], *, model: str = "surprise") -> Map:
    """A model's master map of a uint8 picture: float32 (height, width), from 0 to 1."""
    return image_attention(image, model=model).master()
