"""Runs of samples, and the events that they stand for."""

import numpy as np
from numpy.typing import NDArray

from surprisecli.eyetracking.recording import Events, Flags, Samples

Indices = NDArray[np.intp]


def runs(member: Flags, number: NDArray | None = None) -> tuple[Indices, Indices]:
    """The first and last index of each run of true values. A change of `number` ends one too."""
    edge = np.ones(len(member) + 1, bool)
    edge[1:-1] = member[1:] != member[:-1]
    if number is not None:
        edge[1:-1] |= number[1:] != number[:-1]
    return np.flatnonzero(edge[:-1] & member), np.flatnonzero(edge[1:] & member)


def indices_of(first: Indices, last: Indices) -> Indices:
    """All indices of some runs."""
    lengths = last - first + 1
    return np.arange(lengths.sum()) + np.repeat(first - np.cumsum(lengths) + lengths, lengths)


def fixations_in(samples: Samples, first: Indices, last: Indices) -> Events:
    """Fixations at the mean position of some runs of samples."""
    seen = ~np.isnan(samples.x)
    bounds = np.column_stack([first, last + 1]).ravel()
    count, x, y = (
        np.add.reduceat(np.append(np.where(seen, values, 0), 0), bounds)[::2]
        for values in (1.0, samples.x, samples.y)
    )
    with np.errstate(invalid="ignore"):
        return Events.of(samples.time[first], samples.time[last], x / count, y / count)


def saccades_in(samples: Samples, first: Indices, last: Indices) -> Events:
    """Saccades from the sample before each run to the sample after it, where those were seen."""
    before, after = np.maximum(first - 1, 0), np.minimum(last + 1, len(samples) - 1)
    before = np.where(np.isnan(samples.x[before]), first, before)
    after = np.where(np.isnan(samples.x[after]), last, after)
    offset = samples.time[np.where(last > first, last, after)]
    x, y = samples.x, samples.y
    return Events.of(samples.time[first], offset, x[after], y[after], x[before], y[before])
