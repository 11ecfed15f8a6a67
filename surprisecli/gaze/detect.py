"""Saccades, blinks and pursuit in raw samples, with thresholds taken from the samples themselves.

A saccade is a burst of speed that stands out from the noise around it, once the slow drift of
pursuit is taken away. It runs for as long as the eye keeps moving along the burst's direction, so
the wobble that follows is no part of it. All spans are in seconds, so any rate is treated alike.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surprisecli.errors import InputError
from surprisecli.gaze.movements import Indices, runs
from surprisecli.gaze.recording import Flags, Floats, Label, Labels, Samples

SMOOTHING = 0.004
"""Velocity is the slope of a line fitted to the samples this far to each side."""
DRIFT_SPAN = 0.1
NOISE_SPAN = 1.0
PEAK_NOISES = 6.0
"""A saccade's peak speed is at least this many times the median speed around it."""
PEAK_SPEED = 35.0
"""It is also at least this many degrees per second."""
ONSET_NOISES, ONSET_SHARE = 2.5, 0.1
OFFSET_NOISES, OFFSET_SHARE = 1.5, 0.05
"""A saccade lasts while its speed exceeds both this multiple of noise and this share of its peak."""
SHORTEST, LONGEST = 0.008, 0.15
WOBBLE = 0.05
WOBBLE_SHARE = 1.0
"""A smaller burst this soon after a saccade is its post-saccadic oscillation."""
BRIDGED = 0.01
"""A loss of up to this long, or of one sample, is filled in."""
BLINK = 0.04, 1.0
LID_BEFORE, LID_AFTER = 0.02, 0.04
"""A burst this close to a loss is the eyelid's."""
TYPICAL_PEAK = 250.0
"""Degrees per second at the peak of a clear saccade, which stands in for an unknown scale."""
PURSUIT_SPEED, PURSUIT_REACH = 2.0, 1.0
"""Pursuit is faster than so many degrees per second, and covers so many degrees."""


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
    samples = Samples(*(np.asarray(values, np.float64) for values in (time, x, y)))  # type: ignore[arg-type]
    time = samples.time
    if not (time.ndim == 1 and time.shape == samples.x.shape == samples.y.shape):
        raise InputError("time, x and y differ in shape; give three arrays of one length")
    if not (np.isfinite(time).all() and (time[1:] >= time[:-1]).all()):
        raise InputError("time is missing or runs backward; sort the samples of one trial by time")
    labels = np.zeros(len(time), np.uint8)
    rate = samples.rate
    if len(time) < 5 or not 0 < rate < 1e5:
        return labels
    track = _track(samples, eyes, rate)
    lost = np.isnan(track)
    motion = _velocity(time, track, rate)
    motion -= _local_median(motion.real, DRIFT_SPAN * rate) + 1j * _local_median(
        motion.imag, DRIFT_SPAN * rate
    )
    speed = np.abs(motion)
    noise = _local_median(speed, NOISE_SPAN * rate)
    scale = px_per_degree or _likely_scale(speed, noise, track, time)
    first, last = runs(speed > np.maximum(PEAK_NOISES * noise, PEAK_SPEED * scale))
    peaks = _peaks(speed, first, last)
    onsets = _walk(motion, noise, peaks, -1, ONSET_NOISES, ONSET_SHARE, rate)
    offsets = _walk(motion, noise, peaks, +1, OFFSET_NOISES, OFFSET_SHARE, rate)
    labels[~lost] = Label.FIXATION
    blinks = _blinks(time, np.isnan(speed), lost, onsets, offsets, labels)
    _mark_saccades(labels, time, speed[peaks[~blinks]], onsets[~blinks], offsets[~blinks], rate)
    _mark_pursuit(labels, time, track, scale)
    return labels


def _track(samples: Samples, eyes: NDArray | None, rate: float) -> NDArray[np.complex128]:
    """Positions as x + iy, without the jumps where the eyes change, and with brief losses filled."""
    track = samples.x + 1j * samples.y
    lost = ~np.isfinite(track)
    track[lost] = np.nan
    if lost.all():
        return track
    if eyes is not None:
        seen = np.flatnonzero(~lost)
        changes = np.flatnonzero(np.diff(eyes[seen])) + 1
        if len(changes):
            jumps = np.zeros_like(track)
            jumps[seen[changes]] = track[seen[changes]] - track[seen[changes - 1]]
            track -= np.cumsum(jumps, out=jumps)
    first, last = runs(lost)
    brief = (last - first < max(1, BRIDGED * rate)) & (first > 0) & (last < len(track) - 1)
    first, last = first[brief], last[brief]
    if len(first):
        holes, known = _indices(first, last), np.unique([first - 1, last + 1])
        track[holes] = np.interp(samples.time[holes], samples.time[known], track[known])
    return track


def _indices(first: Indices, last: Indices) -> Indices:
    """All indices of some runs."""
    lengths = last - first + 1
    return np.arange(lengths.sum()) + np.repeat(first - np.cumsum(lengths) + lengths, lengths)


def _velocity(time: Floats, track: NDArray[np.complex128], rate: float) -> NDArray[np.complex64]:
    """The slope around each sample; NaN beside a loss or a gap in time."""
    reach = min(max(1, round(SMOOTHING * rate)), (len(time) - 1) // 2)
    weights = np.arange(-reach, reach + 1.0)
    span = np.correlate(time - time[0], weights)
    span[
        (span <= 0)
        | (time[2 * reach :] - time[: -2 * reach] > 2 * reach / rate + max(0.03, 1.5 / rate))
    ] = np.nan
    velocity = np.full(len(time), np.nan, np.complex64)
    velocity.real[reach:-reach] = np.correlate(track.real, weights) / span
    velocity.imag[reach:-reach] = np.correlate(track.imag, weights) / span
    return velocity


def _local_median(values: NDArray[np.float32], span: float) -> NDArray[np.float32]:
    """The median of each block of `span` values, joined by straight lines. NaN is left out."""
    size = max(3, round(span))
    blocks = np.full((-(-len(values) // size), size), np.nan, np.float32)
    blocks.ravel()[: len(values)] = values
    blocks.sort()
    counts = size - np.isnan(blocks).sum(axis=1)
    full = np.flatnonzero(counts >= max(1, counts.max() / 2))
    if not len(full):
        return np.zeros_like(values)
    medians = blocks[full, counts[full] // 2]
    if len(medians) > 2:  # A block that a saccade fills takes a neighbor's value.
        trio = np.pad(medians, 1, mode="reflect")
        medians = np.median([trio[:-2], medians, trio[2:]], axis=0)
    return np.interp(np.arange(len(values)), (full + 0.5) * size, medians).astype(np.float32)


def _peaks(speed: NDArray[np.float32], first: Indices, last: Indices) -> Indices:
    """The fastest sample of each run."""
    inside, lengths = _indices(first, last), last - first + 1
    order = np.lexsort((speed[inside], np.repeat(first, lengths)))
    return inside[order[np.cumsum(lengths) - 1]]


def _likely_scale(speed: NDArray[np.float32], noise: NDArray[np.float32], track, time) -> float:
    """Units per degree, judged by the speed of the clearest bursts."""
    peaks = speed[_peaks(speed, *runs(speed > 2 * PEAK_NOISES * noise))]
    if not len(peaks):
        return float(np.median(noise)) / 5
    peaks = np.sort(peaks)
    total = np.cumsum(np.sqrt(peaks))
    return float(peaks[np.searchsorted(total, total[-1] / 2)]) / TYPICAL_PEAK


def _walk(
    motion: NDArray[np.complex64],
    noise: NDArray[np.float32],
    peaks: Indices,
    step: int,
    noises: float,
    share: float,
    rate: float,
) -> Indices:
    """From each peak, the last sample in one direction of time that still belongs to the burst."""
    top = np.abs(motion[peaks])
    heading = np.conj(motion[peaks]) / top
    floor = np.maximum(noises * noise[peaks], share * top)
    edges, going = peaks.copy(), np.arange(len(peaks))
    for _ in range(int(LONGEST * rate)):
        ahead = (edges[going] + step).clip(0, len(motion) - 1)
        going = going[(motion[ahead] * heading[going]).real > floor[going]]
        if not len(going):
            break
        edges[going] += step
    return edges


def _blinks(
    time: Floats, unknown: Flags, lost: Flags, onsets: Indices, offsets: Indices, labels: Labels
) -> Flags:
    """Label the losses that are blinks, with the bursts around them. Say which bursts those are."""
    lid = np.zeros(len(onsets), bool)
    starts, stops = time[onsets], time[offsets]
    for first, last in zip(*runs(lost), strict=True):
        if time[last] - time[first] < BLINK[0]:
            continue
        before = after = int(np.searchsorted(onsets, first))
        while before and stops[before - 1] >= time[first] - LID_BEFORE:
            before -= 1
            first = min(first, onsets[before])
        while after < len(onsets) and starts[after] <= time[last] + LID_AFTER:
            last = max(last, offsets[after])
            after += 1
        lid[before:after] = True
        labels[first : last + 1] = (
            Label.BLINK if time[last] - time[first] <= BLINK[1] else Label.OTHER
        )
    return lid


def _mark_saccades(
    labels: Labels, time: Floats, tops: NDArray, onsets: Indices, offsets: Indices, rate: float
) -> None:
    """Label the bursts that are saccades. The wobble after one is neither saccade nor fixation."""
    end, last_top = 0, 0.0
    for top, onset, offset in zip(tops.tolist(), onsets.tolist(), offsets.tolist(), strict=True):
        if time[onset] - time[end] < WOBBLE and top < WOBBLE_SHARE * last_top:
            labels[end + 1 : offset + 1] = Label.OTHER
        elif SHORTEST <= time[offset] - time[onset] + 1 / rate <= LONGEST:
            labels[onset : offset + 1] = Label.SACCADE
            end, last_top = offset, top


def _mark_pursuit(labels: Labels, time: Floats, track: NDArray, scale: float) -> None:
    """Relabel the fixations over which gaze travels steadily."""
    first, last = runs(labels == Label.FIXATION)
    third = (last - first) // 3
    first, last, third = first[third > 0], last[third > 0], third[third > 0]
    if not len(first):
        return
    bounds = np.column_stack([first, first + third, last - third, last]).ravel()
    sums = np.add.reduceat(track, bounds)
    travel = 1.5 * np.abs(sums[2::4] - sums[::4]) / third
    moving = travel > scale * np.maximum(PURSUIT_REACH, PURSUIT_SPEED * (time[last] - time[first]))
    labels[_indices(first[moving], last[moving])] = Label.PURSUIT
