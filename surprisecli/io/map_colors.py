"""Back from a picture of a map to its values."""

import math

import numpy as np
from numpy.typing import NDArray

from surprisecli.errors import InputError
from surprisecli.io.palette import COLORS

_RISING = np.array([3, 3, 1], np.float32)  # This mix of R, G and B rises all along "inferno".
_GRAY_TOLERANCE = 8  # Levels, in any pixel. Compression adds no color to gray.
_COLOR_TOLERANCE = 16  # Levels, on average. Compression gives up to 8, other color maps far more.
_LEVELS = np.interp(np.arange(255 * _RISING.sum() + 1), COLORS @ _RISING, np.arange(256))


def values_of_colors(picture: NDArray[np.uint8], name: str) -> NDArray[np.float32]:
    """The map, from 0 to 1, that an RGB picture shows in gray or in our color map."""
    stride = math.isqrt(picture.size // 3) // 64 + 1
    some = picture[::stride, ::stride].astype(np.float32)
    as_color = COLORS[np.rint(_LEVELS[(some @ _RISING).astype(np.intp)]).astype(np.intp)]
    off_gray, off_color = (np.abs(some - shown).max(axis=2) for shown in (some[..., 1:2], as_color))
    gray = off_gray.mean() <= off_color.mean()
    if off_gray.max() > _GRAY_TOLERANCE if gray else off_color.mean() > _COLOR_TOLERANCE:
        raise InputError(
            f"{name}: is colored, but not as `--view map` is; give the map alone, in gray"
        )
    mix = picture @ _RISING
    if gray:
        return np.asarray(mix / (255 * _RISING.sum()), np.float32)
    return (_LEVELS / 255).astype(np.float32)[mix.astype(np.intp)]
