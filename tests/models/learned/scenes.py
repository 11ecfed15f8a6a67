"""Pictures for the tests. The face is NASA's portrait of Eileen Collins, from scikit-image."""

import cv2
import numpy as np
from skimage import data


def texture(seed, size=(640, 480)):
    """Soft grey clouds, in RGB."""
    noise = np.random.default_rng(seed).normal(128, 25, (size[1] // 16, size[0] // 16))
    grey = cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)
    return np.dstack([grey] * 3)


def pasted(picture, patch, x, y):
    """A copy of the picture with the patch centered on (x, y)."""
    out, (height, width) = picture.copy(), patch.shape[:2]
    top, left = round(y) - height // 2, round(x) - width // 2
    out[top : top + height, left : left + width] = patch
    return out


def face():
    """A head of 120x120 pixels, centered on the nose."""
    return cv2.resize(data.astronaut()[30:210, 135:315], (120, 120), interpolation=cv2.INTER_AREA)


def rolling(time, size=(640, 480)):
    """A dark tile moving right at 100 pixels a second over clouds, and its (x, y)."""
    place = 100 + 100 * time, 0.7 * size[1]
    return pasted(texture(0, size), texture(1)[:40, :40] // 3, *place), place


def peak(master, size=(640, 480)):
    """The (x, y) of the highest cell, in pixels."""
    cell = np.unravel_index(master.argmax(), master.shape)
    return (np.array(cell[::-1]) + 0.5) / master.shape[::-1] * size
