"""The colors in which maps are shown and filmed."""

import cv2
import numpy as np
from numpy.typing import NDArray

_RAMP = np.arange(256, dtype=np.uint8).reshape(-1, 1)
COLORS = cv2.applyColorMap(_RAMP, cv2.COLORMAP_INFERNO)[:, 0, ::-1].astype(np.uint8)
"""The perceptually uniform color map "inferno", as 256 RGB rows."""

# The same colors as BT.709 video has them.
_LUMA = COLORS @ np.array([0.2126, 0.7152, 0.0722])
_Y = np.rint(16 + _LUMA * 219 / 255).astype(np.uint8)
_U = np.rint(128 + (COLORS[:, 2] - _LUMA) / 1.8556 * 224 / 255).astype(np.uint8)
_V = np.rint(128 + (COLORS[:, 0] - _LUMA) / 1.5748 * 224 / 255).astype(np.uint8)


def levels(values: NDArray[np.float32], size: tuple[int, int]) -> NDArray[np.uint8]:
    """A cell-centered map from 0 to 1, resampled smoothly to (width, height), as rows of COLORS."""
    method = cv2.INTER_AREA if values.shape[1] > size[0] else cv2.INTER_CUBIC
    rows = cv2.convertScaleAbs(values, alpha=255)
    return np.asarray(cv2.resize(rows, size, interpolation=method), np.uint8)


def yuv420(values: NDArray[np.float32], size: tuple[int, int]) -> NDArray[np.uint8]:
    """A map in color at an even (width, height), as the three planes of video, one below another.

    Looking the planes up takes a quarter of the time of drawing in RGB and converting.
    """
    full, half = levels(values, size), levels(values, (size[0] // 2, size[1] // 2))
    planes = cv2.LUT(full, _Y), cv2.LUT(half, _U), cv2.LUT(half, _V)
    return np.concatenate([plane.ravel() for plane in planes], dtype=np.uint8).reshape(-1, size[0])
