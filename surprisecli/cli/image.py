"""`surprise image`."""

from functools import partial

import click

from surprisecli.cli.batch import Batch, Job
from surprisecli.cli.options import PATH, batch_options
from surprisecli.io.kinds import IMAGE_SUFFIXES
from surprisecli.models.catalog import MODELS, still_model
from surprisecli.pipelines.options import VIEWS


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    metavar="NAME",
    default="surprise",
    show_default=True,
    help="Spatial surprise, the trained model gaze, or a baseline: saliency, entropy or center.",
)
@click.option(
    "--view",
    type=click.Choice(VIEWS, case_sensitive=False),
    default="map",
    show_default=True,
    help="What a .png or .jpg shows. The map is gray, with 16 bits in a .png.",
)
@click.option(
    "--fixations",
    type=click.IntRange(min=0),
    default=6,
    show_default=True,
    metavar="N",
    help="The most fixations to predict.",
)
@click.option("--channels", is_flag=True, help="Add intensity, color and orientation to a .npz.")
@batch_options
def image(
    batch: Batch, inputs: tuple[str, ...], model: str, view: str, fixations: int, channels: bool
) -> None:
    """Predict where people look in still images.

    A place is surprising when its intensity, color or orientation is unlike that of the ring
    around it. Prints the fixations as CSV, strongest first; `value` is the map there, from 0 to 1.
    Writes .png, .jpg, .npz and .csv. An INPUT is a file, a folder, or - for paths on stdin.

    \b
    Examples:
      surprise image photo.jpg
      surprise image photo.jpg --view overlay -o scanpath.png
      surprise image photos/ -o 'maps/{stem}.npz' -o fixations.csv
    """
    from surprisecli.pipelines.image import FORMATS, HEADER, image_attention, rows

    still_model(model)  # Refuse before any work.
    pipeline = partial(
        image_attention, model=model, fixations=fixations, view=view, channels=channels
    )
    batch.run(Job(pipeline, rows, HEADER, FORMATS), inputs, accepts=IMAGE_SUFFIXES)
