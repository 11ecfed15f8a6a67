"""From a table's rows to trials."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from surprisecli.gaze.columns import Columns
from surprisecli.gaze.eyes import EyeEvents, mean_of_eyes, merge_eyes, spread_stamps
from surprisecli.gaze.options import GazeOptions, Place
from surprisecli.gaze.recording import (
    Axis,
    Events,
    Floats,
    Label,
    Message,
    Note,
    Recording,
    Samples,
    Trial,
)
from surprisecli.gaze.runs import Indices, runs
from surprisecli.gaze.table_events import Marks
from surprisecli.gaze.table_rows import Rows

_KEYS = ("observer", "session", "trial", "stimulus", "medium")
_IDLE = re.compile(r"|no media|eye ?tracker calibration", re.I)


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
    rate = options.rate or facts.rate
    keys = pl.DataFrame([rows.text(role) for role in _KEYS if role in rows])
    time = rows.time(rate)
    groups = _groups(keys, len(rows), in_runs=layout.clock == "tracker")
    if time is None:
        time = np.full(len(rows), np.nan)
        groups = [group[facts.skipped_rows :] for group in groups]
        for group in groups if rate else ():
            time[group] = np.arange(len(group)) / (rate or 1)
        recording.ordered = bool(rate or layout.rows or "observer" in rows or "duration" in rows)
    else:
        timed = ~np.isnan(time)
        recording.dropped["no_time"] += int(np.count_nonzero(~timed))
        groups = [part for group in groups for part in _in_order(group[timed[group]], time)]
    groups = [group for group in groups if len(group)]
    kind = layout.rows or _kind_of_rows(rows, time)
    recording.origin = options.origin or layout.origin
    centered = recording.origin.startswith("center")
    gaze = rows.gaze(time, zero_is_lost=kind == "samples" and not centered)
    recording.units, recording.relative_to = rows.units(gaze), layout.relative_to
    recording.notes += [Note(layout.note)] if layout.note else []
    recording.screen = recording.screen or _screen(rows)
    contents = _Contents(rows, gaze, kind, recording)
    messages = _messages_by_group(rows, groups)
    firsts = [int(group[0]) for group in groups]
    names = keys[firsts].to_dicts() if keys.width else [{}] * len(groups)
    zeros = rows.seconds("trial_start")[firsts] if "trial_start" in rows else None
    for number, (group, name, place) in enumerate(
        zip(groups, names, _places(rows, firsts), strict=True)
    ):
        shown = [name[role] for role in ("stimulus", "medium") if role in name]
        stimuli = tuple(text for text in shown if not _IDLE.fullmatch(text))
        trial = Trial(
            name.get("observer") or facts.observer,
            name.get("trial") or next(filter(None, shown), ""),
            *contents.of(group),
            messages=tuple(messages.get(number, ())),
            stimuli=stimuli,
            idle=bool(shown) and not stimuli,
            place=place,
            clock="cut" if stimuli and layout.clock == "tracker" else layout.clock,
        )
        if zeros is not None and np.isfinite(zeros[number]):
            trial = replace(trial.mapped(Axis(1, -zeros[number])), clock="stimulus")
        recording.trials.append(trial)
    if layout.rows is None and zeros is None and _one_clock_for_all(groups, recording.trials, time):
        recording.trials = [replace(trial, clock="tracker") for trial in recording.trials]


def _groups(keys: pl.DataFrame, count: int, *, in_runs: bool) -> list[Indices]:
    """The rows of each trial. On a running clock, a stimulus that comes back is a new trial."""
    if not keys.width:
        return [np.arange(count)]
    same = pl.struct(keys.columns).rle_id() if in_runs else pl.col("index").min().over(keys.columns)
    number = keys.with_row_index().select(same).to_series().to_numpy()
    order = np.argsort(number, kind="stable")
    bounds = [0, *(np.flatnonzero(np.diff(number[order])) + 1).tolist(), count]
    return [order[start:stop] for start, stop in itertools.pairwise(bounds)]


def _in_order(group: Indices, time: Floats) -> Iterator[Indices]:
    """Sort rows by time. Where the clock starts again and again, each start is a new trial."""
    times = time[group]
    back = np.flatnonzero(times[1:] < times[:-1]) + 1
    if not len(back):
        yield group
        return
    highest = np.maximum.reduceat(times, np.append(0, back))[:-1]
    restarts = back[times[back] - times.min() < (highest - times.min()) / 4]
    if len(group) < 4 * len(back) and len(restarts) < 0.9 * len(back):
        restarts = back[:0]  # The rows are shuffled.
    for part in np.split(group, restarts if len(group) >= 3 * (len(restarts) + 1) else []):
        yield part[np.argsort(time[part], kind="stable")]


def _one_clock_for_all(groups: list[Indices], trials: list[Trial], time: Floats) -> bool:
    """Whether each observer's trials follow one another in time, instead of starting at 0."""
    ends: dict[str, float] = {}
    for first, last, trial in sorted(
        ((time[g[0]], time[g[-1]], t) for g, t in zip(groups, trials, strict=True)),
        key=lambda span: span[0],
    ):
        if not ends.get(trial.observer, -np.inf) < first < last:
            return False
        ends[trial.observer] = last
    return len(trials) > len(ends)


def _kind_of_rows(rows: Rows, time: Floats) -> str:
    """What the rows of a plain table are."""
    if "from_x" in rows and "from_y" in rows:
        return "saccades"
    if np.isnan(time).all():
        return "fixations"
    if "duration" in rows:  # Samples may repeat the duration of their fixation, row after row.
        lasting = rows.seconds("duration")
        steps = np.abs(np.diff(time))
        repeats = (lasting[1:] == lasting[:-1]) & (steps > 0) & (steps < np.fmin(lasting[1:], 0.04))
        brief = np.count_nonzero(repeats | (lasting[1:] <= 0.02) | np.isnan(lasting[1:]))
        return "samples" if len(time) > 20 and brief > 0.75 * len(time) else "fixations"
    return "fixations" if "end" in rows else "samples"


def _screen(rows: Rows) -> tuple[int, int] | None:
    roles = [role for role in ("screen", "screen_width", "screen_height") if role in rows]
    size = re.findall(r"[1-9]\d{1,4}", " ".join(rows.text(role)[0] for role in roles))
    return (int(size[0]), int(size[1])) if len(size) == 2 else None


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


class _Contents:
    """Gives the samples, fixations and saccades that some rows hold."""

    def __init__(self, rows: Rows, gaze: Samples, kind: str, recording: Recording) -> None:
        self._gaze, self._kind, self._dropped = gaze, kind, recording.dropped
        self._right = None
        if "eye" in rows:
            right = rows.text("eye").str.contains("(?i)^(r|1$)").to_numpy()
            self._right = right if right.any() and not right.all() else None
        if kind == "samples":
            self._marks = Marks(rows, gaze)
            return
        end = gaze.time
        if "duration" in rows:
            end = gaze.time + np.nan_to_num(rows.seconds("duration")).clip(0)
        elif "end" in rows:
            end = np.fmax(rows.seconds("end"), gaze.time)
        starts = [
            rows.numbers(role)
            for role in ("from_x", "from_y")
            if kind == "saccades" and role in rows
        ]
        self._events = Events.of(gaze.time, end, gaze.x, gaze.y, *starts)
        self._labels = rows.labels()

    def of(self, group: Indices) -> tuple[Samples | None, Events | None, Events | None]:
        if self._kind == "samples":
            return self._samples(group)
        if self._kind == "saccades":
            return None, None, self._events[group]
        if self._labels is not None and (self._labels[group] == Label.FIXATION).any():
            group = group[self._labels[group] == Label.FIXATION]
        events = self._events[group]
        if self._right is not None:
            none, right = events[:0], self._right[group]
            eyes = [EyeEvents(events[side], none, none) for side in (~right, right)]
            return None, merge_eyes(eyes, self._dropped)[0], None
        return None, events, None

    def _samples(self, group: Indices) -> tuple[Samples, Events | None, Events | None]:
        samples = self._gaze[group]
        if self._right is not None:  # Each eye has a row of its own.
            right = self._right[group]
            first, _ = runs(np.ones(len(group), bool), samples.time)
            stamp = np.searchsorted(first, np.arange(len(group)), side="right") - 1
            eyes = np.full((2, 2, len(first)), np.nan)
            eyes[right.astype(int), :, stamp] = np.column_stack([samples.x, samples.y])
            samples, group = (
                mean_of_eyes(samples.time[first], [(x, y) for x, y in eyes]),
                group[first],
            )
        return self._marks.apply(replace(samples, time=spread_stamps(samples.time)), group)
