"""Units that a file does not state outright, but that follow from its numbers."""

import math

import numpy as np

from surprisecli.arrays import Floats64

_FIXATION = {"s": (0.03, 10), "ms": (30, 1e4), "us": (3e4, 1e7), "ns": (3e7, 1e10)}
"""How long a typical fixation can be, or the step from one to the next."""
_SAMPLE = {"s": (2e-4, 0.4), "ms": (0.4, 400), "us": (400, 4e5), "ns": (4e5, 4e8)}
"""The step from one sample to the next."""
_ROW = {"s": (2e-4, 0.45), "ms": (1.5, 400), "us": (2500, 1e5), "ns": (5e5, 1e8)}
"""The step between rows that may be either. In the gaps are steps with two readings: 1 could be
a millisecond, a second or a frame."""


def likely_time_unit(spans: Floats64, rows: str | None) -> str | None:
    """The one unit in which these durations, or steps between `rows`, are those of gaze."""
    spans = spans[spans > 0]
    if not len(spans):
        return None
    typical = np.median(spans)
    if not rows and len(spans) < 50 and typical >= 1.5 and not 30 <= typical <= 400:
        return None  # A few rows, far apart, need not be samples.
    ranges = {"fixations": _FIXATION, "samples": _SAMPLE}.get(rows or "", _ROW)
    return next((unit for unit, (low, high) in ranges.items() if low <= typical <= high), None)


def looks_centered(x: Floats64, y: Floats64) -> bool:
    """Whether positions lie on both sides of 0 along both axes, as they cannot from a corner."""
    x, y = x[~np.isnan(x)], y[~np.isnan(y)]
    return len(x) >= 20 and all(0.2 < np.mean(values < 0) < 0.8 for values in (x, y))


def likely_units(x: Floats64, y: Floats64) -> str:
    """Fractions if most positions are within about one unit of the origin, else pixels."""
    reach = np.maximum(np.abs(x), np.abs(y))
    reach = reach[reach > 0]
    return "fraction" if len(reach) and np.mean(reach <= 1.5) >= 0.75 else "px"


def px_per_degree_of(width_px: float, width: float, distance: float) -> float | None:
    """The mean pixels per degree of a screen, from its width and distance in the same unit."""
    if not min(width_px, width, distance) > 0:
        return None
    return width_px / math.degrees(2 * math.atan(width / 2 / distance))
