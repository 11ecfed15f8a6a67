"""`surprise evaluate`."""

import logging
from fractions import Fraction

import click

from surprisecli.cli.clip_options import clip_options
from surprisecli.cli.gaze_options import gaze_options
from surprisecli.cli.model_options import model_options
from surprisecli.cli.options import PATH, jobs_options, output_options
from surprisecli.errors import InputError
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.models.catalog import MODELS
from surprisecli.models.video.settings import VideoSettings
from surprisecli.parallel.cores import usable_cores
from surprisecli.pipelines.evaluate.options import DEFAULT_MODELS


@click.command()
@click.argument("stimulus", type=PATH)
@click.argument("gaze_files", metavar="[GAZE]...", nargs=-1, type=PATH)
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Choice(MODELS, case_sensitive=False),
    help="Score this model, beside center. May be repeated.  "
    f"[default: {', '.join(DEFAULT_MODELS)}]",
)
@click.option(
    "--maps",
    multiple=True,
    metavar="[NAME=]PATH",
    help="Score these maps: NPZ, NPY, a video, an image, or a folder of them. May be repeated.",
)
@click.option("--json", "wants_json", is_flag=True, help="Print the whole result as JSON.")
@click.option(
    "--by",
    type=click.Choice(["model", "stimulus", "observer", "pair"], case_sensitive=False),
    help="The rows of the printed table.  [default: model]",
)
@click.option(
    "--resample",
    type=click.Choice(["stimuli", "observers"], case_sensitive=False),
    help="What intervals and tests generalize over.  [default: stimuli, from five on]",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Of the random points."
)
@gaze_options
@clip_options
@model_options
@output_options
@jobs_options
def evaluate(
    *,
    stimulus: str,
    gaze_files: tuple[str, ...],
    models: tuple[str, ...],
    maps: tuple[str, ...],
    wants_json: bool,
    by: str | None,
    resample: str | None,
    seed: int,
    gaze: GazeOptions,
    start: float,
    end: float | None,
    fps: Fraction | None,
    settings: VideoSettings,
    outputs: tuple[str, ...],
    overwrite: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Score models against where people looked.

    STIMULUS is a clip, an image or a folder. In a folder, clip.csv belongs to clip.mp4; or name
    GAZE files, whose trials are matched to the stimuli by name. Prints the KL distance between
    human and random saccades, AUC, shuffled AUC and NSS, with 95% intervals. The model center is
    always scored: it shows what a preference for the middle alone is worth.

    \b
    Outputs:
      .json  the whole result
      .csv   a row for each saccade
      .png   the histograms; also .svg and .pdf
      .html  a report in one file
      .mp4   gaze over the first model's map; in a folder, use {stem}
      .jpg   the same for a still, or for a clip's moment with the most gaze

    \b
    Examples:
      surprise evaluate clip.mp4 anna.asc ben.asc -o check.mp4
      surprise evaluate study/ -o report.html -o saccades.csv
      surprise evaluate study/ --maps mine=maps/ --model surprise --by pair
    """
    from surprisecli.pipelines.evaluate import run
    from surprisecli.pipelines.evaluate.outputs import as_json
    from surprisecli.pipelines.evaluate.tables import headline

    result = run.evaluate(
        stimulus,
        gaze_files,
        model=models,
        maps=maps,
        gaze=gaze,
        settings=settings,
        start=start,
        end=end,
        fps=fps,
        resample=resample,
        seed=seed,
        jobs=jobs or usable_cores(),
        scheduler=scheduler,
        output=outputs,
        overwrite=overwrite,
    )
    logging.getLogger(__name__).info("%s", headline(result.summary))
    if wants_json or by or not outputs:
        click.echo(as_json(result.summary) if wants_json else result.table(by or "model"))
    if failed := result.summary["failed"]:
        raise InputError(f"{len(failed)} failed, and the result is that of the rest")
