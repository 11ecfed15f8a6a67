"""The surprising events of a long clip.

`moments` sums the clip up four times a second, `grouping` joins moments into events, and
`budget` chooses what to keep.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from surprisecli.models.events.budget import choose_events
from surprisecli.models.events.grouping import Event
from surprisecli.models.events.moments import SETTINGS, MomentLog
from surprisecli.models.video.stream import VideoStream

__all__ = ["Event", "find_events"]


def find_events(
    frames: Iterable[NDArray[np.uint8]],
    times: Iterable[float],
    *,
    top: int | None = None,
    seconds: float | None = None,
) -> list[Event]:
    """The events in uint8 frames shown at these times, strongest first.

    `top` limits their number. `seconds` limits their total length, by trimming and dropping.
    """
    stream, log, size = VideoStream(settings=SETTINGS), MomentLog(), (0, 0)
    for frame, time in zip(frames, times, strict=True):
        channels = stream.update(frame, time).channels
        log.add(time, frame, channels)
        size = frame.shape[1], frame.shape[0]
    return choose_events(log.finish(), size, top=top, seconds=seconds)
