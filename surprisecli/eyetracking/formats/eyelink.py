"""EyeLink ASC, as edf2asc writes it: blocks of samples, with events and messages among them."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from surprisecli.arrays import Floats64
from surprisecli.errors import InputError
from surprisecli.eyetracking.eyes import (
    FARTHEST,
    EyeEvents,
    label_by_events,
    mean_of_eyes,
    merge_eyes,
    plausible,
    spread_stamps,
)
from surprisecli.eyetracking.options import Place
from surprisecli.eyetracking.recording import Axis, Events, Message, Recording, Samples, Trial
from surprisecli.io.tables import text_chunks

_SIGNATURE = re.compile(r"\*\* (CONVERTED FROM|TYPE: EDF)|(MSG|START)\s+\d+(\.\d+)?\s")
_MESSAGE = re.compile(r"MSG\s+(\d+(?:[.,]\d+)?)\s+(?:(-?\d{1,6})\s+(?=\S))?(.*)")
_HOUSEKEEPING = re.compile(
    r"!(CAL|MODE|CMD)|!V (IAREA|DRAW|CLEAR|TARGET_POS|FIXPOINT)|ELCL|RECCFG|THRESHOLDS|VALIDATE"
    r"|DRIFTCORRECT|PUPIL_DATA|CAMERA_LENS|RETRACE_INT|FRAMERATE|ERROR MESSAGES|drift_corr"
    r"|camera_setup|Prepare_seq"
)
_ABOUT_LAST_TRIAL = re.compile(r"!V TRIAL_VAR|TRIAL[ _](RESULT|OK|VAR|END)")
_COORDS = re.compile(r"(GAZE|DISPLAY)_COORDS[\s=]*(.*)")
_PLACED = re.compile(
    r"!V (VFRAME \d+|IMGLOAD (?:TOP_LEFT|CENTER) .+?) (-?\d{1,5}) (-?\d{1,5})"
    r"(?:.*? ([1-9]\d{0,4}) ([1-9]\d{0,4})$)?"
)
_SAMPLE_COLUMNS = [0, 1, 2, 4, 5]
"""Time, then x and y of one or two eyes, each followed by its pupil."""


def is_asc(path: Path, lines: Sequence[str]) -> bool:
    return any(map(_SIGNATURE.match, lines))


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return np.nan


def _parse_numbers(data: bytes) -> Floats64:
    """The cells of `_SAMPLE_COLUMNS` in every line, with NaN for those that are no numbers."""
    names = [str(place) for place in range(6)]
    return pl.read_csv(
        "\t".join(names).encode() + b"\n" + data,
        separator="\t",
        schema_overrides=dict.fromkeys(names, pl.Float64),
        columns=_SAMPLE_COLUMNS,
        quote_char=None,
        ignore_errors=True,
        truncate_ragged_lines=True,
        infer_schema=False,
    ).to_numpy()


@dataclass
class _Draft:
    """A trial while it is being read."""

    name: str | None = None
    samples: list[Samples] = field(default_factory=list)
    events: dict[tuple[str, str], list] = field(default_factory=lambda: defaultdict(list))
    messages: list[Message] = field(default_factory=list)
    started: bool = False


class _Reader:
    """Follows the lines that are not samples, and files each stretch of samples under a trial."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.drafts = [_Draft()]
        self.screens: dict[str, tuple[float, float, int, int]] = {}
        """The left, top, width and height that GAZE_COORDS and DISPLAY_COORDS give."""
        self.resolutions: list[float] = []
        self._eyes = 0
        """How many eyes the samples of this block have; 0 between blocks."""
        self._frame = np.inf

    def read(self, text: str) -> None:
        data = text.encode()
        codes = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(codes == ord("\n"))
        starts = np.append(0, ends[:-1] + 1)
        is_sample = codes[starts] - np.uint8(ord("0")) < 10
        numbers = _parse_numbers(data.replace(b",", b"."))
        if np.isnan(numbers[is_sample, 0]).any():  # Spaces stand for the tabs.
            numbers = _parse_numbers(re.sub(rb"[ \t]+", b"\t", data.replace(b",", b".")))
        is_sample &= numbers[:, 0] < 1e15
        others = np.flatnonzero(codes[starts] - np.uint8(ord("A")) < 26)
        done = 0
        for line, start, end in zip(
            *(a.tolist() for a in (others, starts[others], ends[others])), strict=True
        ):
            if data.startswith((b"SFIX", b"SSACC", b"SBLINK", b"INPUT"), start):
                continue
            content = data[start:end].decode()
            if content.startswith(("EFIX", "ESACC", "EBLINK")):
                self._event(content.split())
            elif content.startswith("MSG") and "TRIALID" not in content:
                self._message(content)
            else:
                self._take(numbers[done:line][is_sample[done:line]])
                done = line
                self._structure(content)
        self._take(numbers[done:][is_sample[done:]])

    def _take(self, numbers: Floats64) -> None:
        if self._eyes and len(numbers):
            eyes = [(numbers[:, 1], numbers[:, 2]), (numbers[:, 3], numbers[:, 4])][: self._eyes]
            self.drafts[-1].samples.append(mean_of_eyes(numbers[:, 0] / 1000, eyes))

    def _structure(self, line: str) -> None:
        """Follow a line that may begin or end a block or a trial."""
        words, draft = line.split(), self.drafts[-1]
        if words[0] == "START":
            if draft.started:
                self.drafts.append(_Draft())
            self._frame = np.inf
        if words[0] in ("START", "SAMPLES"):
            self.drafts[-1].started = True
            self._eyes = max(1, ("LEFT" in words) + ("RIGHT" in words))
        if words[0] in ("SAMPLES", "EVENTS") and {"HREF", "PUPIL"} & set(words[1:2]):
            raise InputError(
                f"{self.path}: holds {words[1]} data, not gaze on the screen; convert the EDF "
                "again with edf2asc -sg -eg"
            )
        if words[0] == "END":
            self._eyes = 0
            self.resolutions += map(_number, words[-2:-1] if "RES" in words else [])
        if words[0] == "MSG":
            if draft.started and (draft.name is not None or not self._eyes):
                self.drafts.append(_Draft(started=self._eyes > 0))
            self.drafts[-1].name = " ".join(line.partition("TRIALID")[2].split()[:1])
            self._message(line)

    def _event(self, words: list[str]) -> None:
        numbers = [*map(_number, words[2:9]), *[np.nan] * 7]
        onset, offset = numbers[0] / 1000, numbers[1] / 1000
        places = {"EFIX": [np.nan, np.nan, *numbers[3:5]], "ESACC": numbers[3:7]}
        if 0 <= onset <= offset < 1e12:
            row = onset, offset, *places.get(words[0], [np.nan] * 4)
            self.drafts[-1].events[words[1], words[0]].append(row)

    def _message(self, line: str) -> None:
        if not (match := _MESSAGE.match(line)) or _HOUSEKEEPING.match(text := match[3].strip()):
            return
        if coords := _COORDS.match(text):
            self._screen(coords[1], [_number(word) for word in re.split(r",?\s+", coords[2])])
            return
        if frame := re.match(r"!V VFRAME (\d{1,9})", text):  # Only a clip's first frame matters.
            last, self._frame = self._frame, int(frame[1])
            if self._frame >= last:
                return
        between = self.drafts[-1].started and not self._eyes and self.drafts[-1].name is None
        if between and not _ABOUT_LAST_TRIAL.match(text):  # Without TRIALID, it prepares the next.
            self.drafts.append(_Draft())
        time = (_number(match[1]) - int(match[2] or 0)) / 1000
        self.drafts[-1].messages.append(Message(time, text))

    def _screen(self, kind: str, corners: list[float]) -> None:
        """The corners give either the last pixel or the size; no screen has an odd size."""
        if len(corners) == 4 and all(1 < corners[n + 2] - corners[n] < FARTHEST for n in (0, 1)):
            width, height = (round(corners[n + 2] - corners[n]) for n in (0, 1))
            self.screens.setdefault(
                kind, (corners[0], corners[1], width + width % 2, height + width % 2)
            )


def read_asc(path: Path, observer: str, recording: Recording) -> None:
    """Read an ASC file into `recording`. Each block, or each TRIALID within one, is a trial."""
    reader = _Reader(path)
    with contextlib.closing(text_chunks(path)) as chunks:
        for chunk in chunks:
            reader.read(chunk)
    recording.format = "EyeLink ASC"
    left = top = 0.0
    if screen := reader.screens.get("GAZE") or reader.screens.get("DISPLAY"):
        left, top, recording.screen = screen[0], screen[1], screen[2:]
    resolutions = [value for value in reader.resolutions if 0 < value < 1000]
    recording.px_per_degree = float(np.median(resolutions)) if resolutions else None
    drafts = [draft for draft in reader.drafts if draft.started]
    if not drafts:
        raise InputError(f"{path}: has no START line, so no recording; convert the EDF again")
    kinds = {kind for draft in drafts for _, kind in draft.events}
    for number, draft in enumerate(drafts, 1):
        messages = tuple(sorted(draft.messages, key=lambda message: message.time))
        trial = Trial(
            observer, draft.name or str(number), _joined(draft.samples), messages=messages
        )
        if kinds & {"EFIX", "ESACC"}:
            trial = _with_events(trial, draft, kinds)
        trial = trial.mapped(x=Axis(1, -left), y=Axis(1, -top))
        recording.trials.append(replace(trial, place=_place(messages)))


def _joined(parts: list[Samples]) -> Samples | None:
    """One run of samples from its stretches, which are let go."""
    if not parts:
        return None
    time, x, y = (np.concatenate([getattr(p, name) for p in parts]) for name in ("time", "x", "y"))
    eyes = np.concatenate([np.ones(len(p), np.uint8) if p.eyes is None else p.eyes for p in parts])
    parts.clear()
    samples = Samples(time, x, y, eyes=eyes)
    if (time[1:] < time[:-1]).any():
        samples = samples[np.argsort(time, kind="stable")]
    return replace(samples, time=spread_stamps(samples.time))


def _with_events(trial: Trial, draft: _Draft, kinds: set[str]) -> Trial:
    eyes = []
    for eye in sorted({eye for eye, _ in draft.events})[:2] or ["L"]:
        lists = [Events.from_rows(draft.events[eye, kind]) for kind in ("EFIX", "ESACC", "EBLINK")]
        for events in lists:
            events.table[:, 2:] = plausible(events.table[:, 2:])
        eyes.append(EyeEvents(*lists))
    fixations, saccades = merge_eyes(eyes)
    samples = trial.samples
    if samples is not None:
        labels = label_by_events(samples.time, eyes, (fixations, saccades))
        samples = replace(samples, labels=labels)
    return replace(
        trial,
        samples=samples,
        fixations=fixations if "EFIX" in kinds else None,
        saccades=saccades if "ESACC" in kinds else None,
    )


def _place(messages: Sequence[Message]) -> Place | str | None:
    """Where the messages for Data Viewer put the picture, if they speak of only one."""
    texts = [text for _, text in messages if text.startswith("!V VFRAME")]
    texts = texts or [text for _, text in messages if text.startswith("!V IMGLOAD")]
    if len(texts) != 1:
        return None
    if not (match := _PLACED.match(texts[0])):
        return {"FILL": "stretch", "CENTER": "center"}.get("".join(texts[0].split()[2:3]))
    size = (float(match[4]), float(match[5])) if match[4] else None
    return Place(float(match[2]), float(match[3]), size, match[1].startswith("IMGLOAD CENTER"))
