"""A trial's saccades and fixations: the tracker's own, else detected, else none."""

from collections import Counter
from dataclasses import replace

import numpy as np

from surprisecli.eyetracking.events.detect import label_samples
from surprisecli.eyetracking.eyes import paint
from surprisecli.eyetracking.recording import Events, Label, Labels, Note, Samples, Trial
from surprisecli.eyetracking.runs import fixations_in, runs, saccades_in

LOWEST_RATE = 50
MIN_STEP = 1 / 40
"""The share of the picture's width that a step between fixations must exceed to be a saccade."""
MAX_GAP = 0.2
"""The most seconds between the two fixations of a saccade."""


def events_in(samples: Samples, labels: Labels) -> tuple[Events, Events]:
    """The fixations and the saccades of labelled samples. Pursuit counts as fixation."""
    steady = (labels == Label.FIXATION) | (labels == Label.PURSUIT)
    fixations = fixations_in(samples, *runs(steady))
    return fixations, saccades_in(samples, *runs(labels == Label.SACCADE))


def saccades_between(fixations: Events, min_step: float, dropped: Counter[str]) -> Events:
    """The steps between consecutive fixations that are longer than `min_step` and prompt."""
    table = fixations.table[fixations.seen]
    one, two = table[:-1], table[1:]
    steps = np.concatenate([one[:, 1:2], two[:, :1], one[:, 4:], two[:, 4:]], axis=1)
    onset, offset, from_x, from_y, x, y = steps.T
    late = offset - onset > MAX_GAP + 1e-7
    endless = np.isnan(onset) & ~np.isnan(one[:, 0])
    unfit = late | endless
    small = (np.hypot(x - from_x, y - from_y) <= min_step) & ~unfit
    dropped["long_gap"] += int(np.count_nonzero(late))
    dropped["no_time"] += int(np.count_nonzero(endless))
    dropped["small_step"] += int(np.count_nonzero(small))
    np.maximum(offset, onset, out=offset)
    return Events(steps[~(unfit | small)])


def with_movements(
    trial: Trial,
    *,
    width: float | None,
    px_per_degree: float | None,
    detect: bool,
    dropped: Counter[str],
) -> tuple[Trial, Note]:
    """Fill in a trial's saccades, fixations and labels, and say where they come from.

    Samples that are too slow to show saccades, and have no events, are left as they are.
    """
    samples, fixations = trial.samples, trial.fixations
    marked = fixations is not None or trial.saccades is not None
    if samples is not None and (detect or not marked):
        if samples.rate < 0.94 * LOWEST_RATE:  # A nominal 50 Hz may run a little slow.
            note = Note(f"samples are slower than {LOWEST_RATE} Hz, too slow to find saccades in")
            return replace(trial, fixations=None, saccades=None), note
        labels = label_samples(
            samples.time, samples.x, samples.y, px_per_degree=px_per_degree, eyes=samples.eyes
        )
        fixations, saccades = events_in(samples, labels)
        samples = replace(samples, labels=labels)
        trial = replace(trial, samples=samples, fixations=fixations, saccades=saccades)
        return trial, Note("saccades and fixations were detected in the samples")
    if trial.saccades is not None:
        saccades = trial.saccades
        dropped["blink"] += int(np.count_nonzero(~saccades.seen))
        trial = replace(trial, saccades=saccades[saccades.seen])
        return trial, Note("saccades and fixations are the tracker's own")
    assert fixations is not None
    saccades = saccades_between(fixations, MIN_STEP * (width or 0), dropped)
    if samples is not None and samples.labels is not None:
        labels = np.zeros_like(samples.labels)
        paint(labels, samples.time, saccades, Label.SACCADE)
        labels = np.where(
            (samples.labels != Label.OTHER) | np.isnan(samples.x), samples.labels, labels
        )
        samples = replace(samples, labels=labels)
    steps = (
        "steps of over 1/40 of the width" if width else "all steps (no --screen to judge size by)"
    )
    note = Note(f"saccades are {steps} between fixations at most {MAX_GAP * 1000:.0f} ms apart")
    return replace(trial, samples=samples, saccades=saccades), note
