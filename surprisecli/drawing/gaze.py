"""Gaze over a map, for checking that the two are aligned in time and place."""

import math

import cv2
import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.drawing.views import overlay, shrink
from surprisecli.metrics.gaze import Gaze, Integers

_MOST_POINTS = 200
_THUMBNAIL = 400
_SHIFT = 4  # OpenCV takes positions in sixteenths of a pixel.
_WHITE, _BLACK, _TAIL = (255, 255, 255), (0, 0, 0), (110, 220, 255)


def draw_gaze(
    picture: Picture, values: Floats32, gaze: Gaze, rows: Integers, *, tails: bool = True
) -> Picture:
    """A dot for each of the gaze's `rows`, with a line from where its saccade began.

    The picture may be a smaller copy of the stimulus. Of very many points, a sample is drawn.
    """
    canvas = overlay(picture, values)
    rows = rows[:: len(rows) // _MOST_POINTS + 1]
    zoom = np.array(picture.shape[1::-1]) / gaze.size
    radius = max(2.5, math.sqrt(picture.size / 3) / 110)

    def places(x: np.ndarray, y: np.ndarray, among: Integers) -> list[list[int]]:
        pixels = ((np.column_stack([x[among], y[among]]) + 0.5) * zoom - 0.5).clip(-1e6, 1e6)
        return np.rint(pixels * (1 << _SHIFT)).astype(int).tolist()

    moved = rows[np.isfinite(gaze.from_x[rows] + gaze.from_y[rows]) & (tails and not gaze.samples)]
    ends = places(gaze.from_x, gaze.from_y, moved), places(gaze.x, gaze.y, moved)
    for start, end in zip(*ends, strict=True):
        cv2.line(canvas, start, end, _TAIL, max(1, round(radius / 4)), cv2.LINE_AA, _SHIFT)
    for center in places(gaze.x, gaze.y, rows):
        for share, color in (1.4, _BLACK), (1, _WHITE):
            size = round(share * radius * (1 << _SHIFT))
            cv2.circle(canvas, center, size, color, cv2.FILLED, cv2.LINE_AA, _SHIFT)
    return canvas


def thumbnail(
    picture: Picture, values: Floats32, gaze: Gaze, rows: Integers, *, tails: bool
) -> bytes:
    """The same as a small JPEG."""
    zoom = min(1, _THUMBNAIL / max(picture.shape[:2]))
    width, height = (max(1, round(side * zoom)) for side in picture.shape[1::-1])
    drawn = draw_gaze(shrink(picture, (width, height)), values, gaze, rows, tails=tails)
    return cv2.imencode(".jpg", drawn[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
