"""`python -m training`: rebuild the gaze model's weights, or cross-validate them."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np

from surprisecli.errors import InputError, describe
from surprisecli.models.learned import network
from training.data import Example, load_folder
from training.fit import STEPS, fit
from training.validate import METRICS, cross_validate, score

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_PACKAGE = Path(network.__file__).parent


class _Training(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            raise click.ClickException(describe(error)) from error


@click.group(cls=_Training)
def cli() -> None:
    """Train on FOLDERS of clips or stills, in which NAME.csv holds the gaze on NAME.mp4."""
    cv2.setNumThreads(1)


def _training_options(command: Callable) -> Callable:
    for option in (
        click.argument("folders", nargs=-1, required=True, type=_FOLDER),
        click.option("--seed", default=0, show_default=True),
        click.option("--steps", default=STEPS, show_default=True, type=click.IntRange(30)),
        click.option("--cache", type=Path, help="A folder that keeps the cues for the next run."),
    ):
        command = option(command)
    return command


def _examples(folders: tuple[Path, ...], cache: Path | None) -> list[Example]:
    if cache is None:
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cache = Path(click.get_current_context().with_resource(scratch))
    return [example for folder in folders for example in load_folder(folder, cache)]


@cli.command("fit")
@_training_options
@click.option("-o", "output", type=_FOLDER, default=_PACKAGE, help="[default: the package]")
def fit_command(
    folders: tuple[Path, ...], seed: int, steps: int, cache: Path | None, output: Path
) -> None:
    """Train on all stimuli and write clip.npz and still.npz, if there are any of that kind."""
    examples = _examples(folders, cache)
    for kind in sorted({example.kind for example in examples}):
        np.savez(output / f"{kind}.npz", **fit(examples, kind, seed, steps=steps))


@cli.command("validate")
@_training_options
def validate_command(folders: tuple[Path, ...], seed: int, steps: int, cache: Path | None) -> None:
    """Print, as CSV, the scores of each stimulus when left out, and each folder's mean."""
    examples = _examples(folders, cache)
    maps = cross_validate(examples, seed, steps)
    scores = np.array([score(e, m, examples) for e, m in zip(examples, maps, strict=True)])
    rows = [(e.folder, e.path.name, row) for e, row in zip(examples, scores, strict=True)]
    for folder in dict.fromkeys(example.folder for example in examples):
        rows.append((folder, "mean", scores[[e.folder == folder for e in examples]].mean(axis=0)))
    click.echo(",".join(["folder", "stimulus", *METRICS]))
    for folder, name, row in rows:
        click.echo(",".join([folder.name, name, *(f"{value:.3f}" for value in row)]))


if __name__ == "__main__":
    cli()
