"""From decoded frames to RGB arrays, as a player would show them."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.video.frame import VideoFrame
from numpy.typing import NDArray

from surprisecli.io.hdr import HLG, PQ, to_sdr

_UNSPECIFIED = 2


def _graph(frame: VideoFrame, filters: Sequence[str]) -> Graph:
    graph = Graph()
    graph.threads = 1
    source = (
        f"buffer=video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
        f":time_base=1/1:colorspace={frame.colorspace}:range={frame.color_range}"
    )
    steps = (step.partition("=") for step in (source, *filters, "buffersink"))
    graph.link_nodes(*(graph.add(name, arguments or None) for name, _, arguments in steps))
    graph.configure()
    return graph


def _layout(frame: VideoFrame) -> tuple[object, ...]:
    colors = frame.colorspace, frame.color_range, frame.color_trc
    return frame.width, frame.height, frame.format.name, colors


def turns_of(frame: VideoFrame) -> list[str]:
    """The filters that apply a frame's display matrix, with "transpose" first if at all."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)
    return ["transpose"] * sideways + ["hflip"] * (across < 0) + ["vflip"] * (down < 0)


class Converter:
    """Makes frames into RGB arrays of one displayed size. Use each from one thread."""

    def __init__(self, size: tuple[int, int], turns: Sequence[str]) -> None:
        self._stored_size = size[::-1] if "transpose" in turns else size
        self._turns = turns
        self._layout: tuple[object, ...] = ()

    def __call__(self, frame: VideoFrame) -> NDArray[np.uint8]:
        """The frame as (height, width, 3)."""
        if (layout := _layout(frame)) != self._layout:
            self._layout, self._graph = layout, _graph(frame, self._filters(frame))
        self._graph.vpush(frame)
        pixels = self._graph.vpull().to_ndarray()
        if frame.color_trc in (PQ, HLG):
            return to_sdr(np.asarray(pixels, np.uint16), frame.color_trc)
        return np.ascontiguousarray(pixels, np.uint8)

    def _filters(self, frame: VideoFrame) -> list[str]:
        scale = "scale={}:{}:flags=area".format(*self._stored_size)
        filters = []
        if frame.colorspace == _UNSPECIFIED and (frame.width >= 1280 or frame.height > 576):
            filters.append("setparams=colorspace=bt709")
        if frame.color_trc in (PQ, HLG):
            return [*filters, scale, "format=rgb48le", *self._turns]
        # Scaling and turning the planes as they are stored leaves the least to convert.
        planar = frame.format.name.startswith(("yuv420p", "yuvj420p"))
        even = not any(side % 2 for side in self._stored_size)
        between = "format=yuv420p|yuvj420p" if planar and even else "format=rgb24"
        return [*filters, scale, between, *self._turns, "format=rgb24"]


def deinterlaced(
    frames: Iterable[tuple[int, float, VideoFrame]],
) -> Iterator[tuple[int, float, VideoFrame]]:
    """Pass numbered and timed frames on, one for one, with the combing taken out of any that are
    flagged as interlaced."""
    graph, layout = None, None
    stamps: list[tuple[int, float]] = []

    def push(frame: VideoFrame | None) -> Iterator[tuple[int, float, VideoFrame]]:
        assert graph
        graph.vpush(frame)
        while stamps:
            try:
                clean = graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                return
            yield *stamps.pop(0), clean

    for index, time, frame in frames:
        if graph and _layout(frame) != layout:
            yield from push(None)
            graph = None
        if not graph and frame.interlaced_frame:
            graph, layout = (
                _graph(frame, ["bwdif=mode=send_frame:deint=interlaced"]),
                _layout(frame),
            )
        if graph:
            stamps.append((index, time))
            frame.pts, frame.time_base = index, Fraction(1)
            yield from push(frame)
        else:
            yield index, time, frame
    if graph:
        yield from push(None)
