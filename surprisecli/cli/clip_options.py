"""Options of the commands that read clips."""

import re
from typing import Any

import click

from surprisecli.cli.options import Seconds, combine
from surprisecli.pipelines.options import checked_rate


def _size(context: click.Context, option: click.Parameter, value: str | None) -> Any:
    if value is None:
        return None
    if not (sides := re.fullmatch(r"\s*(\d+)\s*[xX]\s*(\d+)\s*", value)):
        raise click.BadParameter(f"{value!r} is not a size; give WIDTHxHEIGHT, such as 640x480")
    return int(sides[1]), int(sides[2])


clip_options = combine(
    click.option(
        "--start",
        type=Seconds(),
        default=0,
        help="Begin here (seconds or MM:SS), after learning from the frames before.",
    ),
    click.option("--end", type=Seconds(), help="Stop here."),
    click.option(
        "--size",
        metavar="WxH",
        callback=_size,
        help="Working size, in multiples of 16.  [default: 640x480, or 480x640 if upright]",
    ),
    click.option(
        "--fps",
        metavar="RATE",
        callback=lambda context, option, value: checked_rate(value),
        help="Frame rate of an image sequence; for a clip, it replaces the clip's timing.",
    ),
)
"""Adds `start`, `end`, `size` and `fps`."""
