"""Which rows of a table make a trial."""

import itertools
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import polars as pl

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.runs import Indices

_JITTER = 0.1
"""Rows that are out of order by fewer seconds than this are of one trial."""
_PROMPT = 3.0
"""On a clock that starts with the stimulus, a trial's first row comes within so many seconds."""


def group_rows(keys: pl.DataFrame, count: int, *, in_runs: bool) -> list[Indices]:
    """The rows that have the same keys. With `in_runs`, keys that come back make a new group."""
    if not keys.width:
        return [np.arange(count)]
    same = pl.struct(keys.columns).rle_id() if in_runs else pl.col("index").min().over(keys.columns)
    number = keys.with_row_index().select(same).to_series().to_numpy()
    order = np.argsort(number, kind="stable")
    bounds = [0, *(np.flatnonzero(np.diff(number[order])) + 1).tolist(), count]
    return [order[start:stop] for start, stop in itertools.pairwise(bounds)]


def in_order(group: Indices, time: Floats64, restarts: str) -> Iterator[Indices]:
    """Sort rows by time, and begin a new trial where the clock restarts.

    A step back in time is a restart `always`, `never`, or only where that is `clear`: it goes back
    to near the beginning, and the rows are not merely shuffled.
    """
    times = time[group]
    back = np.flatnonzero(times[1:] < times[:-1]) + 1
    if not len(back):
        yield group
        return
    cuts = back if restarts == "always" else back[:0]
    if restarts == "clear":
        reached = np.maximum.reduceat(times, np.append(0, back))[:-1] - times.min()
        again = times[back] - times.min()
        clear = back[(again < reached / 4) & (reached - again > _JITTER)]
        orderly = len(group) >= 4 * len(back) or len(clear) >= 0.9 * len(back)
        cuts = clear if orderly and len(group) >= 3 * (len(clear) + 1) else cuts
    for part in np.split(group, cuts):
        yield part[np.argsort(time[part], kind="stable")]


def on_one_clock(groups: Sequence[Indices], time: Floats64, observers: Sequence[Hashable]) -> bool:
    """Whether each observer's trials follow one another in time, instead of all starting at 0."""
    firsts, lasts = (time[[group[end] for group in groups]] for end in (0, -1))
    ends: dict[Hashable, float] = {}
    for number in np.argsort(firsts):
        if not firsts[number] > ends.get(observers[number], -np.inf):
            return False
        ends[observers[number]] = lasts[number]
    return len(groups) > len(ends) and bool(firsts.max() > _PROMPT)
