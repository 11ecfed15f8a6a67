"""One stimulus's scores, and the paper's KL distance between histograms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats64
from surprisecli.beliefs.histograms import histogram_kl
from surprisecli.metrics.gaze import Gaze, Integers

BINS, DRAWS = 10, 100
POINT_COLUMNS = ("value", "disc", "auc", "sauc", "nss")

Counts = NDArray[Any]
"""Histograms of disc samples, as (models, 1 + draws, bins): human first, then each random draw."""


class Metric(NamedTuple):
    """What a metric is called, what random gaze scores on it, and its range."""

    title: str
    chance: float | None
    least: float
    most: float


METRICS = {
    "kl": Metric("KL", 0, 0, np.inf),
    "auc": Metric("AUC", 0.5, 0, 1),
    "sauc": Metric("sAUC", 0.5, 0, 1),
    "nss": Metric("NSS", 0, -np.inf, np.inf),
    "cc": Metric("CC", 0, -1, 1),
    "one_minus_hausdorff": Metric("1-Hausdorff", None, 0, 1),
    "overlap": Metric("overlap", None, 0, 1),
}
"""The last three are for stills."""


class Measured(NamedTuple):
    """One metric of each model on one stimulus. It is NaN where it is not defined."""

    whole: Floats64
    """(models,), from all points."""
    alone: Floats64
    """(groups, models), from each group's points."""
    without: Floats64
    """(groups, models), from all points but each group's."""


@dataclass(frozen=True, kw_only=True)
class Scores:
    """How some models did on one stimulus. `summarize` makes a result of several.

    The points fall into groups for resampling: the observers, or ten parts of a lone observer.
    """

    models: tuple[str, ...]
    gaze: Gaze
    """The points that were scored."""
    frame: Integers
    """The frame that each point was scored on."""
    points: NDArray[np.float32]
    """(models, `POINT_COLUMNS`, points)."""
    metrics: dict[str, Measured]
    """All but KL, which follows from the histograms."""
    observers: dict[str, int]
    """Each observer's number of points. If there are several, these are the groups, in order."""
    histograms: Counts
    """For each group."""
    control_observers: tuple[str, ...]
    """Whose gaze on other stimuli gave the controls of shuffled AUC."""
    control_shifts: Floats64
    """(those observers, models): what leaving each out of the controls adds to shuffled AUC."""
    frames: int
    frames_with_gaze: int
    flat_frames: dict[str, int]
    """For each model, the frames with gaze in which its map was flat."""


def symmetric_kl(first: NDArray[Any], second: NDArray[Any]) -> Floats64:
    """The mean of KL(p || q) and KL(q || p) in nats, along the last axis of two sets of counts.

    Each bin gains half a count, which keeps the distance finite.
    """
    p, q = first + 0.5, second + 0.5
    return (histogram_kl(p, q) + histogram_kl(q, p)) / 2


def kl_draws(counts: Counts) -> Floats64:
    """The paper's score in each random draw, as (models, draws)."""
    return symmetric_kl(counts[:, :1], counts[:, 1:])


def unbiased_kl(counts: Counts) -> Floats64:
    """The paper's score, less what as many random points score: the distance between draws."""
    random = counts[:, 1:]
    return (kl_draws(counts) - symmetric_kl(random, np.roll(random, 1, axis=1))).mean(axis=1)


def pool(parts: Sequence[Counts] | Counts) -> Counts:
    """The sum of several histograms."""
    return sum(parts, np.zeros(parts[0].shape, np.int64))


def pooled_kl(parts: Sequence[Counts] | Counts) -> tuple[Floats64, Floats64]:
    """The unbiased KL of all parts together, and without each of them in turn."""
    total = pool(parts)
    return unbiased_kl(total), np.array([unbiased_kl(total - part) for part in parts])


def measure_mean(values: NDArray[Any], groups: Integers, count: int) -> Measured:
    """The mean of (models, items) values, of which each item is in one of `count` groups."""
    known = ~np.isnan(values)
    sums, sizes = (
        np.array([np.bincount(groups, row, count) for row in table], np.float64).T
        for table in (np.where(known, values, 0), known)
    )
    total, size = sums.sum(axis=0), sizes.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        return Measured(total / size, sums / sizes, (total - sums) / (size - sizes))
