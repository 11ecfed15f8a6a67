"""`surprise image`: where people look in one still."""

import dataclasses
import functools
import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Picture
from surprisecli.drawing.scanpath import draw_scanpath
from surprisecli.drawing.views import draw_view, in_color, overlay
from surprisecli.io.csv_out import Row, write_csv
from surprisecli.io.files import Outputs, is_path, name_of, writing
from surprisecli.io.images import ImageSource, as_picture, read_reduced, write_image
from surprisecli.io.npz import write_npz
from surprisecli.models.still.attention import ENOUGH_PIXELS, Attention, attend
from surprisecli.models.still.fixations import winners
from surprisecli.pipelines.options import VIEWS, check_choice

FORMATS = {".png", ".jpg", ".jpeg", ".npz", ".csv"}
HEADER = ("file", "rank", "x", "y", "value")

_log = logging.getLogger(__name__)


def image_attention(
    image: ImageSource,
    *,
    model: str = "surprise",
    fixations: int = 6,
    view: str = "map",
    channels: bool = False,
    output: Outputs = (),
    overwrite: bool = False,
) -> Attention:
    """Predict where people look in a file or a uint8 picture, as `surprise image` does.

    `fixations` is the most that are predicted. `output` names files to write as the command's -o
    does: `view` is what a picture shows, and `channels` adds the channels to an NPZ file.
    """
    check_choice("--view", view, VIEWS)
    with writing(output, formats=FORMATS, inputs=[image], overwrite=overwrite) as paths:
        if is_path(image):
            picture, size = read_reduced(image, pixels=ENOUGH_PIXELS)
        else:
            picture = as_picture(image)
            size = picture.shape[1], picture.shape[0]
        attention = dataclasses.replace(attend(picture, model), size=size, count=fixations)
        if (channels or view == "channels") and not attention.channel_grids:
            _log.warning("the model %s has no channels; giving its master map alone", model)

        @functools.cache
        def drawn() -> Picture:
            whole = picture if picture.shape[1::-1] == size else as_picture(image)
            return _draw(view, in_color(whole), attention)

        for path in paths:
            if path.suffix == ".csv":
                write_csv(path, HEADER, rows(name_of(image), attention))
            elif path.suffix == ".npz":
                _write_arrays(path, Path(name_of(image)).name, attention, model, channels)
            elif view == "map":
                write_image(
                    path, _levels(attention, np.uint16 if path.suffix == ".png" else np.uint8)
                )
            else:
                write_image(path, drawn())
    if fixations and not np.ptp(attention.grid):
        _log.info("%s: the map is flat, so there are no fixations", name_of(image))
    return attention


def image_map(image: ImageSource, *, model: str = "surprise") -> Floats32:
    """Only the master map of `image_attention`: float32 (height, width), from 0 to 1."""
    return image_attention(image, model=model).master()


def rows(name: str, attention: Attention) -> list[Row]:
    """A CSV row for each fixation."""
    points, values = winners(attention.grid, attention.size, attention.count)
    found = enumerate(zip(points.tolist(), values.tolist(), strict=True), 1)
    return [(name, rank, round(x, 2), round(y, 2), value) for rank, ((x, y), value) in found]


def _write_arrays(path: Path, name: str, attention: Attention, model: str, channels: bool) -> None:
    arrays = {"master": attention.master(), "fixations": attention.fixations()}
    meta = {
        "model": model,
        "settings": {"fixations": attention.count, "channels": channels},
        "working_size": attention.working_size,
        "source": {"name": name, "size": attention.size, "rate": None},
    }
    write_npz(path, arrays | (attention.channels() if channels else {}), meta)


def _draw(view: str, picture: Picture, attention: Attention) -> Picture:
    if view == "overlay":
        return draw_scanpath(overlay(picture, attention.grid), attention.fixations())
    grids = attention.channel_grids
    peak = max((grid.max() for grid in grids.values()), default=0) or 1
    channels = {name: grid / np.float32(peak) for name, grid in grids.items()}
    return draw_view(view, draw_scanpath(picture, attention.fixations()), attention.grid, channels)


def _levels(attention: Attention, depth: type[np.uint8] | type[np.uint16]) -> NDArray:
    """The master map as gray levels, with 1 as white."""
    master = attention.master() * np.iinfo(depth).max
    return np.rint(master, out=master).astype(depth)
