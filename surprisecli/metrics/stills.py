"""The three measures of Gkioulekas et al. (2010): correlation, Hausdorff distance and overlap."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32, Floats64
from surprisecli.metrics.gaze import DISC_DEGREES, Gaze, Integers
from surprisecli.metrics.sampling import Places
from surprisecli.metrics.scores import Measured, measure_mean
from surprisecli.models.gaussians import gaussian_rows
from surprisecli.models.still.features import resample
from surprisecli.models.still.fixations import winners

SIDE = 128
"""Maps are compared in this many cells a side."""
FIRST_FIXATIONS = 6

_CENTERS = ((np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
_BLOCK = 4096


def measure_still(maps: Sequence[Floats32], gaze: Gaze, groups: Integers) -> dict[str, Measured]:
    """The three measures of each map. One observer alone has too few fixations for a density."""
    grids = [_unit_range(_square(grid)) for grid in maps]
    places, count = gaze.places(), int(groups.max()) + 1
    sigmas = gaze.radius / (DISC_DEGREES / 2) / np.array(gaze.size)
    whole = density(places, sigmas)
    standard = np.array([_standardized(grid) for grid in grids])

    def compare(human: Floats64) -> Floats64:
        surface = _unit_range(human)
        similarities = [1 - hausdorff(grid, surface) for grid in grids]
        return np.array([standard @ _standardized(surface), similarities])

    members = np.split(places[np.argsort(groups)], np.cumsum(np.bincount(groups))[:-1])
    without = np.array([compare(whole - density(own, sigmas)) for own in members])
    unknown = np.full((count, len(grids)), np.nan)
    cc, similarity = map(Measured, compare(whole), [unknown] * 2, without.swapaxes(0, 1))
    return {"cc": cc, "one_minus_hausdorff": similarity, "overlap": _overlaps(grids, gaze, groups)}


def _square(grid: Floats32) -> Floats32:
    flat = grid.min() == grid.max()  # Resampling would add rounding noise to it.
    return np.zeros((SIDE, SIDE), np.float32) if flat else resample(grid, (SIDE, SIDE))


def density(places: Places, sigmas: Floats64) -> Floats64:
    """The sum of a Gaussian at each place. Its sigmas are shares of the width and the height."""
    total, sigmas = np.zeros((SIDE, SIDE)), np.maximum(sigmas, 0.5 / SIDE)
    for start in range(0, len(places), _BLOCK):
        cells = places[start : start + _BLOCK] * np.float64(SIDE) - 0.5
        across, down = (gaussian_rows(cells[:, n], sigmas[n] * SIDE, SIDE) for n in (0, 1))
        total += down.T @ across
    return total


def _unit_range(values: Floats32 | Floats64) -> Floats32:
    return ((values - values.min()) / (np.ptp(values) or 1)).astype(np.float32)


def _standardized(values: Floats32) -> NDArray[np.float32]:
    """A vector whose product with another is their correlation. That of a flat map is 0."""
    centered = values.ravel() - values.mean()
    return centered / (np.linalg.norm(centered) or 1)


def hausdorff(first: Floats32, second: Floats32) -> float:
    """The distance between the solids under two square maps from 0 to 1, in the unit cube.

    It is the least r such that each map, widened and raised by r, covers the other.
    """
    side, distance = len(first), 1.0
    near, far = 0, side - 1
    while near <= far:  # The more the maps are widened, the less they must be raised.
        reach = (2 * near + far) // 3
        square = np.ones((2 * reach + 1,) * 2, np.uint8)
        pairs = (first, second), (second, first)
        rise = max(float((one - cv2.dilate(other, square)).max()) for one, other in pairs)
        distance = min(distance, max(rise, reach / side))
        if rise > reach / side:
            near, far = reach + 1, min(far, int(rise * side))
        else:
            near, far = max(near, int(rise * side)), reach - 1
    return distance


def _overlaps(grids: Sequence[Floats32], gaze: Gaze, groups: Integers) -> Measured:
    """For each trial, the area that discs at its first fixations share with the model's, over the
    area that either covers."""
    radii = (gaze.radius / np.array(gaze.size)).astype(np.float32)

    def covered(places: Places) -> NDArray[np.bool_]:
        across, down = (((places[:, :, None] - _CENTERS) / radii[:, None]) ** 2).swapaxes(0, 1)
        return (across[:, None] <= 1 - down[:, :, None]).any(axis=0)

    early = np.flatnonzero((gaze.order >= 0) & (gaze.order < FIRST_FIXATIONS) & (not gaze.samples))
    starts = np.flatnonzero(np.diff(np.cumsum(gaze.trial_starts())[early], prepend=0))
    shares = np.empty((len(grids), len(starts)))
    if len(starts):
        predicted = (winners(grid, gaze.size, FIRST_FIXATIONS)[0] for grid in grids)
        areas = [
            covered(np.divide(points + 0.5, gaze.size, dtype=np.float32)) for points in predicted
        ]
        for trial, places in enumerate(np.split(gaze.places()[early], starts[1:])):
            human = covered(places)
            for model, area in enumerate(areas):
                either = np.count_nonzero(area | human) or 1
                shares[model, trial] = np.count_nonzero(area & human) / either
    return measure_mean(shares, groups[early[starts]], int(groups.max()) + 1)
