"""When each frame is shown, whatever the container's stamps are like."""

import heapq
from fractions import Fraction

from av.packet import Packet
from av.video.frame import PictureType, VideoFrame

_RESTART = 0.5  # Seconds; stamps that fall back further than this have started anew.


class FrameClock:
    """Numbers the frames, and gives them rising times in seconds from the first.

    Some containers, AVI above all, stamp packets in the order of decoding. That shows when a
    B-frame arrives although the packets' stamps have only risen; the frames then take the stamps
    in sorted order. Frames without stamps follow the rate.
    """

    def __init__(self, time_base: Fraction, rate: Fraction, *, use_stamps: bool) -> None:
        self._time_base, self._period, self._use_stamps = time_base, 1 / rate, use_stamps
        self._waiting: list[int] = []
        self._packets_rise, self._seen_b_frame = True, False
        self._last_stamp: int | None = None
        self._time, self._index = Fraction(0), -1
        self._count_waiting = False
        self.origin: Fraction | None = None
        """The first frame's time on the container's clock, if that is in use."""

    def note(self, packet: Packet) -> None:
        """Take each packet, in order, whether or not it is decoded."""
        if packet.pts is None or packet.is_discard or not self._use_stamps:
            return
        if self._last_stamp is not None and packet.pts < self._last_stamp:
            self._packets_rise = False
        self._last_stamp = packet.pts
        heapq.heappush(self._waiting, packet.pts)

    def jump(self) -> None:
        """Packets were passed over. They still count in the number of the next frame."""
        self._count_waiting = True

    def stamp(self, frame: VideoFrame) -> tuple[int, float]:
        """The number and time of the next decoded frame."""
        stamp = frame.pts if self._use_stamps else None
        self._seen_b_frame |= frame.pict_type == PictureType.B
        in_decoding_order = self._packets_rise and self._seen_b_frame and not self._count_waiting
        if stamp is not None and self._waiting and in_decoding_order:
            stamp = heapq.heappop(self._waiting)
        while stamp is not None and self._waiting and self._waiting[0] <= stamp:
            passed = heapq.heappop(self._waiting) < stamp
            self._index += passed and self._count_waiting
        self._count_waiting = False
        self._index += 1

        expected = self._time + self._period if self._index else Fraction(0)
        if stamp is None:
            self._time = expected
        else:
            shown = stamp * self._time_base
            if self.origin is None or shown - self.origin < self._time - _RESTART:
                self.origin = shown - expected
            rises = shown - self.origin > self._time or not self._index
            self._time = shown - self.origin if rises else self._time + self._period / 2
        return self._index, float(self._time)
