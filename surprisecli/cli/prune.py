"""`surprise prune`."""

from fractions import Fraction
from functools import partial

import click

from surprisecli.cli.batch import Batch, Job
from surprisecli.cli.clip_options import clip_options
from surprisecli.cli.options import PATH, batch_options
from surprisecli.io.kinds import VIDEO_SUFFIXES
from surprisecli.pipelines.options import check_span, parse_keep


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
    parse_keep(keep)  # Refuse before any work.
    from surprisecli.pipelines.prune import FORMATS, HEADER, find_events, rows

    keep = keep or (None if top else "10%")
    pipeline = partial(find_events, top=top, keep=keep, start=start, end=end, size=size, fps=fps)
    batch.run(Job(pipeline, rows, HEADER, FORMATS), inputs, accepts=VIDEO_SUFFIXES)
