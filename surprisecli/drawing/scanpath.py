"""Numbered fixations, joined in their order."""

import itertools
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Picture

_WHITE, _BLACK, _FIRST = (255, 255, 255), (0, 0, 0), (90, 230, 140)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_scanpath(picture: Picture, fixations: NDArray[np.float32]) -> Picture:
    """A copy of the picture with a numbered disc at each (x, y). The first is green."""
    canvas = picture.copy()
    height, width = canvas.shape[:2]
    radius = max(7, round(min(math.sqrt(width * height) / 42, min(width, height) / 10)))
    line = max(1, radius // 7)
    points = [(round(x), round(y)) for x, y in fixations.tolist()]
    for color, thickness in ((_BLACK, 2 * line + 1), (_WHITE, line)):
        for start, end in itertools.pairwise(points):
            cv2.line(canvas, start, end, color, thickness, cv2.LINE_AA)
    for rank, (x, y) in enumerate(points, 1):
        cv2.circle(canvas, (x, y), radius + line, _BLACK, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(canvas, (x, y), radius, _FIRST if rank == 1 else _WHITE, cv2.FILLED, cv2.LINE_AA)
        scale = radius / (21 if rank < 10 else 27)
        (across, up), _ = cv2.getTextSize(str(rank), _FONT, scale, line)
        corner = x - across // 2, y + round(0.37 * up)
        cv2.putText(canvas, str(rank), corner, _FONT, scale, _BLACK, line, cv2.LINE_AA)
    return canvas
