"""The second round: one pass over a stimulus gives every model's scores and the pictures."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from surprisecli.jobs.clips import Analysed, analyse
from surprisecli.jobs.evaluate.pairs import find_maps
from surprisecli.jobs.evaluate.tasks import Scored, ScoreTask, Setup
from surprisecli.media.maps_in import MapFile
from surprisecli.media.video_in import Clip, Frame
from surprisecli.media.video_out import VideoWriter
from surprisecli.models.video.settings import VideoSettings
from surprisecli.scoring.gaze import Integers
from surprisecli.scoring.sampling import Map
from surprisecli.scoring.scorer import Scorer

_SHOWN_SECONDS = 0.3  # For which a saccade stays in a video.
_SAMPLE_SECONDS = 0.05


def score(task: ScoreTask, setup: Setup) -> Scored:
    """Score the task's maps and the setup's models."""
    names = [*task.maps, *setup.models]
    scorer = Scorer(task.gaze, names, others=task.others, seconds=task.seconds, seed=setup.seed)
    if task.item.is_still:
        thumbnail = _score_still(task, setup, scorer)
        return Scored(scorer.finish(), {}, thumbnail)
    with (
        Clip(task.source, name=task.name, fps=setup.fps, threads=task.threads) as clip,
        contextlib.ExitStack() as stack,
    ):
        pictures = _ClipPictures(task, clip, scorer, stack)
        first, last = _score_clip(task, setup, scorer, clip, pictures)
        scores = scorer.finish()
        early, late = scorer.during(-math.inf, first), scorer.during(last, math.inf)
        return Scored(
            scores, {"outside_span": len(early), "past_end": len(late)}, pictures.finish()
        )


def _open_maps(task: ScoreTask, clip: Clip | None, stack: contextlib.ExitStack) -> list[MapFile]:
    paths = (find_maps(place, task.item, alone=task.alone) for place in task.maps.values())
    return [stack.enter_context(MapFile(path, task.item.path.name, clip)) for path in paths]


def _score_still(task: ScoreTask, setup: Setup, scorer: Scorer) -> bytes | None:
    from surprisecli.media.images import read_reduced
    from surprisecli.models.still.attention import ENOUGH_PIXELS, image_attention

    picture, _ = read_reduced(task.source, pixels=ENOUGH_PIXELS, name=task.name)
    with contextlib.ExitStack() as stack:
        maps = [file.only() for file in _open_maps(task, None, stack)]
    maps += [image_attention(picture, model=model).master() for model in setup.models]
    scorer.add_still(maps)
    return _save_pictures(task, picture, maps[0], np.arange(len(task.gaze)))


def _score_clip(
    task: ScoreTask, setup: Setup, scorer: Scorer, clip: Clip, pictures: "_ClipPictures"
) -> tuple[float, float]:
    """Score each frame, and give the span of time that the frames covered."""
    settings = VideoSettings(size=setup.size, spatial_weight=setup.spatial_weight)
    results = analyse(
        clip,
        setup.models,
        settings,
        start=setup.start,
        end=setup.end,
        threads=task.threads,
        progress=task.progress,
    )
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
        for file in files if setup.end is None else ():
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
            stack.enter_context(VideoWriter(path, clip, sound=True, threads=task.threads))
            for path in task.outputs
            if path.suffix == ".mp4"
        ]
        self._wants_frame = task.thumbnail or len(self._videos) < len(task.outputs)
        self._busiest: tuple[Frame, Map, Integers] | None = None

    def add(self, frame: Frame, stop: float, load: Callable[[], Map]) -> None:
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


def _shown(task: ScoreTask, values: Map) -> Map:
    """The first map from 0 to 1. Other programs' maps may have any scale."""
    if not task.maps:
        return values
    values = np.nan_to_num(values, posinf=0, neginf=0)
    return (values - values.min()) / (np.ptp(values) or np.float32(1))


def _save_pictures(
    task: ScoreTask, picture: NDArray[np.uint8], values: Map, rows: Integers
) -> bytes | None:
    """Write the task's JPEG files, and give the thumbnail if it is wanted."""
    paths = [path for path in task.outputs if path.suffix != ".mp4"]
    if not (paths or task.thumbnail):
        return None
    from surprisecli.drawing.gaze import draw_gaze, thumbnail
    from surprisecli.media.images import write_image

    values, tails = _shown(task, values), not task.item.is_still
    for path in paths:
        write_image(path, draw_gaze(picture, values, task.gaze, rows, tails=tails))
    return thumbnail(picture, values, task.gaze, rows, tails=tails) if task.thumbnail else None
