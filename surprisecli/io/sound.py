"""Reading stretches of a clip's sound, on the clock of its frames."""

import contextlib
from collections.abc import Iterator

import av
import numpy as np
from numpy.typing import NDArray

from surprisecli.io.video_in import Clip
from surprisecli.io.video_source import open_container

SAMPLE_RATE = 48000
_JITTER = SAMPLE_RATE // 20  # Samples; smaller gaps between stamps are rounding.


class Sound:
    """The first sound track of a file, in stereo. Where there is none, it is silent."""

    def __init__(self, clip: Clip) -> None:
        self._container = open_container(clip.path, clip.name)
        self._origin = float(clip.origin or 0)
        self._wanted = 0
        self._pieces = self._decode()
        self._piece = next(self._pieces, None)

    def read(self, start: int, count: int) -> NDArray[np.float32]:
        """(2, count) samples from sample `start` on. Calls must move forward in time."""
        samples = np.zeros((2, count), np.float32)
        self._wanted = start
        while self._piece and self._piece[0] < start + count:
            place, piece = self._piece
            first, last = max(place, start), min(place + piece.shape[1], start + count)
            if first < last:
                samples[:, first - start : last - start] = piece[:, first - place : last - place]
            if place + piece.shape[1] > start + count:
                break
            self._piece = next(self._pieces, None)
        return samples

    def close(self) -> None:
        """Release the file."""
        self._container.close()

    def _sample_at(self, time: float) -> int:
        return round((time - self._origin) * SAMPLE_RATE)

    def _decode(self) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Pieces of sound, each with the number of its first sample."""
        layout, place = None, None
        with contextlib.suppress(av.FFmpegError):  # Reading the frames reports a cut file.
            for packet in self._container.demux(self._container.streams.audio[0]):
                stamp = None if packet.pts is None else float(packet.pts * packet.time_base)
                if stamp is not None and self._sample_at(stamp + 2) < self._wanted:
                    continue
                with contextlib.suppress(av.InvalidDataError):
                    for frame in packet.decode():
                        assert isinstance(frame, av.AudioFrame)
                        if layout != (now := (frame.format.name, frame.layout.name, frame.rate)):
                            layout, resampler = (
                                now,
                                av.AudioResampler("fltp", "stereo", SAMPLE_RATE),
                            )
                        stamped = place or 0 if frame.time is None else self._sample_at(frame.time)
                        if place is None or abs(stamped - place) > _JITTER:
                            place = stamped
                        for piece in resampler.resample(frame):
                            yield place, np.asarray(piece.to_ndarray(), np.float32)
                            place += piece.samples
