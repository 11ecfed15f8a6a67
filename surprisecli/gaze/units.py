"""The units of a table that does not state them, where its numbers allow only one reading."""

import numpy as np

from surprisecli.gaze.recording import Floats

_FIXATION = {"s": (0.03, 10), "ms": (30, 1e4), "us": (3e4, 1e7), "ns": (3e7, 1e10)}
"""How long a typical fixation can be, or the step from one to the next."""
_SAMPLE = {"s": (2e-4, 0.45), "ms": (1.5, 400), "us": (2500, 1e5), "ns": (5e5, 1e8)}
"""Typical steps between samples. In the gaps are steps that have two readings: a step of 1 could
be a millisecond, a second or a frame."""


def likely_time_unit(spans: Floats, *, of_events: bool) -> str | None:
    """The one unit in which these durations, or steps between rows, are those of gaze."""
    spans = spans[spans > 0]
    if not len(spans):
        return None
    typical = np.median(spans)
    if not of_events and typical >= 1.5 and len(spans) < 50 and not 30 <= typical <= 400:
        return None  # A few rows, far apart, need not be samples.
    ranges = _FIXATION if of_events else _SAMPLE
    return next((unit for unit, (low, high) in ranges.items() if low <= typical <= high), None)


def likely_units(x: Floats, y: Floats) -> str:
    """Fractions if most positions are within about one unit of the origin, else pixels."""
    reach = np.maximum(np.abs(x), np.abs(y))
    reach = reach[reach > 0]
    return "fraction" if len(reach) and np.mean(reach <= 1.5) >= 0.75 else "px"
