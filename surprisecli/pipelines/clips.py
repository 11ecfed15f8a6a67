"""A clip through the engine: the one path that every pipeline takes."""

import contextlib
import math
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple, TypeVar

from surprisecli.arrays import Picture
from surprisecli.console import progress_bar
from surprisecli.errors import CallError, InputError
from surprisecli.io.array_clip import ArrayClip
from surprisecli.io.files import PathLike, is_path
from surprisecli.io.video_in import Clip, Frame
from surprisecli.models.base import Maps
from surprisecli.models.pictures import WorkingFrame
from surprisecli.models.video.settings import VideoSettings
from surprisecli.models.video.stream import Engine
from surprisecli.parallel.cores import usable_cores
from surprisecli.parallel.threads import ahead
from surprisecli.pipelines.options import Rate, check_span, checked_rate

T = TypeVar("T")

ClipSource = PathLike | Iterable[Picture]
"""A file, numbered images such as "frames/%04d.png", "pipe:" for stdin, or uint8 frames."""

_QUEUED_PIXELS = 1 << 23  # In the frames that wait between two steps.
_WARM_UP_FRAMES = 4  # A model with any memory sees so many, however far apart they are.


class Analysed(NamedTuple):
    """A frame with its results."""

    frame: Frame
    picture: Picture
    """RGB at the working size. `Clip.picture` gives it at full size."""
    maps: dict[str, Maps]
    """By model."""


def open_clip(
    source: ClipSource, times: Iterable[float] | None = None, fps: Rate | None = None
) -> Clip:
    """Open a file, or frames in memory with their `times` or their rate, for a `with` block."""
    if not is_path(source):
        return ArrayClip(source, times, checked_rate(fps))  # type: ignore[arg-type]
    if times is not None:
        raise CallError(f"{source}: has its own times; leave `times` out, or give --fps")
    return Clip(source, fps=checked_rate(fps), threads=usable_cores())


def analyse(
    clip: Clip, engine: Engine, *, start: float = 0, end: float | None = None
) -> Generator[Analysed]:
    """Give the maps of each frame. Close the generator before the clip, with `contextlib.closing`.

    With several threads, decoding, the features, the models and the caller's own work overlap.
    """
    check_span(start, end)
    first = start or -math.inf  # Frames in memory may have times below 0.
    depth = min(max(_QUEUED_PIXELS // (clip.size[0] * clip.size[1]), 2), 12)
    with contextlib.ExitStack() as stack:

        def step(items: Iterable[T], *, from_threads: int) -> Iterable[T]:
            if clip.threads < from_threads:
                return items
            return stack.enter_context(ahead(items, depth=depth, may_hang=not clip.can_reopen))

        warm_up = engine.warm_up and max(engine.warm_up, float(_WARM_UP_FRAMES / clip.rate))
        frames = clip.frames(first - warm_up, end)
        pictures = step(((f, clip.picture(f, engine.size)) for f in frames), from_threads=2)
        seen = step(((f, engine.observe(p, f.time)) for f, p in pictures), from_threads=2)
        results = step((Analysed(f, o.picture, engine.respond(o)) for f, o in seen), from_threads=3)
        wanted = (result for result in results if result.frame.is_from(first))
        result, total = None, clip.frames_between(start, end)
        for result in stack.enter_context(progress_bar(wanted, total=total, unit="frame")):
            yield result
    if result is None:
        raise InputError(
            f"{clip.name}: has no frame from {start:g} s on; choose an earlier --start"
        )


def read_frames(
    path: PathLike,
    *,
    size: tuple[int, int] | None = None,
    start: float = 0,
    end: float | None = None,
    fps: Rate | None = None,
) -> Iterator[tuple[Picture, float]]:
    """Give each frame of a file and its time, just as `surprise video` hands them to the model.

    Frames are RGB as displayed, stretched to the default working size or to `size` (width, height).
    Each remembers the clip's own size as `display_size`, so results come out in displayed pixels.
    `start` and `end` are seconds. `fps` is the rate of numbered images, or replaces a clip's own.
    """
    check_span(start, end)
    with open_clip(path, fps=fps) as clip:
        size = size or VideoSettings().working_size(*clip.size)
        for frame in clip.frames(start, end):
            picture = clip.picture(frame, size).view(WorkingFrame)
            picture.display_size = clip.size
            yield picture, frame.time
