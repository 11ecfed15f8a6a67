"""The four views of a map, for clips and stills alike. Pictures are RGB uint8; maps are 0 to 1."""

import math
from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Picture
from surprisecli.io.palette import COLORS, levels
from surprisecli.jit import kernel
from surprisecli.models.pictures import fit_frame

_SHEET_SIDE = 3840

# An overlay fades the picture's own colors, which could be taken for the map's, and covers the
# picture more the higher the map is.
_COVER = 0.15 + 0.65 * np.minimum(np.arange(256) / 160, 1)
_SHOW_THROUGH = np.rint(256 * (1 - _COVER)).astype(np.uint16)
_TINTS = np.rint(256 * _COVER[:, None] * COLORS).astype(np.uint16)


def in_color(picture: Picture) -> Picture:
    """An RGB or gray picture as RGB."""
    return fit_frame(picture, (picture.shape[1], picture.shape[0]))


def shrink(picture: Picture, size: tuple[int, int]) -> Picture:
    """A smaller copy of a picture, at (width, height)."""
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def colorize(values: Floats32, size: tuple[int, int]) -> Picture:
    """The map alone, in color, at (width, height)."""
    return np.asarray(cv2.applyColorMap(levels(values, size), COLORS[:, None]), np.uint8)


@kernel
def _blend(picture: Picture, level: Picture, through: NDArray, tints: NDArray) -> Picture:
    blend = np.empty(picture.shape, np.uint8)
    for y in range(level.shape[0]):
        for x in range(level.shape[1]):
            row = level[y, x]
            gray = picture[y, x, 0] + 2 * picture[y, x, 1] + picture[y, x, 2]  # Four times over.
            for c in range(3):
                faded = (3 * gray + 4 * picture[y, x, c]) >> 4
                blend[y, x, c] = (faded * through[row] + tints[row, c]) >> 8
    return blend


def overlay(picture: Picture, values: Floats32) -> Picture:
    """The map in color over the picture, which shows through where the map is low."""
    level = levels(values, (picture.shape[1], picture.shape[0]))
    return _blend(np.ascontiguousarray(picture), level, _SHOW_THROUGH, _TINTS)


def side_by_side(picture: Picture, values: Floats32) -> Picture:
    """The picture, and the map to its right."""
    return np.hstack([picture, colorize(values, (picture.shape[1], picture.shape[0]))])


def panels(picture: Picture, maps: Mapping[str, Floats32]) -> Picture:
    """The picture and each named map in a labelled grid, half as wide again as the picture,
    but at most 3840 pixels, which players still take."""
    count = len(maps) + 1
    columns = 2 if count in (2, 4) else 3
    rows = math.ceil(count / columns)
    scale = min(1.5, _SHEET_SIDE / max(picture.shape)) / columns
    height, width = (max(1, math.ceil(round(scale * side, 6))) for side in picture.shape[:2])
    tiles = {"": shrink(picture, (width, height))}
    tiles |= {name: colorize(values, (width, height)) for name, values in maps.items()}
    sheet = np.zeros((rows * height, columns * width, 3), np.uint8)
    for index, (name, tile) in enumerate(tiles.items()):
        top, left = index // columns * height, index % columns * width
        sheet[top : top + height, left : left + width] = label(tile, name)
    sheet[height::height] = sheet[:, width::width] = 96
    return sheet


def label(picture: Picture, text: str) -> Picture:
    """Write in the top left corner, in place."""
    scale = max(0.35, max(picture.shape) / 640)
    corner = round(12 * scale), round(32 * scale)
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(1.2 * scale))
    for shift, color in ((weight, (0, 0, 0)), (0, (255, 255, 255))):
        place = corner[0] + shift, corner[1] + shift
        cv2.putText(picture, text, place, font, scale, color, weight, cv2.LINE_AA)
    return picture


def draw_view(
    view: str, picture: Picture, master: Floats32, channels: Mapping[str, Floats32]
) -> Picture:
    """Draw one of `VIEWS`. The channels' maps should be scaled to about 0 to 1."""
    if view == "map":
        return colorize(master, (picture.shape[1], picture.shape[0]))
    if view == "channels":
        return panels(picture, {"master": master, **channels})
    return overlay(picture, master) if view == "overlay" else side_by_side(picture, master)
