"""The points to score on one stimulus: gaze on its clock and in its pixels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError, listing
from surprisecli.eyetracking.events.movements import with_movements
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.eyetracking.placement.geometry import to_picture
from surprisecli.eyetracking.read import read_gaze
from surprisecli.eyetracking.recording import Events, Flags, Note, Recording, Trial
from surprisecli.eyetracking.trials.matching import matching_trials
from surprisecli.eyetracking.trials.observers import join_eyes, observers_apart
from surprisecli.eyetracking.trials.onsets import own_messages

SETTLING = 0.3
"""Seconds at the start of a clip in which gaze does not yet answer to it."""


@dataclass(frozen=True)
class Stimulus:
    """What was shown."""

    name: str
    """Its file name, which picks its trials from a file that has several."""
    size: tuple[int, int]
    """Its width and height as displayed."""
    duration: float | None = None
    """Seconds until the last frame ends; None for a still. May be `inf` if not known."""


@dataclass(frozen=True)
class Points:
    """Where people looked, by file, trial and time. All arrays have one entry for each point."""

    observer: NDArray[np.object_]
    """Text: the file's own column, or else the file's name."""
    trial: NDArray[np.object_]
    time: Floats64
    """The onset, in seconds from the first frame. On a still it is NaN if the file has none."""
    x: Floats64
    """The saccade's end, or the fixation or sample, from -0.5 to the width less 0.5."""
    y: Floats64
    from_x: Floats64
    """The saccade's start or the fixation before. It may be off the picture, or NaN."""
    from_y: Floats64
    order: NDArray[np.int64]
    """The point's place among those of its trial, from 0; -1 where the file has no order."""
    stimulus: Stimulus
    kind: str
    """`saccades`, `fixations` or `samples`; several are joined by ` and `."""
    px_per_degree: float | None
    """In the picture's pixels, if the options or the files give it."""
    dropped: dict[str, int]
    """How many were left out, by reason. docs/gaze-files.md lists the reasons."""
    notes: tuple[Note, ...]
    """What was assumed. Nothing is logged: show these, the doubtful ones as warnings."""

    def __len__(self) -> int:
        return len(self.x)


def gaze_points(
    files: Iterable[Path | str | Recording], stimulus: Stimulus, options: GazeOptions | None = None
) -> Points:
    """The points to score on `stimulus`, from gaze files or from what `read_gaze` made of them.

    On a clip they are the ends of saccades, at their onsets, from 300 ms on. On a still they are
    all fixations. Samples that are too slow for either are taken as they are. Raises `InputError`
    if the trial or the clock is unclear, or if no point is left.
    """
    options = options or GazeOptions()
    recordings = [f if isinstance(f, Recording) else read_gaze(f, options) for f in files]
    recordings = observers_apart(join_eyes(recordings))
    gathered = _Gathered(stimulus, options)
    matches = matching_trials(recordings, stimulus.name, options.trials, gathered.notes)
    for recording, trials in zip(recordings, matches, strict=True):
        gathered.add(recording, trials)
    points = gathered.points()
    if not len(points):
        raise InputError(f"{_names(recordings)}: {_why_none(points.dropped, stimulus)}")
    return points


def _names(recordings: Sequence[Recording]) -> str:
    more = f" and {len(recordings) - 1} more" if len(recordings) > 1 else ""
    return recordings[0].name + more if recordings else "no gaze file"


def _why_none(dropped: dict[str, int], stimulus: Stimulus) -> str:
    counts = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in dropped.items())
    remedy = "check that this is the gaze for it"
    if dropped.keys() & {"past_end", "before_start", "first_300_ms"}:
        remedy = "check --time-unit, --time-offset, --start-message or --start-at-first-sample"
    if "off_picture" in dropped:
        remedy = "check --screen, --picture, --units and --origin"
    return f"no gaze is left to score on {stimulus.name} ({counts or 'no saccades'}); {remedy}"


class _Gathered:
    """Collects the points of trial after trial, with the counts and notes."""

    def __init__(self, stimulus: Stimulus, options: GazeOptions) -> None:
        self.stimulus, self.options = stimulus, options
        self.notes: list[Note] = []
        self._dropped: Counter[str] = Counter()
        self._found: list[tuple[Trial, Events, bool]] = []
        self._kinds: set[str] = set()
        self._scales: list[float] = []

    def add(self, recording: Recording, trials: list[Trial]) -> None:
        if trials:
            self.notes += recording.notes
            self._dropped += recording.dropped
            self._check_clock(recording, trials)
        places = {trial.place: trial for trial in trials}
        size, options = self.stimulus.size, self.options
        changes = {p: to_picture(recording, trial, options, size) for p, trial in places.items()}
        for trial in trials:
            x, y, zoom, notes = changes[trial.place]
            scale = recording.px_per_degree and recording.px_per_degree * zoom
            self._scales += [scale] if scale else []
            self.notes += notes
            events = self._candidates(trial.mapped(x=x, y=y), scale)
            self._found.append((replace(trial, samples=None), events, recording.ordered))

    def _check_clock(self, recording: Recording, trials: list[Trial]) -> None:
        """Refuse to guess when a clip began if the file may well say it."""
        clip = self.stimulus.duration is not None
        if clip and any(np.isnan(trial.first_time) for trial in trials):
            raise InputError(
                f"{recording.name}: has no times, which a clip needs; name their column with "
                "--columns time=NAME, or give --rate"
            )
        unmarked = [trial for trial in trials if trial.clock == "tracker"]
        if not unmarked or self.options.time_offset is not None:
            return
        messages = own_messages(unmarked)
        if clip and messages:
            raise InputError(
                f"{recording.name}: does not say which message marks the first frame; give "
                f"--start-message one of {listing(messages)}, or pass --start-at-first-sample"
            )
        text = "no onset is marked, so the stimulus is taken to appear at a trial's first sample"
        self.notes.append(Note(f"{text} (--start-message, --time-offset)", clip or bool(messages)))

    def _candidates(self, trial: Trial, px_per_degree: float | None) -> Events:
        """A trial's saccades, fixations or samples, whichever the stimulus calls for."""
        still = self.stimulus.duration is None
        if not still or trial.samples is not None:
            trial, note = with_movements(
                trial,
                width=self.stimulus.size[0],
                px_per_degree=px_per_degree,
                detect=self.options.detect,
                dropped=Counter() if still else self._dropped,
            )
            if not (still and note.text.startswith("saccades are")):
                self.notes.append(note)
        samples, fixations, saccades = trial.samples, trial.fixations, trial.saccades
        if samples is not None:
            self._dropped["lost"] += int(np.count_nonzero(np.isnan(samples.x)))
        elif fixations is not None:
            self._dropped["lost"] += int(np.count_nonzero(~fixations.seen))
        if still and fixations is not None:
            self._kinds.add("fixations")
            table = fixations.table[fixations.seen]
            table[1:, 2:4] = table[:-1, 4:]
            return Events(table)
        if saccades is not None:
            self._kinds.add("saccades")
            return saccades[saccades.seen]
        assert samples is not None
        self._kinds.add("samples")
        self.notes.append(Note("the samples are scored as they are"))
        samples = samples[~np.isnan(samples.x)]
        return Events.of(samples.time, samples.time, samples.x, samples.y)

    def _keep(self, events: Events, ends: Floats64) -> Flags:
        """Which points are on the picture while it shows. The rest count under one reason each."""
        (width, height), duration = self.stimulus.size, self.stimulus.duration
        onset = np.round(events.onset, 9)
        across, down = np.abs(events.x - (width - 1) / 2), np.abs(events.y - (height - 1) / 2)
        faults = {
            "before_start": (events.offset if duration is None else onset) < 0,
            "first_300_ms": onset < (-np.inf if duration is None else SETTLING),
            "past_end": onset >= np.minimum(ends, np.inf if duration is None else duration),
            "off_picture": (across > width / 2) | (down > height / 2),
        }
        keep = np.ones(len(events), bool)
        for reason, faulty in faults.items():
            count = self._dropped[reason] = int(np.count_nonzero(faulty & keep))
            keep &= ~faulty
            if count > len(events) / 4 and reason in ("past_end", "off_picture"):
                text = f"{count} of {len(events)} points are {reason.replace('_', ' the ')}"
                self.notes.append(Note(f"{self.stimulus.name}: {text}; check the options", True))
        if len(events) >= 20 and max(events.x.max(), events.y.max()) <= min(100, width / 4):
            text = "all gaze is within 100 pixels of the top-left corner; check --units"
            self.notes.append(Note(f"{self.stimulus.name}: {text}", True))
        return keep

    def points(self) -> Points:
        trials = [trial for trial, _, _ in self._found]
        counts = np.array([len(events) for _, events, _ in self._found], np.int64)
        events = Events(np.vstack([np.empty((0, 6)), *(e.table for _, e, _ in self._found)]))
        owner = np.repeat(np.arange(len(trials)), counts)
        keep = self._keep(events, np.array([trial.end for trial in trials])[owner])
        events, owner = events[keep], owner[keep]
        ordered = np.array([ordered for _, _, ordered in self._found], bool)[owner]
        order = np.arange(len(owner)) - np.searchsorted(owner, owner)
        return Points(
            observer=np.array([trial.observer for trial in trials], object)[owner],
            trial=np.array([trial.name for trial in trials], object)[owner],
            time=np.round(events.onset, 9),
            x=events.x.copy(),
            y=events.y.copy(),
            from_x=np.where(ordered, events.from_x, np.nan),
            from_y=np.where(ordered, events.from_y, np.nan),
            order=np.where(ordered, order, -1),
            stimulus=self.stimulus,
            kind=" and ".join(sorted(self._kinds)),
            px_per_degree=float(np.median(self._scales)) if self._scales else None,
            dropped=dict(+self._dropped),
            notes=tuple(dict.fromkeys(self.notes)),
        )
