"""SMI's list of events: a header for each kind of event, then rows of all kinds mixed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from surprisecli.errors import InputError
from surprisecli.eyetracking.eyes import EyeEvents, merge_eyes, plausible
from surprisecli.eyetracking.recording import Events, Message, Recording, Trial
from surprisecli.io.tables import column_key, split_line, text_chunks

_HEADING = re.compile(r"Table Header for ([\w ]+?)s?:")
_COLUMNS = {
    "fixation": ["start", "end", "", "", "location_x", "location_y"],
    "saccade": ["start", "end", "start_loc_x", "start_loc_y", "end_loc_x", "end_loc_y"],
    "blink": ["start", "end", "", "", "", ""],
    "userevent": ["start"],
}


def is_event_list(lines: Sequence[str]) -> bool:
    return any(map(_HEADING.match, lines))


def read_event_list(path: Path, observer: str, recording: Recording) -> None:
    """Read an export of BeGaze or of the IDF Event Detector into `recording`."""
    headers: dict[str, list[str]] = {}
    events: dict[str, dict[tuple[str, str], list]] = defaultdict(lambda: defaultdict(list))
    messages = defaultdict(list)
    heading, separator = None, "\t"
    lines = (line for chunk in text_chunks(path) for line in chunk[:-1].split("\n"))
    for number, line in enumerate(lines, 1):
        if heading:
            separator = max("\t,;", key=line.count)
            headers[heading], heading = [*map(column_key, split_line(line, separator))], None
        elif match := _HEADING.match(line):
            heading = match[1].replace(" ", "").lower()
        elif cells := split_line(line, separator):
            kind, _, eye = cells[0].lower().partition(" ")
            if kind not in headers or kind not in _COLUMNS:
                continue
            row = dict(zip(headers[kind], cells, strict=False))
            try:
                values = [_number(row[key]) if key else np.nan for key in _COLUMNS[kind]]
            except (KeyError, ValueError) as error:
                fault = f"line {number} is not a whole {kind}; export the events again"
                raise InputError(f"{path}: {fault}") from error
            trial = row.get("trial", "1")
            if kind == "userevent":
                text = row.get("description", "").removeprefix("# Message: ")
                messages[trial].append(Message(values[0] * 1e-6, text))
            elif 0 <= values[0] <= values[1] < 1e18:
                times, places = np.array(values[:2]) * 1e-6, plausible(np.array(values[2:]))
                events[trial][eye, kind].append([*times, *places])
    recording.format = "SMI events"
    for trial, found in events.items():
        eyes = [
            EyeEvents(*(Events.from_rows(found[eye, kind]) for kind in list(_COLUMNS)[:3]))
            for eye in sorted({eye for eye, _ in found})[:2]
        ]
        fixations, saccades = merge_eyes(eyes)
        said = tuple(sorted(message for message in messages[trial] if np.isfinite(message.time)))
        marked = saccades if any(len(eye.saccades) for eye in eyes) else None
        recording.trials.append(Trial(observer, trial, None, fixations, marked, said))


def _number(cell: str) -> float:
    return np.nan if cell in ("", "-") else float(cell.replace(",", "."))
