"""`surprise image` on one still."""

import dataclasses
import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surprisecli.batch.task import Row, Task
from surprisecli.drawing.scanpath import draw_scanpath
from surprisecli.drawing.views import Picture, draw_view, overlay
from surprisecli.media.images import read_image, read_reduced, write_image
from surprisecli.media.npz import write_npz
from surprisecli.models.still.attention import ENOUGH_PIXELS, Attention, image_attention
from surprisecli.models.still.fixations import winners

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class ImageJob:
    """Predict fixations, and write the map and its views."""

    model: str = "surprise"
    view: str = "map"
    fixations: int = 6
    channels: bool = False

    header = ("file", "rank", "x", "y", "value")

    def __call__(self, task: Task) -> Iterable[Row]:
        picture, size = read_reduced(task.source, pixels=ENOUGH_PIXELS, name=task.name)
        attention = dataclasses.replace(image_attention(picture, model=self.model), size=size)
        points, values = winners(attention.grid, size, self.fixations)
        if self.fixations and not len(points):
            _log.info("%s: the map is flat, so there are no fixations", task.name)
        if (self.channels or self.view == "channels") and not attention.channel_grids:
            _log.warning("the model %s has no channels; giving its master map alone", self.model)
        view = None
        for path in task.outputs:
            if path.suffix == ".npz":
                self._write_arrays(path, task.source.name, attention, points)
            elif self.view == "map":
                write_image(
                    path, _levels(attention, np.uint16 if path.suffix == ".png" else np.uint8)
                )
            else:
                if view is None:
                    whole = picture.shape[1::-1] == size
                    picture = picture if whole else read_image(task.source, name=task.name)
                    view = self._draw(picture, attention, points)
                write_image(path, view)
        found = enumerate(zip(points.tolist(), values.tolist(), strict=True), 1)
        return [
            (task.name, rank, round(x, 2), round(y, 2), value) for rank, ((x, y), value) in found
        ]

    def _write_arrays(
        self, path: Path, name: str, attention: Attention, points: NDArray[np.float32]
    ) -> None:
        arrays = {"master": attention.master(), "fixations": points}
        arrays |= attention.channels() if self.channels else {}
        meta = {
            "model": self.model,
            "settings": {"fixations": self.fixations, "channels": self.channels},
            "working_size": attention.working_size,
            "source": {"name": name, "size": attention.size, "rate": None},
        }
        write_npz(path, arrays, meta)

    def _draw(self, picture: Picture, attention: Attention, points: NDArray[np.float32]) -> Picture:
        if self.view == "overlay":
            return draw_scanpath(overlay(picture, attention.grid), points)
        grids = attention.channel_grids
        peak = max((grid.max() for grid in grids.values()), default=0) or 1
        channels = {name: grid / np.float32(peak) for name, grid in grids.items()}
        return draw_view(self.view, draw_scanpath(picture, points), attention.grid, channels)


def _levels(attention: Attention, depth: type[np.uint8] | type[np.uint16]) -> NDArray:
    """The master map as gray levels, with 1 as white."""
    master = attention.master() * np.iinfo(depth).max
    return np.rint(master, out=master).astype(depth)
