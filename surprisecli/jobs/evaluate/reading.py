"""The first round: each stimulus's gaze, which the others need for their shuffled controls."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from surprisecli import console
from surprisecli.errors import InputError
from surprisecli.gaze.matching import chosen_trials
from surprisecli.gaze.points import Stimulus, gaze_points
from surprisecli.gaze.read import read_gaze
from surprisecli.gaze.recording import Recording, Trial
from surprisecli.jobs.evaluate.pairs import Item, stem_of
from surprisecli.jobs.evaluate.tasks import Failure, Reading, ReadTask, Remark, Setup
from surprisecli.scoring.gaze import Gaze


def read(task: ReadTask, setup: Setup) -> Iterator[Reading | Failure | Remark]:
    """Give the gaze of each of the task's stimuli."""
    if not task.sessions:
        (item,) = task.items
        yield _reading(item, None, setup)
        return
    sessions = []
    for path in task.sessions:
        try:
            sessions.append(_Session(read_gaze(path, setup.gaze)))
        except (InputError, OSError) as error:
            yield Failure(str(path), console.describe(error))
    for item in task.items:
        try:
            if recordings := [part for session in sessions if (part := session.showing(item))]:
                yield _reading(item, recordings, setup)
            else:
                yield Remark(f"{item.name} is left out: no gaze file or trial has its name", True)
        except (InputError, OSError) as error:
            yield Failure(item.name, console.describe(error))
    for session in sessions:
        if not session.used:
            yield Remark(f"{session.recording.name} is left out: it names no stimulus", True)


class _Session:
    """A gaze file that may hold the trials of any stimuli."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.used = recording, False
        alike: dict[object, list[Trial]] = defaultdict(list)
        for trial in recording.trials:
            alike[trial.stimuli or id(trial)].append(trial)
        self._alike = {id(trials[0]): trials for trials in alike.values()}
        self._one_of_each = replace(recording, trials=[trials[0] for trials in alike.values()])

    def showing(self, item: Item) -> Recording | None:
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


def _reading(item: Item, recordings: Sequence[Recording] | None, setup: Setup) -> Reading:
    if item.fault:
        raise InputError(item.fault)
    size, seconds = _size_and_length(item, setup)
    stimulus = Stimulus(item.path.name, size, None if item.is_still else math.inf)
    points = gaze_points(recordings or item.gaze, stimulus, setup.gaze)
    # A file with the stimulus's name and no column of observers does not say who looked.
    unnamed = {name.casefold() for name in set(points.observer)} == {stem_of(item.path)}
    gaze = Gaze(
        points.x,
        points.y,
        size,
        time=points.time,
        observer=None if unnamed else points.observer,
        trial=points.trial,
        order=points.order,
        from_x=points.from_x,
        from_y=points.from_y,
        px_per_degree=points.px_per_degree,
        samples="samples" in points.kind,
    )
    outside = (gaze.time < setup.start) | (gaze.time >= (setup.end or math.inf))
    if item.is_still:
        outside[:] = False
    elif outside.all():
        raise InputError(f"{item.path}: has no gaze from --start to --end; widen that span")
    dropped = points.dropped | {"outside_span": int(np.count_nonzero(outside))}
    remarks = tuple(Remark(*note) for note in points.notes)
    return Reading(item, gaze[~outside], points.kind, seconds, dropped, remarks)


def _size_and_length(item: Item, setup: Setup) -> tuple[tuple[int, int], float]:
    if item.is_still:
        from surprisecli.media.images import read_reduced

        return read_reduced(item.path, pixels=1)[1], math.inf
    from surprisecli.media.video_in import Clip

    with Clip(item.path, fps=setup.fps) as clip:
        return clip.size, (clip.frames_between() or math.inf) / float(clip.rate)
