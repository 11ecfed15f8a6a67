"""`surprise video`."""

from fractions import Fraction
from functools import partial

import click

from surprisecli.cli.batch import Batch, Job
from surprisecli.cli.clip_options import clip_options
from surprisecli.cli.model_options import model_options
from surprisecli.cli.options import PATH, batch_options
from surprisecli.io.kinds import VIDEO_SUFFIXES
from surprisecli.models.catalog import MODELS
from surprisecli.models.video.settings import VideoSettings
from surprisecli.pipelines.options import VIEWS, check_span


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option(
    "--view",
    type=click.Choice(VIEWS, case_sensitive=False),
    default="map",
    show_default=True,
    help="What a video shows.",
)
@click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    default="surprise",
    show_default=True,
    help="What to map. The model paper is surprise exactly as Itti and Baldi describe it.",
)
@click.option(
    "--channels", is_flag=True, help="Store each channel, and temporal and spatial surprise."
)
@clip_options
@model_options
@click.option(
    "--prior",
    type=click.Choice(["first-frame", "black"]),
    default="first-frame",
    show_default=True,
    help="What is believed at the start. The paper has black.",
)
@batch_options
def video(
    inputs: tuple[str, ...],
    view: str,
    model: str,
    start: float,
    end: float | None,
    fps: Fraction | None,
    settings: VideoSettings,
    batch: Batch,
) -> None:
    """Map the surprise in each frame of a clip.

    The map runs from 0 to 1, on the same scale in every frame of every clip. Without -o, a CSV
    row for each frame is printed. An INPUT is a clip, a folder, - for paths on stdin, pipe: for a
    stream on stdin, or numbered images such as frames/%04d.png.

    \b
    Outputs:
      .mp4  the --view as H.264; all views but map keep the sound
      .mkv  the same, but the map view is lossless 16-bit gray
      .npz  the maps and their times
      .csv  a row for each frame
      .png  a timeline, with thumbnails of the peaks

    \b
    Examples:
      surprise video clip.mp4 -o map.mp4
      surprise video clip.mp4 --view overlay -o overlay.mp4 -o maps.npz
      surprise video clips -o 'out/{dir}/{stem}.npz' --skip-existing
    """
    check_span(start, end)
    from surprisecli.pipelines.video import channel_names, stream_video
    from surprisecli.pipelines.video_outputs import FORMATS, HEADER, rows

    pipeline = partial(
        stream_video, model=model, settings=settings, start=start, end=end, fps=fps, view=view
    )
    job = Job(pipeline, rows, HEADER + channel_names(model, settings), FORMATS)
    batch.run(job, inputs, accepts=VIDEO_SUFFIXES)
