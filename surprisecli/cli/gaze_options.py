"""Options for what a gaze file cannot say. They reach a command as one argument, `gaze`."""

import dataclasses
import functools
import math
import re
from collections.abc import Sequence
from typing import Any

import click

from surprisecli.cli.options import Command, combine
from surprisecli.eyetracking.options import FITS, ORIGINS, ROLES, SECONDS, UNITS, GazeOptions, Place

_SIZE = r"([1-9]\d{0,4})\s*[x\u00d7,]\s*([1-9]\d{0,4})"


def _columns(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict:
    columns = {}
    for pair in (pair for text in texts for pair in re.split(r",(?=\s*\w+\s*=)", text)):
        role, equals, title = (part.strip() for part in pair.partition("="))
        role = {"t": "time"}.get(role.lower(), role.lower())
        if not equals or role not in ROLES:
            raise click.BadParameter(f"{pair!r} is not ROLE=COLUMN; roles are {', '.join(ROLES)}")
        columns[role] = title
    return columns


def _screen(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if not (match := re.fullmatch(_SIZE, text.strip().lower())):
        raise click.BadParameter(f"{text!r} is not a size in pixels, such as 1920x1080")
    return int(match[1]), int(match[2])


def _picture(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None or text.lower() in FITS:
        return text and text.lower()
    if not (match := re.fullmatch(rf"{_SIZE}([-+]\d{{1,5}})([-+]\d{{1,5}})", text.lower())):
        raise click.BadParameter(f"{text!r} is not {', '.join(FITS)} or WxH+X+Y (1280x720+320+180)")
    return Place(int(match[3]), int(match[4]), (int(match[1]), int(match[2])))


class _Number(click.ParamType):
    """A finite number, with a decimal point or comma, in a range."""

    name = "number"

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: Any) -> float:
        try:
            number = float(str(value).replace(",", "."))
        except ValueError:
            number = math.nan
        if not self.low <= number <= self.high:
            self.fail(f"{value!r} is not a number from {self.low:g} to {self.high:g}")
        return number


def _choice(names: Any) -> click.Choice:
    return click.Choice(list(names), case_sensitive=False)


_file_options = combine(
    click.option(
        "--columns",
        multiple=True,
        callback=_columns,
        metavar="ROLE=COLUMN,...",
        help="Gaze columns by title or number, as in time=Clock,x=3,y=4.",
    ),
    click.option("--time-unit", type=_choice(SECONDS), help="Unit of the time column."),
    click.option(
        "--rate",
        type=_Number(0.01, 1e5),
        metavar="HZ",
        help="Rows or frame numbers per second, in a table without times.",
    ),
    click.option("--units", type=_choice(UNITS), help="Unit of gaze positions."),
    click.option(
        "--origin",
        type=_choice(ORIGINS),
        help="Where (0, 0) is; y points up from bottom-left and center.",
    ),
    click.option("--one-based", is_flag=True, help="The first pixel is 1, as in MATLAB."),
    click.option("--screen", callback=_screen, metavar="WxH", help="The screen's size in pixels."),
    click.option(
        "--px-per-degree",
        type=_Number(0.1, 1e4),
        help="Screen pixels per degree of visual angle.",
    ),
    click.option(
        "--trial",
        "trials",
        multiple=True,
        metavar="NAME",
        help="Use this trial, or those of this stimulus, or all. May be repeated.",
    ),
    click.option("--start-message", metavar="TEXT", help="The message sent at the first frame."),
    click.option(
        "--start-at-first-sample", is_flag=True, help="Count each trial's time from its first row."
    ),
    click.option(
        "--time-offset",
        type=_Number(-1e12, 1e12),
        metavar="SECONDS",
        help="How long after a trial's zero the first frame appeared.",
    ),
    click.option("--detect", is_flag=True, help="Detect saccades even if the tracker marked them."),
)
_stimulus_options = combine(
    click.option(
        "--picture",
        callback=_picture,
        metavar="PLACE",
        help="The picture's place on the screen: fit, center, stretch or WxH+X+Y.  [default: fit]",
    ),
    click.option("--end-message", metavar="TEXT", help="The message sent when the stimulus ended."),
)


def gaze_file_options(command: Command) -> Command:
    """Add the options for reading gaze, and pass them as `gaze: GazeOptions`."""

    @_file_options
    @functools.wraps(command)
    def with_gaze(**options: Any) -> None:
        names = {field.name for field in dataclasses.fields(GazeOptions)} & options.keys()
        gaze = GazeOptions(**{name: options.pop(name) for name in names})
        if gaze.start_message and gaze.start_at_first_sample:
            raise click.UsageError("pass --start-message or --start-at-first-sample, not both")
        command(gaze=gaze, **options)

    return with_gaze


def gaze_options(command: Command) -> Command:
    """Like `gaze_file_options`, with the options that place gaze on a stimulus."""
    return gaze_file_options(_stimulus_options(command))
