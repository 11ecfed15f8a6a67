"""Writing videos that keep a clip's timing, shape and sound."""

import contextlib
import logging
import math
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from surprisecli.errors import InputError
from surprisecli.io.palette import yuv420
from surprisecli.io.sound import SAMPLE_RATE, Sound
from surprisecli.io.video_in import Clip

_BT709 = 1
_MAX_TIMESCALE = 240_000
# A fixed quantizer spares the encoder its look-ahead, which is half of its work on a map.
_X264 = {"preset": "superfast", "qp": "22", "x264-params": "bframes=0:scenecut=0:weightp=0"}


class VideoWriter:
    """Writes pictures at the times of a clip's frames. The file is whole after a `with` block.

    Pictures become H.264 in 4:2:0, which browsers and QuickTime play. That needs even sides, so
    odd ones grow by a pixel. A map is filmed in color at the clip's size, but in a .mkv it becomes
    lossless 16-bit gray FFV1, with cells so shaped that it is displayed in the clip's proportions.
    """

    def __init__(self, path: Path, clip: Clip, *, sound: bool = False) -> None:
        self._clip = clip
        options = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
        self._container = av.open(f"file:{path.absolute()}", "w", options=options)
        ticks = math.lcm(clip.rate.numerator, clip.time_base.denominator)
        self._ticks = ticks * math.ceil(1000 / ticks) if ticks < _MAX_TIMESCALE else _MAX_TIMESCALE
        self._tick, self._period = Fraction(1, self._ticks), float(1 / clip.rate)
        self._lossless_maps = path.suffix == ".mkv"
        self._reformatter = VideoReformatter()
        self._video: Any = None
        self._audio: Any = None
        self._sound = Sound(clip) if sound and clip.has_sound and clip.can_reopen else None
        if sound and clip.has_sound and not clip.can_reopen:
            logging.getLogger(__name__).warning("%s: a stream's sound is not kept", clip.name)
        self._shift: float | None = None  # The clip's time minus ours.
        self._end = 0.0  # Of the last frame, in our time.
        self._pts, self._samples = -1, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if error is None and self._video:
                self.cut()
                self._mux(self._video.encode(None))
                if self._audio:
                    self._container.mux(self._audio.encode(None))
                self._container.close()
        finally:
            if self._sound:
                self._sound.close()
            with contextlib.suppress(av.FFmpegError):
                self._container.close()

    def write(self, picture: NDArray[np.uint8], time: float) -> None:
        """Add an RGB picture, to be shown at the clip's `time`. The first is shown at 0."""
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture), "rgb24")
        size = self._open("libx264", (frame.width, frame.height))
        colors: dict[str, Any] = {"dst_colorspace": "itu709", "dst_color_range": "MPEG"}
        self._add(self._reformatter.reformat(frame, *size, "yuv420p", threads=1, **colors), time)

    def write_map(self, values: NDArray[np.float32], time: float) -> None:
        """Add a map from 0 to 1 in place of a picture."""
        if self._lossless_maps:
            self._open("ffv1", (values.shape[1], values.shape[0]))
            frame = av.VideoFrame.from_ndarray(np.rint(values * 65535).astype("<u2"), "gray16le")
        else:
            planes = yuv420(values, self._open("libx264", self._clip.size))
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        self._add(frame, time)

    def _add(self, frame: av.VideoFrame, time: float) -> None:
        if self._shift is None:
            self._shift = time - self._end
        time -= self._shift
        self._end = time + self._period
        frame.pts = self._pts = max(round(time * self._ticks), self._pts + 1)
        frame.time_base = self._tick
        self._mux(self._video.encode(frame))
        if time * SAMPLE_RATE > self._samples + SAMPLE_RATE / 4:
            self._copy_sound(time)

    def cut(self) -> None:
        """Let the next picture follow the last at once, however much later it is in the clip."""
        self._copy_sound(self._end)
        self._shift = None

    def _open(self, encoder: str, size: tuple[int, int]) -> tuple[int, int]:
        """The stored (width, height). The first call adds the streams."""
        if self._video is None:
            self._add_streams(encoder, *size)
        return self._video.codec_context.width, self._video.codec_context.height

    def _add_streams(self, encoder: str, width: int, height: int) -> None:
        rate = self._clip.rate
        if encoder == "ffv1":
            self._video = self._container.add_stream("ffv1", rate)
            codec, shape = self._video.codec_context, Fraction(*self._clip.size)
            codec.width, codec.height, codec.pix_fmt = width, height, "gray16le"
            codec.thread_count = 1
        else:
            if max(width, height) > 16384:
                raise InputError(f"{width}x{height} is too large for H.264; choose another --view")
            self._video = self._container.add_stream("libx264", rate, _X264)
            codec, shape = self._video.codec_context, Fraction(width, height)
            codec.width, codec.height = width + width % 2, height + height % 2
            codec.pix_fmt, codec.color_range = "yuv420p", 1
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.thread_type, codec.thread_count = "FRAME", min(self._clip.threads, 8)
        codec.sample_aspect_ratio = (shape * codec.height / codec.width).limit_denominator(10_000)
        codec.time_base = self._video.time_base = self._tick
        if self._sound:
            self._audio = self._container.add_stream(
                "aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo", bit_rate=192_000
            )

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = round(self._ticks * self._period)  # Only the last one's counts.
            self._container.mux(packet)

    def _copy_sound(self, until: float) -> None:
        """Bring the sound up to a time of ours, a second at a time."""
        while self._sound and self._shift is not None:
            count = min(round(until * SAMPLE_RATE) - self._samples, SAMPLE_RATE)
            if count <= 0:
                return
            samples = self._sound.read(self._samples + round(self._shift * SAMPLE_RATE), count)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            frame.pts = self._samples
            self._samples += count
            self._container.mux(self._audio.encode(frame))
