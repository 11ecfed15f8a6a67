"""One gaze track from two eyes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.recording import Events, Flags, Label, Labels, Samples

FARTHEST = 1e5
"""Trackers write codes such as 1e8 for a lost position. No screen is this large."""


def plausible(positions: Floats64) -> Floats64:
    """Positions with NaN for such codes."""
    return np.where(np.abs(positions) < FARTHEST, positions, np.nan)


def mean_of_eyes(time: Floats64, eyes: Sequence[tuple[Floats64, Floats64]]) -> Samples:
    """Average, sample by sample, the x and y of the one or two eyes that were seen."""
    seen = [(np.abs(x) < FARTHEST) & (np.abs(y) < FARTHEST) for x, y in eyes]
    means = []
    for axis in zip(*eyes, strict=True):
        total = sum(np.where(valid, values, 0) for values, valid in zip(axis, seen, strict=True))
        with np.errstate(invalid="ignore"):
            means.append(np.divide(total, np.sum(seen, axis=0, dtype=np.uint8)))
    bits = seen[0].view(np.uint8) + 2 * seen[1].view(np.uint8) if len(seen) == 2 else None
    return Samples(time, means[0], means[1], eyes=bits)


def spread_stamps(time: Floats64) -> Floats64:
    """Space out samples that share a stamp, as at 2000 Hz with a clock of whole milliseconds."""
    new = np.diff(time, prepend=-np.inf) != 0
    if new.all() or np.count_nonzero(new) < 2:
        return time
    starts = np.flatnonzero(new)
    steps, counts = np.diff(time[starts]), np.diff(starts, append=len(time))
    tick = np.median(steps)
    if tick > 1.1e-3:  # The clock is fine enough for this rate, so the repeats are real.
        return time
    room = np.minimum(np.append(steps, tick), tick) / counts
    return time + (np.arange(len(time)) - np.repeat(starts, counts)) * np.repeat(room, counts)


class EyeEvents(NamedTuple):
    """The events that a tracker marked for one eye."""

    fixations: Events
    saccades: Events
    blinks: Events


def _first_overlap(events: Events, others: Events) -> tuple[Flags, NDArray[np.intp]]:
    """For each event, whether one of `others` overlaps it in time, and the first that does."""
    first = np.searchsorted(others.offset, events.onset, side="right")
    return np.append(others.onset, np.inf)[first] < events.offset, first


def merge_eyes(eyes: Sequence[EyeEvents]) -> tuple[Events, Events]:
    """The fixations and saccades of the first eye, helped by those of the second.

    Positions are averaged where both eyes have the event, and the second eye stands in while the
    first has none. A saccade that spans a blink is the eyelid's work, and loses its position.
    """
    real = [
        (eye.fixations[eye.fixations.seen], eye.saccades[eye.saccades.seen & ~_in_blinks(eye)])
        for eye in eyes
    ]
    fixations, saccades = real[0]
    if len(real) == 2:
        fixations, saccades = (_helped(real[0][n], real[1][n], real[0]) for n in (0, 1))
    false = eyes[0].saccades[_in_blinks(eyes[0])]
    false = Events.of(false.onset, false.offset)
    return fixations, Events.from_rows(np.vstack([saccades.table, false.table]))


def _in_blinks(eye: EyeEvents) -> Flags:
    return _first_overlap(eye.saccades, eye.blinks)[0]


def _helped(lead: Events, second: Events, busy: Sequence[Events]) -> Events:
    """The leading eye's events, and those of the second eye that overlap none in `busy`."""
    paired, partner = _first_overlap(lead, second)
    table, rows = lead.table.copy(), np.flatnonzero(paired)
    # An event that one eye splits in two ends elsewhere, so only clear pairs are averaged.
    times = np.sort(np.hstack([table[rows, :2], second.table[partner[rows], :2]]))
    rows = rows[times[:, 2] - times[:, 1] >= (times[:, 3] - times[:, 0]) / 2]
    table[rows, 2:] = (table[rows, 2:] + second.table[partner[rows], 2:]) / 2
    alone = ~np.any([_first_overlap(second, events)[0] for events in busy], axis=0)
    return Events.from_rows(np.vstack([table, second.table[alone]]))


def paint(labels: Labels, time: Floats64, events: Events, label: Label) -> None:
    """Give `label` to the samples from each event's onset to its offset."""
    starts = np.searchsorted(time, events.onset - 1e-7).tolist()
    stops = np.searchsorted(time, events.offset + 1e-7, side="right").tolist()
    code = int(label)
    for start, stop in zip(starts, stops, strict=True):
        labels[start:stop] = code


def label_by_events(time: Floats64, eyes: Sequence[EyeEvents], merged: Sequence[Events]) -> Labels:
    """Label samples by the tracker's events. What is left of its saccades surrounds a blink."""
    labels = np.zeros(len(time), np.uint8)
    for eye in eyes:
        paint(labels, time, eye.blinks, Label.BLINK)
        paint(labels, time, eye.saccades[_in_blinks(eye)], Label.BLINK)
    paint(labels, time, merged[0], Label.FIXATION)
    paint(labels, time, merged[1][merged[1].seen], Label.SACCADE)
    return labels
