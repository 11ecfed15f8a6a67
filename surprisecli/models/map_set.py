"""The maps of a whole clip or still, with what is needed to place them on the picture."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from surprisecli.arrays import Floats32, Floats64
from surprisecli.errors import InputError


@dataclass(frozen=True)
class MapSet:
    """What `analyse_video` computes and `read_maps` reads back."""

    master: Floats32
    """From 0 to 1, in equal cells that cover the picture. A clip's is (frames, rows, columns)."""
    time: Floats64 | None
    """Each frame's time in seconds; None for a still."""
    display_size: tuple[int, int] | None
    """The picture's (width, height) as displayed. A map video does not record it."""
    channels: dict[str, Floats32] = field(default_factory=dict)
    """The maps behind the master map, if they were asked for."""
    fixations: Floats32 | None = None
    """For a still, rows of (x, y) in displayed pixels."""
    meta: dict[str, Any] = field(default_factory=dict, repr=False)
    """The model and its settings, as an NPZ file records them."""

    def peaks(self) -> Floats64:
        """For each map, the center of its highest cell as (x, y) in displayed pixels."""
        if self.display_size is None:
            raise InputError("a map video does not record the picture's size; read an NPZ file")
        maps = self.master.reshape(-1, *self.master.shape[-2:])
        return np.array([peak_of(master, self.display_size) for master in maps])


def peak_of(master: Floats32, size: tuple[int, int]) -> tuple[float, float]:
    """The center of the highest cell, in pixels of a picture of (width, height).

    A map of zeros has no peak, and gives the picture's center.
    """
    rows, columns = master.shape
    row, column = divmod(int(master.argmax()), columns)
    x, y = ((column + 0.5) / columns, (row + 0.5) / rows) if master[row, column] else (0.5, 0.5)
    return round(x * size[0] - 0.5, 2), round(y * size[1] - 0.5, 2)
