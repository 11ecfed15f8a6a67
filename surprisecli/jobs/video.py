"""`surprise video` on one clip: every output from one pass."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np

from surprisecli.batch.task import Row, Task
from surprisecli.jobs.clips import Analysed, analyse
from surprisecli.media.npz import NpzStream
from surprisecli.media.video_in import Clip
from surprisecli.models.names import CHANNELS, PARTS
from surprisecli.models.video.maps import Floats
from surprisecli.models.video.settings import VideoSettings
from surprisecli.models.video.surprise import on_master_scale

_Output = Iterator[Callable[[Analysed], None]]


@dataclasses.dataclass(frozen=True, kw_only=True)
class VideoJob:
    """Writes a clip's maps, and gives a row for each frame."""

    model: str
    view: str
    settings: VideoSettings
    start: float
    end: float | None
    fps: Fraction | None

    @property
    def _columns(self) -> tuple[str, ...]:
        parts = PARTS if self.model == "surprise" and self.settings.channels else ()
        return CHANNELS + parts if self.model in ("surprise", "saliency") else ()

    @property
    def header(self) -> Sequence[str]:
        """The names of the CSV columns."""
        return ("file", "frame", "time", "mean", "max", "peak_x", "peak_y", *self._columns)

    def __call__(self, task: Task) -> Iterator[Row]:
        """Process one clip."""
        with (
            Clip(task.source, name=task.name, fps=self.fps, threads=task.threads) as clip,
            contextlib.ExitStack() as stack,
        ):
            openers = {".npz": self._volume, ".png": self._timeline}
            outputs = [
                stack.enter_context(openers.get(path.suffix, self._video)(path, clip, task.threads))
                for path in task.outputs
            ]
            settings = dataclasses.replace(self.settings, channels=True)
            results = analyse(
                clip,
                [self.model],
                settings,
                start=self.start,
                end=self.end,
                threads=task.threads,
                progress=task.progress,
            )
            for result in stack.enter_context(contextlib.closing(results)):
                for write in outputs:
                    write(result)
                yield self._row(clip, result)

    def _row(self, clip: Clip, result: Analysed) -> Row:
        maps = result.maps[self.model]
        planes = np.array([maps.master, *(maps.channels[name] for name in self._columns)])
        mean, *channels = planes.mean(axis=(1, 2), dtype=np.float64).tolist()
        peak = _peak(maps.master, clip.size)
        return clip.name, result.frame.number, result.frame.time, mean, *peak, *channels

    @contextlib.contextmanager
    def _volume(self, path: Path, clip: Clip, threads: int) -> _Output:
        def write(result: Analysed) -> None:
            maps = result.maps[self.model]
            channels = maps.channels if self.settings.channels else {}
            volume.append({"master": maps.master, "time": result.frame.time, **channels})

        meta = {
            "model": self.model,
            "settings": dataclasses.asdict(self.settings)
            | {"start": self.start, "end": self.end, "fps": self.fps and float(self.fps)},
            "working_size": self.settings.working_size(*clip.size),
            "source": clip.name,
            "display_size": clip.size,
            "rate": float(clip.rate),
        }
        with contextlib.closing(NpzStream(path, meta)) as volume:
            yield write
            volume.finish()

    @contextlib.contextmanager
    def _timeline(self, path: Path, clip: Clip, threads: int) -> _Output:
        from surprisecli.drawing.timeline import Timeline

        timeline = Timeline(clip.path.name, self.model, clip.size)
        yield lambda r: timeline.add(r.frame.time, r.picture, r.maps[self.model].master)
        timeline.save(path)

    @contextlib.contextmanager
    def _video(self, path: Path, clip: Clip, threads: int) -> _Output:
        from surprisecli.drawing.views import draw_view
        from surprisecli.media.video_out import VideoWriter

        def write(result: Analysed) -> None:
            maps, time = result.maps[self.model], result.frame.time
            if self.view == "map":
                video.write_map(maps.master, time)
                return
            channels = maps.channels
            if self.view == "channels" and self.model == "surprise":
                channels = on_master_scale(channels, self.settings)
            video.write(
                draw_view(self.view, clip.picture(result.frame), maps.master, channels), time
            )

        with VideoWriter(path, clip, sound=self.view != "map", threads=threads) as video:
            yield write


def _peak(master: Floats, size: tuple[int, int]) -> tuple[float, float, float]:
    """The highest value, and its cell's center in displayed pixels. A map of zeros has no peak,
    and gives the picture's center."""
    rows, columns = master.shape
    row, column = divmod(int(master.argmax()), columns)
    value = float(master[row, column])
    x, y = ((column + 0.5) / columns, (row + 0.5) / rows) if value else (0.5, 0.5)
    return value, round(x * size[0] - 0.5, 2), round(y * size[1] - 0.5, 2)
