"""Options that mean the same in every command."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import click

from surprisecli import console
from surprisecli.cli.batch import Batch

Command = Callable[..., None]

PATH = click.Path(allow_dash=True, readable=False)
"""An input. It is not checked here, since one missing file must not stop a batch."""


def combine(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds several options, in this order."""
    return lambda command: functools.reduce(lambda c, option: option(c), reversed(options), command)


output_options = combine(
    click.option(
        "-o",
        "--output",
        "outputs",
        multiple=True,
        type=click.Path(readable=False),
        help="File to write; the extension picks the format. May be repeated.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace outputs that exist."),
    click.option(
        "-q",
        "--quiet",
        is_flag=True,
        expose_value=False,
        callback=lambda context, option, quiet: console.silence() if quiet else None,
        help="Leave only errors on stderr.",
    ),
)
"""Adds `outputs`, a tuple of names, and `overwrite`."""

jobs_options = combine(
    click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Inputs to process at once.  [default: one for each core]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def batch_options(command: Command) -> Command:
    """Add the options of the batch runner, and pass them as one argument `batch`."""

    @output_options
    @click.option("--skip-existing", is_flag=True, help="Write only the outputs that are missing.")
    @jobs_options
    @click.option("-0", "--null", is_flag=True, help="Paths on stdin (input -) end in NUL.")
    @functools.wraps(command)
    def with_batch(**options: Any) -> None:
        shared = {field.name: options.pop(field.name) for field in dataclasses.fields(Batch)}
        command(batch=Batch(**shared), **options)

    return with_batch


class Seconds(click.ParamType):
    """A time of 0 or more, as seconds or as [HH:]MM:SS."""

    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: Any) -> float:
        try:
            parts = [float(part) for part in str(value).replace(",", ".").split(":")]
        except ValueError:
            parts = []
        if not 0 < len(parts) <= 3 or not all(0 <= part < math.inf for part in parts):
            self.fail(f"{value!r} is not a time; give seconds (90.5) or MM:SS (1:30.5)")
        return functools.reduce(lambda total, part: 60 * total + part, parts)
