"""Generated pictures in which it is known where a viewer looks."""

import cv2
import numpy as np

WIDTH, HEIGHT = 640, 480
_USUAL = {"color": (40, 160, 40), "brightness": (170, 170, 170), "orientation": (230, 230, 230)}
_ODD = {"color": (200, 40, 40), "brightness": (255, 255, 255), "orientation": (230, 230, 230)}


def search_array(kind, column=4, row=1):
    """5x7 upright bars on gray, one of them odd, and its (x, y)."""
    picture = np.full((HEIGHT, WIDTH, 3), 128, np.uint8)
    centers = {(i, j): np.array([50 + 90 * i, 56 + 92 * j]) for i in range(7) for j in range(5)}
    for place, center in centers.items():
        odd = place == (column, row)
        half = np.array([22, 0] if odd and kind == "orientation" else [0, 22])
        cv2.line(picture, center - half, center + half, (_ODD if odd else _USUAL)[kind], 8)
    return picture, centers[column, row]


def plain_patch(grain, center=(420, 170), radius=45):
    """A gray disc among random squares of `grain` pixels, of the same mean, and its (x, y)."""
    noise = np.random.default_rng(grain).integers(0, 256, (HEIGHT // grain, WIDTH // grain))
    picture = noise.astype(np.uint8).repeat(grain, axis=0).repeat(grain, axis=1)
    return cv2.circle(picture, center, radius, 128, cv2.FILLED), np.array(center)


def spot(width, height, center, radius):
    """A red disc on gray."""
    picture = np.full((height, width, 3), 128, np.uint8)
    return cv2.circle(picture, center, radius, (220, 30, 30), cv2.FILLED)


def clouds(seed, width=WIDTH, height=HEIGHT):
    """Colored noise with detail at every scale, and the same statistics everywhere."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(width), np.fft.fftfreq(height)))
    frequency[0, 0] = np.inf
    white = np.random.default_rng(seed).normal(size=(3, height, width))
    planes = np.fft.irfft2(np.fft.rfft2(white) / frequency, (height, width))
    planes = (planes[0] + 0.3 * planes) / planes.std()
    return np.dstack(list((128 + 35 * planes).clip(0, 255).astype(np.uint8)))
