"""SSIM of a pair of pictures, plain and weighted by where a viewer looks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.errors import CallError, InputError
from surprisecli.models.pictures import checked_picture
from surprisecli.models.ssim.similarity import WINDOW, auto_factor, downsample, luma, ssim_map
from surprisecli.models.ssim.weights import model_weights, pooled
from surprisecli.models.still.attention import attend

MULTI_EXPONENTS = (0.2856, 0.3001, 0.2363, 0.1333)
"""Those of Wang, Simoncelli and Bovik (2003) at 1/2 to 1/16 of the size. Full size is left out."""

_SCALES = {"auto": WINDOW, "full": WINDOW, "multi": 16 * (WINDOW - 1) + 1}  # The least side.
_POOLINGS = ("average", "max", "fixations")


@dataclass(frozen=True)
class Quality:
    """How like its reference a picture is. Both scores are 1 for an exact copy."""

    ssim: float
    weighted_ssim: float
    similarity: Floats32
    """The SSIM of each window, at the finest scale in use."""
    weights: Floats32
    """The weight of each of those windows."""


class SsimReference:
    """A reference picture with its weights, ready for any number of distorted copies.

    Pictures are uint8, RGB or gray. `model` is a model's name, or a map that a model has already
    made, such as a video model's for this frame. `weights` replaces the model by a map of one's
    own, which is pooled but not otherwise changed. Maps of any size are stretched over the picture.
    """

    def __init__(
        self,
        reference: NDArray[np.uint8],
        *,
        scales: str = "auto",
        pooling: str = "average",
        model: str | Floats32 = "surprise",
        weights: NDArray[np.number] | None = None,
    ) -> None:
        for value, choices in ((scales, _SCALES), (pooling, _POOLINGS)):
            if value not in choices:
                raise CallError(f"there is no setting {value!r}; choose from {', '.join(choices)}")
        reference = checked_picture(reference)
        self._shape = height, width = reference.shape[:2]
        if min(height, width) < _SCALES[scales]:
            raise InputError(
                f"{width}x{height} pixels are too few for --scales {scales}; "
                f"give pictures of at least {_SCALES[scales]} a side"
            )
        self.factor = {"auto": auto_factor(height, width), "full": 1, "multi": 2}[scales]
        """By how much the pictures are shrunk for the finest scale in use."""
        self._exponents = MULTI_EXPONENTS if scales == "multi" else (1.0,)
        self._grays = self._pyramid(reference)
        if weights is None:
            grid = attend(reference, model).grid if isinstance(model, str) else model
            maps = [model_weights(grid, gray, pooling) for gray in self._grays]
        else:
            own = _checked_weights(weights)
            maps = [pooled(own, gray.shape, pooling) for gray in self._grays]
        self._weights = [(np.ascontiguousarray(w), w.sum(dtype=np.float64)) for w in maps]

    def compare(self, distorted: NDArray[np.uint8]) -> Quality:
        """Score a distorted copy. Safe to call from several threads."""
        distorted = checked_picture(distorted)
        if distorted.shape[:2] != self._shape:
            raise InputError(
                "the picture is {}x{} and its reference {}x{}; give two of one size".format(
                    *distorted.shape[1::-1], *self._shape[::-1]
                )
            )
        pairs = zip(self._grays, self._pyramid(distorted), strict=True)
        maps = [ssim_map(a, b, luminance=a is self._grays[-1]) for a, b in pairs]
        plain = [1 - (1 - values).mean(dtype=np.float64) for values in maps]
        weighted = [
            1 - ((1 - values) * weights).sum(dtype=np.float64) / total
            for values, (weights, total) in zip(maps, self._weights, strict=True)
        ]
        return Quality(self._combine(plain), self._combine(weighted), maps[0], self._weights[0][0])

    def _pyramid(self, picture: NDArray[np.uint8]) -> list[Floats32]:
        grays = [downsample(luma(picture), self.factor)]
        while len(grays) < len(self._exponents):
            grays.append(downsample(grays[-1], 2))
        return grays

    def _combine(self, means: list[float]) -> float:
        if len(means) == 1:
            return float(means[0])
        return float(np.prod(np.maximum(means, 0) ** self._exponents))


def _checked_weights(weights: NDArray[np.number]) -> Floats32:
    values = np.asarray(weights)
    if values.ndim != 2 or not values.size or values.dtype.kind not in "biuf":
        raise InputError(
            f"the weights are {values.dtype} {values.shape}; give a 2-D map of numbers"
        )
    if not (values.min() >= 0 and 0 < values.max() < np.inf):
        raise InputError(
            f"the weights run from {values.min():g} to {values.max():g}; "
            "give finite numbers of 0 or more, and not all 0"
        )
    return (values / values.max()).astype(np.float32)
