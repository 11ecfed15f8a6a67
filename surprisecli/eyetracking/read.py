"""The one entry to all gaze formats."""

import re
from pathlib import Path

import numpy as np

from surprisecli.errors import InputError
from surprisecli.eyetracking.formats import bids, eyelink, smi_events
from surprisecli.eyetracking.formats.columns import assign, checked, find_columns
from surprisecli.eyetracking.formats.preambles import headerless, read_preamble
from surprisecli.eyetracking.formats.table_trials import Facts, read_trials
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.eyetracking.recording import Recording, Trial
from surprisecli.eyetracking.trials.onsets import set_clocks
from surprisecli.io.tables import first_lines

_BINARY = {
    rb"SR_RESEARCH": "is a binary EyeLink EDF; convert it to ASC with SR Research's edf2asc",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a workbook or an archive; save the gaze table as CSV",
}


def read_gaze(path: Path | str, options: GazeOptions | None = None) -> Recording:
    """Read a gaze file of any known format, which is told from its content.

    Times are seconds from each trial's start; positions stay in the file's own units.
    """
    path, options = Path(path), options or GazeOptions()
    _refuse_binary(path)
    lines = first_lines(path)
    recording = Recording(str(path), "")
    facts = Facts(Path(path.name.removesuffix(".gz")).stem)
    with np.errstate(over="ignore", invalid="ignore"):  # Absurd numbers end up as lost gaze.
        if eyelink.is_asc(path, lines):
            eyelink.read_asc(path, facts.observer, recording)
        elif smi_events.is_event_list(lines):
            read_preamble(lines, recording, facts)
            smi_events.read_event_list(path, facts.observer, recording)
        elif bids.is_physio(path, lines):
            bids.read_physio(path, facts, recording, options)
        else:
            _read_table(path, lines, facts, recording, options)
    recording.trials = [t for t in recording.trials if t.samples or t.fixations or t.saccades]
    if not any(map(_has_gaze, recording.trials)):
        raise InputError(
            f"{path}: has no usable gaze, as every position is lost or missing; "
            "check the export, or choose other columns with --columns"
        )
    recording.units = options.units or recording.units
    recording.origin = options.origin or recording.origin
    recording.screen = options.screen or recording.screen
    recording.px_per_degree = options.px_per_degree or recording.px_per_degree
    set_clocks(recording, options)
    return recording


def _refuse_binary(path: Path) -> None:
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(16)
    for magic, fault in _BINARY.items():
        if re.match(magic, start):
            raise InputError(f"{path}: {fault}")
    if path.suffix.lower() in (".edf", ".idf") and start and not start.startswith((b"**", b"##")):
        tool = "edf2asc" if path.suffix.lower() == ".edf" else "SMI's IDF Converter"
        raise InputError(f"{path}: is a tracker's binary file; convert it to text with {tool}")


def _read_table(
    path: Path, lines: list[str], facts: Facts, recording: Recording, options: GazeOptions
) -> None:
    if known := headerless(path, lines, recording, facts):
        columns = checked(path, assign(*known, options.columns), options.columns)
    else:
        columns = find_columns(path, lines, options.columns)
    recording.format = columns.layout.name
    read_preamble(lines[: columns.header.skip], recording, facts)
    read_trials(path, columns, facts, recording, options)


def _has_gaze(trial: Trial) -> bool:
    if trial.samples is not None and not np.isnan(trial.samples.x).all():
        return True
    return any(events.seen.any() for events in (trial.fixations, trial.saccades) if events)
