"""From a table's rows to trials."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.formats.columns import Columns
from surprisecli.eyetracking.formats.grouping import group_rows, in_order, on_one_clock
from surprisecli.eyetracking.formats.table_events import EventRows, SampleRows
from surprisecli.eyetracking.formats.table_rows import Rows
from surprisecli.eyetracking.formats.units import looks_centered
from surprisecli.eyetracking.options import GazeOptions, Place
from surprisecli.eyetracking.recording import Axis, Message, Note, Recording, Samples, Trial
from surprisecli.eyetracking.runs import Indices

_KEYS = ("observer", "session", "trial", "stimulus", "medium")
_IDLE = re.compile(r"|no media|eye ?tracker calibration", re.I)
_LOST_CODES = (0, -1, -999, -9999, 9999, -32768, 32767)
"""What programs write for both x and y of a lost sample."""


@dataclass
class Facts:
    """What a file says outside its table."""

    observer: str
    rate: float | None = None
    skipped_rows: int = 0
    """How many rows come before the stimulus."""


def read_trials(
    path: Path, columns: Columns, facts: Facts, recording: Recording, options: GazeOptions
) -> None:
    """Read a table into `recording`."""
    rows, layout = Rows(path, columns, recording, options), columns.layout
    keys = pl.DataFrame([rows.text(role) for role in _KEYS if role in rows])
    time, groups = _timed_groups(rows, keys, facts, options.rate or facts.rate, recording)
    if not groups:
        return
    kind = layout.rows or _kind_of_rows(rows, time)
    gaze = _positions(rows, time, kind, recording, options)
    contents = SampleRows(rows, gaze) if kind == "samples" else EventRows(rows, gaze, kind)
    if kind == "fixations" and "time" in rows and "duration" not in rows and "end" not in rows:
        recording.notes.append(Note("fixations have no duration, so each lasts until the next"))
    firsts = [int(group[0]) for group in groups]
    names = keys[firsts].to_dicts() if keys.width else [{}] * len(groups)
    messages, places = _messages_by_group(rows, groups), _places(rows, firsts)
    zeros = rows.seconds("trial_start")[firsts] if "trial_start" in rows else None
    clock = layout.clock
    if layout.rows is None and on_one_clock(groups, time, [name.get("observer") for name in names]):
        clock = "tracker"
    for number, (group, name) in enumerate(zip(groups, names, strict=True)):
        shown = [name[role] for role in ("stimulus", "medium") if role in name]
        stimuli = tuple(text for text in shown if not _IDLE.fullmatch(text))
        trial = Trial(
            name.get("observer") or facts.observer,
            name.get("trial") or next(filter(None, shown), ""),
            *contents.of(group),
            messages=tuple(messages.get(number, ())),
            stimuli=stimuli,
            idle=bool(shown) and not stimuli,
            place=places[number],
            clock="tracker" if clock == "cut" and not stimuli else clock,
        )
        if zeros is not None and np.isfinite(zeros[number]):
            trial = replace(trial.mapped(Axis(1, -zeros[number])), clock="stimulus")
        recording.trials.append(trial)


def _timed_groups(
    rows: Rows, keys: pl.DataFrame, facts: Facts, rate: float | None, recording: Recording
) -> tuple[Floats64, list[Indices]]:
    """Each row's time, NaN if the table has none, and the rows of each trial in order."""
    layout, time = rows.layout, rows.time(rate)
    groups = group_rows(keys, len(rows), in_runs=layout.clock != "stimulus")
    if time is None or (np.isnan(time).all() and layout.rows != "samples"):
        time = np.full(len(rows), np.nan)
        groups = [group[facts.skipped_rows :] for group in groups]
        for group in groups if rate else ():
            time[group] = np.arange(len(group)) / (rate or 1)
        recording.ordered = bool(rate or layout.rows or "observer" in rows or "duration" in rows)
        groups = groups if rate or layout.rows != "samples" else []
    else:
        timed = ~np.isnan(time)
        recording.dropped["no_time"] += int(np.count_nonzero(~timed))
        report = layout.clock == "stimulus" and layout.rows in ("fixations", "saccades")
        restarts = "never" if rows.right_eye() is not None else "always" if report else "clear"
        groups = [part for g in groups for part in in_order(g[timed[g]], time, restarts)]
    return time, [group for group in groups if len(group)]


def _kind_of_rows(rows: Rows, time: Floats64) -> str:
    """What the rows of a plain table are."""
    if np.isnan(time).all():
        return "fixations"
    if "from_x" in rows and "from_y" in rows:
        return "saccades"
    if "duration" not in rows:
        return "fixations" if "end" in rows else "samples"
    # Samples may have their own duration, or repeat that of their fixation row after row.
    lasting, steps = rows.seconds("duration"), np.abs(np.diff(time))
    repeats = (lasting[1:] == lasting[:-1]) & (steps > 0) & (steps < np.fmin(lasting[1:], 0.04))
    brief = np.count_nonzero(repeats | ~(lasting[1:] > 0.02))
    dense = len(time) > 20 and brief > 0.75 * len(time)
    return "samples" if dense or np.isnan(lasting).all() else "fixations"


def _positions(
    rows: Rows, time: Floats64, kind: str, recording: Recording, options: GazeOptions
) -> Samples:
    """Each row's position. What they are measured in goes to `recording`."""
    layout = rows.layout
    recording.origin = options.origin or layout.origin
    from_corner = kind == "samples" and not recording.origin.startswith("center")
    gaze = rows.gaze(time, _LOST_CODES if from_corner else ())
    if layout.rows is None and not options.origin and looks_centered(gaze.x, gaze.y):
        recording.origin = "file's origin"
    recording.units, recording.relative_to = rows.units(gaze), layout.relative_to
    recording.notes += [Note(layout.note)] if layout.note else []
    roles = [role for role in ("screen", "screen_width", "screen_height") if role in rows]
    size = re.findall(r"[1-9]\d{1,4}", " ".join(rows.text(role)[0] for role in roles))
    if len(size) == 2:
        recording.screen = int(size[0]), int(size[1])
    return gaze


def _places(rows: Rows, firsts: list[int]) -> list[Place | None]:
    """Where the file says that each trial's medium was."""
    roles = ["place_x", "place_y", "place_width", "place_height"]
    if not all(role in rows for role in roles):
        return [None] * len(firsts)
    values = np.column_stack([rows.numbers(role)[firsts] for role in roles]).tolist()
    return [
        Place(x, y, (w, h)) if np.isfinite(x + y + w + h) and min(w, h) >= 1 else None
        for x, y, w, h in values
    ]


def _messages_by_group(rows: Rows, groups: list[Indices]) -> dict[int, list[Message]]:
    found = defaultdict(list)
    if messages := rows.messages():
        owner = np.full(len(rows), -1)
        for number, group in enumerate(groups):
            owner[group] = number
        for row, time, text in sorted(messages, key=lambda message: message[1]):
            found[int(owner[row])].append(Message(time, text))
    return found
