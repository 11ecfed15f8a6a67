"""`surprise ssim-weight`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from surprisecli.batch.runner import Batch
from surprisecli.commands.options import PATH, batch_options
from surprisecli.errors import CallError, InputError
from surprisecli.media.kinds import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from surprisecli.models.names import MODELS

if TYPE_CHECKING:
    from surprisecli.jobs.ssim import SsimSettings


@click.command("ssim-weight")
@click.argument("inputs", metavar="REFERENCE DISTORTED...", nargs=-1, type=PATH)
@click.option(
    "--pooling",
    type=click.Choice(["average", "max", "fixations"], case_sensitive=False),
    default="average",
    show_default=True,
    help="Weigh a window by the map's mean or maximum in it, or by nearness to a fixation.",
)
@click.option(
    "--scales",
    type=click.Choice(["auto", "full", "multi"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="Downsample to about 256 pixels a side, keep the full size, or use multi-scale SSIM.",
)
@click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    default="surprise",
    show_default=True,
    help="Whose map of the reference gives the weights.",
)
@click.option(
    "--weights",
    type=click.Path(readable=False),
    metavar="MAP",
    help="Your own map instead: a picture, .npy or .npz. {stem} stands for the reference's.",
)
@click.option(
    "--pairs",
    type=click.Path(readable=False, path_type=Path),
    metavar="TABLE",
    help="Score the columns reference and distorted, and report agreement with dmos or mos, "
    "overall and for each kind. Paths are relative to the table.",
)
@click.option("--json", "as_json", is_flag=True, help="With --pairs, print the agreement as JSON.")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="For the intervals of --pairs.",
)
@batch_options
def ssim_weight(
    batch: Batch,
    inputs: tuple[str, ...],
    pooling: str,
    scales: str,
    model: str,
    weights: str | None,
    pairs: Path | None,
    as_json: bool,
    seed: int,
) -> None:
    """Score image quality by SSIM, weighted by surprise.

    Prints CSV with plain and weighted SSIM; 1 means identical. Two clips give a row for each frame
    and a total. Writes .csv, and for stills a .png of the error, the weights and their product.
    With --pairs, .png is a scatter plot and .json the agreement.

    \b
    Examples:
      surprise ssim-weight photo.png photo_q30.jpg -o where.png -o score.csv
      surprise ssim-weight master.mkv encoded.mp4
      surprise ssim-weight --pairs scores.csv --scales multi -o scatter.png
    """
    if (
        weights
        and click.get_current_context().get_parameter_source("model") != ParameterSource.DEFAULT
    ):
        raise CallError("--weights takes the place of --model; pass one")
    if pairs and (inputs or batch.scheduler or batch.skip_existing):
        raise CallError("--pairs takes no other inputs, --scheduler or --skip-existing; drop them")
    if not pairs and len(inputs) < 2:
        raise CallError("give a REFERENCE and at least one DISTORTED, or --pairs TABLE")
    if not pairs and as_json:
        raise CallError("--json prints the agreement of a table; pass --pairs TABLE")
    from surprisecli.jobs.ssim import SsimSettings

    settings = SsimSettings(scales, pooling, model, weights and str(Path(weights).absolute()))
    if pairs:
        from surprisecli.jobs.ssim_report import report_pairs

        report_pairs(pairs, settings, batch, seed=seed, as_json=as_json)
    else:
        _compare(inputs[0], inputs[1:], settings, batch)


def _compare(name: str, distorted: tuple[str, ...], settings: "SsimSettings", batch: Batch) -> None:
    """Run the batch, on stills or on clips, whichever the reference is."""
    reference = Path(name).absolute()
    reads = [reference, *settings.weights_for(reference)]
    for path in reads:
        if not path.is_file():
            raise InputError(f"{name if path is reference else path}: no such file; check the path")
    still = reference.suffix.lower() not in VIDEO_SUFFIXES
    unlike = VIDEO_SUFFIXES - {".gif"} if still else IMAGE_SUFFIXES
    for other in distorted:
        if Path(other).suffix.lower() in unlike:
            raise CallError(f"{other}: cannot be set against {name}; give two stills or two clips")
    if still:
        from surprisecli.jobs.ssim import SsimJob

        job, formats = SsimJob(reference, name, settings), {".csv", ".png"}
        batch.run(job, distorted, accepts=IMAGE_SUFFIXES, formats=formats, also_reads=reads)
    else:
        from surprisecli.jobs.ssim_clips import ClipSsimJob

        clip_job = ClipSsimJob(reference, name, settings)
        batch.run(clip_job, distorted, accepts=VIDEO_SUFFIXES, formats={".csv"}, also_reads=reads)
