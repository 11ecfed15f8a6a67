"""The files that `surprise video` writes, a frame at a time."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from surprisecli.arrays import Floats32
from surprisecli.io.csv_out import Row, csv_line, open_csv
from surprisecli.io.npz import NpzStream
from surprisecli.io.video_in import Clip
from surprisecli.models.base import Model
from surprisecli.pipelines.clips import Analysed

FORMATS = {".mp4", ".mkv", ".npz", ".csv", ".png"}
HEADER = ("file", "frame", "time", "mean", "max", "peak_x", "peak_y")
"""The mean of each channel follows these."""


class FrameMaps(NamedTuple):
    """The result for one frame."""

    frame: int
    """Its number in the whole clip, from 0."""
    time: float
    master: Floats32
    channels: dict[str, Floats32]
    peak: tuple[float, float]
    """The center of the highest cell, as (x, y) in displayed pixels."""
    meta: dict[str, Any]
    """The clip, the model and its settings, as an NPZ file records them."""


def rows(name: str, frames: Iterable[FrameMaps]) -> Iterator[Row]:
    """A CSV row for each frame."""
    for found in frames:
        planes = np.array([found.master, *found.channels.values()])
        mean, *channels = planes.mean(axis=(1, 2), dtype=np.float64).tolist()
        yield name, found.frame, found.time, mean, float(found.master.max()), *found.peak, *channels


_Write = Callable[[FrameMaps, Analysed], object]


@dataclass(frozen=True)
class VideoOutputs:
    """Opens the outputs of one run of one model."""

    clip: Clip
    model: Model
    view: str
    channels: Sequence[str]
    meta: dict[str, Any]

    def open(self, path: Path) -> contextlib.AbstractContextManager[_Write]:
        """A function that takes each frame. The file is whole after the `with` block."""
        openers = {".csv": self._table, ".npz": self._arrays, ".png": self._timeline}
        return contextlib.contextmanager(openers.get(path.suffix, self._video))(path)

    def _table(self, path: Path) -> Iterator[_Write]:
        with open_csv(path) as file:
            file.write(csv_line([*HEADER, *self.channels]))
            yield lambda found, _: file.writelines(map(csv_line, rows(self.clip.name, [found])))

    def _arrays(self, path: Path) -> Iterator[_Write]:
        def write(found: FrameMaps, result: Analysed) -> None:
            channels = found.channels if self.meta["settings"]["channels"] else {}
            arrays.append({"master": found.master, "time": found.time, **channels})

        with contextlib.closing(NpzStream(path, self.meta)) as arrays:
            yield write
            arrays.finish()

    def _timeline(self, path: Path) -> Iterator[_Write]:
        from surprisecli.drawing.timeline import Timeline

        timeline = Timeline(self.clip.path.name, self.meta["model"], self.clip.size)
        yield lambda found, result: timeline.add(found.time, result.picture, found.master)
        timeline.save(path)

    def _video(self, path: Path) -> Iterator[_Write]:
        from surprisecli.drawing.views import draw_view
        from surprisecli.io.video_out import VideoWriter

        def write(found: FrameMaps, result: Analysed) -> None:
            if self.view == "map":
                video.write_map(found.master, found.time)
                return
            (maps,) = result.maps.values()
            channels = self.model.for_display(maps.channels) if self.view == "channels" else {}
            picture = self.clip.picture(result.frame)
            video.write(draw_view(self.view, picture, found.master, channels), found.time)

        with VideoWriter(path, self.clip, sound=self.view != "map") as video:
            yield write
