"""Frames that are already in memory, read as if they were a file."""

import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from surprisecli.arrays import Picture
from surprisecli.errors import CallError, InputError
from surprisecli.io.video_in import Clip, Frame
from surprisecli.models.pictures import checked_picture, checked_time, display_size_of, fit_frame


class ArrayClip(Clip):
    """uint8 frames, RGB or gray, that are shown at `times` in seconds or else at the rate `fps`."""

    def __init__(
        self, frames: Iterable[Picture], times: Iterable[float] | None, fps: Fraction | None
    ) -> None:
        if (times is None) == (fps is None):
            raise CallError("frames in memory have no clock; give their `times` or --fps, not both")
        self.name, self.path = "frames", Path("frames")
        self.can_reopen = not isinstance(frames, Iterator) and not isinstance(times, Iterator)
        self.threads = (
            1  # A generator may reuse its buffer, so nothing may read ahead of the model.
        )
        self.origin, self.has_sound, self._count, self._countable = None, False, 0, False
        self.rate, self.time_base = fps or Fraction(30), Fraction(1, 1000)
        if times is None:
            timed = zip(frames, (n / float(self.rate) for n in itertools.count()), strict=False)
        else:
            timed = zip(frames, times, strict=True)
        self._frames = self._numbered(timed)
        self._unread = list(itertools.islice(self._frames, 1))
        if not self._unread:
            raise InputError("there are no frames; give at least one")
        self.size = display_size_of(self._unread[0].data)

    def _numbered(self, timed: Iterable[tuple[Picture, float]]) -> Iterator[Frame]:
        last = -math.inf
        for number, (picture, time) in enumerate(timed):
            time = checked_time(time, after=last)
            if number == 1:
                self.rate = Fraction(1 / (time - last)).limit_denominator(1001) or self.rate
            yield Frame(number, time, picture)
            last = time

    def __exit__(self, *exception: object) -> None:
        pass

    def picture(self, frame: Frame, size: tuple[int, int] | None = None) -> Picture:
        """A frame in RGB, at its displayed size or at another (width, height)."""
        return fit_frame(checked_picture(frame.data), size or self.size)
