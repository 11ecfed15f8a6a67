"""How often a detector finds the same regions in two views of a plane.

The measure is that of Mikolajczyk et al., "A comparison of affine region detectors", IJCV 2005.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError
from surprisecli.models.regions.homography import checked_homography

MAX_OVERLAP_ERROR = 0.4
NORMAL_RADIUS = 30.0
"""Each pair is compared at the size that gives the first region this radius, in pixels."""
CHANCE_SHIFT = 25.0
"""How far, in x and in y, the second image's regions are moved to find the level of chance."""
_REACH = 16.0  # Pixels between centers. At 15, the best ellipse has an overlap error of 40.4%.
_CHORDS = 48


@dataclass(frozen=True, eq=False)
class Repeatability:
    """The score of one pair of images. Shares lie in [0, 1], and are NaN if a count is 0."""

    repeatability: float
    """The number of matches over the smaller of the two counts."""
    chance: float
    """The same share after the second image's regions have been shifted."""
    matches: NDArray[np.intp]
    """A row for each match: the index of its circle in the first image and in the second."""
    count: int
    """The first image's regions whose centers both images show."""
    other_count: int
    """The same for the second image."""


def repeatability(
    circles: ArrayLike,
    other_circles: ArrayLike,
    homography: ArrayLike,
    *,
    shape: tuple[int, ...],
    other_shape: tuple[int, ...],
) -> Repeatability:
    """Match the regions of two images one to one, where their overlap error is below 40%.

    Circles are rows of x, y and radius. The 3x3 homography maps (x, y, 1) in the first image to
    the second. The shapes are those of the images' arrays, height first.
    """
    first, second = _checked(circles), _checked(other_circles)
    forward = checked_homography(homography)
    shown = _inside(_project(first, forward)[0], other_shape)

    def score(regions: Floats64) -> tuple[float, NDArray[np.intp], int]:
        centers, axes = _project(regions, np.linalg.inv(forward))
        seen = _inside(centers, shape)
        i, j = _match(first[shown], centers[seen], axes[seen]).T
        fewer = min(len(shown), len(seen))
        return len(i) / fewer if fewer else math.nan, np.stack([shown[i], seen[j]], 1), len(seen)

    share, matches, other_count = score(second)
    chance = score(second + np.array([CHANCE_SHIFT, CHANCE_SHIFT, 0]))[0]
    return Repeatability(share, chance, matches, len(shown), other_count)


def _checked(circles: ArrayLike) -> Floats64:
    rows = np.asarray(circles, np.float64)
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise InputError(f"circles have the shape {rows.shape}; give rows of x, y and radius")
    if not (np.isfinite(rows).all() and (rows[:, 2] > 0).all()):
        raise InputError("circles must have finite centers and radii above 0")
    return rows


def _project(circles: Floats64, homography: NDArray[np.floating]) -> tuple[Floats64, Floats64]:
    """Map circles to ellipses: centers, and the 2x2 matrices that make them of the unit disc."""
    mapped = circles[:, :2] @ homography[:, :2].T + homography[:, 2]
    with np.errstate(all="ignore"):  # A center on the horizon goes to infinity: outside.
        centers = mapped[:, :2] / mapped[:, 2:]
        slopes = homography[:2, :2] - centers[:, :, None] * homography[2, :2]
        return centers, slopes * (circles[:, 2] / mapped[:, 2])[:, None, None]


def _inside(points: Floats64, shape: tuple[int, ...]) -> NDArray[np.intp]:
    """The indices of the points that lie on an image of this shape."""
    x, y = points.T + 0.5
    return np.flatnonzero((x >= 0) & (x <= shape[1]) & (y >= 0) & (y <= shape[0]))


def _match(circles: Floats64, centers: Floats64, axes: Floats64) -> NDArray[np.intp]:
    """Pair circles with ellipses, the closest overlap first, using each at most once."""
    # Search a box in place and size. Its third side spans the ratios of area that can match.
    stretch = _REACH / -math.log(1 - MAX_OVERLAP_ERROR)
    own = np.column_stack([circles[:, :2], stretch * 2 * np.log(circles[:, 2])])
    other = np.column_stack([centers, stretch * np.linalg.slogdet(axes)[1]])
    near = KDTree(own).sparse_distance_matrix(KDTree(other), _REACH, np.inf, output_type="ndarray")
    i, j = near["i"], near["j"]
    offsets = (centers[j] - circles[i, :2]) / NORMAL_RADIUS
    errors = _overlap_errors(offsets, axes[j] / circles[i, 2, None, None])
    best = np.argsort(errors, kind="stable")[: np.sum(errors < MAX_OVERLAP_ERROR)]
    partners: dict[int, int] = {}
    taken = set()
    for circle, ellipse in zip(i[best].tolist(), j[best].tolist(), strict=True):
        if circle not in partners and ellipse not in taken:
            partners[circle] = ellipse
            taken.add(ellipse)
    return np.array(list(partners.items()), np.intp).reshape(-1, 2)


def _overlap_errors(centers: Floats64, axes: Floats64) -> Floats64:
    """1 - intersection / union of each ellipse and the unit disc, summed over level chords."""
    area = np.abs(np.linalg.det(axes))  # In units of the disc's.
    height_squared = np.sum(axes[:, 1] ** 2, axis=1)
    slant = np.sum(axes[:, 0] * axes[:, 1], axis=1) / height_squared
    shared = np.zeros(len(centers))
    for angle in (np.arange(_CHORDS) + 0.5) * np.pi / _CHORDS:
        reach, dy = math.sin(angle), math.cos(angle) - centers[:, 1]
        middle = centers[:, 0] + slant * dy
        half = area / height_squared * np.sqrt(np.maximum(height_squared - dy**2, 0))
        length = np.minimum(middle + half, reach) - np.maximum(middle - half, -reach)
        shared += np.maximum(length, 0) * reach / _CHORDS
    return 1 - shared / (1 + area - shared)
