"""Saccades, blinks and pursuit in raw samples, with thresholds taken from the samples themselves.

A saccade is a burst of speed that stands out from the noise around it, once the slow drift of
pursuit is taken away. It runs for as long as the eye keeps moving along the burst's direction, so
the wobble that follows is no part of it. Spans are in seconds, so every rate is treated alike, and
speeds are in degrees per second.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError
from surprisecli.eyetracking.events.velocity import Motion, Track, clean_track, measure
from surprisecli.eyetracking.recording import Flags, Label, Labels, Samples
from surprisecli.eyetracking.runs import Indices, indices_of, runs


class _Edge(NamedTuple):
    """A saccade ends where its speed falls to a multiple of the noise or a share of its peak."""

    step: int
    noises: float
    share: float
    share_per_smear: float
    """Smoothing and slow sampling smear a burst, so its edge lies higher up for each second."""


SMOOTHING, MOST_SMOOTHING = 0.004, 0.012
"""How far to each side velocity is fitted: farther where the noise is above `QUIET`."""
QUIET = 8.0
PEAK_NOISES, PEAK_SPEED = 5.5, 35.0
"""A saccade's peak exceeds both this multiple of the noise and this speed."""
ONSET, OFFSET = _Edge(-1, 2.5, 0.1, 40), _Edge(+1, 1.5, 0.03, 20)
SHORTEST, LONGEST = 0.009, 0.2
JUMP = 0.75
"""A shorter burst still counts if it leaves gaze so many degrees away."""
WOBBLE = 0.05
"""A slower burst this soon after a saccade is its post-saccadic oscillation."""
SHORTEST_BLINK, LONGEST_BLINK = 0.02, 1.0
LID_BEFORE, LID_AFTER = 0.02, 0.05
"""A burst this close to a blink is the eyelid's."""
TYPICAL_PEAK, TYPICAL_RANGE = 280.0, 30.0
"""The speed of a clear saccade and the degrees that gaze ranges over stand in for a scale."""
PURSUIT_SPEED, PURSUIT_DEGREES = 1.5, 1.0


def label_samples(
    time: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    px_per_degree: float | None = None,
    eyes: NDArray | None = None,
) -> Labels:
    """Give each sample of one trial a `Label`.

    `time` is in seconds and in order, at 50 Hz or more. `x` and `y` are in any one unit, NaN where
    lost. `eyes` may say which eyes each position came from, so that a change is not a saccade.
    """
    time, x, y = (np.asarray(values, np.float64) for values in (time, x, y))
    if not (time.ndim == 1 and time.shape == x.shape == y.shape):
        raise InputError("time, x and y differ in shape; give three arrays of one length")
    if not (np.isfinite(time).all() and (time[1:] >= time[:-1]).all()):
        raise InputError("time is missing or runs backward; sort the samples of one trial by time")
    samples, labels = Samples(time, x, y, eyes=eyes), np.zeros(len(time), np.uint8)
    rate = samples.rate
    if len(time) < 5 or not 0 < rate < 1e5:
        return labels
    track = clean_track(samples, rate)
    seen = ~np.isnan(track.real)
    if not seen.any():
        return labels
    reach = max(1, round(SMOOTHING * rate))
    motion = measure(time, track, rate, reach)
    scale = px_per_degree or _likely_scale(motion, track[seen])
    # White noise in a fitted slope falls with the reach to the power 1.5.
    excess = float(np.median(motion.noise[::reach])) / (QUIET * scale) if scale else 0
    if (wider := round(min(reach * excess ** (2 / 3), MOST_SMOOTHING * rate))) > reach:
        reach, motion = wider, measure(time, track, rate, wider)
    peaks = _peaks(motion, np.maximum(PEAK_NOISES * motion.noise, PEAK_SPEED * scale))
    onsets, offsets = (_walk(motion, peaks, edge, rate, reach) for edge in (ONSET, OFFSET))
    labels[seen] = Label.FIXATION
    real = ~_mark_blinks(labels, time, rate, onsets, offsets)
    lasting = time[offsets] - time[onsets] + 1 / rate
    jumped = np.abs(track[offsets + 1] - track[onsets - 1]) > JUMP * scale
    fits = ((lasting >= SHORTEST) | jumped) & (lasting <= LONGEST)
    bursts = motion.speed[peaks], onsets, offsets, fits
    _mark_saccades(labels, time, zip(*(column[real].tolist() for column in bursts), strict=True))
    _mark_pursuit(labels, time, track, scale)
    return labels


def _peaks(motion: Motion, threshold: NDArray) -> Indices:
    """The fastest sample of each burst above a threshold."""
    first, last = runs(motion.speed > threshold)
    inside, lengths = indices_of(first, last), last - first + 1
    order = np.lexsort((motion.speed[inside], np.repeat(first, lengths)))
    return inside[order[np.cumsum(lengths) - 1]]


def _likely_scale(motion: Motion, positions: Track) -> float:
    """Units per degree, judged by how fast the clear bursts are and by how far gaze ranges."""
    positions = positions[:: len(positions) // 50_000 + 1]
    low, high = np.percentile([positions.real, positions.imag], [5, 95], axis=1)
    by_range = np.hypot(*(high - low)) / TYPICAL_RANGE
    tops = np.sort(motion.speed[_peaks(motion, 2 * PEAK_NOISES * motion.noise)])
    if not len(tops):
        return float(by_range)
    weight = np.cumsum(np.sqrt(tops))  # Or the many small bursts would outvote the saccades.
    return float(max(by_range, tops[np.searchsorted(weight, weight[-1] / 2)] / TYPICAL_PEAK))


def _walk(motion: Motion, peaks: Indices, edge: _Edge, rate: float, reach: int) -> Indices:
    """From all peaks at once, step to the last sample that still moves along the burst."""
    top = motion.speed[peaks]
    heading = np.conj(motion.velocity[peaks]) / top
    share = min(edge.share + edge.share_per_smear * max(0, reach / rate - SMOOTHING), 0.75)
    floor = np.maximum(edge.noises * motion.noise[peaks], share * top)
    places, going = peaks.copy(), np.arange(len(peaks))
    for _ in range(int(LONGEST * rate)):  # The NaN at both ends of the velocity stop the walk.
        ahead = motion.velocity[places[going] + edge.step]
        going = going[(ahead * heading[going]).real > floor[going]]
        if not len(going):
            break
        places[going] += edge.step
    return places


def _mark_blinks(
    labels: Labels, time: Floats64, rate: float, onsets: Indices, offsets: Indices
) -> Flags:
    """Label the longer losses, with the bursts around them, and say which bursts those are."""
    known = np.flatnonzero(labels)
    ends = np.concatenate([[-1], known, [len(time)]])
    times = np.concatenate([time[:1] - 1 / rate, time[known], time[-1:] + 1 / rate])
    losses = np.flatnonzero(np.diff(times) > SHORTEST_BLINK + 1.5 / rate)
    lid, starts, stops = np.zeros(len(onsets), bool), time[onsets], time[offsets]
    for loss in losses.tolist():
        first, last, closed, opened = ends[loss] + 1, ends[loss + 1] - 1, *times[loss : loss + 2]
        before = after = int(np.searchsorted(onsets, first))
        while before and stops[before - 1] >= closed - LID_BEFORE and not lid[before - 1]:
            before -= 1
            first, closed = min(first, onsets[before]), starts[before]
        while after < len(onsets) and starts[after] <= opened + LID_AFTER:
            last, opened = max(last, offsets[after]), stops[after]
            after += 1
        lid[before:after] = True
        labels[first : last + 1] = Label.BLINK if opened - closed <= LONGEST_BLINK else Label.OTHER
    return lid


def _mark_saccades(labels: Labels, time: Floats64, bursts: Iterable[tuple]) -> None:
    """Label the bursts that are saccades. The wobble after one is neither saccade nor fixation."""
    end, last_top = 0, 0.0
    for top, onset, offset, fits in bursts:
        if time[onset] - time[end] < WOBBLE and top < last_top:
            labels[end + 1 : offset + 1] = Label.OTHER
        elif fits:
            labels[onset : offset + 1] = Label.SACCADE
            end, last_top = offset, top


def _mark_pursuit(labels: Labels, time: Floats64, track: Track, scale: float) -> None:
    """Relabel the fixations whose last third lies far from their first."""
    first, last = runs(labels == Label.FIXATION)
    third = (last - first) // 3
    first, last, third = first[third > 0], last[third > 0], third[third > 0]
    sums = np.add.reduceat(
        track, np.column_stack([first, first + third, last - third, last]).ravel()
    )
    travel = 1.5 * np.abs(sums[2::4] - sums[::4]) / third
    least = np.maximum(PURSUIT_DEGREES, PURSUIT_SPEED * (time[last] - time[first]))
    moving = travel > scale * least
    labels[indices_of(first[moving], last[moving])] = Label.PURSUIT
