"""How fast gaze moves, against its slow drift and its noise. Positions are complex: x + iy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.recording import Samples
from surprisecli.eyetracking.runs import indices_of, runs

BRIDGED = 0.01
"""A loss of up to so many seconds, or of one sample, is filled in."""
GAP = 0.03
"""No speed is measured across so many seconds without rows."""
SPIKE = 4
"""A sample is a spike if the turn at it is so many times the step between its neighbors."""
DRIFT_SPAN, DRIFT_SAMPLES = 0.15, 10
NOISE_SPAN = 0.5

Track = NDArray[np.complex128]
Speeds = NDArray[np.float32]


class Motion(NamedTuple):
    """For each sample; velocity and speed are NaN beside a loss or a gap."""

    velocity: NDArray[np.complex64]
    """With the slow drift of pursuit taken away."""
    speed: Speeds
    noise: Speeds
    """The median speed around the sample."""


def clean_track(samples: Samples, rate: float) -> Track:
    """Positions without the jumps where the eyes change, brief losses, or one-sample spikes."""
    track = np.empty(len(samples), np.complex128)
    track.real, track.imag = samples.x, samples.y
    lost = ~(np.abs(samples.x) + np.abs(samples.y) < 1e15)
    track[lost] = complex(np.nan, np.nan)
    if samples.eyes is not None:
        seen = np.flatnonzero(~lost)
        if len(changes := np.flatnonzero(np.diff(samples.eyes[seen])) + 1):
            jumps = np.zeros_like(track)
            jumps[seen[changes]] = track[seen[changes]] - track[seen[changes - 1]]
            track -= np.cumsum(jumps, out=jumps)
    first, last = runs(lost)
    brief = (last - first < max(1, BRIDGED * rate)) & (first > 0) & (last < len(track) - 1)
    first, last = first[brief], last[brief]
    if len(first):
        holes, known = indices_of(first, last), np.unique([first - 1, last + 1])
        track[holes] = np.interp(samples.time[holes], samples.time[known], track[known])
    steps = np.diff(track).astype(np.complex64)
    spikes = np.flatnonzero(np.abs(steps[1:] - steps[:-1]) > SPIKE * np.abs(steps[1:] + steps[:-1]))
    track[spikes + 1] = (track[spikes] + track[spikes + 2]) / 2
    return track


def measure(time: Floats64, track: Track, rate: float, reach: int) -> Motion:
    """Velocity as the slope of a line through the `reach` samples on either side."""
    reach = min(reach, (len(time) - 1) // 2)
    weights = np.arange(-reach, reach + 1.0)
    span = np.correlate(time - time[0], weights)
    gap = time[2 * reach :] - time[: -2 * reach] > 2 * reach / rate + max(GAP, 1.5 / rate)
    span[gap | (span < 1e-7)] = np.nan
    velocity = np.full(len(time), complex(np.nan, np.nan), np.complex64)
    for slope, position in (velocity.real, track.real), (velocity.imag, track.imag):
        slope[reach:-reach] = np.correlate(position, weights) / span
        slope -= _local_median(slope, max(DRIFT_SPAN * rate, DRIFT_SAMPLES))
    speed = np.abs(velocity)
    return Motion(velocity, speed, _local_median(speed, NOISE_SPAN * rate))


def _local_median(values: Speeds, span: float) -> Speeds:
    """The median of each block of `span` values, joined by straight lines. NaN is left out."""
    size = max(3, round(span))
    blocks = np.full((-(-len(values) // size), size), np.nan, np.float32)
    blocks.ravel()[: len(values)] = values
    blocks.sort()
    counts = size - np.count_nonzero(np.isnan(blocks), axis=1)
    full = np.flatnonzero(counts >= max(1, counts.max() / 2))
    if not len(full):
        return np.zeros_like(values)
    medians = blocks[full, counts[full] // 2]
    if len(medians) > 2:  # A block that a saccade fills takes a neighbor's value.
        trio = np.pad(medians, 1, mode="reflect")
        medians = np.median([trio[:-2], medians, trio[2:]], axis=0)
    knots = np.interp(np.arange(len(blocks) + 1), full + 0.5, medians).astype(np.float32)
    np.multiply(np.diff(knots)[:, None], np.arange(size, dtype=np.float32) / size, out=blocks)
    blocks += knots[:-1, None]
    return blocks.ravel()[: len(values)]
