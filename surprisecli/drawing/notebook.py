"""A map over its picture, in a form that a notebook displays."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from surprisecli.arrays import Picture
from surprisecli.drawing.views import overlay
from surprisecli.errors import InputError
from surprisecli.models.pictures import checked_picture, display_size_of, fit_frame


def draw_overlay(picture: Picture, values: ArrayLike) -> Image.Image:
    """The `overlay` view of a uint8 picture and a map from 0 to 1 of any size.

    A notebook shows the result, `.save(path)` writes it, and `numpy.asarray` gives its pixels.
    A frame from `read_frames` is drawn in the clip's own shape.
    """
    grid = np.asarray(values, np.float32)
    if grid.ndim != 2 or not grid.size:
        raise InputError(f"the map is {grid.shape}; give the (rows, columns) of one frame")
    shown = fit_frame(checked_picture(picture), display_size_of(picture))
    return Image.fromarray(overlay(shown, grid.clip(0, 1)))
