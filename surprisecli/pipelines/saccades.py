"""`surprise saccades`: the saccades or the samples of one gaze file, as a table."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from surprisecli.errors import InputError
from surprisecli.eyetracking.events.movements import with_movements
from surprisecli.eyetracking.formats.bids import is_companion
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.eyetracking.placement.geometry import to_screen
from surprisecli.eyetracking.read import read_gaze
from surprisecli.eyetracking.recording import Events, Label, Note, Recording, Samples, Trial
from surprisecli.eyetracking.trials.matching import chosen_trials
from surprisecli.io.csv_out import BLOCK_ROWS, Row, csv_block, write_csv
from surprisecli.io.files import Outputs, PathLike, writing

FORMATS = {".csv"}
SACCADE_HEADER = ("observer", "trial", "onset", "offset", "from_x", "from_y", "x", "y")
SAMPLE_HEADER = ("observer", "trial", "time", "x", "y", "event")

_log = logging.getLogger(__name__)


def find_saccades(
    path: PathLike,
    options: GazeOptions | None = None,
    *,
    samples: bool = False,
    output: Outputs = (),
    overwrite: bool = False,
) -> pl.DataFrame:
    """The saccades of a gaze file, with the columns that `surprise saccades` prints.

    With `samples`, the rows are the samples, each with its event. Times are seconds from each
    trial's start, and positions are screen pixels if the screen's size is known.
    """
    with writing(output, formats=FORMATS, inputs=[path], overwrite=overwrite) as paths:
        trials = _trials(Path(path), options or GazeOptions(), samples)
        table = _sample_table(trials) if samples else _saccade_table(trials)
        for csv in paths:
            write_csv(csv, table.columns, rows(str(path), table))
    return table


def rows(name: str, table: pl.DataFrame) -> Iterator[Row]:
    """The table as CSV, many rows at a time."""
    for block in table.iter_slices(BLOCK_ROWS):
        yield csv_block([column.to_numpy() for column in block.get_columns()])


def _trials(path: Path, options: GazeOptions, samples: bool) -> list[Trial]:
    """The chosen trials, on the screen and with their movements."""
    if is_companion(path):
        _log.info("%s: is read with the _physio file beside it", path)
        return []
    recording = read_gaze(path, options)
    if not recording.ordered and not samples:
        raise InputError(
            f"{path}: has no times, so no saccades; name their column with "
            "--columns time=NAME, or give --rate"
        )
    notes = dict.fromkeys(recording.notes)
    trials = list(_with_movements(recording, options, notes))
    for note in notes:
        _log.log(note.level, "%s: %s", path, note.text)
    counts = [f"{n} {why.replace('_', ' ')}" for why, n in (+recording.dropped).items()]
    dropped = f"; dropped: {', '.join(counts)}" if counts else ""
    _log.info("%s: read as %s%s", path, recording.format, dropped)
    return trials


def _with_movements(
    recording: Recording, options: GazeOptions, notes: dict[Note, None]
) -> Iterator[Trial]:
    x, y, own_units = to_screen(recording, options)
    in_pixels = not own_units or recording.units == "px"
    scale = recording.px_per_degree if in_pixels else 1.0 if recording.units == "deg" else None
    width = {"fraction": 1.0, "percent": 100.0}.get(recording.units)
    width = recording.screen[0] if recording.screen and in_pixels else width
    notes.update({own_units: None} if own_units else {})
    for trial in chosen_trials(recording, options.trials):
        if trial.clock == "tracker":
            notes[Note("no onset is marked, so time counts from a trial's first row")] = None
        trial, note = with_movements(
            trial.mapped(x=x, y=y),
            width=width,
            px_per_degree=scale,
            detect=options.detect,
            dropped=recording.dropped,
        )
        notes[note._replace(doubtful=trial.saccades is None)] = None
        recording.dropped["lost"] += int(np.count_nonzero(np.isnan(_as_samples(trial).x)))
        yield trial


def _as_samples(trial: Trial) -> Samples:
    """A trial's samples or, if it has only events, one for each fixation or saccade."""
    if trial.samples is not None:
        return trial.samples
    label = Label.SACCADE if trial.fixations is None else Label.FIXATION
    events = trial.saccades if trial.fixations is None else trial.fixations
    assert events is not None
    return Samples(events.onset, events.x, events.y, np.full(len(events), label, np.uint8))


def _saccade_table(trials: Sequence[Trial]) -> pl.DataFrame:
    none = Events.from_rows([])
    parts = [(trial.saccades or none).table for trial in trials]
    columns = [*_names(trials, list(map(len, parts))), *np.concatenate([none.table, *parts]).T]
    return pl.DataFrame(dict(zip(SACCADE_HEADER, columns, strict=True)))


def _sample_table(trials: Sequence[Trial]) -> pl.DataFrame:
    parts = list(map(_as_samples, trials))
    values = (
        np.concatenate([[], *(getattr(p, name) for p in parts)]) for name in SAMPLE_HEADER[2:5]
    )
    labels = (np.zeros(len(p), np.uint8) if p.labels is None else p.labels for p in parts)
    names = pl.Series([label.name.lower() for label in Label], dtype=pl.Categorical)
    events = names.gather(np.concatenate([np.empty(0, np.uint8), *labels]))
    columns = [*_names(trials, list(map(len, parts))), *values, events]
    return pl.DataFrame(dict(zip(SAMPLE_HEADER, columns, strict=True)))


def _names(trials: Sequence[Trial], counts: Sequence[int]) -> Iterator[pl.Series]:
    """The observer and the trial of each row, where the trials have so many rows each."""
    owners = np.arange(len(trials), dtype=np.uint32).repeat(counts)
    for names in ([trial.observer for trial in trials], [trial.name for trial in trials]):
        texts = [name.encode(errors="replace").decode() for name in names]
        yield pl.Series(texts, dtype=pl.Categorical).gather(owners)
