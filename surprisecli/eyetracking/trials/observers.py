"""Which of several files belong to one observer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from surprisecli.eyetracking.eyes import EyeEvents, mean_of_eyes, merge_eyes
from surprisecli.eyetracking.formats.layouts import BIDS
from surprisecli.eyetracking.recording import Recording, Trial


def join_eyes(recordings: Sequence[Recording]) -> list[Recording]:
    """Make one recording of the two files that hold the two eyes of a run."""
    runs: dict[object, Recording] = {}
    for number, recording in enumerate(recordings):
        is_eye = recording.format == BIDS.name
        key = re.sub(r"_recording-eye\d", "", recording.name) if is_eye else number
        first = runs.setdefault(key, recording)
        if first is not recording and len(first.trials) == len(recording.trials):
            pairs = zip(first.trials, recording.trials, strict=True)
            runs[key] = replace(first, trials=[_both_eyes(*pair) for pair in pairs])
    return list(runs.values())


def _both_eyes(one: Trial, other: Trial) -> Trial:
    if one.samples and other.samples and np.array_equal(one.samples.time, other.samples.time):
        eyes = [(samples.x, samples.y) for samples in (one.samples, other.samples)]
        one = replace(one, samples=mean_of_eyes(one.samples.time, eyes))
    if one.fixations and one.saccades and other.fixations and other.saccades:
        no_blinks = one.saccades[:0]
        left = EyeEvents(one.fixations, one.saccades, no_blinks)
        right = EyeEvents(other.fixations, other.saccades, no_blinks)
        fixations, saccades = merge_eyes([left, right])
        one = replace(one, fixations=fixations, saccades=saccades)
    return one


def observers_apart(recordings: list[Recording]) -> list[Recording]:
    """Tell `anna/gaze.csv` from `ben/gaze.csv`, where the file's name stands for the observer."""
    stems = Counter(Path(recording.name).stem for recording in recordings)
    for number, recording in enumerate(recordings):
        path = Path(recording.name)
        if stems[path.stem] > 1 and recording.trials[0].observer == path.stem:
            trials = [replace(t, observer=str(path.with_suffix(""))) for t in recording.trials]
            recordings[number] = replace(recording, trials=trials)
    return recordings
