"""`surprise ssim-weight`."""

import json
import logging
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from surprisecli.cli.batch import Batch, Job
from surprisecli.cli.options import PATH, batch_options
from surprisecli.errors import CallError, InputError
from surprisecli.io.csv_out import csv_line
from surprisecli.io.kinds import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from surprisecli.models.catalog import MODELS, still_model
from surprisecli.parallel.cores import usable_cores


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
    if pairs and (inputs or batch.skip_existing):
        raise CallError("--pairs takes no other inputs or --skip-existing; drop them")
    if not pairs and len(inputs) < 2:
        raise CallError("give a REFERENCE and at least one DISTORTED, or --pairs TABLE")
    if not pairs and as_json:
        raise CallError("--json prints the agreement of a table; pass --pairs TABLE")
    options = {"scales": scales, "pooling": pooling, "model": model, "weights": weights}
    if pairs:
        _print_pairs(pairs, options | {"seed": seed}, batch, as_json)
    else:
        _compare(inputs[0], inputs[1:], options, batch)


def _compare(
    reference: str, distorted: tuple[str, ...], options: dict[str, Any], batch: Batch
) -> None:
    """Run the batch, on stills or on clips, whichever the reference is."""
    from surprisecli.pipelines.ssim import stills

    scorer = stills.SsimScorer(**options)
    reads = [reference, *scorer.weight_files(reference)]
    for path in reads:
        if not Path(path).is_file():
            raise InputError(f"{path}: no such file; check the path")
    still = Path(reference).suffix.lower() not in VIDEO_SUFFIXES
    unlike = VIDEO_SUFFIXES - {".gif"} if still else IMAGE_SUFFIXES
    for other in distorted:
        if Path(other).suffix.lower() in unlike:
            raise CallError(
                f"{other}: cannot be set against {reference}; give two stills or two clips"
            )
    if still:
        still_model(scorer.model)  # Refuse before any work.
        pipeline, rows = partial(scorer.score, reference), partial(stills.rows, reference=reference)
        job = Job(pipeline, rows, stills.HEADER, stills.FORMATS)
    else:
        from surprisecli.pipelines.ssim import clips

        compare = partial(clips.clip_ssim, reference, **options)
        job = Job(compare, partial(clips.rows, reference=reference), clips.HEADER, clips.FORMATS)
    batch.run(job, distorted, accepts=IMAGE_SUFFIXES if still else VIDEO_SUFFIXES, also_reads=reads)


def _print_pairs(table: Path, options: dict[str, Any], batch: Batch, as_json: bool) -> None:
    """Stdout takes the JSON if that is asked for, or else the rows if no file does. The table of
    agreement goes there when it is free, and otherwise to stderr."""
    from surprisecli.pipelines.ssim import pairs

    if as_json and not pairs.read_pairs(table)[1]:
        raise pairs.without_opinions(table)
    result = pairs.score_pairs(
        table,
        **options,
        jobs=batch.jobs or usable_cores(),
        scheduler=batch.scheduler,
        output=batch.outputs,
        overwrite=batch.overwrite,
    )
    if as_json:
        click.echo(json.dumps(result.report, indent=2))
    elif batch.outputs:
        sys.stdout.writelines(pairs.agreement_lines(result.report))
    else:
        sys.stdout.writelines(map(csv_line, pairs.rows(result)))
        sys.stdout.flush()
        if logging.getLogger(__name__).isEnabledFor(logging.INFO):
            sys.stderr.writelines(pairs.agreement_lines(result.report))
    if failed := result.report["n_failed"]:
        raise InputError(f"{failed} of {failed + len(result.scores)} pairs failed")
