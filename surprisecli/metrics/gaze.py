"""The gaze on one stimulus, and the controls that shuffled AUC draws from other stimuli."""

import copy
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError

if TYPE_CHECKING:
    from surprisecli.eyetracking.placement.points import Points

Integers = NDArray[np.int64]

DISC_DEGREES = 5.6
"""The diameter of the paper's disc."""
MAX_OBSERVERS = 10_000
"""On one stimulus."""
_POOL = 1 << 14


class Gaze:
    """Points to score, in pixels of a picture of `size` (width, height).

    On a clip, each is a saccade's end and `time` its onset in seconds. `order` is a fixation's
    place in its trial, from 0. `samples` marks raw samples, whose neighbors repeat each other.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        size: tuple[int, int],
        *,
        time: ArrayLike = np.nan,
        observer: Iterable[object] | None = None,
        trial: Iterable[object] | None = None,
        order: ArrayLike = -1,
        from_x: ArrayLike = np.nan,
        from_y: ArrayLike = np.nan,
        px_per_degree: float | None = None,
        samples: bool = False,
    ) -> None:
        self.size, self.px_per_degree, self.samples = size, px_per_degree, samples
        self.x: Floats64 = np.asarray(x, np.float64).ravel()
        count = len(self.x)
        self.y, self.time = _column(y, count), _column(time, count)
        self.from_x, self.from_y = _column(from_x, count), _column(from_y, count)
        self.order: Integers = _column(order, count).astype(np.int64)
        self.observers, self.observer = _numbered(observer, count)
        """The observers' names, and each point's place among them."""
        self.trials, self.trial = _numbered(trial, count)
        if not count or not (np.abs(self.places() - 0.5) <= 0.5 + 1e-6).all():
            raise InputError(
                "the gaze is empty or has points off the picture; keep those with x from -0.5 to "
                f"{size[0] - 0.5} and y from -0.5 to {size[1] - 0.5}"
            )
        if len(self.observers) > MAX_OBSERVERS:
            raise InputError(
                f"the gaze has {len(self.observers):,} observers, over the limit of "
                f"{MAX_OBSERVERS:,}; check which column names them (--columns observer=NAME)"
            )

    @classmethod
    def of(cls, points: "Gaze | Points") -> "Gaze":
        """The gaze in what `gaze_points` gives."""
        if isinstance(points, Gaze):
            return points
        # A file with the stimulus's name and no column of observers does not say who looked.
        names = {name.casefold() for name in set(points.observer)}
        unnamed = names == {PurePath(points.stimulus.name).stem.casefold()}
        return cls(
            points.x,
            points.y,
            points.stimulus.size,
            time=points.time,
            observer=None if unnamed else points.observer,
            trial=points.trial,
            order=points.order,
            from_x=points.from_x,
            from_y=points.from_y,
            px_per_degree=points.px_per_degree,
            samples="samples" in points.kind,
        )

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: NDArray[Any]) -> "Gaze":
        part = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(part, name, value[rows])
        return part

    @property
    def radius(self) -> float:
        """The disc's radius in pixels: a tenth of the width, if the geometry is unknown."""
        return self.px_per_degree * DISC_DEGREES / 2 if self.px_per_degree else self.size[0] / 10

    def places(self) -> NDArray[np.float32]:
        """A row (x, y) for each point, as shares of the picture's width and height."""
        return ((np.column_stack([self.x, self.y]) + 0.5) / self.size).astype(np.float32)

    def shown(self, seconds: float) -> NDArray[np.bool_]:
        """Which points begin within a clip of about this length; all, if none does."""
        within = ~(self.time >= seconds)
        return within if within.any() else ~within

    def trial_starts(self) -> NDArray[np.bool_]:
        """Which points are the first of a trial."""
        changes = (np.diff(self.observer) != 0) | (np.diff(self.trial) != 0)
        return np.concatenate([[True], changes | (np.diff(self.order) < 0)])

    def looks(self) -> Integers:
        """A number for each look. Samples share one until the gaze moves 1/40 of the width."""
        if not self.samples:
            return np.arange(len(self))
        steps = np.hypot(np.diff(self.x, prepend=0), np.diff(self.y, prepend=0))
        return np.cumsum(self.trial_starts() | (steps > self.size[0] / 40))


def _column(values: ArrayLike, count: int) -> Floats64:
    column = np.asarray(values, np.float64)
    if column.shape not in ((), (count,)):
        raise InputError(
            f"the gaze has {count} x but a column of {column.shape}; give one for each"
        )
    return np.full(count, column)


def _numbered(names: Iterable[object] | None, count: int) -> tuple[tuple[str, ...], Integers]:
    if names is None:
        return ("",), np.zeros(count, np.int64)
    known: dict[object, int] = {}
    numbers = _column([known.setdefault(name, len(known)) for name in names], count)
    return tuple(map(str, known)), numbers.astype(np.int64)


class Controls(NamedTuple):
    """Gaze from other stimuli, in random order."""

    places: NDArray[np.float32]
    observer: Integers
    observers: tuple[str, ...]


class GazePool:
    """The gaze of many stimuli, to draw controls from."""

    def __init__(self, gazes: Sequence[Gaze]) -> None:
        self._places = np.concatenate([gaze.places() for gaze in gazes])
        self._counts = np.array([len(gaze) for gaze in gazes])
        self._starts = np.cumsum(self._counts) - self._counts
        names = (gaze.observers[number] for gaze in gazes for number in gaze.observer.tolist())
        self._observers, self._observer = _numbered(names, len(self._places))

    def draw(self, seed: int, *, without: int | None = None) -> Controls | None:
        """Places taken equally from all stimuli but one. None if no stimulus is left."""
        others = len(self._counts) - (without is not None)
        if not others:
            return None
        random = np.random.default_rng([seed, without or 0])
        owners = (random.permutation(_POOL) + random.integers(others)) % others
        if without is not None:
            owners += owners >= without
        rows = self._starts[owners] + random.integers(self._counts[owners])
        present, observer = np.unique(self._observer[rows], return_inverse=True)
        return Controls(self._places[rows], observer, tuple(self._observers[n] for n in present))
