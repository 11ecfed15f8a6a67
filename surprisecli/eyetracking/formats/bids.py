"""BIDS eye tracking: a table without a header, and the files beside it that describe it."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from surprisecli.errors import InputError, describe
from surprisecli.eyetracking.eyes import EyeEvents, label_by_events, merge_eyes
from surprisecli.eyetracking.formats.columns import assign, checked
from surprisecli.eyetracking.formats.layouts import BIDS
from surprisecli.eyetracking.formats.table_trials import Facts, read_trials
from surprisecli.eyetracking.formats.units import likely_time_unit, px_per_degree_of
from surprisecli.eyetracking.options import SECONDS, GazeOptions
from surprisecli.eyetracking.recording import Events, Message, Note, Recording, Samples, Trial
from surprisecli.eyetracking.runs import fixations_in, saccades_in
from surprisecli.io.tables import Header, find_header, first_lines, read_columns

_NAME = re.compile(r"(.+)_physio(events)?\.tsv(\.gz)?")
_ORIGINS = {"bottom left": "bottom-left", "center center": "center"}


def is_physio(path: Path, lines: Sequence[str]) -> bool:
    return bool(_NAME.fullmatch(path.name)) and not re.match(r"time|onset", lines[0])


def is_companion(path: Path) -> bool:
    """Whether this file only describes a recording that lies beside it."""
    match = re.fullmatch(r"(sub-.+)_(physio)?events\.tsv(\.gz)?", path.name)
    return bool(match) and any(
        other.name.startswith(match[1]) for other in path.parent.glob("*_physio.tsv*") if match
    )


def _sidecar(path: Path, suffix: str) -> dict[str, Any]:
    """The JSON that applies to a file: its own, over what it inherits from the folders above."""
    entities = set(path.name.split("_")[:-1])
    merged: dict[str, Any] = {}
    for folder in reversed(path.absolute().parents[:4]):
        for file in sorted(folder.glob(f"*_{suffix}.json"), key=lambda file: len(file.name)):
            if set(file.name.split("_")[:-1]) <= entities:
                try:
                    merged.update(json.loads(file.read_bytes()))
                except (ValueError, TypeError) as error:
                    raise InputError(f"{file}: is not a JSON object; correct it") from error
    return merged


def _header(path: Path, sidecar: dict[str, Any]) -> Header:
    """The sidecar's columns, with their units written into the titles."""
    names = sidecar.get("Columns")
    if not isinstance(names, list):
        raise InputError(f"{path}: needs the .json file that lists its Columns; put it beside it")
    titles = []
    for name in map(str, names):
        unit = sidecar[name].get("Units") if isinstance(sidecar.get(name), dict) else None
        known = re.fullmatch(r"[mμun]?s|(milli|micro)?seconds?|pixels?|px|deg(rees?)?", str(unit))
        titles.append(f"{name} [{unit}]" if known and re.search("time|coordinate", name) else name)
    return Header(titles, "\t", 0, ragged=True)


def _positive(value: Any) -> list[float]:
    """The positive numbers in a JSON value, which may be one number or a list."""
    values = value if isinstance(value, list) else [value]
    return [float(v) for v in values if isinstance(v, int | float) and 0 < v < 1e6]


def read_physio(path: Path, facts: Facts, recording: Recording, options: GazeOptions) -> None:
    """Read one eye's `_physio.tsv.gz`, with its events and its task's screen and stimuli."""
    if "_physioevents." in path.name:
        raise InputError(f"{path}: holds only events; give the _physio.tsv.gz beside it")
    sidecar = _sidecar(path, "physio")
    facts.observer = path.name.partition("_")[0]
    facts.rate = next(iter(_positive(sidecar.get("SamplingFrequency"))), None)
    columns = checked(path, assign(BIDS, _header(path, sidecar), options.columns), options.columns)
    clock = columns.roles.get("time")
    unit = options.time_unit or (clock.unit if clock else "s")
    if clock and unit not in SECONDS:  # The stated rate tells the unit.
        steps = np.diff(read_columns(path, columns.header, [clock.key]).numbers(clock.key))
        step = (
            np.mean(np.sort(steps[steps >= 0])[: max(1, len(steps) * 9 // 10)]) if len(steps) else 0
        )
        fitting = (u for u, s in SECONDS.items() if 0.1 < step * s * (facts.rate or 0) < 10)
        unit = next(fitting, None) or likely_time_unit(steps, "samples")
    recording.format = BIDS.name
    read_trials(path, columns, facts, recording, replace(options, time_unit=unit))
    _read_screen(path, recording, sidecar)
    if len(recording.trials) == 1 and (samples := recording.trials[0].samples):
        trial = recording.trials[0]
        try:
            trial = _with_events(path, trial, samples, SECONDS.get(unit or "", 1.0))
        except InputError as error:
            recording.notes.append(
                Note(f"the tracker's events are not used: {describe(error)}", True)
            )
        start = sidecar.get("StartTime")
        zero = trial.first_time - (start if isinstance(start, int | float) else 0)
        messages = sorted([*trial.messages, *_stimuli(path, zero)])
        name = "_".join(path.name.split("_")[1:-1])
        recording.trials = [replace(trial, name=name, messages=tuple(messages))]


def _read_screen(path: Path, recording: Recording, sidecar: dict[str, Any]) -> None:
    screen = _sidecar(path, "events").get("StimulusPresentation", sidecar)
    if not isinstance(screen, dict) or len(size := _positive(screen.get("ScreenResolution"))) != 2:
        return
    recording.screen = max(1, int(size[0])), max(1, int(size[1]))
    origin = " ".join(re.findall("[a-z]+", str(screen.get("ScreenOrigin")).lower()))
    recording.origin = _ORIGINS.get(origin, "top-left")
    width, distance = _positive(screen.get("ScreenSize")), _positive(screen.get("ScreenDistance"))
    if width and distance:
        recording.px_per_degree = px_per_degree_of(size[0], width[0], max(distance))


def _with_events(path: Path, trial: Trial, samples: Samples, unit: float) -> Trial:
    """Add the tracker's events and messages. Their positions come from the samples."""
    file = path.with_name(path.name.replace("_physio.", "_physioevents."))
    if not file.is_file():
        return trial
    sidecar = _sidecar(file, "physioevents")
    header = _header(file, sidecar)
    wanted = {"onset", "duration", "trial_type", "message", "blink"} & set(header.keys)
    if not wanted >= {"onset", "duration", "trial_type"}:
        return trial
    table = read_columns(file, header, wanted)
    onset, lasting = table.numbers("onset"), np.nan_to_num(table.numbers("duration"))
    beyond_rows = (onset > 2 * len(samples)).any() or (onset % 1 > 0).any()
    if "OnsetSource" in sidecar or "ForeignIndexColumn" in sidecar or beyond_rows:
        onset = onset * unit
    else:  # Onsets are row numbers.
        onset = np.interp(onset, np.arange(len(samples)), samples.time)
    kinds = table.text("trial_type").str.to_lowercase()
    if unit < 1 and np.median(np.append(lasting[lasting > 0], 0)) > 10:
        lasting = lasting * unit  # Durations should be seconds, but these are on the clock.
    said = zip(onset.tolist(), table.text("message"), strict=True) if "message" in table else ()
    messages = [Message(t, text) for t, text in said if text not in ("", "n/a") and np.isfinite(t)]
    trial = replace(trial, messages=tuple(messages))
    spans = Events.of(onset, onset + lasting)
    within = (spans.offset >= samples.time[0]) & (onset <= samples.time[-1]) & (lasting >= 0)
    rows = {kind: (kinds == kind).to_numpy() for kind in ("fixation", "saccade", "blink")}
    if "blink" in table:
        rows["blink"] = rows["blink"] | (rows["saccade"] & (table.numbers("blink") > 0))
    found = [_located(spans[chosen & within], samples, kind) for kind, chosen in rows.items()]
    if not (found[0] or found[1]):
        return trial
    eyes = [EyeEvents(*found)]
    fixations, saccades = merge_eyes(eyes)
    samples = replace(samples, labels=label_by_events(samples.time, eyes, (fixations, saccades)))
    marked = saccades if found[1] else None
    return replace(trial, samples=samples, fixations=fixations, saccades=marked)


def _located(spans: Events, samples: Samples, kind: str) -> Events:
    spans = Events.from_rows(spans.table)
    first = np.searchsorted(samples.time, spans.onset - 1e-7).clip(0, len(samples) - 1)
    last = np.maximum(np.searchsorted(samples.time, spans.offset + 1e-7) - 1, first)
    events = (saccades_in if kind == "saccade" else fixations_in)(samples, first, last)
    events.table[:, :2] = spans.table[:, :2]
    return events


def _stimuli(path: Path, zero: float) -> list[Message]:
    """A start and an end message for each `stim_file` in the task's events."""
    file = path.with_name(re.sub(r"(_recording-[^_]+)?_physio\..*", "_events.tsv", path.name))
    wanted = {"onset", "duration", "stim_file"}
    header = file.is_file() and find_header(first_lines(file), lambda h: wanted <= set(h.keys))
    if not header:
        return []
    table = read_columns(file, header, wanted)
    messages = []
    for onset, lasting, name in zip(
        zero + table.numbers("onset"),
        table.numbers("duration"),
        table.text("stim_file"),
        strict=True,
    ):
        if name not in ("", "n/a") and np.isfinite(onset):
            messages.append(Message(onset, f"stimulus onset {name}"))
            messages += [Message(onset + lasting, "stimulus offset")] if lasting > 0 else []
    return messages
