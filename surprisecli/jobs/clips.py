"""A clip through the engine: the one path that every command takes."""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from surprisecli.batch.task import ignore_progress
from surprisecli.errors import InputError
from surprisecli.jobs.threads import ahead
from surprisecli.media.video_in import Clip, Frame
from surprisecli.models.video.maps import Maps
from surprisecli.models.video.settings import VideoSettings
from surprisecli.models.video.stream import Engine

T = TypeVar("T")

WARM_UP_SECONDS = 2
_QUEUED_PIXELS = 1 << 23  # In the frames that wait between two steps.


class Analysed(NamedTuple):
    """A frame with its results."""

    frame: Frame
    picture: NDArray[np.uint8]
    """RGB at the working size. `Clip.picture` gives it at full size."""
    maps: dict[str, Maps]
    """By model."""


def analyse(
    clip: Clip,
    models: Sequence[str],
    settings: VideoSettings,
    *,
    start: float = 0,
    end: float | None = None,
    threads: int = 1,
    progress: Callable[[int, int | None], None] = ignore_progress,
) -> Generator[Analysed]:
    """Give the maps of each frame. Close the generator before the clip, with `contextlib.closing`.

    With several threads, decoding, the features, the models and the caller's own work overlap.
    `progress` is told the number of frames given so far, and about how many there will be.
    """
    engine = Engine(models, settings.working_size(*clip.size), settings)
    depth = min(max(_QUEUED_PIXELS // (clip.size[0] * clip.size[1]), 2), 12)
    with contextlib.ExitStack() as stack:

        def step(items: Iterable[T], *, from_threads: int) -> Iterable[T]:
            if threads < from_threads:
                return items
            return stack.enter_context(ahead(items, depth=depth, may_hang=not clip.can_reopen))

        frames = clip.frames(start - WARM_UP_SECONDS, end)
        pictures = step(((f, clip.picture(f, engine.size)) for f in frames), from_threads=2)
        seen = step(((f, engine.observe(p, f.time)) for f, p in pictures), from_threads=2)
        results = (Analysed(f, o.picture, engine.respond(o)) for f, o in seen)
        done, total = 0, clip.frames_between(start, end)
        for result in step(results, from_threads=3):
            if result.frame.is_from(start):
                yield result
                done += 1
                progress(done, total)
    if not done:
        raise InputError(
            f"{clip.name}: has no frame from {start:g} s on; choose an earlier --start"
        )


def read_frames(
    path: str | Path, *, size: tuple[int, int] | None = None
) -> Iterator[tuple[NDArray[np.uint8], float]]:
    """Give each frame of a file and its time, just as `surprise video` hands them to the model.

    Frames are RGB as displayed, at the default working size or at `size` (width, height).
    """
    with Clip(path) as clip:
        size = size or VideoSettings().working_size(*clip.size)
        for frame in clip.frames():
            yield clip.picture(frame, size), frame.time
