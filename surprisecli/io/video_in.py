"""Reading a clip frame by frame, with true times, and noticing when it is cut short."""

import contextlib
import itertools
import math
import os
import threading
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, Self

import av
import numpy as np
from av.packet import Packet
from av.video.frame import VideoFrame
from numpy.typing import NDArray

from surprisecli.errors import InputError
from surprisecli.io.files import PathLike
from surprisecli.io.kinds import STREAM
from surprisecli.io.video_clock import FrameClock
from surprisecli.io.video_pictures import Converter, deinterlaced, turns_of
from surprisecli.io.video_source import MAX_PIXELS, main_video, open_container

_SLACK = 1e-6  # Seconds, so that a time typed from our CSV selects its own frame.
_PROGRESSIVE = 1  # The field orders above this one are interlaced.
_LARGE = 1 << 19  # Pixels; smaller frames decode faster than the engine takes them.


def _first_set(*ratios: Any) -> Fraction:
    return Fraction(next(filter(None, ratios)))


class Frame(NamedTuple):
    """A decoded frame. `Clip.picture` makes it an array."""

    number: int
    time: float
    """Seconds from the clip's first frame."""
    data: Any
    """As it was decoded."""

    def is_from(self, time: float) -> bool:
        """Whether the frame is shown at this time or later."""
        return self.time >= time - _SLACK


class Clip:
    """A video file, stream or image sequence, to be read forward inside a `with` block.

    The path "pipe:" reads stdin. `fps` replaces the clip's own timing. `threads` is how many cores
    the work on it may use. Every fault is an `InputError`.
    """

    def __init__(self, path: PathLike, *, fps: Fraction | None = None, threads: int = 1) -> None:
        self.path, self.name, self.threads = Path(path), os.fspath(path), threads
        self._container = open_container(self.path, self.name, fps)
        self.can_reopen = self.name != STREAM and (self.path.is_file() or not self.path.exists())
        """True of files and image sequences; false of pipes."""
        self._converters: dict[object, Converter] = {}
        self._skip_to: int | None = None  # A stamp.
        self._last_time: float | None = None
        try:
            self._start(fps)
        except BaseException:
            self._container.close()
            raise

    def _start(self, fps: Fraction | None) -> None:
        stream = self._stream = main_video(self._container, self.name)
        codec = stream.codec_context
        codec.thread_type = "FRAME"
        large = self.can_reopen and codec.width * codec.height > _LARGE
        codec.thread_count = min(self.threads, 8) if large else 1
        own_rate = _first_set(stream.guessed_rate, stream.average_rate, 25)
        self.rate = fps or own_rate
        """Frames a second; nominal, if the rate varies."""
        self.time_base = 1 / fps if fps else _first_set(stream.time_base, 1 / own_rate)
        seconds = (self._container.duration or 0) / av.time_base
        self._count = stream.frames or round(seconds * own_rate)
        self._clock = FrameClock(self.time_base, self.rate, use_stamps=fps is None)
        self._frames: Iterator[Frame] = map(Frame._make, deinterlaced(self._decode()))
        first = next(self._frames, None)
        if first is None:
            raise self._damaged()
        self._unread, interlaced = [first], codec.field_order > _PROGRESSIVE
        # These containers' stamps are dependable enough to count frames without decoding them.
        self._countable = self._is_format("mp4", "matroska") and not interlaced
        self.origin = self._clock.origin
        """The first frame's time on the container's clock, or None if that is not in use."""
        tracks = self._container.streams.audio
        self.has_sound = bool(tracks and tracks[0].codec_context) and self.origin is not None
        self._turns = turns_of(first.data)
        aspect = _first_set(stream.sample_aspect_ratio, codec.sample_aspect_ratio, 1)
        width, height = max(1, round(first.data.width * aspect)), first.data.height
        if width * height > MAX_PIXELS:
            raise InputError(f"{self.name}: claims pixels of shape {aspect}; export the clip again")
        self.size = (height, width) if "transpose" in self._turns else (width, height)
        """The (width, height) of the first frame, as displayed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.can_reopen:  # A thread may still be waiting for a pipe.
            self._container.close()

    def frames(self, start: float = 0, end: float | None = None) -> Iterator[Frame]:
        """The frames from `start` up to, but not including, `end` seconds.

        A further call goes on from there, so it must ask for a later span.
        """
        if start > 0 and self._countable and self.origin is not None:
            self._skip_to = math.floor((self.origin + start) / self.time_base)
        while frame := self._unread.pop() if self._unread else next(self._frames, None):
            if end is not None and frame.is_from(end):
                self._unread.append(frame)
                return
            if frame.is_from(start):
                yield frame

    def frames_between(self, start: float = 0, end: float | None = None) -> int | None:
        """About how many frames `frames` will give, if the header tells. For progress bars."""
        last = self._count if end is None else min(self._count, round(end * self.rate))
        return max(last - round(start * self.rate), 0) or None

    def picture(self, frame: Frame, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """A frame as displayed, in RGB, at the clip's size or at another (width, height)."""
        key = size or self.size, threading.get_ident()
        if key not in self._converters:
            self._converters[key] = Converter(key[0], self._turns)
        try:
            return self._converters[key](frame.data)
        except av.FFmpegError as error:
            raise InputError(
                f"{self.name}: its pixels cannot be converted ({error.strerror}); "
                "export the clip again, as H.264 for example"
            ) from error

    def _is_format(self, *names: str) -> bool:
        return not set(names).isdisjoint(self._container.format.name.split(","))

    def _damaged(self) -> InputError:
        if self._last_time is None and self._is_format("mp4") and not self.can_reopen:
            return InputError(f"{self.name}: this MP4 cannot be streamed; give the file's name")
        if self._last_time is None:
            return InputError(f"{self.name}: has no frame that can be decoded; get a whole copy")
        safe = max(self._last_time - 0.1, 0.01)
        return InputError(
            f"{self.name}: is cut short or damaged, and ends at {self._last_time:.2f} s; "
            f"get a whole copy, or analyse the part before with --end {safe:.2f}"
        )

    def _decode(self) -> Iterator[tuple[int, float, VideoFrame]]:
        codec, seen_keyframe = self._stream.codec_context, False
        try:
            for packet in itertools.chain(self._skipping(self._packets()), [None]):
                seen_keyframe = seen_keyframe or packet is None or packet.is_keyframe
                # A capture may begin in the middle of a group of pictures.
                with contextlib.suppress(*[] if seen_keyframe else [av.InvalidDataError]):
                    for frame in codec.decode(packet):
                        if frame.is_corrupt:
                            raise self._damaged()
                        number, self._last_time = self._clock.stamp(frame)
                        yield number, self._last_time, frame
        except av.FFmpegError as error:
            raise self._damaged() from error
        if self._cut_short:
            raise self._damaged()

    def _packets(self) -> Iterator[Packet]:
        """The video's packets. At their end, `_cut_short` says if the header promised more."""
        stream, container = self._stream, self._container
        count, reach, self._cut_short = 0, 0.0, True
        for packet in container.demux():
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and packet.time_base:
                reach = max(reach, (stamp + (packet.duration or 0)) * float(packet.time_base))
            if packet.stream_index == stream.index and packet.size:
                # Transport streams that were joined flag an intact packet. Their frames tell.
                if packet.is_corrupt and not self._is_format("mpegts"):
                    return
                count += 1
                self._clock.note(packet)
                yield packet
        promised = 0.0
        if self.can_reopen and self._is_format("matroska", "asf", "flv"):
            promised = (container.duration or 0) / av.time_base - 0.05
        elif self.can_reopen and self._is_format("avi") and count < stream.frames:
            promised = stream.frames * float(stream.time_base or 0)  # It counts dropped frames too.
        self._cut_short = reach + float(1 / self.rate) < promised or (
            self._is_format("mp4") and count < len(stream.index_entries)
        )

    def _skipping(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        """Leave out the groups of pictures that end before the first frame that is wanted."""
        held: list[Packet] = []
        for packet in packets:
            if self._skip_to is None or packet.pts is None or packet.pts > self._skip_to:
                self._skip_to = None
                yield from (*held, packet)
                held.clear()
                continue
            if packet.is_keyframe:
                held.clear()
                self._stream.codec_context.flush_buffers()
                self._clock.jump()
            held.append(packet)
        yield from held
