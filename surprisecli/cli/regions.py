"""`surprise regions`."""

from functools import partial
from pathlib import Path
from typing import Literal

import click

from surprisecli.cli.batch import Batch, Job
from surprisecli.cli.options import PATH, batch_options
from surprisecli.errors import CallError
from surprisecli.io.kinds import IMAGE_SUFFIXES


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=PATH, metavar="INPUT...")
@click.option(
    "--measure",
    type=click.Choice(["surprise", "entropy"], case_sensitive=False),
    default="surprise",
    show_default=True,
    help="Surprise finds the centers of blobs; entropy finds their edges.",
)
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    metavar="N",
    help="The most regions to give for an image.",
)
@click.option(
    "--against",
    type=click.Path(readable=False),
    metavar="IMAGE",
    help="Another view of the scene: print the pair's repeatability in place of the regions.",
)
@click.option(
    "--homography",
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="The 3x3 matrix, as text, that maps INPUT's pixels to those of --against.",
)
@batch_options
def regions(
    inputs: tuple[str, ...],
    measure: Literal["surprise", "entropy"],
    count: int,
    against: str | None,
    homography: Path | None,
    batch: Batch,
) -> None:
    """Find salient circular regions in still images.

    Prints CSV, strongest first: file, x, y, radius (in pixels) and score. A region scores high
    when its intensities differ from those around it. Outputs are .csv, .txt (the Oxford format)
    and .png or .jpg (a drawing).

    \b
    Examples:
      surprise regions photo.jpg --count 50 -o circles.png
      surprise regions photos/ -o 'regions/{stem}.txt'
      surprise regions img1.png --against img2.png --homography H1to2p
    """
    if (against is None) != (homography is None):
        raise CallError("--against and --homography go together; pass both or neither")

    from surprisecli.io.oxford import read_homography
    from surprisecli.pipelines import regions as api

    if against is None or homography is None:
        detect = partial(api.detect_regions, measure=measure, count=count)
        batch.run(Job(detect, api.rows, api.HEADER, api.FORMATS), inputs, accepts=IMAGE_SUFFIXES)
        return
    matrix = read_homography(homography)
    compare = partial(
        api.compare_regions, against=against, homography=matrix, measure=measure, count=count
    )
    job = Job(compare, partial(api.pair_rows, against=against), api.PAIR_HEADER, api.FORMATS)
    batch.run(job, inputs, accepts=IMAGE_SUFFIXES, also_reads=[against, homography])
