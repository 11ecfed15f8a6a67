"""The rows of `surprise saccades` for one gaze file."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surprisecli.batch.task import Row, Task
from surprisecli.errors import InputError
from surprisecli.gaze.bids import is_companion
from surprisecli.gaze.geometry import to_screen
from surprisecli.gaze.matching import chosen_trials
from surprisecli.gaze.movements import with_movements
from surprisecli.gaze.options import GazeOptions
from surprisecli.gaze.read import read_gaze
from surprisecli.gaze.recording import Label, Note, Recording, Samples, Trial
from surprisecli.media.csv_out import BLOCK_ROWS, csv_block

_log = logging.getLogger(__name__)
_NAMES = np.array([label.name.lower() for label in Label], object)

_Columns = Sequence[NDArray]
_Piece = tuple[Trial, _Columns]


@dataclass(frozen=True)
class SaccadesJob:
    """Lists a file's saccades, or its samples with their events."""

    options: GazeOptions
    samples: bool = False

    @property
    def header(self) -> Sequence[str]:
        if self.samples:
            return ("observer", "trial", "time", "x", "y", "event")
        return ("observer", "trial", "onset", "offset", "from_x", "from_y", "x", "y")

    def __call__(self, task: Task) -> Iterator[Row]:
        if is_companion(task.source):
            _log.info("%s: is read with the _physio file beside it", task.name)
            return
        recording = read_gaze(task.source, self.options)
        if not recording.ordered and not self.samples:
            raise InputError(
                f"{task.name}: has no times, so no saccades; name their column with "
                "--columns time=NAME, or give --rate"
            )
        notes = dict.fromkeys(recording.notes)
        pieces: list[_Piece] = []
        waiting = 0
        for trial in self._trials(recording, notes):
            samples = _as_samples(trial)
            recording.dropped["lost"] += int(np.count_nonzero(np.isnan(samples.x)))
            for columns in _sample_columns(samples) if self.samples else _saccade_columns(trial):
                pieces.append((trial, columns))
                waiting += len(columns[0])
                if waiting >= BLOCK_ROWS:
                    yield _as_text(pieces)
                    pieces, waiting = [], 0
        if pieces:
            yield _as_text(pieces)
        for note in notes:
            level = logging.WARNING if note.doubtful else logging.INFO
            _log.log(level, "%s: %s", task.name, note.text)
        counts = [f"{n} {why.replace('_', ' ')}" for why, n in (+recording.dropped).items()]
        dropped = f"; dropped: {', '.join(counts)}" if counts else ""
        _log.info("%s: read as %s%s", task.name, recording.format, dropped)

    def _trials(self, recording: Recording, notes: dict[Note, None]) -> Iterator[Trial]:
        """The chosen trials, on the screen and with their movements."""
        x, y, own_units = to_screen(recording, self.options)
        in_pixels = not own_units or recording.units == "px"
        scale = recording.px_per_degree if in_pixels else 1.0 if recording.units == "deg" else None
        width = {"fraction": 1.0, "percent": 100.0}.get(recording.units)
        width = recording.screen[0] if recording.screen and in_pixels else width
        notes.update({own_units: None} if own_units else {})
        for trial in chosen_trials(recording, self.options.trials):
            if trial.clock == "tracker":
                notes[Note("no onset is marked, so time counts from a trial's first row")] = None
            trial, note = with_movements(
                trial.mapped(x=x, y=y),
                width=width,
                px_per_degree=scale,
                detect=self.options.detect,
                dropped=recording.dropped,
            )
            notes[note._replace(doubtful=trial.saccades is None)] = None
            yield trial


def _as_samples(trial: Trial) -> Samples:
    """A trial's samples or, if it has only events, one for each fixation or saccade."""
    if trial.samples is not None:
        return trial.samples
    label = Label.SACCADE if trial.fixations is None else Label.FIXATION
    events = trial.saccades if trial.fixations is None else trial.fixations
    assert events is not None
    return Samples(events.onset, events.x, events.y, np.full(len(events), label, np.uint8))


def _sample_columns(samples: Samples) -> Iterator[_Columns]:
    for start in range(0, len(samples), BLOCK_ROWS):
        block = samples[start : start + BLOCK_ROWS]
        labels = np.zeros(len(block), np.uint8) if block.labels is None else block.labels
        yield block.time, block.x, block.y, _NAMES[labels]


def _saccade_columns(trial: Trial) -> Iterator[_Columns]:
    if trial.saccades:
        yield list(trial.saccades.table.T)


def _as_text(pieces: Sequence[_Piece]) -> str:
    """The rows of several trials, or stretches of one, each behind its observer and trial."""
    names = np.array([(trial.observer, trial.name) for trial, _ in pieces], object)
    who = names.repeat([len(columns[0]) for _, columns in pieces], axis=0)
    values = zip(*(columns for _, columns in pieces), strict=True)
    return csv_block([*who.T, *map(np.concatenate, values)])
