"""What the lines above a table say, and the formats whose tables have no header line."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from surprisecli.errors import InputError
from surprisecli.eyetracking.formats.layouts import DIEM, GAZECOM, ILAB, Layout
from surprisecli.eyetracking.formats.table_trials import Facts
from surprisecli.eyetracking.formats.units import px_per_degree_of
from surprisecli.eyetracking.recording import Recording
from surprisecli.io.tables import Header, first_row, split_line

_NUMBER = r"(\d{1,9}(?:\.\d+)?)"
_SIZE = r"([1-9]\d{0,4})\W+(?:x\W*)?([1-9]\d{0,4})"
_DIEM_PARTS = ("x", "y", "pupil", "flag")
_DIEM_TITLES = ["frame", *(f"{eye}_{part}" for eye in ("left", "right") for part in _DIEM_PARTS)]
_ILAB_TITLES = {
    3: "x y status",
    4: "x y pd status",
    7: "x y status targetx targety amp interval",
    8: "x y pd status targetx targety amp interval",
}


def _find(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.I | re.M)


def _number(name: str, text: str) -> float:
    match = _find(rf"\b{name}[\s=]+{_NUMBER}", text)
    return float(match[1]) if match else 0.0


def read_preamble(lines: Sequence[str], recording: Recording, facts: Facts) -> None:
    """Take the screen's size and the observer's name from the lines above a tracker's table."""
    text = "\n".join(lines)
    if size := _find(rf"(?:^gaze |calibration area:|screen resolution:)\W*{_SIZE}", text):
        recording.screen = int(size[1]), int(size[2])
    if subject := _find(r"^(?:## )?(?:subject|participant):[ \t,;]*([^\t\n,;]*\S)", text):
        facts.observer = subject[1].strip(" \t,;") or facts.observer


def headerless(
    path: Path, lines: Sequence[str], recording: Recording, facts: Facts
) -> tuple[Layout, Header] | None:
    """The layout and the columns of a GazeCom, iLab or DIEM file; None for any other."""
    if header := _diem_header(lines):
        facts.rate, recording.usual_screen = 30, (1280, 960)
        facts.observer = facts.observer.partition(".asc")[0]
        return DIEM, header
    start = next((n for n, line in enumerate(lines) if re.match(r"\s*(-?\d|NaN)", line)), None)
    if start is None:
        return None
    text, width = "\n".join(lines[:start]), len(lines[start].split())
    if _find(r"^@data\b", text):
        size = int(_number("width_px", text)), int(_number("height_px", text))
        recording.screen = size if min(size) else None
        lengths = _number("width_mm", text), _number("distance_mm", text)
        recording.px_per_degree = px_per_degree_of(size[0], *lengths)
        return GAZECOM, Header(re.findall(r"(?im)^@attribute\s+(\S+)", text), ",", start)
    if size_line := _find(rf"^gaze {_SIZE}", text):
        geometry = text[size_line.end() :]
        lengths = _number("width", geometry), _number("distance", geometry)
        recording.px_per_degree = px_per_degree_of(int(size_line[1]), *lengths)
        return GAZECOM, Header(["time", "x", "y", "confidence"], " ", start, ragged=True)
    if period := _find(rf"^period\s*=\s*{_NUMBER}\s*(hz|ms|us|s)?", text):
        value, unit = float(period[1]), (period[2] or "s").lower()
        per_second = {"s": 1, "ms": 1e3, "us": 1e6}.get(unit)
        facts.rate = per_second / value if per_second and value else value
        facts.skipped_rows = int(_number("trash", text))
        recording.px_per_degree = _number("ppd", text) or None
        named = _find(r"^cols\s*=(.*)", text)
        titles = named[1] if named else _ILAB_TITLES.get(min(width, 8))
        if not titles:
            raise InputError(f"{path}: has {width} unnamed columns; add a line such as cols = x y")
        return ILAB, Header(titles.split(), " ", start, ragged=True)
    return None


def _diem_header(lines: Sequence[str]) -> Header | None:
    """Nine unnamed columns: a frame number, then x, y, pupil and a flag for each eye."""
    first = first_row(lines)
    width = len(_DIEM_TITLES)
    if (
        len(first.titles) < width
        or any(first.titles[width:])
        or not re.match(r"\d", first.titles[0])
    ):
        return None
    rows = [split_line(line, first.separator) for line in lines[first.skip - 1 :]]
    flags = [flag for row in rows for flag in row[4:width:4]]
    known = sum(bool(re.fullmatch(r"(-1|[012])([.,]0*)?", flag)) for flag in flags)
    frames = [int(match[0]) for row in rows if row and (match := re.match(r"\d{1,9}", row[0]))]
    counting = sum(later - earlier == 1 for earlier, later in itertools.pairwise(frames))
    fits = known > 0.9 * len(flags) and counting > len(frames) / 2
    return Header(_DIEM_TITLES, first.separator, first.skip - 1) if fits else None
