"""`surprise video`: the maps of one clip, and every output from one pass."""

import contextlib
import dataclasses
from collections.abc import Generator, Iterable
from typing import Any

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.io.files import Outputs, writing
from surprisecli.io.video_in import Clip
from surprisecli.models.catalog import model_class
from surprisecli.models.map_set import MapSet, peak_of
from surprisecli.models.video.settings import DEFAULTS, VideoSettings
from surprisecli.models.video.stream import Engine
from surprisecli.pipelines.clips import ClipSource, analyse, open_clip
from surprisecli.pipelines.options import VIEWS, Rate, check_choice
from surprisecli.pipelines.video_outputs import FORMATS, FrameMaps, VideoOutputs


def channel_names(model: str, settings: VideoSettings) -> tuple[str, ...]:
    """The channels that `stream_video` gives for each frame."""
    described = model_class(model)
    return described.channels + (described.parts if settings.channels else ())


def stream_video(
    source: ClipSource,
    times: Iterable[float] | None = None,
    *,
    model: str = "surprise",
    settings: VideoSettings = DEFAULTS,
    start: float = 0,
    end: float | None = None,
    fps: Rate | None = None,
    view: str = "map",
    output: Outputs = (),
    overwrite: bool = False,
) -> Generator[FrameMaps]:
    """Like `analyse_video`, but give each frame's maps as they come, so memory stays flat.

    The files in `output` appear only once the last frame has been taken.
    """
    check_choice("--view", view, VIEWS)
    names = channel_names(model, settings)
    with (
        writing(output, formats=FORMATS, inputs=[source], overwrite=overwrite) as paths,
        open_clip(source, times, fps) as clip,
        contextlib.ExitStack() as stack,
    ):
        shown = dataclasses.replace(settings, channels=True) if view == "channels" else settings
        engine = Engine([model], clip.size, shown)
        used = dataclasses.replace(engine.models[model].settings, channels=settings.channels)
        meta = _meta(clip, model, used, start, end, fps)
        outputs = VideoOutputs(clip, engine.models[model], view, names, meta)
        writers = [stack.enter_context(outputs.open(path)) for path in paths]
        results = analyse(clip, engine, start=start, end=end)
        for result in stack.enter_context(contextlib.closing(results)):
            frame, maps = result.frame, result.maps[model]
            channels = {name: maps.channels[name] for name in names}
            peak = peak_of(maps.master, clip.size)
            found = FrameMaps(frame.number, frame.time, maps.master, channels, peak, meta)
            for write in writers:
                write(found, result)
            yield found


def _meta(
    clip: Clip,
    model: str,
    settings: VideoSettings,
    start: float,
    end: float | None,
    fps: Rate | None,
) -> dict[str, Any]:
    span = {"start": float(start), "end": end and float(end), "fps": fps and float(clip.rate)}
    return {
        "model": model,
        "settings": dataclasses.asdict(settings) | span,
        "working_size": settings.working_size(*clip.size),
        "source": clip.name,
        "display_size": clip.size,
        "rate": float(clip.rate),
    }


def analyse_video(
    source: ClipSource,
    times: Iterable[float] | None = None,
    *,
    model: str = "surprise",
    settings: VideoSettings = DEFAULTS,
    start: float = 0,
    end: float | None = None,
    fps: Rate | None = None,
    view: str = "map",
    output: Outputs = (),
    overwrite: bool = False,
) -> MapSet:
    """Map every frame of a clip, as `surprise video` does, and keep the maps in memory.

    `source` is a path, or uint8 frames with their `times` in seconds or their rate `fps`. The
    model first learns from the frames before `start`. `settings` has the options of the model.
    `output` names files to write as the command's -o does, and `view` is what a video shows.
    """
    frames = stream_video(
        source,
        times,
        model=model,
        settings=settings,
        start=start,
        end=end,
        fps=fps,
        view=view,
        output=output,
        overwrite=overwrite,
    )
    kept = [frame if settings.channels else frame._replace(channels={}) for frame in frames]
    first = kept[0]
    return MapSet(
        np.array([frame.master for frame in kept]),
        np.array([frame.time for frame in kept]),
        first.meta["display_size"],
        {name: np.array([frame.channels[name] for frame in kept]) for name in first.channels},
        meta=first.meta,
    )


def video_maps(
    frames: ClipSource,
    times: Iterable[float] | None = None,
    *,
    model: str = "surprise",
    settings: VideoSettings = DEFAULTS,
) -> Floats32:
    """Only the master maps that `analyse_video` gives, as (frames, rows, columns)."""
    return analyse_video(frames, times, model=model, settings=settings).master
