"""Scoring maps against gaze, one frame at a time."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.arrays import Floats32
from surprisecli.errors import InputError
from surprisecli.metrics import sampling
from surprisecli.metrics.gaze import Controls, Gaze, GazePool, Integers
from surprisecli.metrics.sampling import Places
from surprisecli.metrics.scores import BINS, DRAWS, POINT_COLUMNS, Scores, measure_mean
from surprisecli.metrics.shuffled import Shuffled

if TYPE_CHECKING:
    from surprisecli.eyetracking.placement.points import Points

_CONTROLS_IN_A_FRAME, _CONTROLS_IN_A_STILL, _CONTROLS_FOR_A_POINT = 1 << 10, 1 << 14, 4
_PLASTIC = 1.324717957244746  # Steps of its inverse powers cover a square evenly.
_PARTS = 10
_SLACK = 1e-6  # Seconds, so that an onset at a frame's own time belongs to that frame.


class Scorer:
    """Takes the maps of each frame in turn, and keeps only the scores.

    `others` has the controls of shuffled AUC, from `GazePool.draw`. Without them a clip uses its
    own gaze at other times, and a still has no shuffled AUC. `seconds` is the clip's expected
    length, which keeps later gaze out of those controls.
    """

    def __init__(
        self,
        gaze: Gaze,
        models: Sequence[str],
        *,
        others: Controls | None = None,
        seconds: float = math.inf,
        seed: int = 0,
    ) -> None:
        self._gaze, self._models, self._others = gaze, tuple(models), others
        # Each stimulus needs random points of its own, even under the same seed.
        fingerprint = int(math.pi * np.sum(gaze.x + gaze.y + 2))
        self._uniform, shuffling, keying = np.random.default_rng([seed, fingerprint]).spawn(3)
        self._places, looks = gaze.places(), gaze.looks()
        self._keys = keying.integers(0, 1 << 64, looks[-1] + 1, np.uint64)[looks]
        self._by_time = np.argsort(gaze.time, kind="stable")
        self._times = gaze.time[self._by_time] + _SLACK
        shown = gaze.shown(seconds)
        self._groups = _groups(gaze, shown)
        self._shuffled = Shuffled(gaze, shown, self._groups, others, len(models), shuffling)
        self._random = np.zeros((len(models), self._groups.max() + 1, DRAWS, BINS), np.int32)
        self._points = np.full((len(models), len(POINT_COLUMNS), len(gaze)), np.nan, np.float32)
        self._frame = np.full(len(gaze), -1)
        self._flat = dict.fromkeys(models, 0)
        self._frames = self._frames_with_gaze = 0
        self._lattice = np.empty((0, 2), np.float32)
        self._still: Sequence[Floats32] | None = None

    def during(self, start: float, stop: float) -> Integers:
        """The points whose onset is from `start` up to `stop` seconds."""
        return self._by_time[self._times.searchsorted(start) : self._times.searchsorted(stop)]

    def add_frame(self, maps: Sequence[Floats32], rows: Integers, number: int) -> None:
        """Score the points from `during` on a frame's maps. Without points it is only counted."""
        self._frames += 1
        if len(rows):
            self._score(maps, rows, number, _CONTROLS_IN_A_FRAME)

    def add_still(self, maps: Sequence[Floats32]) -> None:
        """Score all points on a still's maps."""
        self._frames, self._still = 1, maps
        self._score(maps, np.arange(len(self._gaze)), 0, _CONTROLS_IN_A_STILL)

    def _controls(self, count: int) -> Places:
        """Uniformly random places that leave no gaps: an even pattern at a random shift."""
        if len(self._lattice) < count:
            steps = np.outer(np.arange(2 * count), [1 / _PLASTIC, 1 / _PLASTIC**2])
            self._lattice = (steps % 1).astype(np.float32)
        places = self._lattice[:count] + self._uniform.random(2, np.float32)
        return places - np.floor(places)

    def _score(self, maps: Sequence[Floats32], rows: Integers, number: int, least: int) -> None:
        self._frames_with_gaze += 1
        self._frame[rows] = number
        count = max(least, _CONTROLS_FOR_A_POINT * len(rows))
        places, uniform = self._places[rows], self._controls(count)
        picks = self._shuffled.pick(count, None if self._still else self._gaze.time[rows])
        keys, groups = self._keys[rows], self._groups[rows]
        radii = [self._gaze.radius / side for side in self._gaze.size]
        for model, (name, grid) in enumerate(zip(self._models, maps, strict=True)):
            grid = np.require(grid, np.float32, ["C", "W"])
            low, high = float(grid.min()), float(grid.max())
            if not math.isfinite(low + high):
                raise InputError(
                    f"the map of {name} has NaN or infinity in frame {number}; give finite values"
                )
            self._flat[name] += low == high
            floor = min(low, 0)
            discs = (sampling.disc_peaks(grid, *radii) - floor) / (high - floor or 1)
            sampling.count_random(_bins(discs), keys, groups, self._random[model])
            values = sampling.bilinear(grid, places)
            mean, deviation = sampling.mean_and_deviation(grid.ravel())
            points = self._points[model]
            points[0, rows] = values
            points[1, rows] = sampling.at_cells(discs, places)
            points[2, rows] = sampling.share_below(values, sampling.bilinear(grid, uniform))
            if len(picks):
                points[3, rows] = self._shuffled.rank(model, grid, values, picks)
            points[4, rows] = (values - np.float64(mean)) / deviation if high > low else 0

    def finish(self) -> Scores:
        """The scores of the points that met a frame."""
        kept = self._frame >= 0
        if not kept.any():
            raise InputError(
                "no gaze falls within the frames; check --time-unit, --time-offset, "
                "--start-message or --start-at-first-sample"
            )
        gaze, points = self._gaze[kept], self._points[:, :, kept]
        present, groups = np.unique(self._groups[kept], return_inverse=True)
        random, size = self._random.swapaxes(0, 1)[present], len(present)
        slots = (groups * BINS + bins for bins in _bins(points[:, 1]))
        human = np.stack([np.bincount(s, None, size * BINS).reshape(size, BINS) for s in slots], 1)
        histograms = np.concatenate([human[:, :, None].astype(np.int32), random], axis=2)
        means = enumerate(POINT_COLUMNS[2:], 2)
        metrics = {name: measure_mean(points[:, column], groups, size) for column, name in means}
        shifts = self._shuffled.shifts()
        if not self._others:
            metrics["sauc"].without[:] += shifts[present]
        if self._still is not None:
            from surprisecli.metrics.stills import measure_still  # Clips do without OpenCV.

            metrics |= measure_still(self._still, gaze, groups)
        counts = np.bincount(gaze.observer).tolist()
        return Scores(
            models=self._models,
            gaze=gaze,
            frame=self._frame[kept],
            points=points,
            metrics=metrics,
            observers={name: n for name, n in zip(gaze.observers, counts, strict=False) if n},
            histograms=histograms.astype(np.min_scalar_type(histograms.max())),
            control_observers=self._others.observers if self._others else (),
            control_shifts=shifts if self._others else shifts[:0],
            frames=self._frames,
            frames_with_gaze=self._frames_with_gaze,
            flat_frames=self._flat,
        )


def _bins(samples: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.minimum(samples * BINS, BINS - 1).astype(np.uint8)


def _groups(gaze: Gaze, shown: NDArray[np.bool_]) -> Integers:
    """The observers; for a lone one, stretches of its points, or every tenth if unordered."""
    if gaze.observer.min() < gaze.observer.max():
        return gaze.observer
    rows = np.maximum(np.cumsum(shown) - 1, 0)
    return rows % _PARTS if np.isnan(gaze.time).all() else rows * _PARTS // (rows[-1] + 1)


def score_maps(
    maps: Mapping[str, ArrayLike],
    gaze: "Gaze | Points",
    *,
    times: ArrayLike | None = None,
    others: "Sequence[Gaze | Points]" = (),
    seed: int = 0,
) -> Scores:
    """Score each named map of one stimulus, which it covers in equal cells of any number.

    A still's maps are (rows, columns). A clip's are (frames, rows, columns), with the frames'
    `times` in seconds. `others` is the gaze on other stimuli, for shuffled AUC. Gaze is a
    `Gaze`, or what `gaze_points` gives.
    """
    arrays = [np.asarray(values, np.float32) for values in maps.values()]
    starts = np.asarray(() if times is None else times, np.float64)
    leading = () if times is None else starts.shape
    if not arrays or any(a.ndim < 2 or a.shape[:-2] != leading or not a.size for a in arrays):
        raise InputError(
            f"the maps are {[a.shape for a in arrays]} with {starts.size} times; give "
            "(rows, columns) and no times, or (frames, rows, columns) and a time for each frame"
        )
    gaze = Gaze.of(gaze)
    controls = GazePool([Gaze.of(other) for other in others]).draw(seed) if others else None
    if times is None:
        scorer = Scorer(gaze, list(maps), others=controls, seed=seed)
        scorer.add_still(arrays)
        return scorer.finish()
    steps = np.diff(starts)
    if not (steps > 0).all() or np.isnan(gaze.time).any():
        raise InputError("a clip needs rising frame times, and a time for each point of gaze")
    stops = np.append(starts[1:], starts[-1] + (steps[-1] if len(steps) else np.inf))
    scorer = Scorer(gaze, list(maps), others=controls, seconds=stops[-1], seed=seed)
    for number, span in enumerate(zip(starts, stops, strict=True)):
        scorer.add_frame([array[number] for array in arrays], scorer.during(*span), number)
    return scorer.finish()
