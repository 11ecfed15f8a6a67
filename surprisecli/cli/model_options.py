"""Options that set the video models. They reach a command as one argument, `settings`."""

import dataclasses
import functools
from typing import Any

import click

from surprisecli.cli.options import Command, combine
from surprisecli.models.video.settings import VideoSettings


def _times(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return text and [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not seconds, such as 0.1 or 0.1,0.3,1") from None


def _weights(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    pairs = [pair.partition("=") for text in texts for pair in text.split(",")]
    try:
        return {name.strip().lower(): float(weight) for name, _, weight in pairs}
    except ValueError:
        raise click.BadParameter("give CHANNEL=WEIGHT, such as motion=2,color=0.5") from None


_options = combine(
    click.option(
        "--spatial-weight",
        type=float,
        default=VideoSettings.spatial_weight,
        show_default=True,
        help="Weight of spatial against temporal surprise in a clip. At 0 only change counts.",
    ),
    click.option("--stages", type=int, metavar="N", help="Beliefs in the cascade.  [default: 5]"),
    click.option(
        "--time-constants",
        callback=_times,
        metavar="SECONDS,...",
        help="How long each stage remembers. One number sets the first stage, and scales the rest.",
    ),
    click.option(
        "--leak",
        type=float,
        metavar="SECONDS",
        help="Time constant that smooths the map.  [default: 0.01; 0.075 for paper]",
    ),
    click.option(
        "--channel-weights",
        multiple=True,
        callback=_weights,
        metavar="CHANNEL=WEIGHT,...",
        help="Weigh intensity, color, orientation, flicker and motion.  [default: 1 each]",
    ),
    click.option(
        "--camera-compensation/--no-camera-compensation",
        default=None,
        help="Take out the camera's own motion.  [default: on; off for paper]",
    ),
)


def model_options(command: Command) -> Command:
    """Add the models' options. Pass them, with any other that is a setting, as `settings`."""

    @_options
    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        names = {field.name for field in dataclasses.fields(VideoSettings)} & options.keys()
        command(settings=VideoSettings(**{name: options.pop(name) for name in names}), **options)

    return with_settings
