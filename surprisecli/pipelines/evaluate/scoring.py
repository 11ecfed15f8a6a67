"""The second round: one pass over a stimulus gives every model's scores and the pictures."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surprisecli.arrays import Floats32
from surprisecli.io.files import whole_files
from surprisecli.io.maps_in import MapFile
from surprisecli.io.video_in import Clip, Frame
from surprisecli.io.video_out import VideoWriter
from surprisecli.metrics.gaze import Controls, Gaze, Integers
from surprisecli.metrics.scorer import Scorer
from surprisecli.metrics.scores import Scores
from surprisecli.models.video.stream import Engine
from surprisecli.pipelines.clips import Analysed, analyse, open_clip
from surprisecli.pipelines.evaluate.options import EvaluationOptions
from surprisecli.pipelines.evaluate.pairing import StimulusFile, find_maps

_SHOWN_SECONDS = 0.3  # For which a saccade stays in a video.
_SAMPLE_SECONDS = 0.05


class ScoreTask(NamedTuple):
    """One stimulus to score."""

    item: StimulusFile
    gaze: Gaze
    seconds: float
    others: Controls | None
    maps: dict[str, Path]
    """By name: a file, or a folder to look in."""
    alone: bool
    """Whether it is the only stimulus."""
    outputs: Sequence[Path]
    """Pictures and videos of its gaze."""
    thumbnail: bool


class Scored(NamedTuple):
    """The scores of one stimulus."""

    scores: Scores
    dropped: dict[str, int]
    thumbnail: bytes | None
    """A JPEG of gaze over the map."""


def score(task: ScoreTask, options: EvaluationOptions) -> Scored:
    """Score the task's maps and the models, and write the task's outputs."""
    with whole_files(task.outputs) as partials:
        return _score(task._replace(outputs=partials), options)


def _score(task: ScoreTask, options: EvaluationOptions) -> Scored:
    names = [*task.maps, *options.models]
    scorer = Scorer(task.gaze, names, others=task.others, seconds=task.seconds, seed=options.seed)
    if task.item.is_still:
        thumbnail = _score_still(task, options, scorer)
        return Scored(scorer.finish(), {}, thumbnail)
    with (
        open_clip(task.item.path, fps=options.fps) as clip,
        contextlib.ExitStack() as stack,
    ):
        pictures = _ClipPictures(task, clip, scorer, stack)
        first, last = _score_clip(task, options, scorer, clip, pictures)
        scores = scorer.finish()
        early, late = scorer.during(-math.inf, first), scorer.during(last, math.inf)
        return Scored(
            scores, {"outside_span": len(early), "past_end": len(late)}, pictures.finish()
        )


def _open_maps(task: ScoreTask, clip: Clip | None, stack: contextlib.ExitStack) -> list[MapFile]:
    paths = (find_maps(place, task.item, alone=task.alone) for place in task.maps.values())
    return [stack.enter_context(MapFile(path, task.item.path.name, clip)) for path in paths]


def _score_still(task: ScoreTask, options: EvaluationOptions, scorer: Scorer) -> bytes | None:
    from surprisecli.io.images import read_reduced
    from surprisecli.models.still.attention import ENOUGH_PIXELS, attend

    picture, _ = read_reduced(task.item.path, pixels=ENOUGH_PIXELS)
    with contextlib.ExitStack() as stack:
        maps = [file.only() for file in _open_maps(task, None, stack)]
    maps += [attend(picture, model).master() for model in options.models]
    scorer.add_still(maps)
    return _save_pictures(task, picture, maps[0], np.arange(len(task.gaze)))


def _score_clip(
    task: ScoreTask,
    options: EvaluationOptions,
    scorer: Scorer,
    clip: Clip,
    pictures: "_ClipPictures",
) -> tuple[float, float]:
    """Score each frame, and give the span of time that the frames covered."""
    engine = Engine(options.models, clip.size, options.settings)
    results = analyse(clip, engine, start=options.start, end=options.end)
    first = math.inf
    with contextlib.closing(results), contextlib.ExitStack() as stack:
        files = _open_maps(task, clip, stack)
        for result, stop in _with_stops(results, float(1 / clip.rate)):
            frame, own = result.frame, [maps.master for maps in result.maps.values()]
            loaders = [file.seek(frame) for file in files]
            rows = scorer.during(frame.time, stop)
            maps = [load() for load in loaders] + own if len(rows) else []
            scorer.add_frame(maps, rows, frame.number)
            pictures.add(frame, stop, loaders[0] if files else own[0].copy)
            first = min(first, frame.time)
        for file in files if options.end is None else ():
            file.check_end()
    return first, stop


def _with_stops(results: Iterable[Analysed], period: float) -> Iterator[tuple[Analysed, float]]:
    """Each frame, with the time at which the next replaces it."""
    held = None
    for result in results:
        if held:
            yield held, result.frame.time
        held = result
    if held:
        yield held, held.frame.time + period


class _ClipPictures:
    """Writes the video of gaze over the map, and keeps the frame that has the most gaze."""

    def __init__(
        self, task: ScoreTask, clip: Clip, scorer: Scorer, stack: contextlib.ExitStack
    ) -> None:
        self._task, self._clip, self._scorer = task, clip, scorer
        self._videos = [
            stack.enter_context(VideoWriter(path, clip, sound=True))
            for path in task.outputs
            if path.suffix == ".mp4"
        ]
        self._wants_frame = task.thumbnail or len(self._videos) < len(task.outputs)
        self._busiest: tuple[Frame, Floats32, Integers] | None = None

    def add(self, frame: Frame, stop: float, load: Callable[[], Floats32]) -> None:
        if not (self._videos or self._wants_frame):
            return
        from surprisecli.drawing.gaze import draw_gaze

        task = self._task
        shown = _SAMPLE_SECONDS if task.gaze.samples else _SHOWN_SECONDS
        rows = self._scorer.during(frame.time - shown, stop)
        if self._wants_frame and (not self._busiest or len(rows) > len(self._busiest[2])):
            self._busiest = frame, load(), rows
        for video in self._videos:
            drawn = draw_gaze(self._clip.picture(frame), _shown(task, load()), task.gaze, rows)
            video.write(drawn, frame.time)

    def finish(self) -> bytes | None:
        if self._busiest is None:
            return None
        frame, values, rows = self._busiest
        return _save_pictures(self._task, self._clip.picture(frame), values, rows)


def _shown(task: ScoreTask, values: Floats32) -> Floats32:
    """The first map from 0 to 1. Other programs' maps may have any scale."""
    if not task.maps:
        return values
    values = np.nan_to_num(values, posinf=0, neginf=0)
    return (values - values.min()) / (np.ptp(values) or np.float32(1))


def _save_pictures(
    task: ScoreTask, picture: NDArray[np.uint8], values: Floats32, rows: Integers
) -> bytes | None:
    """Write the task's JPEG files, and give the thumbnail if it is wanted."""
    paths = [path for path in task.outputs if path.suffix != ".mp4"]
    if not (paths or task.thumbnail):
        return None
    from surprisecli.drawing.gaze import draw_gaze, thumbnail
    from surprisecli.io.images import write_image

    values, tails = _shown(task, values), not task.item.is_still
    for path in paths:
        write_image(path, draw_gaze(picture, values, task.gaze, rows, tails=tails))
    return thumbnail(picture, values, task.gaze, rows, tails=tails) if task.thumbnail else None
