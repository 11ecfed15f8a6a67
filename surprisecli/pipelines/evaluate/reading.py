"""The first round: each stimulus's gaze, which the others need for their shuffled controls."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surprisecli.errors import InputError, naming
from surprisecli.eyetracking.placement.points import Stimulus, gaze_points
from surprisecli.eyetracking.read import read_gaze
from surprisecli.eyetracking.recording import Note, Recording, Trial
from surprisecli.eyetracking.trials.matching import chosen_trials
from surprisecli.metrics.gaze import Gaze
from surprisecli.pipelines.evaluate.options import EvaluationOptions
from surprisecli.pipelines.evaluate.pairing import StimulusFile, stem_of


class Reading(NamedTuple):
    """The gaze on one stimulus."""

    item: StimulusFile
    gaze: Gaze
    kind: str
    seconds: float
    """The clip's length by its header. Only decoding tells for sure."""
    dropped: dict[str, int]
    notes: tuple[Note, ...]


class Sessions(NamedTuple):
    """What came of gaze files that may hold the trials of any stimuli."""

    readings: list[Reading]
    failures: dict[str, InputError]
    """By stimulus or gaze file."""
    notes: list[Note]


def read_sessions(
    paths: Sequence[Path], items: Sequence[StimulusFile], options: EvaluationOptions
) -> Sessions:
    """Read each gaze file once, and give each stimulus the trials that name it."""
    found, sessions = Sessions([], {}, []), []

    @contextlib.contextmanager
    def trying(name: str) -> Iterator[None]:
        try:
            with naming(name):
                yield
        except InputError as error:
            found.failures[name] = error

    for path in paths:
        with trying(str(path)):
            sessions.append(_Session(read_gaze(path, options.gaze)))
    for item in items:
        with trying(item.name):
            if recordings := [part for session in sessions if (part := session.showing(item))]:
                found.readings.append(read_stimulus(item, options, recordings))
            else:
                text = f"{item.name} is left out: no gaze file or trial has its name"
                found.notes.append(Note(text, True))
    unused = (session.recording.name for session in sessions if not session.used)
    found.notes.extend(Note(f"{name} is left out: it names no stimulus", True) for name in unused)
    return found


class _Session:
    """A gaze file that may hold the trials of any stimuli."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.used = recording, False
        alike: dict[object, list[Trial]] = defaultdict(list)
        for trial in recording.trials:
            alike[trial.stimuli or id(trial)].append(trial)
        self._alike = {id(trials[0]): trials for trials in alike.values()}
        self._one_of_each = replace(recording, trials=[trials[0] for trials in alike.values()])

    def showing(self, item: StimulusFile) -> Recording | None:
        """The trials that name a stimulus, or else all, if the file or its folder has its name."""
        try:
            named = chosen_trials(self._one_of_each, [item.path.name])
            trials = [trial for one in named for trial in self._alike[id(one)]]
        except InputError:
            path = Path(self.recording.name)
            if stem_of(item.path) not in (stem_of(path), path.parent.name.casefold()):
                return None
            trials = self.recording.trials
        self.used = True
        return replace(self.recording, trials=trials)


def read_stimulus(
    item: StimulusFile, options: EvaluationOptions, recordings: Sequence[Recording] = ()
) -> Reading:
    """The gaze on a stimulus, from its own files or else from these recordings."""
    if item.fault:
        raise InputError(item.fault)
    size, seconds = _size_and_length(item, options)
    stimulus = Stimulus(item.path.name, size, None if item.is_still else math.inf)
    points = gaze_points(recordings or item.gaze, stimulus, options.gaze)
    gaze = Gaze.of(points)
    outside = (gaze.time < options.start) | (gaze.time >= (options.end or math.inf))
    if item.is_still:
        outside[:] = False
    elif outside.all():
        raise InputError(f"{item.path}: has no gaze from --start to --end; widen that span")
    dropped = points.dropped | {"outside_span": int(np.count_nonzero(outside))}
    return Reading(item, gaze[~outside], points.kind, seconds, dropped, points.notes)


def _size_and_length(
    item: StimulusFile, options: EvaluationOptions
) -> tuple[tuple[int, int], float]:
    if item.is_still:
        from surprisecli.io.images import read_reduced

        return read_reduced(item.path, pixels=1)[1], math.inf
    from surprisecli.io.video_in import Clip

    with Clip(item.path, fps=options.fps) as clip:
        return clip.size, (clip.frames_between() or math.inf) / float(clip.rate)
