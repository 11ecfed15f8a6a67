"""Generated images whose regions are known."""

import cv2
import numpy as np


def disc(radius, center, *, inside=200, ground=60, shape=(200, 240)):
    y, x = np.indices(shape)
    cover = np.clip(radius + 0.5 - np.hypot(x - center[0], y - center[1]), 0, 1)
    return np.rint(ground + (inside - ground) * cover).astype(np.uint8)


def clouds(shape=(240, 320), seed=0):
    """Blobs of many sizes."""
    random = np.random.default_rng(seed)
    layers = [s * cv2.GaussianBlur(random.normal(size=shape), (0, 0), s) for s in (2, 4, 8)]
    total = sum(layers)
    return np.clip(128 + 45 * total / total.std(), 0, 255).astype(np.uint8)


def lens_overlap(distance, first, second):
    """Intersection over union of two circles, by the textbook area of a lens."""
    if distance >= first + second:
        return 0.0
    if distance <= abs(first - second):
        return (min(first, second) / max(first, second)) ** 2
    d, r, s = distance, first, second
    lens = (
        r**2 * np.arccos((d**2 + r**2 - s**2) / (2 * d * r))
        + s**2 * np.arccos((d**2 + s**2 - r**2) / (2 * d * s))
        - np.sqrt((r + s - d) * (d + r - s) * (d - r + s) * (d + r + s)) / 2
    )
    return lens / (np.pi * (r**2 + s**2) - lens)
