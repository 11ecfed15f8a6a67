"""The detector: circles whose intensities differ most from those around them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.beliefs.histograms import entropy
from surprisecli.errors import InputError
from surprisecli.models.pictures import checked_picture
from surprisecli.models.regions import peaks, windows

Measure = Literal["surprise", "entropy"]

RADIUS_PER_SIGMA = 1.6
"""A plain disc is most surprising in a window whose sigma is its radius over this."""
FULL_RADIUS = 20.0
RADIUS_POWER = 0.75
"""A circle's score grows with this power of its radius, up to `FULL_RADIUS` pixels."""

_GROWTH = 2 ** (1 / 3)
_FIRST_SIGMA = 0.8  # In steps of the grid, which start at 2 pixels.
_LAST_SIGMA = 8.0  # A wider window moves to a grid with twice the step.
_LEAST_SIDE = 8  # Pixels. Smaller images hold no window.
_LEAST = {"surprise": 5e-5, "entropy": 5e-2}  # The S * W of a disc 2 gray levels off its ground.


@dataclass(frozen=True, eq=False)
class Regions:
    """Circular regions, strongest first."""

    circles: NDArray[np.float32]
    """Rows of x, y and radius in pixels, with (0, 0) the center of the top-left pixel."""
    scores: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.scores)

    def to_keypoints(self) -> list[cv2.KeyPoint]:
        """Upright OpenCV keypoints, each with its diameter as `size` and score as `response`."""
        return [
            cv2.KeyPoint(x, y, 2 * radius, 0, score)
            for (x, y, radius), score in zip(
                self.circles.tolist(), self.scores.tolist(), strict=True
            )
        ]


def salient_regions(
    image: NDArray[np.uint8], *, measure: Measure = "surprise", count: int = 500
) -> Regions:
    """Find the `count` most salient circles of an 8-bit gray or RGB image, or all it has.

    After Gkioulekas, Evangelopoulos and Maragos, ICIP 2010, section 4. With P the histogram of
    intensity in a window and Q that in the next larger one::

        S = KL(Q || P) for "surprise", or the entropy of P for "entropy"
        W = sum(abs(Q - P))

    A region lies on a crest of S, at a peak of S * W over scale.
    Its score is S * W * min(radius, 20)^0.75.
    """
    if measure not in _LEAST:
        raise InputError(f"measure is {measure!r}; give 'surprise' or 'entropy'")
    if count < 1:
        raise InputError(f"count is {count}; ask for at least 1 region")
    gray = _gray(image)
    found = np.concatenate([np.empty((0, 4), np.float32), *_candidates(gray, measure)])
    x, y, radius, product = found.T
    inside = (x >= 0) & (x <= gray.shape[1] - 1) & (y >= 0) & (y <= gray.shape[0] - 1)
    scores = product * np.minimum(radius, FULL_RADIUS) ** RADIUS_POWER
    order = np.flatnonzero(inside)[np.argsort(-scores[inside])]
    kept = peaks.suppress(found, order, count=count)
    return Regions(found[kept, :3], scores[kept])


def _gray(image: NDArray[np.uint8]) -> NDArray:
    image = checked_picture(image)
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def _candidates(gray: NDArray[np.uint8], measure: Measure) -> Iterator[NDArray[np.float32]]:
    """For each size of window that fits the image, its peaks as rows of x, y, radius and S * W."""
    if min(gray.shape) < _LEAST_SIDE:
        return
    histograms = windows.pixel_histograms(gray)
    sigma, step = _FIRST_SIGMA, 2
    windows.widen(histograms, sigma)
    products: list[NDArray[np.float32]] = []
    previous = np.empty((0, 0), np.float32)  # S at the level of the middle product.
    while 2.5 * step * sigma < min(gray.shape):
        saliency, product = _next_level(histograms, sigma, measure)
        products.append(product)
        if len(products) == 3:
            rows = peaks.scale_peaks(*products, crests=previous, least=_LEAST[measure])
            for axis in (0, 1):
                corner = (gray.shape[1 - axis] - 1 - step * (product.shape[1 - axis] - 1)) / 2
                rows[:, axis] = corner + step * rows[:, axis]
            rows[:, 2] = RADIUS_PER_SIGMA * step * sigma * _GROWTH ** (rows[:, 2] - 1)
            yield rows
            del products[0]
        previous, sigma = saliency, sigma * _GROWTH
        if sigma > _LAST_SIGMA:
            histograms = np.stack([windows.halve(plane) for plane in histograms])
            previous, *products = map(windows.halve, (previous, *products))
            sigma, step = sigma / 2, step * 2


def _next_level(
    histograms: NDArray[np.float32], sigma: float, measure: Measure
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """S and S * W for the windows of this sigma. The histograms move on to the next size."""
    complexity = entropy(histograms) if measure == "entropy" else None
    surprise, change = windows.widen(histograms, sigma * math.sqrt(_GROWTH**2 - 1))
    saliency = surprise if complexity is None else complexity
    return saliency, np.multiply(saliency, change, out=change)
