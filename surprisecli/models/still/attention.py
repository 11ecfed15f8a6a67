"""Where a viewer will look in a still, by any of the models."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Picture
from surprisecli.models.catalog import still_model
from surprisecli.models.pictures import checked_picture
from surprisecli.models.still.features import resample
from surprisecli.models.still.fixations import winners

ENOUGH_PIXELS = 1024 * 768
"""No model looks at more pixels than this, so a file may be decoded at a reduced size."""


@dataclass(frozen=True)
class Attention:
    """A model's answer to one still. Its maps stay small until they are asked for in full."""

    grid: Floats32
    """The master map, from 0 to 1, in equal cells that cover the picture."""
    channel_grids: dict[str, Floats32]
    """Intensity, color and orientation in the same cells, if the model has channels."""
    size: tuple[int, int]
    """The picture's (width, height)."""
    working_size: tuple[int, int]
    """The (width, height) at which the model saw it."""
    count: int = 6
    """How many fixations were asked for."""

    def master(self) -> Floats32:
        """The master map at the picture's size, interpolated bilinearly."""
        full = resample(self.grid, self.size)
        return np.minimum(full, 1, out=full)  # Interpolation may round past 1.

    def channels(self) -> dict[str, Floats32]:
        """Each channel's map at the picture's size."""
        return {name: resample(grid, self.size) for name, grid in self.channel_grids.items()}

    def fixations(self, count: int | None = None) -> NDArray[np.float32]:
        """Up to `count` rows of (x, y) in pixels, strongest first. A flat map gives none."""
        return winners(self.grid, self.size, self.count if count is None else count)[0]


def attend(image: Picture, model: str) -> Attention:
    """Run the model of this name on a uint8 picture, RGB or gray."""
    image = checked_picture(image)
    maps, working_size = still_model(model).map_still(image)
    return Attention(maps.master, maps.channels, (image.shape[1], image.shape[0]), working_size)
