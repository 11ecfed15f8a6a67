"""`surprise prune`."""

import re
from fractions import Fraction

import click

from surprisecli.batch.runner import Batch
from surprisecli.commands.clip_options import check_span, clip_options
from surprisecli.commands.options import PATH, batch_options
from surprisecli.errors import CallError
from surprisecli.media.kinds import VIDEO_SUFFIXES


def _budget(keep: str | None) -> tuple[float | None, float | None]:
    """The share of the clip, or the seconds, that --keep allows."""
    if keep is None:
        return None, None
    found = re.fullmatch(r"(\d*\.?\d+) *([%s])", keep.strip().replace(",", "."))
    if not found or float(found[1]) == 0 or (found[2] == "%" and float(found[1]) > 100):
        raise CallError(f"--keep is {keep!r}; give a share such as 10% or a length such as 90s")
    return (float(found[1]) / 100, None) if found[2] == "%" else (None, float(found[1]))


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Keep the N strongest events.")
@click.option(
    "--keep",
    metavar="AMOUNT",
    help="Keep at most this much, as 10% or 90s.  [default: 10%, unless --top is given]",
)
@clip_options
@batch_options
def prune(
    inputs: tuple[str, ...],
    top: int | None,
    keep: str | None,
    start: float,
    end: float | None,
    size: tuple[int, int] | None,
    fps: Fraction | None,
    batch: Batch,
) -> None:
    """Cut a long clip down to its surprising events.

    An event's score says how far surprise rose above what is usual at that place, so waving trees
    and blinking lights do not count. Cuts and changes of exposure are marked in the column `kind`
    and rank below clear local events. Without -o, the events are printed as CSV, strongest first.

    \b
    Outputs:
      .mp4 .mkv  a digest of the events in order of time, with sound
      .png       a contact sheet
      .csv       the events

    \b
    Examples:
      surprise prune night.mp4 --keep 10% -o digest.mp4 -o events.csv
      surprise prune cameras --top 20 -o 'sheets/{stem}.png'
    """
    check_span(start, end)
    share, seconds = _budget(keep or (None if top else "10%"))
    from surprisecli.jobs.prune import PruneJob

    job = PruneJob(top=top, share=share, seconds=seconds, start=start, end=end, size=size, fps=fps)
    batch.run(job, inputs, accepts=VIDEO_SUFFIXES, formats={".mp4", ".mkv", ".png", ".csv"})
