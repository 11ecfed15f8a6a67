"""Regions drawn on their image. Pictures are RGB uint8; circles are rows of x, y and radius."""

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Picture

Circles = NDArray[np.float32]

_YELLOW, _RED, _BLUE = (255, 240, 60), (230, 50, 50), (70, 150, 255)
_FRACTION_BITS = 4
_GAP = 8  # White pixels between the images of a pair.


def draw_regions(picture: Picture, circles: Circles) -> Picture:
    """Circles by rank, from yellow for the first, which lies on top, to red for the last."""
    return _draw(picture, circles, np.linspace(_YELLOW, _RED, len(circles)))


def draw_matches(
    pictures: tuple[Picture, Picture], circles: tuple[Circles, Circles], matches: NDArray[np.intp]
) -> Picture:
    """Two views side by side. Circles named in the rows of `matches` are yellow, the rest blue."""
    (height, width, _), (other_height, other_width, _) = (picture.shape for picture in pictures)
    sheet = np.full((max(height, other_height), width + _GAP + other_width, 3), 255, np.uint8)
    for picture, own, matched, left in zip(
        pictures, circles, matches.T, (0, width + _GAP), strict=True
    ):
        colors = np.tile(_BLUE, (len(own), 1))
        colors[matched] = _YELLOW
        sheet[: picture.shape[0], left : left + picture.shape[1]] = _draw(picture, own, colors)
    return sheet


def _draw(picture: Picture, circles: Circles, colors: NDArray[np.number]) -> Picture:
    """The picture is dimmed, so that the lines show on white too."""
    canvas = np.asarray(cv2.convertScaleAbs(picture, alpha=0.7), np.uint8)
    weight = max(1, round(min(picture.shape[:2]) / 900))
    fixed = np.rint(circles * 2**_FRACTION_BITS).astype(int)
    for (x, y, radius), color in zip(fixed[::-1].tolist(), colors[::-1].tolist(), strict=True):
        cv2.circle(canvas, (x, y), radius, color, weight, cv2.LINE_AA, _FRACTION_BITS)
    return canvas
