"""`surprise evaluate`."""

import logging
from collections.abc import Collection, Sequence
from fractions import Fraction
from pathlib import Path

import click

from surprisecli.batch.inputs import Input, fill_template, find_inputs, is_template
from surprisecli.batch.runner import Batch
from surprisecli.commands.clip_options import check_span, clip_options, spatial_weight_option
from surprisecli.commands.gaze_options import gaze_options
from surprisecli.commands.options import PATH, jobs_options, output_options
from surprisecli.errors import CallError, InputError
from surprisecli.gaze.options import GAZE_SUFFIXES, GazeOptions
from surprisecli.jobs.evaluate.pairs import Item, list_folder, name_maps, pair_folder, stem_of
from surprisecli.media.files import check_formats, check_outputs, sweep_partials, whole_files
from surprisecli.media.kinds import IMAGE_SUFFIXES, STREAM, VIDEO_SUFFIXES
from surprisecli.models.names import MODELS

_DEFAULT_MODELS = ("surprise", "saliency", "entropy", "center")
_STIMULI = VIDEO_SUFFIXES | IMAGE_SUFFIXES
_RESULTS = {".json", ".csv", ".html", ".png", ".svg", ".pdf"}
_PICTURES = {".mp4", ".jpg", ".jpeg"}


@click.command()
@click.argument("stimulus", type=PATH)
@click.argument("gaze_files", metavar="[GAZE]...", nargs=-1, type=PATH)
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Choice(MODELS, case_sensitive=False),
    help="Score this model, beside center. May be repeated.  "
    f"[default: {', '.join(_DEFAULT_MODELS)}]",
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
@spatial_weight_option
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
    size: tuple[int, int] | None,
    fps: Fraction | None,
    spatial_weight: float,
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
    check_span(start, end)
    check_formats(outputs, _RESULTS | _PICTURES)
    named = name_maps(maps, MODELS)
    items, sessions = _find(stimulus, gaze_files, absolute=bool(scheduler))
    pictures = [name for name in outputs if Path(name).suffix.lower() in _PICTURES]
    results = [name for name in outputs if name not in pictures]
    _check_fit(items, named.values(), pictures, results)
    drawn = {item.name: [_fill(name, item) for name in pictures] for item in items}
    places = {item.name: {name: _fill(p, item) for name, p in named.items()} for item in items}
    finals = [_fill(name, items[0]) for name in results]
    written = [*finals, *(path for paths in drawn.values() for path in paths)]
    inputs = [*sessions, *(path for item in items for path in (item.path, *item.gaze))]
    for place in {path for paths in places.values() for path in paths.values()}:
        inputs += [place, *(p for p in place.rglob("*") if p.suffix.lower() in _STIMULI)]
    check_outputs(written, inputs, overwrite)

    from surprisecli.jobs.evaluate.outputs import as_json, write_output
    from surprisecli.jobs.evaluate.rounds import Evaluation, Plan
    from surprisecli.jobs.evaluate.tables import aligned, headline, table
    from surprisecli.jobs.evaluate.tasks import Setup

    setup = Setup(
        models=tuple(dict.fromkeys([*(models or (() if maps else _DEFAULT_MODELS)), "center"])),
        gaze=gaze,
        size=size,
        spatial_weight=spatial_weight,
        start=start,
        end=end,
        fps=fps,
        seed=seed,
    )
    thumbnails = any(path.suffix.lower() == ".html" for path in finals)
    evaluation = Evaluation(Plan(items, sessions, places, drawn, thumbnails, resample), setup)
    try:
        evaluation.run(Batch(jobs=jobs, scheduler=scheduler).results)
    finally:
        sweep_partials(written)
    if not evaluation.scores:
        raise InputError(f"{stimulus}: nothing could be scored")
    result = evaluation.result()
    with whole_files(finals) as partials:
        for path in partials:
            write_output(path, result, evaluation)
    logging.getLogger(__name__).info("%s", headline(result))
    if wants_json or by or not outputs:
        click.echo(as_json(result) if wants_json else aligned(table(result, by or "model")))
    if evaluation.failures:
        raise InputError(f"{len(evaluation.failures)} failed, and the result is that of the rest")


def _find(stimulus: str, gaze: Sequence[str], *, absolute: bool) -> tuple[list[Item], list[Path]]:
    """The stimuli, and the gaze files that belong to none of them in particular."""

    def files(names: Sequence[str], suffixes: Collection[str]) -> list[Path]:
        paths = (Path(found.name) for found in find_inputs(names, suffixes))
        return list({p.resolve(): p.absolute() if absolute else p for p in paths}.values())

    if stimulus in ("-", STREAM):
        raise CallError(f"{stimulus}: a stimulus is read twice; give a file or a folder")
    top, given = (
        Path(stimulus).absolute() if absolute else Path(stimulus),
        files(gaze, GAZE_SUFFIXES),
    )
    if stray := [path for path in given if path.suffix.lower() in _STIMULI]:
        raise CallError(
            f"{stray[0]}: is a stimulus, where gaze is expected; give the stimulus first, "
            "or the folder of several"
        )
    if top.is_dir() and not given:
        return pair_folder(top, files([stimulus], _STIMULI | GAZE_SUFFIXES)), []
    if top.is_dir():
        return list_folder(top, files([stimulus], _STIMULI)), given
    if not given:
        if not top.exists():
            raise InputError(f"{stimulus}: no such file or folder; check the path")
        given = [p for p in top.parent.glob("*.[cC][sS][vV]") if stem_of(p) == stem_of(top) != ""]
        if len(given) != 1 or given[0].samefile(top):
            raise CallError(f"{stimulus}: give a stimulus and then its gaze files, or a folder")
    return [Item(top, top.name, tuple(given))], []


def _fill(template: str, item: Item) -> Path:
    return fill_template(template, Input(item.name, str(Path(item.name).parent))).absolute()


def _check_fit(
    items: Sequence[Item], maps: Collection[str], pictures: Sequence[str], results: Sequence[str]
) -> None:
    """Refuse outputs and maps that do not fit the kind or the number of the stimuli."""
    for name in pictures:
        if items[0].is_still and Path(name).suffix.lower() == ".mp4":
            raise CallError(f"{name}: a still makes no video; write a .jpg")
    if len(items) == 1:
        return
    one_map = (
        n for n in maps if Path(n).is_file() and Path(n).suffix.lower() not in IMAGE_SUFFIXES
    )
    for name in (*pictures, *one_map):
        if not is_template(name):
            raise CallError(
                f"{name}: one file cannot serve {len(items)} stimuli; name one for each, "
                f"as in 'out/{{stem}}{Path(name).suffix}'"
            )
    for name in filter(is_template, results):
        raise CallError(f"{name}: this file holds all the stimuli; name it without braces")
